//! Reading, writing and trying policies over HTTP.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use sayso_core::{
    ids::AgentId,
    limits::{PAGE_BYTES, PAGE_ROWS},
    permissions::Permission,
    policy::{Call, Compiled, Facts, HeldChange, Policy, PolicyVersion, PolicyVersions, Trial, Verdict},
    problem::{Code, Problem},
};
use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{BASELINE, add_version, draft, propose};
use crate::{
    access::{Permitted, to},
    directory::{
        agents,
        organization::{self, Settings},
    },
    http::{Json, Path, Query, Reply, Routes, Shared},
    node::{Scope, Tx, blocking},
    reach,
    store::{Result, how_many_fit, params},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(show_policy, put_policy))
        .routes(routes!(list_policy_versions))
        .routes(routes!(try_policy))
        .routes(routes!(show_baseline, put_baseline, remove_baseline))
        .routes(routes!(list_baseline_versions))
}

fn tagged(version: u64, policy: &Policy) -> Response {
    ([(header::ETAG, format!("\"{version}\""))], Json(policy)).into_response()
}

/// Honours `If-Match`. A proxy that compresses may have made the tag a weak one.
fn unchanged(headers: &HeaderMap, version: u64) -> Result<()> {
    let Some(tags) = headers.get(header::IF_MATCH) else { return Ok(()) };
    let matches = |tag: &str| tag == "*" || tag.trim_start_matches("W/").trim_matches('"') == version.to_string();
    if tags.to_str().is_ok_and(|tags| tags.split(',').map(str::trim).any(matches)) {
        return Ok(());
    }
    Err(Code::PolicyChanged
        .because(format!("someone has changed this policy since you read it; it is at version {version}")))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Earlier {
    /// The last version of the page before. There are no more after version 1.
    before: Option<u64>,
}

fn versions(scope: &mut Scope<'_>, agent: AgentId, Earlier { before }: Earlier) -> Result<PolicyVersions> {
    let (org, before) = (scope.org, before.unwrap_or(u64::MAX));
    let sql = "SELECT CAST(octet_length(doc) AS BIGINT) FROM policies WHERE org = $1 AND agent = $2 AND version < $3
               ORDER BY version DESC LIMIT $4";
    let sizes = scope.db.all(sql, params![org, agent, before, PAGE_ROWS], |row| Ok(row.int(0)? as usize))?;
    let fit = how_many_fit(sizes, PAGE_BYTES);
    let sql = "SELECT doc FROM policies WHERE org = $1 AND agent = $2 AND version < $3 ORDER BY version DESC LIMIT $4";
    Ok(PolicyVersions { versions: scope.db.all(sql, params![org, agent, before, fit], |row| row.doc(0))? })
}

/// Read an agent's policy. The `ETag` is its version.
#[utoipa::path(get, path = "/v1/agents/{id}/policy", tag = "policies", params(("id" = String, Path, description = "An id or a name")),
    responses((status = 200, body = Policy)))]
async fn show_policy(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
) -> Reply<Response> {
    let entry = node.read(&member, move |scope| agents::managed(scope, &id)).await?;
    Ok(tagged(entry.agent.policy_version, entry.policy.policy()))
}

/// Replace an agent's policy. Settings left out take their starting values, and `If-Match` is honoured.
#[utoipa::path(put, path = "/v1/agents/{id}/policy", tag = "policies", params(("id" = String, Path, description = "An id or a name")),
    request_body = Policy, responses(
        (status = 200, body = Policy),
        (status = 202, body = HeldChange, description = "A builder's change that is not plainly stricter waits for approval"),
))]
async fn put_policy(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
    headers: HeaderMap,
    Json(policy): Json<Policy>,
) -> Reply<Response> {
    let policy = blocking(|| Compiled::new(policy)).await?;
    let response = node.write(&member, move |tx| {
        let entry = agents::managed(tx, &id)?;
        unchanged(&headers, entry.agent.policy_version)?;
        Ok(match propose(tx, &entry, policy.policy())? {
            Some(held) => (StatusCode::ACCEPTED, Json(held)).into_response(),
            None => tagged(tx.agent(entry.agent.id)?.agent.policy_version, policy.policy()),
        })
    });
    Ok(response.await?)
}

/// List the versions of an agent's policy, newest first, a page at a time.
#[utoipa::path(get, path = "/v1/agents/{id}/policy/versions", tag = "policies",
    params(("id" = String, Path, description = "An id or a name"), Earlier), responses((status = 200, body = PolicyVersions)))]
async fn list_policy_versions(
    State(node): Shared,
    member: Permitted<to::ActAsMember>,
    Path(id): Path<String>,
    Query(earlier): Query<Earlier>,
) -> Reply<Json<PolicyVersions>> {
    use Permission::{CreateAgents, ReadAudit};
    let versions = node.read(&member, move |scope| {
        let agent = if scope.caller.may(ReadAudit) {
            let id = agents::id_of(scope, &id)?.map_or_else(|| id.parse(), Ok)?;
            scope.agent(id)?
        } else {
            scope.caller.require(CreateAgents)?;
            agents::managed(scope, &id)?
        };
        versions(scope, agent.agent.id, earlier)
    });
    Ok(Json(versions.await?))
}

/// Get the verdict on a call, under the saved policy or a draft, without making a request.
#[utoipa::path(post, path = "/v1/agents/{id}/policy/try", tag = "policies", params(("id" = String, Path, description = "An id or a name")),
    request_body = Trial, responses((status = 200, body = Verdict)))]
async fn try_policy(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
    Json(Trial { request, policy, baseline }): Json<Trial>,
) -> Reply<Json<Verdict>> {
    let verdict = node.read(&member, move |scope| {
        let entry = agents::managed(scope, &id)?;
        request.check()?;
        if baseline.is_some() {
            scope.caller.require(Permission::ManageOrganization)?;
        }
        let (policy, baseline) = (policy.map(|it| draft(scope, it)), baseline.map(|it| draft(scope, it)));
        let (policy, baseline, saved) = (policy.transpose()?, baseline.transpose()?, scope.baseline()?);
        let policies = (policy.as_ref().unwrap_or(&entry.policy), baseline.as_ref().or(saved.as_deref()));
        scope.judge_under(policies, &entry, &Call::new(Arc::new(request)), Facts::default())
    });
    Ok(Json(verdict.await?))
}

/// Read the baseline, which applies beside every agent's policy.
#[utoipa::path(get, path = "/v1/baseline", tag = "policies", responses((status = 200, body = Policy)))]
async fn show_baseline(State(node): Shared, member: Permitted<to::CreateAgents>) -> Reply<Response> {
    let baseline = node.read(&member, |scope| Ok(scope.settings()?.baseline.zip(scope.baseline()?))).await?;
    let (version, baseline) = baseline.ok_or_else(|| Code::NotFound.because("this organization has no baseline"))?;
    Ok(tagged(version, baseline.policy()))
}

/// Set the baseline. Of its verdict and the agent's own policy's, the stricter wins.
#[utoipa::path(put, path = "/v1/baseline", tag = "policies", request_body = Policy, responses((status = 200, body = Policy)))]
async fn put_baseline(
    State(node): Shared,
    admin: Permitted<to::ManageOrganization>,
    headers: HeaderMap,
    Json(policy): Json<Policy>,
) -> Reply<Response> {
    let policy = blocking(|| Compiled::new(policy)).await?;
    Ok(node.write(&admin, move |tx| set_baseline(tx, &headers, policy.policy())).await?)
}

fn set_baseline(tx: &mut Tx<'_>, headers: &HeaderMap, policy: &Policy) -> Result<Response> {
    let (org, settings, before) = (tx.org, tx.settings()?, tx.baseline()?);
    unchanged(headers, settings.baseline.unwrap_or(0))?;
    let before = before.as_deref().map(Compiled::policy);
    if let Some(version) = settings.baseline.filter(|_| before == Some(policy)) {
        return Ok(tagged(version, policy));
    }
    policy.check_categories(&settings.categories)?;
    let last =
        tx.db.number("SELECT MAX(version) FROM policies WHERE org = $1 AND agent = $2", params![org, BASELINE])?;
    let version = last.unwrap_or(0) as u64 + 1;
    let new = PolicyVersion { version, at: tx.now, by: tx.caller.actor(), policy: policy.clone() };
    let data = add_version(tx, BASELINE, &new, before.unwrap_or(&Policy::default()))?;
    organization::save(tx, &Settings { baseline: Some(version), ..Settings::clone(&settings) })?;
    tx.record("baseline.changed", org, &json!({ "policy": data }))?;
    reach::check_everywhere(tx)?;
    Ok(tagged(version, policy))
}

/// Remove the baseline.
#[utoipa::path(delete, path = "/v1/baseline", tag = "policies", responses((status = 204)))]
async fn remove_baseline(State(node): Shared, admin: Permitted<to::ManageOrganization>) -> Reply<StatusCode> {
    let removed = node.write(&admin, |tx| {
        let settings = tx.settings()?;
        let version = settings.baseline.ok_or_else(|| Problem::not_found("baseline"))?;
        organization::save(tx, &Settings { baseline: None, ..Settings::clone(&settings) })?;
        tx.record("baseline.removed", tx.org, &json!({ "version": version }))
    });
    Ok(removed.await.map(|()| StatusCode::NO_CONTENT)?)
}

/// List the versions of the baseline, newest first, a page at a time.
#[utoipa::path(get, path = "/v1/baseline/versions", tag = "policies", params(Earlier), responses((status = 200, body = PolicyVersions)))]
async fn list_baseline_versions(
    State(node): Shared,
    member: Permitted<to::ReadAudit>,
    Query(earlier): Query<Earlier>,
) -> Reply<Json<PolicyVersions>> {
    Ok(Json(node.read(&member, |scope| versions(scope, BASELINE, earlier)).await?))
}
