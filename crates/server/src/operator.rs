//! What someone with the database itself can do, whether or not a server is running on it.

use std::{fs, path::Path, sync::Arc};

use sayso_core::{
    ids::OrganizationId,
    members::{Invited, MemberChange},
    organization::Organization,
    permissions::Role,
    problem::{Code, Problem},
};
use serde_json::json;

use crate::{
    Config,
    access::Pass,
    directory::{
        members,
        organization::{self, Founded},
    },
    node::{Node, Tx},
    requests,
    store::{self, Address, Result, Sqlite, params},
};

/// Every call blocks, and is safe inside or outside an async runtime.
pub struct Operator {
    pub(crate) node: Arc<Node>,
}

/// The PostgreSQL store drives a runtime of its own, which an async thread may not do.
fn aside<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Operator {
    /// Opens the database, creating it if need be. A copy made by [`Operator::backup`] is recovered first.
    pub fn open(config: &Config) -> Result<Self> {
        let operator = Self { node: aside(|| Node::open(config.clone()))? };
        if operator.query(store::was_restored)? {
            let changed = operator.recover()?;
            tracing::warn!(requests = changed, "this database is a backup, and has been recovered");
        }
        Ok(operator)
    }

    fn query<T: Send>(&self, query: impl FnOnce(&mut dyn store::Db) -> Result<T> + Send) -> Result<T> {
        aside(|| self.node.query_blocking(query))
    }

    pub(crate) fn write<T: Send + 'static>(
        &self,
        org: OrganizationId,
        apply: impl FnOnce(&mut Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        aside(|| self.node.write_blocking(&Pass::operator(org), apply))
    }

    pub fn organizations(&self) -> Result<Vec<Organization>> {
        self.query(organization::all)
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.query(|db| db.number("SELECT MIN(id) FROM organizations", &[]))?.is_none())
    }

    pub fn create_organization(&self, name: &str, admin: &str) -> Result<Founded> {
        loop {
            let org = organization::random_id();
            let (name, admin) = (name.to_owned(), admin.to_owned());
            if let Some(founded) = self.write(org, move |tx| organization::found_with_token(tx, &name, &admin))? {
                return Ok(founded);
            }
        }
    }

    /// A new invite for a member, such as an admin who has lost every device.
    pub fn invite(&self, org: OrganizationId, email: &str) -> Result<Invited> {
        let email = email.to_owned();
        self.write(org, move |tx| members::named(tx, &email).and_then(|member| members::invite(tx, member)))
    }

    /// As `invite`, and makes the person an admin first, adding them if need be.
    pub fn invite_admin(&self, org: OrganizationId, email: &str) -> Result<Invited> {
        let email = email.to_owned();
        self.write(org, move |tx| {
            tx.settings()?;
            let admin = match members::named(tx, &email) {
                Ok(member) => members::change(tx, &member, MemberChange { role: Some(Role::Admin), groups: None })?,
                Err(_) => members::add(tx, sayso_core::members::NewMember { email, role: Role::Admin, groups: None })?,
            };
            members::invite(tx, admin)
        })
    }

    /// Writes a consistent copy of a SQLite database, which recovers by itself when it is first opened.
    pub fn backup(&self, file: &Path) -> Result<()> {
        let Address::Sqlite(path) = &self.node.address else {
            return Err(Problem::invalid("back up PostgreSQL with pg_dump, and run sayso recover after restoring it"));
        };
        if file.exists() {
            return Err(Problem::invalid(format!("{} exists already; choose another name", file.display())));
        }
        // The copy gets its name only once it is whole, marked and on disk.
        let partial = file.with_added_extension(format!("{:08x}.partial", rand::random::<u32>()));
        let copied = Sqlite::open(path).and_then(|mut db| db.copy_to(&partial)).and_then(|()| {
            store::set_restored(&mut Sqlite::open(&partial)?, true)?;
            let synced = fs::OpenOptions::new().write(true).open(&partial).and_then(|copy| copy.sync_all());
            let failed = |cause| Code::Unavailable.because(format!("cannot write {}: {cause}", file.display()));
            synced.and_then(|()| fs::rename(&partial, file)).map_err(failed)
        });
        copied.inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    /// The step after a restore: voids every unclaimed permission, and lets no pending request proceed by timeout.
    /// Returns how many requests that changed.
    pub fn recover(&self) -> Result<usize> {
        let mut changed = 0;
        for organization in self.organizations()? {
            changed += self.write(organization.id, recover)?;
        }
        self.query(|db| store::set_restored(db, false))?;
        Ok(changed)
    }
}

fn recover(tx: &mut Tx<'_>) -> Result<usize> {
    let (org, mut changed) = (tx.org, 0);
    let mut open = requests::pending(tx.db, org)?;
    let sql = "SELECT pos FROM requests WHERE due IS NOT NULL AND org + 0 = $1 AND status <> 'pending'";
    open.extend(tx.db.all(sql, params![org], |row| row.int(0))?);
    tx.change_each(&open, |tx, life| {
        let known = life.state().timeline.len();
        life.recover(tx.now);
        changed += life.state().timeline.len() - known;
        Ok(())
    })?;
    tx.record("organization.recovered", org, &json!({ "requests": changed }))?;
    Ok(changed)
}
