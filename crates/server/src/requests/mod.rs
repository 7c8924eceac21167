//! Requests: submitting, deciding, claiming, listing and following them.

mod changing;
mod claim;
mod decide;
mod feed;
mod list;
mod precedent;
mod rows;
mod shown;
mod submit;

use std::sync::Arc;

pub use rows::{Stored, load, load_some, pending};
use sayso_core::{ids::RequestId, permissions::Permission, problem::Problem};
use shown::{Listing, Shown};
pub use submit::{Body, begin};
use utoipa_axum::routes;

use crate::{access::Caller, directory::policies, http::Routes, node::Scope, store::Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(submit::submit, list::list))
        .routes(routes!(claim::show))
        .routes(routes!(claim::claim))
        .routes(routes!(claim::report))
        .routes(routes!(claim::withdraw))
        .routes(routes!(decide::decide))
        .routes(routes!(feed::changes))
}

impl Scope<'_> {
    /// Whether the request exists as far as the caller is concerned.
    pub fn can_see(&mut self, stored: &Stored) -> Result<bool> {
        let agent = stored.state().agent_id;
        Ok(match self.caller.clone() {
            Caller::Agent(own) => own.agent.id == agent && !policies::is_held_change(stored),
            Caller::Member(member, _) => {
                member.role.may(Permission::View) && member.reaches(self.limits()?.get(&agent).map(String::as_str))
            }
            Caller::Server | Caller::Operator => true,
        })
    }

    /// The request, unless the caller may not know that it exists.
    pub fn request(&mut self, id: RequestId) -> Result<Arc<Stored>> {
        let recent = self.view.recent(id.seq, self.head.cursor.seq);
        self.request_or(id, recent)
    }

    fn request_or(&mut self, id: RequestId, known: Option<Arc<Stored>>) -> Result<Arc<Stored>> {
        let stored = match known {
            Some(known) => Some(known),
            None => load(self.db, self.org, id.seq)?.map(Arc::new),
        };
        match stored {
            Some(stored) if stored.state().id == id && self.can_see(&stored)? => Ok(stored),
            _ => Err(Problem::not_found("request")),
        }
    }

    /// Those that the caller may see, as the caller may read them.
    fn show_all(&mut self, all: impl IntoIterator<Item = Arc<Stored>>) -> Result<Vec<Shown>> {
        let mut shown = Vec::new();
        for stored in all {
            if self.can_see(&stored)? {
                shown.push(Shown::new(stored, &self.caller));
            }
        }
        Ok(shown)
    }
}
