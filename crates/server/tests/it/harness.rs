//! A server on a database of its own, and callers that speak plain JSON to it.

use std::{
    env,
    ops::Deref,
    sync::OnceLock,
    time::{Duration, Instant},
};

use reqwest::Method;
use sayso_server::{Config, Server};
use serde_json::{Value, json};
use tempfile::TempDir;

/// An empty database on the engine under test.
pub struct Database {
    pub url: String,
    pub folder: TempDir,
}

impl Database {
    pub async fn new() -> Self {
        match env::var("SAYSO_TEST_ENGINE").as_deref() {
            Ok("postgres") => Self::postgres().await,
            _ => Self::sqlite(),
        }
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: format!("sqlite://{}", folder.path().join("sayso.db").display()), folder }
    }

    async fn postgres() -> Self {
        let shared = env::var("SAYSO_TEST_POSTGRES").expect("run this under scripts/with-postgres");
        let name = format!("test_{:016x}", rand::random::<u64>());
        let mut database = Self { url: shared.clone(), folder: TempDir::new().unwrap() };
        // A schema is made in a millisecond, and a database in a hundred.
        database.sql(&format!("CREATE SCHEMA {name}")).await;
        database.url = format!("{shared}?options=-csearch_path%3D{name}");
        database
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres")
    }

    /// Runs SQL behind the server's back, and returns the first column of its rows as text.
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        if let Some(path) = self.url.strip_prefix("sqlite://") {
            let connection = rusqlite::Connection::open(path).unwrap();
            let mut statement = connection.prepare(sql).unwrap();
            return statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
        }
        let (client, connection) = tokio_postgres::connect(&self.url, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(connection);
        client.query(sql, &[]).await.unwrap().iter().map(|row| row.get(0)).collect()
    }

    pub fn config(&self) -> Config {
        Config::new(&self.url).listen("127.0.0.1:0".parse().unwrap())
    }

    /// Another node on this database.
    pub fn node(&self) -> Server {
        Server::start(self.config()).unwrap()
    }
}

/// A server with one organization, whose admin is admin@example.com.
pub struct World {
    pub server: Server,
    pub admin: Caller,
    pub database: Database,
}

impl World {
    pub async fn new() -> Self {
        let database = Database::new().await;
        Self::on(database.node(), database)
    }

    pub fn on(server: Server, database: Database) -> Self {
        let token = server.create_organization("Example", "admin@example.com").unwrap().token;
        Self { admin: Caller::new(&server, &token), server, database }
    }

    /// The admin of a second organization.
    pub fn stranger(&self) -> Caller {
        Caller::new(&self.server, &self.server.create_organization("Other", "other@example.com").unwrap().token)
    }

    pub async fn agent(&self, name: &str, policy: Value) -> Caller {
        self.admin.agent(name, policy).await
    }

    /// An agent named `agent`, all of whose calls are held.
    pub async fn held_agent(&self) -> Caller {
        self.agent("agent", json!({ "unlisted": "hold" })).await
    }

    /// A signed-in member, NAME@example.com.
    pub async fn member(&self, name: &str, role: &str) -> Caller {
        let invited =
            self.admin.post("/v1/members", json!({ "email": format!("{name}@example.com"), "role": role })).await;
        let sign_in = json!({ "invite": invited.expect(201)["invite"], "device": "test" });
        self.admin.with_token(self.admin.with_token("").post("/v1/sign-in", sign_in).await.expect(201).text("token"))
    }

    pub fn skip(&self, length: &str) {
        self.server.skip_time(length.parse().unwrap());
    }
}

#[derive(Clone)]
pub struct Caller {
    pub url: String,
    pub token: String,
    http: reqwest::Client,
}

impl Caller {
    pub fn new(server: &Server, token: &str) -> Self {
        static CRYPTO: OnceLock<()> = OnceLock::new();
        #[expect(deprecated)]
        CRYPTO.get_or_init(|| drop(rustls::crypto::ring::default_provider().install_default()));
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url: server.url(), token: token.into(), http }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: token.into(), ..self.clone() }
    }

    /// The same caller, through another node.
    pub fn via(&self, server: &Server) -> Self {
        Self::new(server, &self.token)
    }

    pub fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        if self.token.is_empty() { request } else { request.bearer_auth(&self.token) }
    }

    /// The body is sent as it prints, so a string is raw JSON.
    pub async fn send(&self, method: Method, path: &str, body: impl ToString) -> Answer {
        Answer::to(self.request(method, path).header("content-type", "application/json").body(body.to_string())).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: impl ToString) -> Answer {
        self.send(Method::POST, path, body).await
    }

    pub async fn put(&self, path: &str, body: impl ToString) -> Answer {
        self.send(Method::PUT, path, body).await
    }

    pub async fn patch(&self, path: &str, body: impl ToString) -> Answer {
        self.send(Method::PATCH, path, body).await
    }

    pub async fn agent(&self, name: &str, policy: Value) -> Caller {
        self.with_token(
            self.post("/v1/agents", json!({ "name": name, "policy": policy })).await.expect(201).text("token"),
        )
    }

    pub async fn submit(&self, request: impl ToString) -> Answer {
        self.post("/v1/requests", request).await.expect(201)
    }

    /// Submits a call that is not the same as any other.
    pub async fn submit_any(&self) -> Answer {
        self.submit(json!({ "tool": "send", "arguments": { "n": rand::random::<u32>() } })).await
    }

    pub async fn read(&self, request: &Value) -> Answer {
        self.get(&path(request, "")).await
    }

    pub async fn decide(&self, request: &Value, mut decision: Value) -> Answer {
        decision["digest"] = request["digest"].clone();
        self.post(&path(request, "/decision"), decision).await
    }

    pub async fn approve(&self, request: &Value) -> Answer {
        self.decide(request, json!({ "action": "approve" })).await
    }

    pub async fn reject(&self, request: &Value, reason: &str) -> Answer {
        self.decide(request, json!({ "action": "reject", "reason": reason })).await
    }

    pub async fn claim(&self, request: &Value, claimant: &str, wait: u32) -> Answer {
        self.post(&path(request, &format!("/claim?wait={wait}")), json!({ "claimant": claimant })).await
    }

    /// The feed's present position.
    pub async fn cursor(&self) -> String {
        self.get("/v1/requests?limit=1").await.expect(200).text("cursor").into()
    }
}

pub fn path(request: &Value, rest: &str) -> String {
    format!("/v1/requests/{}{rest}", request["id"].as_str().unwrap())
}

/// One field of each item in a list.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    pub raw: String,
    pub json: Value,
}

impl Deref for Answer {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.json
    }
}

impl Answer {
    pub async fn to(request: reqwest::RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let raw = response.text().await.unwrap();
        Self { status, headers, json: serde_json::from_str(&raw).unwrap_or_default(), raw }
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{:.2000}", self.raw);
        self
    }

    /// Checks that this is a problem document with this code, whose detail holds these words.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str, words: &str) {
        assert_eq!((self.status, self["code"].as_str()), (status, Some(code)), "{:.2000}", self.raw);
        assert!(self.text("detail").contains(words), "{}", self.raw);
        assert_eq!(self.headers["content-type"], "application/problem+json");
    }

    #[track_caller]
    pub fn text(&self, field: &str) -> &str {
        self[field].as_str().unwrap_or_else(|| panic!("no text {field} in {:.2000}", self.raw))
    }
}

/// Waits for a condition.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let began = Instant::now();
    while !holds().await {
        assert!(began.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
