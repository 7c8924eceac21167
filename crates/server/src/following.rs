//! Hearing of what other nodes and programs write. A hint only says where to look; the ledger says what happened.

use std::{sync::Arc, time::Duration};

use sayso_core::ids::OrganizationId;
use tokio::{
    sync::Notify,
    time::{interval, sleep},
};

use crate::{
    ledger,
    node::Node,
    store::{Address, Postgres},
};

/// Covers a hint that was lost, and SQLite, which has none.
const POLL: Duration = Duration::from_secs(2);
const TIDY: Duration = Duration::from_secs(10);

pub async fn keep_following(node: Arc<Node>) {
    let may_have_missed = Notify::new();
    let hint = |org: Option<OrganizationId>| match org {
        Some(org) => node.hub.if_in_use(org).into_iter().for_each(|view| node.refresh(view)),
        None => may_have_missed.notify_one(),
    };
    let listen = async {
        while let Address::Postgres(target) = &node.address {
            if let Err(problem) = Postgres::listen(target, hint).await {
                tracing::warn!(cause = %problem, "listening for other nodes again");
            }
            sleep(POLL / 4).await;
        }
    };
    let follow = async {
        let (mut poll, mut tidy) = (interval(POLL), interval(TIDY));
        loop {
            tokio::select! {
                _ = poll.tick() => may_have_missed.notify_one(),
                _ = tidy.tick() => {
                    node.hub.tidy();
                    crate::return_free_memory();
                }
                () = may_have_missed.notified() => refresh_those_behind(&node).await,
            }
        }
    };
    tokio::join!(listen, follow);
}

/// One query covers every organization in which a call is waiting.
async fn refresh_those_behind(node: &Arc<Node>) {
    let views = node.hub.in_use();
    let organizations: Vec<_> = views.iter().map(|view| view.org.0).collect();
    if views.is_empty() {
        return;
    }
    // A failure is logged by the timers, and the next poll tries again.
    let Ok(hashes) = node.query(move |db| ledger::last_hashes(db, &organizations)).await else { return };
    for view in views.into_iter().filter(|view| hashes.get(&view.org) != Some(&view.head().cursor.hash)) {
        node.refresh(view);
    }
}
