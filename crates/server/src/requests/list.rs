//! Listing and searching requests.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::extract::State;
use sayso_core::{
    card,
    ids::{AgentId, RequestId},
    ledger::{Cursor, LAST_SEQ},
    limits::{PAGE_BYTES, PAGE_ROWS},
    problem::Problem,
    request::{self, RequestFilter, RequestPage, Status},
};
use serde::Serialize;

use super::{Listing, Shown, load_some};
use crate::{
    access::{Permitted, to},
    directory::agents,
    http::{Query, Reply, Shared},
    node::Scope,
    store::{Result, intact, params, pos},
};

/// A search that has not filled its page by then hands over what it has, and where to go on from.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// A [`RequestPage`] as it is written.
type Page = Listing<Onward>;

#[derive(Serialize)]
pub struct Onward {
    next_page: Option<String>,
    cursor: Cursor,
}

/// List requests, newest first.
#[utoipa::path(get, path = "/v1/requests", tag = "reviewing", params(RequestFilter), responses((status = 200, body = RequestPage)))]
pub async fn list(
    State(node): Shared,
    reader: Permitted<to::View>,
    Query(filter): Query<RequestFilter>,
) -> Reply<Page> {
    Ok(node.read(&reader, move |scope| page(scope, &filter)).await?)
}

fn page(scope: &mut Scope<'_>, filter: &RequestFilter) -> Result<Page> {
    let limit = crate::http::page_limit(filter.limit)?;
    let not_a_page = |_| Problem::invalid("page must be the next_page of an earlier answer");
    let mut before = filter.page.as_deref().map_or(Ok(LAST_SEQ), str::parse).map_err(not_a_page)?;
    let mut page = Page { requests: Vec::new(), rest: Onward { next_page: None, cursor: scope.head.cursor } };
    let agent = match &filter.agent {
        Some(name) => match name.parse().ok().map_or_else(|| agents::id_of(scope, name), |id| Ok(Some(id)))? {
            None => return Ok(page),
            found => found,
        },
        None => None,
    };
    let search = filter.q.as_deref().unwrap_or_default().to_lowercase();
    if let Ok(id) = search.trim().parse::<RequestId>() {
        let found = scope.request(id);
        intact(&found)?;
        let wanted = |state: &request::State| {
            filter.status.is_none_or(|it| it == state.status) && agent.is_none_or(|it| it == state.agent_id)
        };
        page.requests.extend(found.ok().filter(|it| wanted(it.state())).map(|it| Shown::new(it, &scope.caller)));
        return Ok(page);
    }
    let words: Vec<_> = search.split_whitespace().collect();
    let matches = |shown: &Shown| {
        words.is_empty()
            || shown.with(|request| {
                let text = card::search_text(request);
                words.iter().all(|word| text.contains(word))
            })
    };

    let (began, mut bytes) = (Instant::now(), 0);
    loop {
        let step = if words.is_empty() { limit - page.requests.len() } else { PAGE_ROWS };
        let positions = newest(scope, filter.status, agent, before, step + 1)?;
        let mut left = positions.len();
        for stored in load_some(scope.db, &positions[..left.min(step)], PAGE_BYTES - bytes)?.into_iter().rev() {
            (before, left) = (stored.state().id.seq, left - 1);
            // It may have ended since its position was read.
            let wanted =
                filter.status.is_none_or(|status| status == stored.state().status) && scope.can_see(&stored)?;
            let (size, shown) = (stored.size, Shown::new(Arc::new(stored), &scope.caller));
            if wanted && matches(&shown) {
                page.requests.push(shown);
                bytes += size;
            }
            if page.requests.len() == limit || bytes >= PAGE_BYTES {
                break;
            }
        }
        if left == 0 || page.requests.len() == limit || bytes >= PAGE_BYTES || began.elapsed() > SEARCH_TIME {
            page.rest.next_page = (left > 0).then(|| before.to_string());
            return Ok(page);
        }
    }
}

/// The positions of the newest requests before `before`. Each status is a range of its own in the index, so a
/// million allowed calls cost a list nothing.
fn newest(
    scope: &mut Scope<'_>,
    status: Option<Status>,
    agent: Option<AgentId>,
    before: u64,
    most: usize,
) -> Result<Vec<i64>> {
    let (sql, owner) = match agent {
        Some(agent) => (
            "SELECT seq FROM requests WHERE agent = $1 AND status = $2 AND seq > $3 AND seq < $4 ORDER BY seq DESC LIMIT $5",
            agent.0,
        ),
        None => (
            "SELECT seq FROM requests WHERE org = $1 AND status = $2 AND seq > $3 AND seq < $4 ORDER BY seq DESC LIMIT $5",
            scope.org.0,
        ),
    };
    let (mut found, mut after) = (Vec::new(), 0);
    // Pending comes first, so a request that ends meanwhile is found twice and not missed.
    for each in Status::ALL.into_iter().filter(|each| status.map_or(*each != Status::Allowed, |status| status == *each))
    {
        found.extend(scope.db.all(sql, params![owner, &each.to_string(), after, before, most], |row| row.int(0))?);
        found.sort_unstable_by(|a, b| b.cmp(a));
        found.dedup();
        found.truncate(most);
        after = found.get(most - 1).copied().unwrap_or(after);
    }
    Ok(found.into_iter().map(|seq| pos(scope.org, seq as u64)).collect())
}
