//! The directory: an organization's settings, members, agents, credentials and policies.
//!
//! A node keeps what it has looked up for as long as the ledger's head shows the same epoch.

pub mod agents;
pub mod credentials;
pub mod members;
pub mod organization;
pub mod policies;
mod sessions;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, atomic::AtomicU64},
};

use organization::Settings;
use parking_lot::Mutex;
use sayso_core::{
    agents::Agent,
    digest::Digest,
    ids::{AgentId, MemberId},
    members::{Me, Member},
    permissions::Permission,
    policy::{self, Call, Compiled, Facts, Policies, Verdict},
    problem::Problem,
};

use crate::{
    access::Caller,
    http::Routes,
    node::Scope,
    store::{Result, Row, params},
};

pub fn routes() -> Routes {
    let parts = [organization::routes(), members::routes(), sessions::routes(), agents::routes(), policies::routes()];
    parts.into_iter().fold(Routes::new(), Routes::merge)
}

/// An agent with its current policy.
pub struct AgentEntry {
    pub agent: Agent,
    pub policy: Arc<Compiled>,
    /// The ledger position before which it cannot have reached its limit of pending requests.
    pub room_until: AtomicU64,
}

macro_rules! select_entries {
    ($rest:literal) => {
        concat!(
            "SELECT doc, (SELECT doc FROM policies WHERE org = $1 AND agent = a.id ORDER BY version DESC LIMIT 1)
             FROM agents a WHERE org = $1 AND ",
            $rest
        )
    };
}

impl AgentEntry {
    fn read(row: &dyn Row, policies: &policies::Cache) -> Result<Self> {
        Ok(Self { agent: row.doc(0)?, policy: policies.compiled(row.maybe_text(1)?)?, room_until: AtomicU64::new(0) })
    }
}

#[derive(Default)]
pub struct Directory {
    pub epoch: i64,
    settings: OnceLock<Arc<Settings>>,
    baseline: OnceLock<Option<Arc<Compiled>>>,
    deciders: OnceLock<Arc<[Member]>>,
    limits: OnceLock<Arc<HashMap<AgentId, String>>>,
    agents: Mutex<HashMap<AgentId, Arc<AgentEntry>>>,
    holders: Mutex<HashMap<Digest, Caller>>,
}

impl Directory {
    pub fn new(epoch: i64) -> Self {
        Self { epoch, ..Self::default() }
    }

    pub fn known_holder(&self, hash: Digest) -> Option<Caller> {
        self.holders.lock().get(&hash).cloned()
    }
}

fn remember<T: Clone>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<T> {
    match cell.get() {
        Some(known) => Ok(known.clone()),
        None => load().map(|loaded| cell.get_or_init(|| loaded).clone()),
    }
}

impl Scope<'_> {
    pub fn settings(&mut self) -> Result<Arc<Settings>> {
        remember(&self.directory.settings, || organization::load(self.db, self.org).map(Arc::new))
    }

    pub fn baseline(&mut self) -> Result<Option<Arc<Compiled>>> {
        remember(&self.directory.clone().baseline, || {
            let version = self.settings()?.baseline;
            version.map_or(Ok(None), |version| policies::baseline(self, version))
        })
    }

    /// The members who may decide.
    pub fn deciders(&mut self) -> Result<Arc<[Member]>> {
        remember(&self.directory.deciders, || {
            Ok(members::all(self.db, self.org)?
                .into_iter()
                .filter(|member| member.role.may(Permission::Resolve))
                .collect())
        })
    }

    /// The group of each agent that is limited to one.
    pub fn limits(&mut self) -> Result<Arc<HashMap<AgentId, String>>> {
        remember(&self.directory.limits, || {
            let sql = "SELECT id, limited_to FROM agents WHERE org = $1 AND limited_to IS NOT NULL";
            let limits = self.db.all(sql, params![self.org], |row| Ok((AgentId(row.int(0)?), row.text(1)?.into())))?;
            Ok(Arc::new(limits.into_iter().collect()))
        })
    }

    /// An agent, even a removed one.
    pub fn agent(&mut self, id: AgentId) -> Result<Arc<AgentEntry>> {
        if let Some(known) = self.directory.agents.lock().get(&id) {
            return Ok(known.clone());
        }
        let read = |row: &dyn Row| AgentEntry::read(row, &self.view.policies);
        let entry = self.db.one(select_entries!("id = $2"), params![self.org, id], read)?;
        let entry = Arc::new(entry.ok_or_else(|| Problem::not_found("agent"))?);
        self.directory.agents.lock().insert(id, entry.clone());
        Ok(entry)
    }

    /// The agents that have not been removed, by name.
    pub fn every_agent(&mut self) -> Result<Vec<AgentEntry>> {
        let read = |row: &dyn Row| AgentEntry::read(row, &self.view.policies);
        let mut all = self.db.all(select_entries!("name IS NOT NULL"), params![self.org], read)?;
        all.sort_by_cached_key(|entry| entry.agent.name.to_lowercase());
        Ok(all)
    }

    /// Whose token has this hash.
    pub fn holder(&mut self, hash: Digest) -> Result<Option<Caller>> {
        if let Some(known) = self.directory.known_holder(hash) {
            return Ok(Some(known));
        }
        let caller = match credentials::find(self.db, self.org, &hash)? {
            Some((credentials::Kind::Key, owner, _)) => Some(Caller::Agent(self.agent(AgentId(owner))?)),
            Some((credentials::Kind::Device, owner, device)) => members::load(self.db, self.org, MemberId(owner))?
                .map(|it| Caller::Member(Arc::new(it), Arc::new(device))),
            _ => None,
        };
        self.directory.holders.lock().extend(caller.clone().map(|caller| (hash, caller)));
        Ok(caller)
    }

    /// The verdict on an agent's call, given the facts from its history.
    pub fn judge(&mut self, entry: &AgentEntry, call: &Call, history: Facts<'_>) -> Result<Verdict> {
        let baseline = self.baseline()?;
        self.judge_under((&entry.policy, baseline.as_deref()), entry, call, history)
    }

    pub fn judge_under(
        &mut self,
        (policy, baseline): Policies<'_>,
        entry: &AgentEntry,
        call: &Call,
        history: Facts<'_>,
    ) -> Result<Verdict> {
        let settings = self.settings()?;
        let unapproved = entry.agent.policy_version == 0;
        let facts =
            Facts { paused: entry.agent.paused || unapproved, known_categories: &settings.categories, ..history };
        let mut verdict = policy::verdict(policy, baseline, call, &facts);
        if unapproved {
            verdict.because = vec!["this agent is new, and no admin or reviewer has approved it yet".into()];
        }
        Ok(verdict)
    }

    pub fn me(&mut self) -> Result<Me> {
        let member = self.member()?;
        self.as_me(Member::clone(&member))
    }

    pub fn as_me(&mut self, member: Member) -> Result<Me> {
        let (settings, role) = (self.settings()?, member.role);
        let reach = match role.may(Permission::AnyGroup) {
            true => String::new(),
            false => format!("{} {:?}", settings.regroupings, member.groups),
        };
        let reading = format!("{} {}", role.may(Permission::View), role.may(Permission::Inspect));
        Ok(Me {
            member,
            organization: settings.name.clone(),
            organization_id: self.org,
            permissions: role.permissions().into(),
            scope: hex::encode(&Digest::of(&[&reading, &reach]).0[..8]),
        })
    }
}

/// A number for a new id.
pub fn new_id() -> i64 {
    rand::random_range(1..i64::MAX)
}
