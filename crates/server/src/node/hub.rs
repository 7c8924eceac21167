//! The views of the organizations that this node is serving.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use sayso_core::{digest::Digest, ids::OrganizationId};
use tokio::sync::broadcast;

use super::View;

pub struct Hub {
    views: Mutex<HashMap<OrganizationId, Arc<View>>>,
    /// The organization of each token in use, by its hash. It says nothing of whether the token still works.
    pub homes: Mutex<HashMap<Digest, OrganizationId>>,
    /// Names an organization whose ledger this node has seen grow by more than allowed calls.
    pub news: broadcast::Sender<OrganizationId>,
}

impl Default for Hub {
    fn default() -> Self {
        Self { views: Mutex::default(), homes: Mutex::default(), news: broadcast::Sender::new(256) }
    }
}

impl Hub {
    pub fn view(&self, org: OrganizationId) -> Arc<View> {
        self.views.lock().entry(org).or_insert_with(|| Arc::new(View::new(org))).clone()
    }

    /// The organization's view, if some call is using it.
    pub fn if_in_use(&self, org: OrganizationId) -> Option<Arc<View>> {
        self.views.lock().get(&org).filter(|view| Arc::strong_count(view) > 1).cloned()
    }

    /// The views that some call is using.
    pub fn in_use(&self) -> Vec<Arc<View>> {
        self.views.lock().values().filter(|view| Arc::strong_count(view) > 1).cloned().collect()
    }

    /// Gives back the memory of organizations in which nothing has happened since the last call.
    pub fn tidy(&self) {
        let mut views = self.views.lock();
        views.retain(|_, view| !view.forget_if_quiet() || Arc::strong_count(view) > 1);
        self.homes.lock().retain(|_, org| views.contains_key(org));
    }
}
