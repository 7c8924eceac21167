//! Follows the queue, through outages and restores.

use sayso_client::{Backoff, Client, Error};
use sayso_core::{
    limits::{PAGE_ROWS, WAIT_SECONDS},
    permissions::Permission,
    problem::Code,
    request::{Request, RequestFilter, Status},
};
use tokio::sync::mpsc::UnboundedSender;

use super::queue::Queue;

pub enum News {
    /// All that is pending, in place of whatever was known.
    Queue(Queue),
    Changed(Vec<Request>),
    Offline(Error),
    Online,
    /// Following cannot go on, as when the token is revoked.
    Ended(Error),
}

/// Sends news until it ends, or is dropped.
pub async fn follow(client: Client, news: UnboundedSender<News>) {
    let tell = |item| drop(news.send(item));
    let (mut place, mut outage) = (None, None::<Backoff>);
    loop {
        // After an outage the first answer should come at once, to say that it is over.
        match next(&client, &mut place, if outage.is_some() { 0 } else { WAIT_SECONDS }).await {
            Ok(item) => {
                outage.take().into_iter().for_each(|_| tell(News::Online));
                tell(item);
            }
            Err(error) if error.code() == Some(Code::HistoryChanged) => place = None,
            Err(error) if error.is_transient() => {
                if outage.is_none() {
                    tell(News::Offline(error));
                }
                tokio::time::sleep(outage.get_or_insert_default().next_pause()).await;
            }
            Err(error) => return tell(News::Ended(error)),
        }
    }
}

/// How far the feed has been read, and under which of the member's permissions.
struct Place {
    cursor: String,
    scope: String,
}

async fn next(client: &Client, place: &mut Option<Place>, wait: u64) -> Result<News, Error> {
    if let Some(Place { cursor, scope }) = place {
        let changes = client.changes(Some(cursor), wait).await?;
        if changes.me.scope == *scope {
            *cursor = changes.cursor;
            return Ok(News::Changed(changes.requests));
        }
    }
    let me = client.me().await?;
    if !me.permissions.contains(&Permission::Resolve) {
        return Err(Code::Forbidden
            .because(format!("your role is now {}, which may not decide", me.member.role))
            .into());
    }
    let mut filter =
        RequestFilter { status: Some(Status::Pending), limit: Some(PAGE_ROWS), ..RequestFilter::default() };
    let mut queue = Queue::new(me.member.id);
    let mut page = client.requests(&filter).await?;
    let cursor = std::mem::take(&mut page.cursor);
    loop {
        for request in page.requests {
            queue.note(&request);
        }
        let Some(next) = page.next_page else { break };
        filter.page = Some(next);
        page = client.requests(&filter).await?;
    }
    *place = Some(Place { cursor, scope: me.scope });
    Ok(News::Queue(queue))
}
