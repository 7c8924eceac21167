//! What an empty database gets.

use crate::{
    Operator,
    directory::{members, organization},
    store::{Result, params},
};

impl Operator {
    /// Founds the first organization and returns its admin's invite, unless there is an organization already.
    /// Of several nodes that start together, one does.
    pub fn invite_first_admin(&self, organization: &str, admin: &str) -> Result<Option<String>> {
        if !self.is_empty()? {
            return Ok(None);
        }
        let (org, name, admin) = (organization::random_id(), organization.to_owned(), admin.to_owned());
        self.write(org, move |tx| {
            // Each node holds only its own new organization's lock, so they meet at this key, where the later one waits.
            tx.db.execute("INSERT INTO meta VALUES ('founded', $1) ON CONFLICT (name) DO NOTHING", params![org])?;
            if tx.db.number("SELECT value FROM meta WHERE name = 'founded'", &[])? != Some(org.0) {
                return Ok(None);
            }
            let Some(admin) = organization::found(tx, &name, &admin)? else { return Ok(None) };
            Ok(Some(members::invite(tx, admin)?.invite))
        })
    }
}
