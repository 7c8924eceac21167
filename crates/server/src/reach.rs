//! Keeps every request within someone's reach as members, routes and policies change.

use sayso_core::{
    agents::{Agent, Route},
    policy::Policy,
    problem::Code,
    request::State,
};

use crate::{
    directory::agents,
    node::Tx,
    store::{Result, params},
};

/// Refuses a state of affairs in which too few members could approve what this agent asks, or has asked.
pub fn check(tx: &mut Tx<'_>, agent: &Agent, policy: &Policy) -> Result<()> {
    let sql = "SELECT state FROM requests WHERE agent = $1 AND status = 'pending' AND state NOT LIKE '%\"approvals_needed\":1,%'";
    let pending = tx.db.all(sql, params![agent.id], |row| Ok(row.doc::<State>(0)?.approvals_needed))?;
    check_route(
        tx,
        &format!("the requests of {}", agent.name),
        &agent.route,
        policy,
        pending.into_iter().max().unwrap_or(1),
    )
}

fn check_route(tx: &mut Tx<'_>, whose: &str, route: &Route, policy: &Policy, at_least: u8) -> Result<()> {
    let baseline = tx.baseline()?;
    let policies = || baseline.iter().map(|baseline| baseline.policy()).chain([policy]);
    let approvals = policies().map(Policy::most_approvals).fold(at_least, u8::max);
    match route.shortfall(&tx.deciders()?, approvals, policies().any(|policy| policy.bar_requester)) {
        Some(why) => Err(Code::WouldStrand
            .because(format!("{whose} could not be approved: {why}. Add a reviewer or ask for fewer approvals first"))),
        None => Ok(()),
    }
}

pub fn check_everywhere(tx: &mut Tx<'_>) -> Result<()> {
    check_route(tx, "requests under the baseline", &Route::default(), &Policy::default(), 1)?;
    for agent in agents::all(tx)? {
        let entry = tx.agent(agent.id)?;
        check(tx, &agent, entry.policy.policy())?;
    }
    Ok(())
}

/// Widens the audience of each pending request whose first reviewers are away or gone.
pub fn reroute(tx: &mut Tx<'_>) -> Result<()> {
    let (org, deciders) = (tx.org, tx.deciders()?);
    let sql = "SELECT pos FROM requests WHERE org = $1 AND status = 'pending' AND state NOT LIKE '%\"notify\":null%'";
    let narrowed = tx.db.all(sql, params![org], |row| row.int(0))?;
    tx.change_each(&narrowed, |tx, life| {
        life.reroute(&tx.agent(life.state().agent_id)?.agent.route, &deciders, tx.now);
        Ok(())
    })
}
