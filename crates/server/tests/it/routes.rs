//! Every route with every kind of caller, as routes.txt says.

use std::collections::{BTreeMap, BTreeSet};

use sayso_server::{Config, Server};
use serde_json::json;

use crate::harness::{Answer, Caller, Database};

const MEMBERS: [&str; 6] = ["admin", "reviewer", "auditor", "builder", "owner", "end_user"];
const OTHERS: [&str; 7] = ["agent", "peer", "stranger", "alien", "revoked", "revoked_key", "nobody"];
const PASSWORD: &str = "hunter2";

struct Row {
    method: &'static str,
    path: &'static str,
    statuses: &'static str,
    body: &'static str,
}

fn rows() -> impl Iterator<Item = Row> {
    include_str!("routes.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (line, body) = line.split_once('|').unwrap_or((line, ""));
        let (method, rest) = line.split_once(' ').unwrap();
        let (path, statuses) = rest.trim().split_once(' ').unwrap();
        Row { method, path, statuses, body }
    })
}

impl Row {
    fn status_for(&self, who: &str) -> u16 {
        let names = |word: &str| word == who || word == "anyone" || word == "members" && MEMBERS.contains(&who);
        match self.statuses.split(';').find(|part| part.split_whitespace().any(names)) {
            Some(part) => part.trim()[..3].parse().unwrap(),
            None if who == "nobody" || who.starts_with("revoked") => 401,
            None => 403,
        }
    }
}

/// An organization with one of everything.
struct Scene {
    callers: BTreeMap<&'static str, Caller>,
    /// What stands for each placeholder in a path or a body.
    places: Vec<(&'static str, String)>,
}

impl Scene {
    async fn new(server: &Server) -> Self {
        let founded = server.create_organization("Example", "admin@example.com").unwrap();
        let admin = Caller::new(server, &founded.token);
        let stranger = admin.with_token(&server.create_organization("Other", "other@example.com").unwrap().token);
        let mut callers = BTreeMap::from([("alien", stranger.agent("alien", json!({})).await), ("stranger", stranger)]);
        for name in MEMBERS[1..].iter().copied().chain(["revoked"]) {
            let role = name.replace("owner", "builder").replace("revoked", "admin");
            let invited =
                admin.post("/v1/members", json!({ "email": format!("{name}@example.com"), "role": role })).await;
            let signed_in = admin.post("/v1/sign-in", json!({ "invite": invited["invite"] })).await;
            callers.insert(name, admin.with_token(signed_in.text("token")));
        }
        callers["revoked"].post("/v1/sign-out", "").await.expect(204);
        let revoked_key = admin.agent("peer", json!({})).await;
        let peer =
            admin.with_token(admin.post("/v1/agents/peer/keys", json!({ "revoke_others": true })).await.text("token"));

        let created = callers["owner"].post("/v1/agents", json!({ "name": "agent" })).await.expect(202);
        admin.approve(&admin.read(&json!({ "id": created["held"] })).await.json).await.expect(200);
        let agent = admin.with_token(created.text("token"));
        let request = agent.submit(json!({ "tool": "send", "arguments": { "password": PASSWORD } })).await;
        admin.put("/v1/baseline", json!({})).await.expect(200);
        let webhook = admin.post("/v1/webhooks", json!({ "url": server.url(), "events": ["sso.*"] })).await;
        let member = admin.post("/v1/members", json!({ "email": "spare@example.com", "role": "end_user" })).await;
        let members = admin.get("/v1/members").await;
        let spare = members["members"].as_array().unwrap().iter().find(|it| it["id"] == member["id"]).unwrap();
        let places = vec![
            ("requests/{id}", format!("requests/{}", request.text("id"))),
            ("agents/{id}", format!("agents/{}", created.text("id"))),
            ("members/{id}", format!("members/{}", member.text("id"))),
            ("webhooks/{id}", format!("webhooks/{}", webhook.text("id"))),
            ("{key}", admin.get("/v1/agents/agent").await["keys"][0]["id"].as_str().unwrap().into()),
            ("{device}", spare["invites"][0]["id"].as_str().unwrap().into()),
            ("{organization}", founded.id.to_string()),
            ("ORGANIZATION", founded.id.to_string()),
            ("DIGEST", request.text("digest").into()),
            ("INVITE", founded.invite),
            ("SERVER", server.url()),
        ];
        callers.extend([("nobody", admin.with_token("")), ("revoked_key", revoked_key)]);
        callers.extend([("admin", admin), ("agent", agent), ("peer", peer)]);
        Self { callers, places }
    }

    async fn call(&self, who: &str, row: &Row) -> Answer {
        let fill =
            |text: &str| self.places.iter().fold(text.to_owned(), |text, (place, value)| text.replace(place, value));
        self.callers[who].send(row.method.parse().unwrap(), &fill(row.path), fill(row.body)).await
    }

    /// The ledger's last entry, or why the admin can no longer read it.
    async fn head(&self) -> String {
        self.callers["admin"].get("/v1/audit?before=0&limit=1").await.raw
    }

    fn is_mentioned_in(&self, text: &str) -> bool {
        let ids = self.places.iter().filter(|(place, _)| place.contains('{'));
        ids.map(|(_, value)| value.rsplit('/').next().unwrap()).any(|id| text.contains(id))
    }
}

#[test]
fn every_route_has_a_row() {
    let document = sayso_server::openapi();
    let served = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    let listed: BTreeSet<_> = rows().map(|row| format!("{} {}", row.method, row.path)).collect();
    let unmatched: Vec<_> = served.collect::<BTreeSet<_>>().symmetric_difference(&listed).cloned().collect();
    assert!(unmatched.is_empty(), "routes.txt and the server differ in {unmatched:?}");
}

#[tokio::test]
async fn each_caller_gets_what_the_table_says_and_no_more() {
    let database = Database::new().await;
    let server = Server::start(Config { allow_private_targets: true, ..database.config() }).unwrap();
    let mut scene = Scene::new(&server).await;
    let (mut head, mut faults) = (scene.head().await, Vec::new());
    for row in rows() {
        for who in MEMBERS.into_iter().chain(OTHERS) {
            let (answer, expected) = (scene.call(who, &row).await, row.status_for(who));
            let changed = scene.head().await != head;
            let outsider =
                ["stranger", "alien", "revoked", "revoked_key", "nobody"].contains(&who) && row.path != "/v1/sign-in";
            let checks = [
                (answer.status != expected, format!("got {} and not {expected}: {:.200}", answer.status, answer.raw)),
                (changed && (answer.status >= 400 || row.method == "GET" || outsider), "changed something".into()),
                (outsider && scene.is_mentioned_in(&answer.raw), "saw into the organization".into()),
                (
                    answer.raw.contains(PASSWORD) && !["admin", "reviewer", "agent"].contains(&who),
                    "read arguments".into(),
                ),
            ];
            faults.extend(
                checks.into_iter().filter(|it| it.0).map(|it| format!("{} {}: {who} {}", row.method, row.path, it.1)),
            );
            if changed || row.path == "/v1/sign-out" && answer.status == 204 {
                scene = Scene::new(&server).await;
                head = scene.head().await;
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
