//! Replaying a draft policy or baseline.

use axum::extract::State;
use sayso_core::{
    permissions::Permission,
    policy::{Compiled, Policies, Policy, Replay, Replayer},
};

use super::history::{History, complete};
use crate::{
    access::{Permitted, to},
    directory::{agents, policies},
    http::{Json, Path, Reply, Shared},
    node::Scope,
    store::Result,
};

/// What a draft would take the place of.
#[derive(Clone, Copy)]
pub enum Draft<'a> {
    Policy(&'a Compiled),
    Baseline(&'a Compiled),
}

/// Replays several drafts over one reading of the history.
pub fn replay(scope: &mut Scope<'_>, history: History, drafts: &[Draft<'_>]) -> Result<Vec<Replay>> {
    // A condition can ask anything of the arguments, so a replay is as good as reading them.
    scope.caller.require(Permission::Inspect)?;
    let (settings, baseline) = (scope.settings()?, scope.baseline()?);
    let mut replayers: Vec<_> = drafts.iter().map(|_| Replayer::new(&settings.categories)).collect();
    history.each(scope, |scope, past| {
        let Some(past) = past else {
            replayers.iter_mut().for_each(Replayer::add_erased);
            return Ok(());
        };
        let entry = scope.agent(past.agent_id)?;
        let saved: Policies = (&entry.policy, baseline.as_deref());
        for (replayer, draft) in replayers.iter_mut().zip(drafts) {
            let drafted = match *draft {
                Draft::Policy(policy) => (policy, saved.1),
                Draft::Baseline(baseline) => (saved.0, Some(baseline)),
            };
            replayer.add(&past, &entry.agent.name, saved, drafted);
        }
        Ok(())
    })?;
    replayers.into_iter().map(|replayer| complete(scope, replayer.finish())).collect()
}

/// See what a draft policy would have done to an agent's last 100,000 requests.
///
/// It saves nothing.
#[utoipa::path(post, path = "/v1/agents/{id}/policy/replay", tag = "policies", request_body = Policy,
    params(("id" = String, Path, description = "An id or a name")), responses((status = 200, body = Replay)))]
pub async fn replay_policy(
    State(node): Shared,
    member: Permitted<to::ManageAgents>,
    Path(id): Path<String>,
    Json(draft): Json<Policy>,
) -> Reply<Json<Replay>> {
    let replayed = node.read(&member, move |scope| {
        let (agent, draft) = (agents::managed(scope, &id)?.agent.id, policies::draft(scope, draft)?);
        let history = History::of_agent(scope, agent, None)?;
        replay(scope, history, &[Draft::Policy(&draft)])
    });
    Ok(Json(replayed.await?.remove(0)))
}

/// See what a draft baseline would have done to the organization's last 100,000 requests.
#[utoipa::path(post, path = "/v1/baseline/replay", tag = "policies", request_body = Policy,
    responses((status = 200, body = Replay)))]
pub async fn replay_baseline(
    State(node): Shared,
    member: Permitted<to::ManageOrganization>,
    Json(draft): Json<Policy>,
) -> Reply<Json<Replay>> {
    let replayed = node.read(&member, move |scope| {
        let (draft, history) = (policies::draft(scope, draft)?, History::of_organization(scope)?);
        replay(scope, history, &[Draft::Baseline(&draft)])
    });
    Ok(Json(replayed.await?.remove(0)))
}
