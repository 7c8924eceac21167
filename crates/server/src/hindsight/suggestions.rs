//! Rules that would spare people the calls that they always approve.

use std::cmp::Reverse;

use axum::extract::State;
use sayso_core::{
    ids::RequestId,
    policy::{self, Call, Offer, Replay, Suggestion, Suggestions},
};

use super::{
    history::History,
    replay::{Draft, replay},
};
use crate::{
    access::{Permitted, to},
    directory::{AgentEntry, agents, policies},
    http::{Json, Path, Reply, Shared},
    node::Scope,
    store::{Result, params, pos},
};

/// Approvals that make a habit.
const HABIT: u64 = 5;
const CANDIDATES: usize = 100;
const OFFERED: usize = 10;

/// A kind of like calls.
struct Kind {
    shape: i64,
    tool: String,
    approved: u64,
}

macro_rules! kinds {
    ($scope:expr, $rest:literal, $given:expr) => {
        $scope.db.all(concat!("SELECT id, tool, approved FROM shapes ", $rest), $given, |row| {
            Ok(Kind { shape: row.int(0)?, tool: row.text(1)?.into(), approved: row.int(2)? as u64 })
        })
    };
}

/// Drafts rules for `call`, or else for the latest approved call of the kind. The inner error says why none would do.
fn draft(
    scope: &mut Scope<'_>,
    entry: &AgentEntry,
    kind: &Kind,
    call: Option<&Call>,
) -> Result<Result<policy::Draft, String>> {
    let mut approved = Vec::new();
    History::of_approved(scope, entry.agent.id, kind.shape)?.each(scope, |_, past| {
        approved.extend(past);
        Ok(())
    })?;
    let approved: Vec<_> = approved.iter().rev().map(|past| &past.call).collect();
    let Some(call) = call.or(approved.first().copied()) else { return Ok(Err("Its arguments are erased.".into())) };
    Ok(policy::suggest(&entry.policy, scope.baseline()?.as_deref(), &scope.settings()?.categories, call, &approved))
}

/// Replays drafts for one tool over the calls to that tool, which are all that they could change.
fn with_replays(
    scope: &mut Scope<'_>,
    entry: &AgentEntry,
    drafts: &[(Kind, policy::Draft)],
) -> Result<Vec<Suggestion>> {
    let history = History::of_agent(scope, entry.agent.id, drafts.first().map(|(kind, _)| kind.tool.as_str()))?;
    let policies: Vec<_> = drafts.iter().map(|(_, draft)| Draft::Policy(&draft.policy)).collect();
    let suggestions = drafts.iter().zip(replay(scope, history, &policies)?).map(|((kind, draft), replay)| Suggestion {
        title: draft.title.clone(),
        rules: draft.rules.clone(),
        approved: kind.approved,
        policy: draft.policy.policy().clone(),
        policy_version: entry.agent.policy_version,
        replay,
    });
    Ok(suggestions.collect())
}

/// List rules for the kinds of call that people approved at least five times and never rejected.
///
/// To adopt one, save its `policy` with its `policy_version` as `If-Match`.
#[utoipa::path(get, path = "/v1/agents/{id}/suggestions", tag = "policies",
    params(("id" = String, Path, description = "An id or a name")), responses((status = 200, body = Suggestions)))]
pub async fn list_suggestions(
    State(node): Shared,
    member: Permitted<to::ManageAgents>,
    Path(id): Path<String>,
) -> Reply<Json<Suggestions>> {
    let suggestions = node.read(&member, move |scope| {
        let entry = agents::managed(scope, &id)?;
        let habits = kinds!(
            scope,
            "WHERE agent = $1 AND approved >= $2 AND rejected = 0 AND tool NOT IN ('', $3) ORDER BY approved DESC LIMIT $4",
            params![entry.agent.id, HABIT, sayso_core::request::POLICY_CHANGE_TOOL, CANDIDATES]
        )?;
        let mut drafts = Vec::<(Kind, policy::Draft)>::new();
        for kind in habits {
            if drafts.len() < OFFERED
                && let Ok(draft) = draft(scope, &entry, &kind, None)?
                && drafts.iter().all(|(_, other)| other.rules != draft.rules)
            {
                drafts.push((kind, draft));
            }
        }
        drafts.sort_by(|(one, _), (other, _)| one.tool.cmp(&other.tool));
        let mut suggestions = Vec::new();
        for of_one_tool in drafts.chunk_by(|(one, _), (other, _)| one.tool == other.tool) {
            suggestions.extend(with_replays(scope, &entry, of_one_tool)?);
        }
        let saves = |replay: &Replay| replay.interruptions_before.saturating_sub(replay.interruptions_after);
        suggestions.retain(|suggestion| saves(&suggestion.replay) > 0 && suggestion.replay.rejected_would_run == 0);
        suggestions.sort_by_key(|suggestion| Reverse(saves(&suggestion.replay)));
        Ok(suggestions)
    });
    Ok(Json(Suggestions { suggestions: suggestions.await? }))
}

/// Get the narrowest rules that would let calls like this one run, or the reason why there are none.
#[utoipa::path(get, path = "/v1/requests/{id}/suggestion", tag = "policies", params(("id" = String, Path)),
    responses((status = 200, body = Offer)))]
pub async fn show_suggestion(
    State(node): Shared,
    member: Permitted<to::ManageAgents>,
    Path(id): Path<RequestId>,
) -> Reply<Json<Offer>> {
    let offer = node.read(&member, move |scope| {
        let stored = scope.request(id)?;
        let entry = agents::managed(scope, &stored.state().agent_id.to_string())?;
        let position = pos(scope.org, id.seq);
        let kind = kinds!(scope, "WHERE id = (SELECT shape FROM requests WHERE pos = $1)", params![position])?.pop();
        let Some(kind) = kind.filter(|_| !policies::is_held_change(&stored)) else {
            return Ok(Err("A change of policy always needs a person.".into()));
        };
        if stored.state().withheld.is_some() {
            return Ok(Err("Its arguments are erased.".into()));
        }
        match draft(scope, &entry, &kind, Some(&Call::new(stored.request.sent.clone())))? {
            Ok(draft) => Ok(Ok(with_replays(scope, &entry, &[(kind, draft)])?.remove(0))),
            Err(why_not) => Ok(Err(why_not)),
        }
    });
    Ok(Json(match offer.await? {
        Ok(suggestion) => Offer { suggestion: Some(suggestion), why_not: None },
        Err(why_not) => Offer { suggestion: None, why_not: Some(why_not) },
    }))
}
