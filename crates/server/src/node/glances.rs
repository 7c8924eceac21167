//! Small look-ups. Those of one organization that are waiting share a connection, and one check of the ledger's head.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{Node, Scope, View, interrupted};
use crate::{
    access::Pass,
    store::{Db, Result, intact},
};

/// Runs a look-up, or is told why it cannot be run. Fails if it broke the connection.
type Glance = Box<dyn FnOnce(Result<&mut Scope<'_>>) -> Result<()> + Send>;

/// `None` unless a task is serving them.
#[derive(Default)]
pub struct Glances(Mutex<Option<Vec<Glance>>>);

impl Glances {
    fn take(&self) -> Vec<Glance> {
        self.0.lock().as_mut().map(std::mem::take).unwrap_or_default()
    }
}

impl Node {
    /// As `read`, for a look-up so small that a thread of its own would cost more than doing it.
    pub async fn glance<T: Send + 'static>(
        self: &Arc<Self>,
        pass: &Pass,
        read: impl FnOnce(&mut Scope<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if let Some(mut db) = self.writer.lend(&self.address) {
            return read(&mut Scope::for_reading(self, &mut **db, pass)?);
        }
        let (pass, (answer, answered)) = (*pass, oneshot::channel());
        let glance: Glance = Box::new(move |scope| {
            let result = scope.and_then(|scope| {
                scope.caller = scope.check(&pass)?;
                read(scope)
            });
            let intact = intact(&result);
            let _ = answer.send(result);
            intact
        });
        self.queue_glance(self.hub.view(pass.org), glance);
        answered.await.unwrap_or_else(|_| Err(interrupted()))
    }

    /// Has a view take in what others have written, soon.
    pub fn refresh(self: &Arc<Self>, view: Arc<View>) {
        self.queue_glance(view, Box::new(|scope| scope.map(drop)));
    }

    fn queue_glance(self: &Arc<Self>, view: Arc<View>, glance: Glance) {
        let mut waiting = view.glances.0.lock();
        if waiting.is_none() {
            tokio::spawn(self.clone().serve_glances(view.clone()));
        }
        waiting.get_or_insert_default().push(glance);
    }

    async fn serve_glances(self: Arc<Self>, view: Arc<View>) {
        while view.glances.0.lock().take_if(|waiting| waiting.is_empty()).is_none() {
            let (node, own) = (self.clone(), view.clone());
            if let Err(problem) = self.query(move |db| node.run_glances(db, &own)).await {
                view.glances.take().into_iter().for_each(|glance| drop(glance(Err(problem.clone()))));
            }
        }
    }

    fn run_glances(&self, db: &mut dyn Db, view: &View) -> Result<()> {
        // Take them before reading the head, or one could miss what was acknowledged before it was asked.
        let glances = view.glances.take();
        let mut scope = Scope::for_reading(self, db, &Pass::server(view.org));
        let mut intact = Ok(());
        for glance in glances {
            let scope = intact.clone().and(scope.as_mut().map_err(|problem| problem.clone()));
            intact = intact.and(glance(scope));
        }
        intact
    }
}
