//! Agents and their keys.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use sayso_core::{
    agents::{
        Agent, AgentChange, AgentDetail, Agents, CreatedAgent, CreatedKey, NewAgent, NewKey, Route, Tools, UsedTool,
    },
    ids::{AgentId, CredentialId},
    permissions::Permission,
    policy::Compiled,
    problem::{Code, Problem, tidy_name},
    request::{SERVER, TIMEOUT},
};
use serde_json::json;
use utoipa_axum::routes;

use super::{
    AgentEntry,
    credentials::{self, Kind},
    new_id, organization, policies,
};
use crate::{
    access::{Permitted, to},
    http::{Json, Path, Reply, Routes, Shared},
    node::{Scope, Tx, blocking},
    reach,
    store::{Result, json, params},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(show_agent, change_agent, remove_agent))
        .routes(routes!(create_key))
        .routes(routes!(revoke_key))
        .routes(routes!(list_tools))
}

/// The agents that have not been removed, by name.
pub fn all(scope: &mut Scope<'_>) -> Result<Vec<Agent>> {
    let sql = "SELECT doc FROM agents WHERE org = $1 AND name IS NOT NULL";
    let mut all: Vec<Agent> = scope.db.all(sql, params![scope.org], |row| row.doc(0))?;
    all.sort_by_cached_key(|agent| agent.name.to_lowercase());
    Ok(all)
}

/// The agent with this id, or this name in any letter case, unless it has been removed.
pub fn id_of(scope: &mut Scope<'_>, name: &str) -> Result<Option<AgentId>> {
    let found = match (name.parse::<AgentId>(), tidy_name("name", name)) {
        (Ok(id), _) => scope
            .db
            .number("SELECT id FROM agents WHERE id = $2 AND org = $1 AND name IS NOT NULL", params![scope.org, id])?,
        (_, Ok(name)) => scope
            .db
            .number("SELECT id FROM agents WHERE org = $1 AND name = $2", params![scope.org, &name.to_lowercase()])?,
        _ => None,
    };
    Ok(found.map(AgentId))
}

fn looks_after(scope: &Scope<'_>, agent: &Agent) -> bool {
    scope.caller.may(Permission::ManageAgents) || agent.owner.is_some_and(|owner| owner.0 == scope.caller.id())
}

/// The agent with this id or name, if the caller looks after it.
pub fn managed(scope: &mut Scope<'_>, name: &str) -> Result<Arc<AgentEntry>> {
    let id = id_of(scope, name)?.ok_or_else(|| Problem::not_found("agent"))?;
    let entry = scope.agent(id)?;
    if !looks_after(scope, &entry.agent) {
        return Err(Code::Forbidden.because("this agent is someone else's; that needs the permission agents.manage"));
    }
    Ok(entry)
}

/// The caller puts the change on the record.
pub fn save(tx: &mut Tx<'_>, agent: &Agent) -> Result<()> {
    let org = tx.org;
    tx.db.execute(
        "INSERT INTO agents VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO UPDATE SET limited_to = $4, doc = $5",
        params![agent.id, org, &agent.name.to_lowercase(), agent.route.group.as_ref(), &json(agent)?],
    )
}

fn checked_route(tx: &mut Tx<'_>, route: Route) -> Result<Route> {
    let route = route.tidy()?;
    if route != Route::default() {
        tx.caller.require(Permission::ManageAgents)?;
        route.check(&tx.deciders()?)?;
    }
    Ok(route)
}

fn with_keys(scope: &mut Scope<'_>, agents: Vec<Agent>) -> Result<Vec<AgentDetail>> {
    let mut held =
        credentials::held_by(scope.db, scope.org, &agents.iter().map(|agent| agent.id.0).collect::<Vec<_>>())?;
    let detail = |agent: Agent| AgentDetail { keys: held.remove(&(agent.id.0, Kind::Key)).unwrap_or_default(), agent };
    Ok(agents.into_iter().map(detail).collect())
}

/// List the agents that you look after.
#[utoipa::path(get, path = "/v1/agents", tag = "agents", responses((status = 200, body = Agents)))]
async fn list_agents(State(node): Shared, member: Permitted<to::CreateAgents>) -> Reply<Json<Agents>> {
    let agents = node.read(&member, |scope| {
        let mut agents = all(scope)?;
        agents.retain(|agent| looks_after(scope, agent));
        with_keys(scope, agents)
    });
    Ok(Json(Agents { agents: agents.await? }))
}

/// Create an agent, and get its key.
#[utoipa::path(post, path = "/v1/agents", tag = "agents", request_body = NewAgent, responses(
    (status = 201, body = CreatedAgent),
    (status = 202, body = CreatedAgent, description = "A builder's agent, whose calls are denied until `held` is approved"),
))]
async fn create_agent(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Json(NewAgent { name, policy, route }): Json<NewAgent>,
) -> Reply<(StatusCode, Json<CreatedAgent>)> {
    let name = tidy_name("name", &name)?;
    // A timeline names members, agents and the server side by side.
    if name.contains(['@', '/'])
        || name.parse::<AgentId>().is_ok()
        || [SERVER, TIMEOUT, ".", ".."].contains(&&*name.to_lowercase())
    {
        return Err(Problem::invalid(
            "an agent's name must not hold @ or /, look like an id, or be \"server\" or \"timeout\"",
        )
        .into());
    }
    let policy = blocking(|| Compiled::new(policy.unwrap_or_default())).await?;
    let created = node.write(&member, move |tx| create(tx, name, &policy, route.unwrap_or_default())).await?;
    Ok((if created.held.is_some() { StatusCode::ACCEPTED } else { StatusCode::CREATED }, Json(created)))
}

fn create(tx: &mut Tx<'_>, name: String, policy: &Compiled, route: Route) -> Result<CreatedAgent> {
    if id_of(tx, &name)?.is_some() {
        return Err(Code::NameTaken.because(format!("there is already an agent named {name:?}")));
    }
    let (owner, route) = (Some(tx.member()?.id), checked_route(tx, route)?);
    let agent =
        Agent { id: AgentId(new_id()), name, owner, paused: false, policy_version: 0, route, created_at: tx.now };
    save(tx, &agent)?;
    tx.record("agent.created", agent.id, &json!({ "name": agent.name, "route": agent.route }))?;
    let (_, token) = credentials::issue(tx, Kind::Key, agent.id, None, None)?;
    let entry = tx.agent(agent.id)?;
    let held = policies::propose(tx, &entry, policy.policy())?.map(|change| change.held);
    Ok(CreatedAgent { agent: tx.agent(agent.id)?.agent.clone(), token, held })
}

/// Read an agent and its keys.
#[utoipa::path(get, path = "/v1/agents/{id}", tag = "agents", params(("id" = String, Path, description = "An id or a name")),
    responses((status = 200, body = AgentDetail)))]
async fn show_agent(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
) -> Reply<Json<AgentDetail>> {
    let agent = node.read(&member, move |scope| {
        let agent = managed(scope, &id)?.agent.clone();
        with_keys(scope, vec![agent])?.pop().ok_or_else(|| Problem::not_found("agent"))
    });
    Ok(Json(agent.await?))
}

/// Pause or resume an agent, or set who hears of its requests. A builder may only pause.
#[utoipa::path(patch, path = "/v1/agents/{id}", tag = "agents", params(("id" = String, Path, description = "An id or a name")),
    request_body = AgentChange, responses((status = 200, body = Agent)))]
async fn change_agent(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
    Json(wanted): Json<AgentChange>,
) -> Reply<Json<Agent>> {
    Ok(Json(node.write(&member, move |tx| change(tx, &id, wanted)).await?))
}

fn change(tx: &mut Tx<'_>, id: &str, wanted: AgentChange) -> Result<Agent> {
    let entry = managed(tx, id)?;
    let before = &entry.agent;
    let route = wanted.route.map_or(Ok(before.route.clone()), |route| checked_route(tx, route))?;
    let agent = Agent { paused: wanted.paused.unwrap_or(before.paused), route, ..before.clone() };
    if agent == *before {
        return Ok(agent);
    }
    if agent.route != before.route || !agent.paused {
        tx.caller.require(Permission::ManageAgents)?;
    }
    if agent.route.group != before.route.group {
        let mut settings = organization::Settings::clone(&*tx.settings()?);
        settings.regroupings += 1;
        organization::save(tx, &settings)?;
    }
    save(tx, &agent)?;
    tx.record("agent.changed", agent.id, &json!({ "name": agent.name, "paused": agent.paused, "route": agent.route }))?;
    if agent.route != before.route {
        reach::check(tx, &agent, entry.policy.policy())?;
        reach::reroute(tx)?;
    }
    Ok(agent)
}

/// Remove an agent. Its keys stop working, what it has pending is withdrawn, and its history stays.
#[utoipa::path(delete, path = "/v1/agents/{id}", tag = "agents", params(("id" = String, Path, description = "An id or a name")),
    responses((status = 204)))]
async fn remove_agent(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
) -> Reply<StatusCode> {
    let removed = node.write(&member, move |tx| {
        let Agent { id, name, .. } = managed(tx, &id)?.agent.clone();
        credentials::revoke_where(tx, id, |_| true)?;
        tx.db.execute("UPDATE agents SET name = NULL WHERE id = $1", params![id])?;
        tx.record("agent.removed", id, &json!({ "name": name }))?;
        let sql = "SELECT pos FROM requests WHERE agent = $1 AND status = 'pending'";
        let pending = tx.db.all(sql, params![id], |row| row.int(0))?;
        tx.change_each(&pending, |tx, life| {
            life.withdraw(tx.now, &tx.caller.actor(), "its agent was removed");
            Ok(())
        })
    });
    Ok(removed.await.map(|()| StatusCode::NO_CONTENT)?)
}

/// Make another key for an agent, or rotate its keys.
#[utoipa::path(post, path = "/v1/agents/{id}/keys", tag = "agents", params(("id" = String, Path, description = "An id or a name")),
    request_body = NewKey, responses((status = 201, body = CreatedKey)))]
async fn create_key(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
    Json(new): Json<NewKey>,
) -> Reply<(StatusCode, Json<CreatedKey>)> {
    let created = node.write(&member, move |tx| {
        let agent = managed(tx, &id)?.agent.id;
        credentials::revoke_where(tx, agent, |_| new.revoke_others == Some(true))?;
        let (key, token) = credentials::issue(tx, Kind::Key, agent, new.name.as_deref(), None)?;
        Ok(CreatedKey { key, token })
    });
    Ok((StatusCode::CREATED, Json(created.await?)))
}

/// Revoke one of an agent's keys. It takes effect at once.
#[utoipa::path(delete, path = "/v1/agents/{id}/keys/{key}", tag = "agents",
    params(("id" = String, Path, description = "An id or a name"), ("key" = String, Path)), responses((status = 204)))]
async fn revoke_key(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path((id, key)): Path<(String, CredentialId)>,
) -> Reply<StatusCode> {
    node.write(&member, move |tx| managed(tx, &id).and_then(|entry| credentials::revoke(tx, entry.agent.id, key)))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the tools that an agent has used.
#[utoipa::path(get, path = "/v1/agents/{id}/tools", tag = "agents", params(("id" = String, Path, description = "An id or a name")),
    responses((status = 200, body = Tools)))]
async fn list_tools(
    State(node): Shared,
    member: Permitted<to::CreateAgents>,
    Path(id): Path<String>,
) -> Reply<Json<Tools>> {
    let tools = node.read(&member, move |scope| {
        let agent = managed(scope, &id)?.agent.id;
        let sql = "SELECT tool, CAST(SUM(approved) AS BIGINT), CAST(SUM(rejected) AS BIGINT) FROM shapes
                   WHERE agent = $1 AND tool <> '' GROUP BY tool";
        scope.db.all(sql, params![agent], |row| {
            Ok(UsedTool { tool: row.text(0)?.into(), approved: row.int(1)? as u64, rejected: row.int(2)? as u64 })
        })
    });
    let mut tools = tools.await?;
    tools.sort_by(|a, b| a.tool.cmp(&b.tool));
    Ok(Json(Tools { tools }))
}
