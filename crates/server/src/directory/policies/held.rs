//! A builder cannot decide, so a builder cannot loosen either: such a change is itself a request.

use sayso_core::{
    arguments::Arguments,
    policy::{HeldChange, Policy, Verdict},
    problem::Code,
    request::{Life, OnTimeout, POLICY_CHANGE_TOOL, SERVER, Status, Submission},
    time::Duration,
};
use serde::{Deserialize, Serialize};

use super::{adopt, check};
use crate::{
    directory::AgentEntry,
    node::Tx,
    requests::{self, Body},
    store::{Result, unavailable},
};

const WAITS: Duration = Duration::hours(7 * 24);

/// The arguments of the request, which are what the reviewer reads and what is applied.
#[derive(Serialize, Deserialize)]
struct Change {
    agent: String,
    before: Option<Policy>,
    after: Policy,
}

pub fn is_held_change(life: &Life) -> bool {
    life.request.sent.tool.as_deref() == Some(POLICY_CHANGE_TOOL)
}

pub fn hold(tx: &mut Tx<'_>, entry: &AgentEntry, policy: &Policy, because: Vec<String>) -> Result<HeldChange> {
    let (agent, before) = (&entry.agent, entry.policy.policy());
    if policy.rules.iter().any(|rule| rule.waive.is_some() && !before.rules.contains(rule)) {
        return Err(Code::Forbidden.because("only an admin may write a rule that waives an always-ask category"));
    }
    let is_new = agent.policy_version == 0;
    let change = Change { agent: agent.name.clone(), before: (!is_new).then(|| before.clone()), after: policy.clone() };
    let sent = Submission {
        tool: Some(POLICY_CHANGE_TOOL.into()),
        arguments: Some(Arguments::of(&change)?),
        title: Some(format!("{} {}", if is_new { "Add the agent" } else { "Loosen the policy of" }, agent.name)),
        requested_by: Some(tx.caller.actor()),
        ..Submission::default()
    };
    let verdict = Verdict {
        status: Status::Pending,
        because: because.clone(),
        blocking: false,
        held: true,
        timeout: Some(WAITS),
        on_timeout: Some(OnTimeout::Expire),
        // One reviewer must not be able to lift a rule that takes two.
        approvals_needed: before.most_approvals(),
        bar_requester: true,
        waived: Vec::new(),
    };
    let stored = requests::begin(tx, entry, &Body::new(sent, agent)?, verdict, None)?;
    Ok(HeldChange { held: stored.state().id, because })
}

/// Applies a change that has just been approved, unless it no longer fits.
pub fn apply_held_change(tx: &mut Tx<'_>, life: &mut Life) -> Result<()> {
    let (entry, sent, now) = (tx.agent(life.state().agent_id)?, life.request.sent.clone(), tx.now);
    let change: Change =
        serde_json::from_str(sent.arguments.as_ref().map_or("", Arguments::text)).map_err(unavailable)?;
    let fits = match entry.agent.policy_version == life.state().policy_version {
        true => check(tx, &entry.agent, &change.after),
        false => Err(Code::PolicyChanged.because("the policy has changed since this was asked")),
    };
    match fits {
        Err(problem) if problem.code == Code::Unavailable => Err(problem),
        Err(problem) => {
            life.withdraw(now, SERVER, &problem.detail);
            Ok(())
        }
        Ok(()) => {
            let by = format!("{}, approved by {}", sent.requested_by.as_deref().unwrap_or_default(), tx.caller.actor());
            adopt(tx, &entry, &change.after, by)?;
            life.carry_out(format!("The policy is now at version {}.", entry.agent.policy_version + 1), now)
        }
    }
}
