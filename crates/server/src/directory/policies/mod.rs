//! Policies and the baseline, with every past version.

mod cache;
mod held;
mod routes;

use std::sync::Arc;

pub use cache::Cache;
pub use held::{apply_held_change, is_held_change};
pub use routes::routes;
use sayso_core::{
    agents::Agent,
    digest::Digest,
    ids::AgentId,
    permissions::Permission,
    policy::{Compiled, HeldChange, Policy, PolicyVersion, differences, loosenings},
};
use serde_json::json;

use super::{AgentEntry, agents};
use crate::{
    node::{Scope, Tx},
    reach,
    store::{Result, json, params},
};

/// The baseline is stored as this agent's policy.
pub const BASELINE: AgentId = AgentId(0);

pub fn baseline(scope: &mut Scope<'_>, version: u64) -> Result<Option<Arc<Compiled>>> {
    let sql = "SELECT doc FROM policies WHERE org = $1 AND agent = $2 AND version = $3";
    scope.db.one(sql, params![scope.org, BASELINE, version], |row| scope.view.policies.compiled(row.maybe_text(0)?))
}

/// A policy that is only being tried.
pub fn draft(scope: &mut Scope<'_>, draft: Policy) -> Result<Compiled> {
    draft.check_categories(&scope.settings()?.categories)?;
    Compiled::new(draft)
}

/// Every policy that applies now, with words for whose it is.
pub fn in_force(scope: &mut Scope<'_>) -> Result<Vec<(String, Arc<Compiled>)>> {
    let mut all = Vec::from_iter(scope.baseline()?.map(|baseline| ("the baseline".into(), baseline)));
    let agents = scope.every_agent()?;
    all.extend(agents.iter().map(|entry| (format!("the policy of {}", entry.agent.name), entry.policy.clone())));
    Ok(all)
}

/// Puts a policy in force, or holds it for approval if the caller may not loosen one and it is not plainly stricter.
pub fn propose(tx: &mut Tx<'_>, entry: &AgentEntry, policy: &Policy) -> Result<Option<HeldChange>> {
    let is_new = entry.agent.policy_version == 0;
    if !is_new && policy == entry.policy.policy() {
        return Ok(None);
    }
    check(tx, &entry.agent, policy)?;
    if !tx.caller.may(Permission::ManageAgents) {
        let because = if is_new {
            vec!["a builder created this agent".into()]
        } else {
            loosenings(entry.policy.policy(), policy)
        };
        if !because.is_empty() {
            return held::hold(tx, entry, policy, because).map(Some);
        }
    }
    adopt(tx, entry, policy, tx.caller.actor()).map(|()| None)
}

fn check(tx: &mut Tx<'_>, agent: &Agent, policy: &Policy) -> Result<()> {
    policy.check_categories(&tx.settings()?.categories)?;
    reach::check(tx, agent, policy)
}

fn adopt(tx: &mut Tx<'_>, entry: &AgentEntry, policy: &Policy, by: String) -> Result<()> {
    let agent = Agent { policy_version: entry.agent.policy_version + 1, ..entry.agent.clone() };
    agents::save(tx, &agent)?;
    let before = if agent.policy_version == 1 { &Policy::default() } else { entry.policy.policy() };
    let version = PolicyVersion { version: agent.policy_version, at: tx.now, by, policy: policy.clone() };
    let data = add_version(tx, agent.id, &version, before)?;
    tx.record("policy.changed", agent.id, &json!({ "agent": agent.name, "policy": data }))
}

/// Stores a version, and returns what the ledger says of it.
fn add_version(tx: &mut Tx<'_>, agent: AgentId, new: &PolicyVersion, before: &Policy) -> Result<serde_json::Value> {
    let org = tx.org;
    tx.db.execute("INSERT INTO policies VALUES ($1, $2, $3, $4)", params![org, agent, new.version, &json(new)?])?;
    let (digest, mut changes) = (Digest::of(&[&json(&new.policy)?]), differences(before, &new.policy));
    if changes.len() > 20 {
        let more = changes.split_off(19).len();
        changes.push(format!("and {more} more"));
    }
    Ok(json!({ "version": new.version, "by": new.by, "digest": digest, "changes": changes }))
}
