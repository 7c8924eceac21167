//! The feed that desktops follow. Catching up and staying live are the same call.

use std::{collections::HashSet, sync::Arc};

use axum::extract::State;
use sayso_core::{
    ledger::Cursor,
    limits::{PAGE_BYTES, PAGE_ROWS},
    members::Me,
    problem::Code,
    request::Changes,
};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::IntoParams;

use super::{Listing, Stored, load_some};
use crate::{
    access::{Permitted, to},
    http::{Query, Reply, Shared, Wait},
    ledger::{self, Head},
    node::Scope,
    store::{Result, params, pos, seq_of},
};

/// How far one page looks, in case nearly everything is allowed calls.
const PAGE_ENTRIES: u64 = 20_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Follow {
    /// The `cursor` of a list, or of the last answer. Without it, the feed starts at the beginning.
    #[param(value_type = Option<String>, pattern = "^[0-9]{1,12}-[0-9a-f]{64}$")]
    after: Option<Cursor>,
    /// Seconds to wait for news.
    #[param(minimum = 0, maximum = 60)]
    wait: Option<f64>,
}

/// [`Changes`] as they are written.
type Page = Listing<Reached>;

#[derive(Serialize)]
pub struct Reached {
    cursor: Cursor,
    me: Me,
    /// Whether members, agents or settings changed on the way to `cursor`.
    #[serde(skip)]
    directory_changed: bool,
    #[serde(skip)]
    behind: bool,
}

/// Follow the requests that change.
///
/// The wait also ends when members, agents or settings change, so that `me` is never stale.
#[utoipa::path(get, path = "/v1/changes", tag = "reviewing", params(Follow), responses((status = 200, body = Changes)))]
pub async fn changes(
    State(node): Shared,
    member: Permitted<to::ActAsMember>,
    Query(follow): Query<Follow>,
) -> Reply<Page> {
    let until = Wait { wait: follow.wait }.until()?;
    let (view, mut after) = (node.hub.view(member.org), follow.after.unwrap_or_default());
    let mut news = view.news.subscribe();
    loop {
        // News wakes every desktop at once. They go a few at a time, so that no agent's call queues behind them all.
        let turn = view.followers.acquire().await;
        tokio::task::yield_now().await;
        news.mark_unchanged();
        let remembered = node.glance(&member, move |scope| remembered(scope, after)).await?;
        drop(turn);
        let page = match remembered {
            Some(page) => page,
            None => node.read(&member, move |scope| stored(scope, after)).await?,
        };
        if !page.requests.is_empty() || page.rest.directory_changed || node.stopping.is_cancelled() {
            return Ok(page);
        }
        after = page.rest.cursor;
        if !page.rest.behind {
            if Instant::now() >= until {
                return Ok(page);
            }
            drop(page);
            node.stopping.run_until_cancelled(timeout_at(until, news.changed())).await;
        }
    }
}

fn remembered(scope: &mut Scope<'_>, after: Cursor) -> Result<Option<Page>> {
    // Beyond this epoch the caller's permissions may be different.
    let since = scope.view.since(after).filter(|(_, _, head)| head.epoch == scope.head.epoch);
    since.map(|(changed, from, head)| page(scope, changed, from, head)).transpose()
}

fn stored(scope: &mut Scope<'_>, after: Cursor) -> Result<Page> {
    let (org, head) = (scope.org, scope.head);
    let from = ledger::head_at(scope.db, org, after.seq)?.filter(|from| from.cursor == after).ok_or_else(|| {
        Code::HistoryChanged
            .because("this cursor is not in the server's ledger, which may have been restored: sync again")
    })?;
    let mut through = head.cursor.seq.min(after.seq + PAGE_ENTRIES).max(after.seq);
    let sql =
        "SELECT pos, request FROM ledger WHERE pos > $1 AND pos <= $2 AND request IS NOT NULL ORDER BY pos LIMIT $3";
    let most = PAGE_ROWS * 4;
    let mut entries = scope
        .db
        .all(sql, params![pos(org, after.seq), pos(org, through), most], |row| Ok((row.int(0)?, row.int(1)?)))?;
    if let Some(last) = entries.get(most - 1) {
        through = seq_of(last.0);
    }
    let mut seen = HashSet::new();
    entries.retain(|(_, request)| seen.insert(*request));
    let positions: Vec<_> = entries.iter().take(PAGE_ROWS).map(|(_, request)| *request).collect();
    let changed = load_some(scope.db, &positions, PAGE_BYTES)?;
    if let Some((first_left_out, _)) = entries.get(changed.len()) {
        through = seq_of(*first_left_out) - 1;
    }
    let to = ledger::head_at(scope.db, org, through)?.unwrap_or(from);
    page(scope, changed.into_iter().map(Arc::new).collect(), from, to)
}

fn page(scope: &mut Scope<'_>, changed: Vec<Arc<Stored>>, from: Head, to: Head) -> Result<Page> {
    let (directory_changed, behind) = (from.epoch != to.epoch, to.cursor.seq < scope.head.cursor.seq);
    let rest = Reached { cursor: to.cursor, me: scope.me()?, directory_changed, behind };
    Ok(Page { requests: scope.show_all(changed)?, rest })
}
