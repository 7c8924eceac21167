//! Hearing of what other nodes and programs write. A hint only says where to look; the ledger says what happened.

use std::{collections::HashSet, sync::Arc, time::Duration};

use parking_lot::Mutex;
use sayso_core::ids::OrganizationId;
use tokio::{
    sync::Notify,
    time::{interval, sleep},
};

use crate::{
    node::Node,
    store::{Address, Postgres},
};

/// Covers a hint that was lost, and SQLite, which has none.
const POLL: Duration = Duration::from_secs(2);
const TIDY: Duration = Duration::from_secs(10);

pub async fn keep_following(node: Arc<Node>) {
    // `None` stands for every organization.
    let (hints, hinted) = (Mutex::new(HashSet::new()), Notify::new());
    let hint = |org: Option<OrganizationId>| {
        hints.lock().insert(org);
        hinted.notify_one();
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
                _ = poll.tick() => hint(None),
                _ = tidy.tick() => {
                    node.hub.tidy();
                    crate::return_free_memory();
                }
                () = hinted.notified() => {
                    let hinted = std::mem::take(&mut *hints.lock());
                    catch_up(&node, &hinted).await;
                }
            }
        }
    };
    tokio::join!(listen, follow);
}

async fn catch_up(node: &Arc<Node>, hinted: &HashSet<Option<OrganizationId>>) {
    let mut views = node.hub.in_use();
    views.retain(|view| hinted.contains(&None) || hinted.contains(&Some(view.org)));
    if !views.is_empty() {
        let reader = node.clone();
        // A failure is logged by the timers, and the next poll tries again.
        let _ = node.query(move |db| views.iter().try_for_each(|view| view.catch_up(db, &reader.hub).map(drop))).await;
    }
}
