//! Insights, from the searchable columns alone: no body is read.

use std::collections::{HashMap, HashSet};

use axum::extract::State;
use sayso_core::{
    ids::{AgentId, MemberId},
    insights::{Insights, InsightsFilter, Tally},
    problem::Problem,
    request::Status,
    time::Time,
};

use crate::{
    access::{Permitted, to},
    directory::{agents, members},
    http::{Json, Query, Reply, Shared},
    node::Scope,
    store::{Result, params, pos, unavailable},
};

/// Count the requests that you may see: over time, by tool, by how long they waited, and by how fast they were approved.
#[utoipa::path(get, path = "/v1/insights", tag = "policies", params(InsightsFilter), responses((status = 200, body = Insights)))]
pub async fn show_insights(
    State(node): Shared,
    member: Permitted<to::View>,
    Query(filter): Query<InsightsFilter>,
) -> Reply<Json<Insights>> {
    Ok(Json(node.read(&member, move |scope| insights(scope, &filter)).await?))
}

fn insights(scope: &mut Scope<'_>, filter: &InsightsFilter) -> Result<Insights> {
    let mut tally = Tally::new(filter, scope.now)?;
    let (member, limits) = (scope.member()?, scope.limits()?);
    let hidden: HashSet<_> =
        limits.iter().filter(|(_, group)| !member.reaches(Some(group))).map(|(id, _)| *id).collect();
    let only = match &filter.agent {
        Some(name) => {
            let named = agents::id_of(scope, name)?.filter(|id| !hidden.contains(id));
            Some(named.ok_or_else(|| Problem::not_found("agent"))?)
        }
        None => None,
    };
    let counts = |agent: &AgentId| only.is_none_or(|only| only == *agent) && !hidden.contains(agent);
    let (first, last) = (pos(scope.org, scope.last_before(tally.from())? + 1), pos(scope.org, scope.head.cursor.seq));

    let statuses = Status::ALL.map(|status| (status.to_string(), status));
    let sql = "SELECT agent, tool, status, created, ended FROM requests WHERE pos BETWEEN $1 AND $2";
    scope.db.each(sql, params![first, last], &mut |row| {
        let (agent, status) = (AgentId(row.int(0)?), row.text(2)?);
        let (_, status) =
            statuses.iter().find(|(name, _)| name == status).ok_or_else(|| unavailable("a status is damaged"))?;
        if counts(&agent) {
            tally.add_request(agent, row.text(1)?, *status, Time(row.int(3)?), row.maybe_int(4)?.map(Time));
        }
        Ok(())
    })?;
    let sql = "SELECT r.agent, d.member, d.read_ms FROM decisions d JOIN requests r ON r.pos = d.request
               WHERE d.pos BETWEEN $1 AND $2 AND d.action = 'approve' AND d.read_ms IS NOT NULL";
    scope.db.each(sql, params![first, last], &mut |row| {
        if counts(&AgentId(row.int(0)?)) {
            tally.add_approval(MemberId(row.int(1)?), row.int(2)? as u64);
        }
        Ok(())
    })?;

    let names: HashMap<_, _> = agents::all(scope)?.into_iter().map(|agent| (agent.id, agent.name)).collect();
    let emails: HashMap<_, _> = members::all(scope.db, scope.org)?.into_iter().map(|it| (it.id, it.email)).collect();
    let name = |id| names.get(&id).map_or("a removed agent", String::as_str).into();
    Ok(tally.finish(name, |id| emails.get(&id).map_or("a removed member", String::as_str).into()))
}
