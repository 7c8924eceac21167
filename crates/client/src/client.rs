//! The connection: one way to send a call, repeat it, and read its reply.

use std::{fmt, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::{
    Method, RequestBuilder, Response,
    header::{self, HeaderValue},
};
use sayso_core::{limits::WAIT_SECONDS, problem::Problem, time::Time};
use serde::{Serialize, de::DeserializeOwned};
use url::Url;

use crate::{Address, Error, Result};

/// How long a server may be silent, beyond a call's own wait.
const PATIENCE: Duration = Duration::from_secs(15);
/// A body earns another second of patience for each so many bytes.
const SLOWEST_UPLOAD: usize = 64 << 10;
/// Several times the largest page, so only something that is not Sayso reaches it.
const REPLY_BYTES: usize = 128 << 20;

/// A server and a token. Clones are cheap and share their connections.
#[derive(Clone, Debug)]
pub struct Client {
    http: reqwest::Client,
    server: Address,
    authorization: Option<HeaderValue>,
    retries: u32,
}

/// A reply as it came.
#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub etag: Option<String>,
    /// The time by the server's clock, to the second.
    pub date: Option<Time>,
    pub body: String,
}

impl Client {
    /// A client for an agent's key or a member's token. It connects at the first call.
    pub fn new(server: &str, token: &str) -> Result<Self> {
        Self::anonymous(server.parse()?)?.with_token(token)
    }

    /// A client with no token, which can only sign in and ask for the server's health.
    pub fn anonymous(server: Address) -> Result<Self> {
        // It fails only when the program has already chosen a provider, which serves as well.
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("sayso/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            .tcp_keepalive(Duration::from_secs(10))
            .tcp_keepalive_interval(Duration::from_secs(3))
            .tcp_keepalive_retries(3);
        if server.is_loopback() {
            http = http.no_proxy();
        }
        if server.is_plain() {
            // Reading the system's certificates takes longer than a whole hook may.
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(|error| Error::from_transport(&server, &error))?;
        Ok(Self { http, server, authorization: None, retries: 2 })
    }

    /// The same connections, under another token.
    pub fn with_token(&self, token: &str) -> Result<Self> {
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .map_err(|_| Error::Setup("the token holds characters that no token has".into()))?;
        authorization.set_sensitive(true);
        Ok(Self { authorization: Some(authorization), ..self.clone() })
    }

    /// Sets how often a call is repeated when that is safe: twice at first. 0 suits a caller with a loop of its own.
    pub fn with_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    pub fn server(&self) -> &Address {
        &self.server
    }

    /// Succeeds when the server is up and can reach its database.
    pub async fn health(&self) -> Result<()> {
        let url = Url::parse(&format!("{}/healthz", self.server)).map_err(|error| Error::Setup(error.to_string()))?;
        self.to(Method::GET, url).reply().await.map(drop)
    }

    /// Makes any call, such as `("GET", "/v1/audit?limit=50")`, with JSON passing through as text in both directions.
    /// A refusal is an [`Error::Problem`], so a [`Reply`] always has a status of 2xx.
    pub async fn call(&self, method: &str, path: &str, body: Option<String>, if_match: Option<&str>) -> Result<Reply> {
        let method = method.parse().map_err(|_| Error::Setup(format!("{method:?} is not an HTTP method")))?;
        let call = self.to(method, self.server.join(path)?).if_match(if_match);
        body.into_iter().fold(call, Call::text).reply().await
    }

    pub(crate) fn route(&self, method: Method, segments: &[&(dyn fmt::Display + Sync)]) -> Result<Call<'_>> {
        let segments: Vec<_> = segments.iter().map(|segment| *segment as &dyn fmt::Display).collect();
        Ok(self.to(method, self.server.route(&segments)?))
    }

    fn to(&self, method: Method, url: Url) -> Call<'_> {
        let repeatable = method == Method::GET;
        let mut request = self.http.request(method, url);
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        Call { client: self, request, repeatable, patience: PATIENCE }
    }

    /// The next piece of a reply's body.
    pub(crate) async fn chunk(&self, response: &mut Response) -> Result<Option<impl AsRef<[u8]> + use<>>> {
        let chunk = tokio::time::timeout(PATIENCE, response.chunk()).await.map_err(|_| self.silent(PATIENCE))?;
        chunk.map_err(|error| Error::from_transport(&self.server, &error))
    }

    async fn read(&self, mut response: Response) -> Result<Reply> {
        let status = response.status().as_u16();
        let text_of = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let etag = text_of(header::ETAG).map(String::from);
        let date = text_of(header::DATE).and_then(|date| httpdate::parse_http_date(date).ok()).map(Time::from);
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk(&mut response).await? {
            body.extend_from_slice(chunk.as_ref());
            if body.len() > REPLY_BYTES {
                return Err(self.nonsense(status, "it is far too long"));
            }
        }
        Ok(Reply {
            status,
            etag,
            date,
            body: String::from_utf8(body).map_err(|_| self.nonsense(status, "it is not text"))?,
        })
    }

    async fn refusal(&self, response: Response) -> Error {
        let status = response.status();
        let cause = match response.headers().get(header::LOCATION) {
            Some(place) if status.is_redirection() => {
                format!("it redirects to {place:?}, and redirects are not followed")
            }
            _ => format!("HTTP {status}, perhaps from a proxy or another program"),
        };
        match self.read(response).await.map(|reply| serde_json::from_str::<Problem>(&reply.body)) {
            Ok(Ok(problem)) => problem.into(),
            Ok(Err(_)) => self.nonsense(status.as_u16(), cause),
            Err(error) => error,
        }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T> {
        // Serde's own message may quote the body, which may hold arguments.
        serde_json::from_str(&reply.body).map_err(|error| {
            let what = if error.is_data() { "is JSON of another shape" } else { "is not JSON" };
            self.nonsense(reply.status, format!("its body {what} (line {}, column {})", error.line(), error.column()))
        })
    }

    pub(crate) fn nonsense(&self, status: u16, cause: impl Into<String>) -> Error {
        Error::Nonsense { server: self.server.clone(), status, cause: cause.into() }
    }

    fn silent(&self, patience: Duration) -> Error {
        Error::Unreachable {
            server: self.server.clone(),
            cause: format!("it did not answer for {}s", patience.as_secs()),
        }
    }
}

/// A call that is being put together.
pub(crate) struct Call<'a> {
    client: &'a Client,
    request: RequestBuilder,
    repeatable: bool,
    patience: Duration,
}

impl Call<'_> {
    pub fn query(self, query: &impl Serialize) -> Self {
        Self { request: self.request.query(query), ..self }
    }

    pub fn wait(self, seconds: u64) -> Self {
        let seconds = seconds.min(WAIT_SECONDS);
        self.slow(seconds).query(&[("wait", seconds)])
    }

    /// Gives the server so many more seconds to answer.
    pub fn slow(self, seconds: u64) -> Self {
        Self { patience: self.patience + Duration::from_secs(seconds), ..self }
    }

    pub fn body(self, body: &impl Serialize) -> Result<Self> {
        Ok(self.text(serde_json::to_string(body).map_err(|error| Error::Setup(error.to_string()))?))
    }

    fn text(self, json: String) -> Self {
        let patience = self.patience + Duration::from_secs((json.len() / SLOWEST_UPLOAD) as u64);
        Self { request: self.request.header(header::CONTENT_TYPE, "application/json").body(json), patience, ..self }
    }

    pub fn if_match(self, etag: Option<&str>) -> Self {
        Self {
            request: etag.into_iter().fold(self.request, |request, etag| request.header(header::IF_MATCH, etag)),
            ..self
        }
    }

    /// Says whether the server answers a second copy of this call as it did the first.
    pub fn repeatable(self, repeatable: bool) -> Self {
        Self { repeatable, ..self }
    }

    pub async fn json<T: DeserializeOwned>(self) -> Result<T> {
        let client = self.client;
        client.parse(&self.reply().await?)
    }

    pub async fn reply(self) -> Result<Reply> {
        let client = self.client;
        self.send(|response| client.read(response)).await
    }

    /// Sends the call until `read` has taken a successful reply, or trying again is unsafe or of no use.
    pub async fn send<T, F: Future<Output = Result<T>>>(self, read: impl Fn(Response) -> F) -> Result<T> {
        let Self { client, request, repeatable, patience } = self;
        let (mut backoff, mut retries) = (Backoff::default(), client.retries);
        loop {
            let attempt =
                request.try_clone().ok_or_else(|| Error::Setup("the call holds an unusable header or query".into()))?;
            // A silent server has had its time already, so that is not tried again.
            let sent = tokio::time::timeout(patience, attempt.send()).await.map_err(|_| client.silent(patience))?;
            let safe = repeatable || sent.as_ref().is_err_and(reqwest::Error::is_connect);
            let result = match sent {
                Ok(response) if response.status().is_success() => read(response).await,
                Ok(response) => Err(client.refusal(response).await),
                Err(error) if error.is_timeout() => return Err(Error::from_transport(&client.server, &error)),
                Err(error) => Err(Error::from_transport(&client.server, &error)),
            };
            match result {
                Err(error) if safe && retries > 0 && error.is_transient() => retries -= 1,
                result => return result,
            }
            tokio::time::sleep(backoff.next_pause()).await;
        }
    }
}

/// Pauses that double from a tenth of a second to five seconds, each shortened at random so that clients spread out.
#[derive(Clone, Debug, Default)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    pub fn next_pause(&mut self) -> Duration {
        let longest = (100 << self.failures).min(5_000);
        self.failures = (self.failures + 1).min(6);
        Duration::from_millis(rand::random_range(longest / 2..=longest))
    }
}

/// 256 random bits as URL-safe text: a claimant, or the key of a submission.
pub fn random_text() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}
