//! Finding what has ended.

use rusqlite::{Connection, OptionalExtension, named_params};
use sayso_core::{
    card::{Glance, Preview, Text},
    ids::RequestId,
    request::Request,
    time::Time,
};

use super::{Cache, text, words};
use crate::{
    Result,
    api::{Facets, HistoryFilter},
};

/// A request that a search found, by its place in the cache.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub created_at: Time,
    pub seq: i64,
}

impl Cache {
    /// The newest `most` requests that pass the filter and came before the one at `before`. An id finds its
    /// request, whatever else the filter says.
    pub fn find(&self, filter: &HistoryFilter, before: Option<i64>, most: usize) -> Result<Vec<Found>> {
        if let Some(id) = filter.text.as_deref().and_then(|text| text.to_lowercase().parse::<RequestId>().ok()) {
            let found = self.get(id, None)?.map(|it| Found { created_at: it.state.created_at, seq: id.seq as i64 });
            return Ok(Vec::from_iter(found.filter(|found| before.is_none_or(|before| found.seq < before))));
        }
        self.read(|database| {
            let (from, to) = (filter.from.map_or(i64::MIN, |at| at.0), filter.to.map_or(i64::MAX, |at| at.0));
            let (Some(first), Some(last)) = (
                edge(database, "SELECT seq FROM requests WHERE created_at >= ?1 ORDER BY created_at, seq", from)?,
                edge(database, "SELECT seq FROM requests WHERE created_at < ?1 ORDER BY created_at DESC, seq DESC", to)?,
            ) else {
                return Ok(Vec::new());
            };
            let first = filter.from.map_or(0, |_| first);
            let last = filter.to.map_or(i64::MAX, |_| last).min(before.map_or(i64::MAX, |before| before - 1));
            let query = words::query(filter);
            let mut select = database.prepare_cached(match query {
                Some(_) => {
                    "SELECT created_at, seq FROM search CROSS JOIN requests ON seq = search.rowid
                     WHERE search MATCH :query AND search.rowid BETWEEN :first AND :last
                     AND created_at >= :from AND created_at < :to ORDER BY search.rowid DESC LIMIT :most"
                }
                None => {
                    "SELECT created_at, seq FROM requests WHERE :query IS NULL AND seq BETWEEN :first AND :last
                     AND NOT pending AND +created_at >= :from AND +created_at < :to ORDER BY seq DESC LIMIT :most"
                }
            })?;
            let most = i64::try_from(most).unwrap_or(i64::MAX);
            let values = named_params! {":query": query, ":first": first, ":last": last, ":from": from, ":to": to, ":most": most};
            let found = select.query_map(values, |row| Ok(Found { created_at: Time(row.get(0)?), seq: row.get(1)? }))?;
            Ok(found.collect::<Result<_, _>>()?)
        })
    }

    /// A row of a list, with the request behind it. Of a large request, that is only its brief.
    pub fn glance(&self, seq: i64) -> Result<Option<(Glance, Request)>> {
        self.read(|database| {
            let mut select =
                database.prepare_cached("SELECT brief, iif(brief IS NULL, body, '') FROM requests WHERE seq = ?1")?;
            let mut rows = select.query([seq])?;
            let Some(row) = rows.next()? else { return Ok(None) };
            if let Some(brief) = row.get::<_, Option<String>>(0)? {
                let (request, preview): Brief = serde_json::from_str(&brief)?;
                let preview = preview.map(|text| Preview { text: Text::line(&text), partial: true });
                return Ok(Some((Glance { preview, ..Glance::of(&request) }, request)));
            }
            let request = serde_json::from_str(text(row, 1)?)?;
            Ok(Some((Glance::of(&request), request)))
        })
    }

    pub fn facets(&self) -> Result<Facets> {
        self.read(|database| {
            let mut select = database.prepare_cached("SELECT name FROM names WHERE is_agent = ?1")?;
            let mut names = |is_agent: bool| select.query_map([is_agent], |row| row.get(0))?.collect::<Result<_, _>>();
            Ok(Facets { agents: names(true)?, deciders: names(false)? })
        })
    }
}

/// The server's clock runs with its ledger, so a span of time is a span of positions.
fn edge(database: &Connection, select: &str, at: i64) -> Result<Option<i64>> {
    Ok(database.prepare_cached(select)?.query_row([at], |row| row.get(0)).optional()?)
}

/// A request without its bulk, and the preview of its arguments, so that a list never parses megabytes.
type Brief = (Request, Option<String>);

pub(super) fn brief(request: &Request) -> Result<String> {
    let brief: Brief =
        (request.clone().concealed(), Preview::of(&request.sent).map(|preview| preview.text.to_string()));
    Ok(serde_json::to_string(&brief)?)
}
