//! Tokens, keys and invites. Only their hashes are stored.

use std::collections::HashMap;

use sayso_core::{
    digest::Digest,
    ids::{AgentId, CredentialId, MemberId, OrganizationId},
    members::{AGENT_KEY_PREFIX, Credential, INVITE_PREFIX, MEMBER_TOKEN_PREFIX},
    problem::{Problem, tidy_name},
    time::Time,
};
use serde_json::json;

use super::{members, new_id};
use crate::{
    node::Tx,
    store::{Db, Result, Row, json, params},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Device,
    Key,
    Invite,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Key => "key",
            Self::Invite => "invite",
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Device => MEMBER_TOKEN_PREFIX,
            Self::Key => AGENT_KEY_PREFIX,
            Self::Invite => INVITE_PREFIX,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Owner {
    Member(MemberId),
    Agent(AgentId),
}

impl From<MemberId> for Owner {
    fn from(id: MemberId) -> Self {
        Self::Member(id)
    }
}

impl From<AgentId> for Owner {
    fn from(id: AgentId) -> Self {
        Self::Agent(id)
    }
}

impl Owner {
    fn number(self) -> i64 {
        match self {
            Self::Member(id) => id.0,
            Self::Agent(id) => id.0,
        }
    }

    /// Puts what happened to a credential on the record, with a name for whose it is.
    fn record(self, tx: &mut Tx<'_>, kind: &str, mut data: serde_json::Value) -> Result<()> {
        let org = tx.org;
        match self {
            Self::Member(id) => {
                data["email"] = members::load(tx.db, org, id)?.map(|member| member.email).into();
                tx.record(kind, id, &data)
            }
            Self::Agent(id) => {
                data["agent"] = tx.agent(id)?.agent.name.clone().into();
                tx.record(kind, id, &data)
            }
        }
    }
}

/// A plain hash is enough, as a secret is 192 random bits.
pub fn hash(secret: &str) -> Digest {
    Digest::of(&[secret.trim()])
}

pub fn home(db: &mut dyn Db, hash: &Digest) -> Result<Option<OrganizationId>> {
    Ok(db.number("SELECT org FROM credentials WHERE hash = $1", params![hash])?.map(OrganizationId))
}

fn read(row: &dyn Row) -> Result<(Kind, i64, Credential)> {
    let name = row.text(0)?;
    let kind = [Kind::Device, Kind::Key].into_iter().find(|kind| kind.name() == name).unwrap_or(Kind::Invite);
    Ok((kind, row.int(1)?, row.doc(2)?))
}

/// The credential with this hash: its kind, its owner's number, and itself.
pub fn find(db: &mut dyn Db, org: OrganizationId, hash: &Digest) -> Result<Option<(Kind, i64, Credential)>> {
    db.one("SELECT kind, owner, doc FROM credentials WHERE hash = $2 AND org = $1", params![org, hash], read)
}

/// The credentials of these owners, oldest first.
pub fn held_by(db: &mut dyn Db, org: OrganizationId, owners: &[i64]) -> Result<HashMap<(i64, Kind), Vec<Credential>>> {
    let sql = "SELECT kind, owner, doc FROM credentials WHERE org = $1 AND owner = ANY($2)";
    let mut all = db.all(sql, params![org, owners], read)?;
    all.sort_by_key(|(_, _, credential)| (credential.created_at, credential.id));
    let mut held = HashMap::<_, Vec<_>>::new();
    for (kind, owner, credential) in all {
        held.entry((owner, kind)).or_default().push(credential);
    }
    Ok(held)
}

/// Makes a credential, and returns it with its secret.
pub fn issue(
    tx: &mut Tx<'_>,
    kind: Kind,
    owner: impl Into<Owner>,
    name: Option<&str>,
    expires_at: Option<Time>,
) -> Result<(Credential, String)> {
    let (org, owner) = (tx.org, owner.into());
    let name = tidy_name(
        &format!("the {}'s name", kind.name()),
        name.filter(|it| !it.trim().is_empty()).unwrap_or(kind.name()),
    )?;
    let secret = format!("{}{}", kind.prefix(), hex::encode(rand::random::<[u8; 24]>()));
    let credential = Credential { id: CredentialId(new_id()), name, created_at: tx.now, expires_at };
    tx.db.execute(
        "INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6)",
        params![credential.id, org, kind.name(), owner.number(), &hash(&secret), &json(&credential)?],
    )?;
    owner.record(tx, &format!("{}.created", kind.name()), json!(credential))?;
    Ok((credential, secret))
}

/// Revokes those of an owner's credentials that `chosen` picks, and says how many that was.
pub fn revoke_where(tx: &mut Tx<'_>, owner: impl Into<Owner>, chosen: impl Fn(&Credential) -> bool) -> Result<usize> {
    let (org, owner) = (tx.org, owner.into());
    let sql = "SELECT kind, owner, doc FROM credentials WHERE org = $1 AND owner = $2 ORDER BY id";
    let mut doomed = tx.db.all(sql, params![org, owner.number()], read)?;
    doomed.retain(|(_, _, credential)| chosen(credential));
    for (kind, _, Credential { id, name, .. }) in &doomed {
        delete(tx, *id)?;
        owner.record(tx, &format!("{}.revoked", kind.name()), json!({ "id": id, "name": name }))?;
    }
    Ok(doomed.len())
}

pub fn revoke(tx: &mut Tx<'_>, owner: impl Into<Owner>, id: CredentialId) -> Result<()> {
    match revoke_where(tx, owner, |credential| credential.id == id)? {
        0 => Err(Problem::not_found("key or device")),
        _ => Ok(()),
    }
}

pub fn delete(tx: &mut Tx<'_>, id: CredentialId) -> Result<()> {
    let org = tx.org;
    tx.db.execute("DELETE FROM credentials WHERE id = $2 AND org = $1", params![org, id])
}
