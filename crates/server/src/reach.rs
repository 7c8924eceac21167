//! Keeps every request within someone's reach as members, routes and policies change.

use std::collections::HashMap;

use sayso_core::{
    agents::{Agent, Route},
    ids::AgentId,
    policy::Policy,
    problem::Code,
};

use crate::{
    node::Tx,
    store::{Result, params},
};

/// Refuses a state of affairs in which too few members could approve what this agent asks, or has asked.
pub fn check(tx: &mut Tx<'_>, agent: &Agent, policy: &Policy) -> Result<()> {
    let awaited = approvals_awaited(tx)?;
    check_route(tx, Some(agent), policy, &awaited)
}

pub fn check_everywhere(tx: &mut Tx<'_>) -> Result<()> {
    let awaited = approvals_awaited(tx)?;
    check_route(tx, None, &Policy::default(), &awaited)?;
    tx.every_agent()?.iter().try_for_each(|entry| check_route(tx, Some(&entry.agent), entry.policy.policy(), &awaited))
}

/// For each agent, the most approvals that one of its pending requests needs, if that is more than one.
fn approvals_awaited(tx: &mut Tx<'_>) -> Result<HashMap<AgentId, u8>> {
    let org = tx.org;
    let sql = "SELECT agent, MAX(approvals) FROM requests WHERE org = $1 AND approvals IS NOT NULL GROUP BY agent";
    Ok(tx.db.all(sql, params![org], |row| Ok((AgentId(row.int(0)?), row.int(1)? as u8)))?.into_iter().collect())
}

fn check_route(tx: &mut Tx<'_>, agent: Option<&Agent>, policy: &Policy, awaited: &HashMap<AgentId, u8>) -> Result<()> {
    let (baseline, everyone) = (tx.baseline()?, Route::default());
    let policies = || baseline.iter().map(|baseline| baseline.policy()).chain([policy]);
    let awaited = agent.and_then(|agent| awaited.get(&agent.id).copied());
    let approvals = policies().map(Policy::most_approvals).fold(awaited.unwrap_or(1), u8::max);
    let route = agent.map_or(&everyone, |agent| &agent.route);
    let Some(why) = route.shortfall(&tx.deciders()?, approvals, policies().any(|policy| policy.bar_requester)) else {
        return Ok(());
    };
    let whose = agent.map_or("requests under the baseline".into(), |agent| format!("the requests of {}", agent.name));
    Err(Code::WouldStrand
        .because(format!("{whose} could not be approved: {why}. Add a reviewer or ask for fewer approvals first")))
}

/// Widens the audience of each pending request whose first reviewers are away or gone.
pub fn reroute(tx: &mut Tx<'_>) -> Result<()> {
    let (org, deciders) = (tx.org, tx.deciders()?);
    let narrowed = tx.db.all("SELECT pos FROM requests WHERE narrowed = $1", params![org], |row| row.int(0))?;
    tx.change_each(&narrowed, |tx, life| {
        life.reroute(&tx.agent(life.state().agent_id)?.agent.route, &deciders, tx.now);
        Ok(())
    })
}
