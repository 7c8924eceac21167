//! What the hook before a call leaves for the hook after it. Losing one costs only the outcome, so no failure is an error.

use std::{fs, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use super::Event;
use crate::Ticket;

/// A call that was interrupted never collects its receipt.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    pub ticket: Ticket,
    /// What the reviewer wrote for the agent.
    pub note: Option<String>,
}

impl Receipt {
    pub fn keep(&self, event: &Event) -> Option<()> {
        let folder = folder()?;
        fs::create_dir_all(&folder).ok()?;
        for file in fs::read_dir(&folder).ok()?.flatten() {
            let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(KEPT_FOR) {
                let _ = fs::remove_file(file.path());
            }
        }
        // A temporary file is created readable by its owner alone.
        let file = tempfile::NamedTempFile::new_in(&folder).ok()?;
        serde_json::to_writer(&file, self).ok()?;
        file.persist(folder.join(event.call_id().to_string())).ok().map(drop)
    }

    pub fn take(event: &Event) -> Option<Self> {
        let path = folder()?.join(event.call_id().to_string());
        let text = fs::read(&path).ok()?;
        fs::remove_file(path).ok()?;
        serde_json::from_slice(&text).ok()
    }
}

fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("sayso").join("receipts"))
}
