//! The messages that the proxy is working on, so that a client can cancel one by its id.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{
    exchange::Exchange,
    message::{CANCELLED, key},
};

/// A session, a request's id in it, and a serial number, since a client may use an id twice.
type Name = (String, String, u64);

#[derive(Clone, Default)]
pub(super) struct Flights(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    /// Taking one out cancels it.
    open: BTreeMap<Name, oneshot::Sender<()>>,
    added: u64,
}

pub(super) struct Flight {
    flights: Flights,
    name: Name,
    removed: oneshot::Receiver<()>,
}

impl Flights {
    /// If the message is a cancellation, it takes effect at once.
    pub fn add(&self, exchange: &Exchange) -> Flight {
        let (message, (kept, removed)) = (&exchange.message, oneshot::channel());
        let named = |id: String, serial| (exchange.session().to_owned(), id, serial);
        let mut table = self.0.lock();
        if let Some(id) = message.params.raw("requestId").filter(|_| message.method == CANCELLED) {
            table.open.extract_if(named(key(id), 0)..named(key(id), u64::MAX), |_, _| true).for_each(drop);
        }
        table.added += 1;
        let name =
            named(message.id.as_deref().filter(|_| message.is_request()).map(key).unwrap_or_default(), table.added);
        table.open.insert(name.clone(), kept);
        Flight { flights: self.clone(), name, removed }
    }

    pub fn cancel_all(&self) {
        self.0.lock().open.clear();
    }
}

impl Flight {
    pub async fn cancelled(&mut self) {
        let _ = (&mut self.removed).await;
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        self.flights.0.lock().open.remove(&self.name);
    }
}
