//! Random histories against the real server, with the five promises checked after every step.
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or a different run.

mod model;

use std::collections::{BTreeSet, HashMap};

use model::{ASK_TIMEOUT, HOLD_TIMEOUT, Model, Rule};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, contextualize_config},
};
use sayso_core::ledger::{Cursor, Entries};
use serde_json::{Value, json};

use crate::harness::{Answer, Caller, World, column, path};

const SECRET: &str = "hunter2";

/// A request is named by how far back it is, so that steps gather on the recent ones.
#[derive(Clone, Copy, Debug)]
enum Step {
    Submit { impact: u8 },
    Resubmit { back: usize },
    Decide { back: usize, member: usize, approves: bool },
    DecideUnseen { back: usize, member: usize },
    Withdraw { back: usize },
    Claim { back: usize, claimant: usize, reports: bool },
    SetRule(Rule),
    SetRole { member: usize, role: &'static str },
    Advance { minutes: u32, awake: bool },
    Restart,
}

fn rule() -> impl Strategy<Value = Rule> {
    select(&[Rule::Run, Rule::Run, Rule::Hold, Rule::Hold, Rule::HoldForTwo, Rule::HoldForTwo, Rule::Deny][..])
}

fn step() -> impl Strategy<Value = Step> {
    let (back, member) = (|| select(&[0usize, 0, 0, 1, 1, 2, 4][..]), || 0..3usize);
    let role = select(&["reviewer", "reviewer", "auditor", "builder"][..]);
    // No deadline is a multiple of seven minutes, so the real time that a test takes never tips one.
    let minutes = select(&[7u32, 7, 14, 14, 63, 1442][..]);
    prop_oneof![
        6 => select(&[0u8, 75, 75, 95][..]).prop_map(|impact| Step::Submit { impact }),
        1 => back().prop_map(|back| Step::Resubmit { back }),
        9 => (back(), member(), prop::bool::weighted(0.8)).prop_map(|(back, member, approves)| Step::Decide { back, member, approves }),
        1 => (back(), member()).prop_map(|(back, member)| Step::DecideUnseen { back, member }),
        1 => back().prop_map(|back| Step::Withdraw { back }),
        7 => (back(), 0..2usize, any::<bool>()).prop_map(|(back, claimant, reports)| Step::Claim { back, claimant, reports }),
        3 => rule().prop_map(Step::SetRule),
        2 => (member(), role).prop_map(|(member, role)| Step::SetRole { member, role }),
        4 => (minutes, prop::bool::weighted(0.8)).prop_map(|(minutes, awake)| Step::Advance { minutes, awake }),
        1 => Just(Step::Restart),
    ]
}

fn policy(rule: Rule) -> Value {
    let rule = match rule {
        Rule::Run => json!({ "tool": "pay", "mode": "run" }),
        Rule::Hold => json!({ "tool": "pay", "mode": "hold" }),
        Rule::HoldForTwo => json!({ "tool": "pay", "mode": "hold", "approvals": 2 }),
        Rule::Deny => json!({ "tool": "pay", "mode": "deny" }),
    };
    json!({ "ask_timeout": format!("{ASK_TIMEOUT}m"), "hold_timeout": format!("{HOLD_TIMEOUT}m"), "rules": [rule] })
}

fn arguments(request: usize) -> String {
    format!(r#"{{"n": {request},  "id": 9007199254740993, "amount": 10.50, "password": "{SECRET}"}}"#)
}

fn email(member: usize) -> String {
    format!("member{member}@example.com")
}

struct History {
    world: World,
    agent: Caller,
    members: Vec<Caller>,
    model: Model,
    /// Each body that was sent, and the reply.
    submitted: Vec<(String, Answer)>,
    /// The ledger as far as it has been read, and the types of its entries for each subject.
    head: Cursor,
    recorded: HashMap<String, Vec<String>>,
    /// What a desktop that follows the feed would show.
    followed: HashMap<String, Value>,
    cursor: String,
}

impl History {
    async fn begin(rule: Rule) -> Self {
        let world = World::new().await;
        let mut members = Vec::new();
        for member in 0..3 {
            members.push(world.member(&format!("member{member}"), "reviewer").await);
        }
        // With two admins, no change of role leaves a request without enough people to decide it.
        world.member("deputy", "admin").await;
        Self {
            agent: world.agent("agent", policy(rule)).await,
            model: Model { now: 0, rule, roles: ["reviewer"; 3], requests: Vec::new() },
            submitted: Vec::new(),
            head: Cursor::default(),
            recorded: HashMap::new(),
            followed: HashMap::new(),
            cursor: String::new(),
            world,
            members,
        }
    }

    async fn take(mut self, step: Step) -> Self {
        let last = self.submitted.len().saturating_sub(1);
        let (admin, at) = (&self.world.admin, |back: usize| last.saturating_sub(back));
        match step {
            Step::Submit { impact } => {
                let n = self.submitted.len();
                let body =
                    format!(r#"{{"key": "{n}", "tool": "pay", "impact": {impact}, "arguments": {}}}"#, arguments(n));
                self.submitted.push((body.clone(), self.agent.submit(body).await));
                self.model.submit(impact);
            }
            Step::Resubmit { back } => {
                let (body, first) = &self.submitted[at(back)];
                assert_eq!(self.agent.post("/v1/requests", body).await.expect(200)["id"], first["id"]);
            }
            Step::Decide { back, member, approves } => {
                let decision = json!({ "action": if approves { "approve" } else { "reject" }, "reason": "Because" });
                let answer = self.members[member].decide(&self.submitted[at(back)].1, decision).await;
                let expected: &[u16] = if self.model.decide(at(back), member, approves) { &[200] } else { &[403, 409] };
                assert!(expected.contains(&answer.status), "expected {expected:?}, and got {}", answer.raw);
            }
            Step::DecideUnseen { back, member } => {
                let unseen = json!({ "id": self.submitted[at(back)].1["id"], "digest": "0".repeat(64) });
                assert_ne!(self.members[member].approve(&unseen).await.status, 200, "a stale screen decided");
            }
            Step::Withdraw { back } => {
                self.agent.post(&path(&self.submitted[at(back)].1, "/withdraw"), "").await;
                self.model.withdraw(at(back));
            }
            Step::Claim { back, claimant, reports } => self.claim(at(back), claimant, reports).await,
            Step::SetRule(rule) => {
                admin.put("/v1/agents/agent/policy", policy(rule)).await.expect(200);
                self.model.rule = rule;
            }
            Step::SetRole { member, role } => {
                admin.patch(&format!("/v1/members/{}", email(member)), json!({ "role": role })).await.expect(200);
                self.model.roles[member] = role;
            }
            Step::Advance { minutes, awake } => {
                let length = sayso_core::time::Duration::minutes(minutes.into());
                if awake {
                    self.world.server.skip_time(length)
                } else {
                    self.world.server.sleep_through(length)
                }
                self.model.advance(minutes, awake);
            }
            Step::Restart => {
                self.world.server.stop();
                self.world.server = self.world.database.node();
                // A new server's clock has not been moved on yet.
                self.world.server.sleep_through(sayso_core::time::Duration::minutes(self.model.now.into()));
                for caller in self.members.iter_mut().chain([&mut self.agent, &mut self.world.admin]) {
                    *caller = caller.via(&self.world.server);
                }
            }
        }
        self
    }

    async fn claim(&mut self, index: usize, claimant: usize, reports: bool) {
        let (request, name) = (&self.submitted[index].1, claimant.to_string());
        let (claimed, may_run) = (self.agent.claim(request, &name, 0).await, self.model.claim(index, claimant));
        assert_eq!(claimed["run"] == true, may_run, "{}", claimed.raw);
        assert_eq!(claimed.raw.contains(&arguments(index)), may_run, "{}", claimed.raw);
        if may_run && reports {
            self.agent
                .post(&path(request, "/outcome"), json!({ "claimant": name, "result": "succeeded" }))
                .await
                .expect(200);
            self.model.requests[index].reported = true;
        }
    }

    async fn check(&mut self, step: usize) {
        self.read_ledger().await;
        let admin = &self.world.admin;
        let changes = admin.get(&format!("/v1/changes?after={}", self.cursor)).await.expect(200);
        self.cursor = changes.text("cursor").into();
        self.followed.extend(
            column(&changes["requests"], "id").into_iter().zip(changes["requests"].as_array().unwrap().clone()),
        );

        let lists = [admin.get("/v1/requests").await, admin.get("/v1/requests?status=allowed").await];
        let listed: Vec<_> = lists.iter().flat_map(|list| list["requests"].as_array().unwrap()).collect();
        assert_eq!(listed.len(), self.submitted.len());
        for (index, ((_, first), expected)) in self.submitted.iter().zip(&self.model.requests).enumerate() {
            let (id, request) =
                (first.text("id"), *listed.iter().find(|request| request["id"] == first["id"]).unwrap());
            let decider = request["decision"]["by"].as_str().filter(|by| by.contains('@')).map(String::from);
            assert_eq!(
                (request["status"].as_str(), request["permission"].as_str(), decider, !request["outcome"].is_null()),
                (Some(expected.status), expected.permission, expected.decider.map(email), expected.reported),
                "request {index} is not as the model has it: {request}"
            );
            assert!(
                request["digest"] == first["digest"] && lists.iter().any(|list| list.raw.contains(&arguments(index)))
            );
            assert_eq!(column(&request["timeline"], "event"), self.recorded[id], "the ledger and the timeline differ");
            assert_eq!(self.followed.get(id), (expected.status != "allowed").then_some(request), "the feed is stale");
        }

        let member = step % self.members.len();
        let seen = self.members[member].get("/v1/requests").await;
        assert_eq!(seen.raw.contains(SECRET), self.model.roles[member] == "reviewer" && lists[0].raw.contains(SECRET));
    }

    async fn read_ledger(&mut self) {
        let page = self.world.admin.get(&format!("/v1/audit?after={}&limit=500", self.head.seq)).await.expect(200);
        assert!(!page.raw.contains(SECRET), "the ledger holds arguments");
        for entry in serde_json::from_str::<Entries>(&page.raw).unwrap().entries {
            assert_eq!((entry.seq, entry.prev, entry.hash), (self.head.seq + 1, self.head.hash, entry.chained_hash()));
            self.head = entry.cursor();
            self.recorded
                .entry(entry.subject)
                .or_default()
                .extend(entry.kind.strip_prefix("request.").map(String::from));
        }
    }
}

#[test]
fn the_promises_hold_after_every_step_of_random_histories() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let seeded = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(7296),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let reached = parking_lot::Mutex::new(BTreeSet::new());
    proptest!(contextualize_config(seeded), |(rule in rule(), steps in vec(step(), 1..50))| {
        runtime.block_on(async {
            let mut history = History::begin(rule).await.take(Step::Submit { impact: 75 }).await;
            for (number, step) in steps.into_iter().enumerate() {
                history = history.take(step).await;
                history.check(number).await;
            }
            reached.lock().extend(history.model.requests.iter().map(|request| (request.status, request.permission)));
        });
    });
    let endings = ["denied", "expired", "rejected", "withdrawn"].map(|status| (status, None));
    let permits =
        ["approved", "proceeded"].map(|status| ["claimed", "void"].map(|permission| (status, Some(permission))));
    for state in endings.iter().chain(permits.as_flattened()) {
        assert!(reached.lock().contains(state), "no history reached {state:?}");
    }
}
