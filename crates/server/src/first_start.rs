//! What an empty database gets.

use crate::{
    Operator,
    directory::{credentials, members},
    store::Result,
};

impl Operator {
    /// Founds the first organization and returns its admin's invite, unless there is an organization already.
    pub fn invite_first_admin(&self, organization: &str, admin: &str) -> Result<Option<String>> {
        if !self.is_empty()? {
            return Ok(None);
        }
        let (founded, admin) = (self.create_organization(organization, admin)?, admin.to_owned());
        // Nobody gets the founding token, so it must not be listed as one of the admin's devices.
        self.write(founded.id, move |tx| {
            let admin = members::named(tx, &admin)?;
            credentials::revoke_where(tx, admin.id, |credential| credential.expires_at.is_none())
        })?;
        Ok(Some(founded.invite))
    }
}
