//! Who is calling, and whether they may. A handler's signature names what it needs.

use std::{marker::PhantomData, ops::Deref, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{header::AUTHORIZATION, request::Parts},
};
use sayso_core::{
    digest::Digest,
    ids::OrganizationId,
    members::{Credential, Member},
    permissions::Permission,
    problem::{Code, Problem},
    request::SERVER,
    time::Time,
};

use crate::{
    directory::{AgentEntry, credentials},
    http::Refusal,
    node::{Node, Scope},
    store::Result,
};

#[derive(Clone)]
pub enum Caller {
    Member(Arc<Member>, Arc<Credential>),
    Agent(Arc<AgentEntry>),
    /// The server, acting by itself.
    Server,
    /// Someone at the server's own command line.
    Operator,
}

impl Caller {
    /// Its name in the ledger.
    pub fn actor(&self) -> String {
        match self {
            Self::Member(member, _) => member.email.clone(),
            Self::Agent(entry) => format!("agent:{}", entry.agent.name),
            Self::Server => SERVER.into(),
            Self::Operator => "operator".into(),
        }
    }

    pub fn id(&self) -> i64 {
        match self {
            Self::Member(member, _) => member.id.0,
            Self::Agent(entry) => entry.agent.id.0,
            Self::Server | Self::Operator => 0,
        }
    }

    /// The caller, on a route for agents.
    pub fn agent(&self) -> Result<Arc<AgentEntry>> {
        match self {
            Self::Agent(entry) => Ok(entry.clone()),
            _ => Err(Code::Forbidden.because("this takes an agent's key, not a member's token")),
        }
    }

    pub fn may(&self, permission: Permission) -> bool {
        match self {
            Self::Member(member, _) => member.role.may(permission),
            Self::Agent(_) => false,
            Self::Server | Self::Operator => true,
        }
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        let whose = match self {
            _ if self.may(permission) => return Ok(()),
            Self::Member(member, _) => format!("the role {}", member.role),
            _ => "an agent's key".into(),
        };
        Err(Code::Forbidden.because(format!("this needs the permission {permission}, which {whose} does not have")))
    }

    fn meets(&self, need: Need, now: Time) -> Result<()> {
        match (self, need) {
            (Self::Member(_, device), _) if device.expires_at.is_some_and(|end| end <= now) => {
                Err(Code::Unauthorized.because("this sign-in has lapsed: sign in again"))
            }
            (Self::Agent(_), Need::Agent | Need::AgentOr(_)) | (Self::Member(..), Need::Member) => Ok(()),
            (_, Need::Agent) => self.agent().map(drop),
            (_, Need::Member) => Err(Code::Forbidden.because("this takes a member's token, not an agent's key")),
            (_, Need::Permission(permission) | Need::AgentOr(permission)) => self.require(permission),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Need {
    Agent,
    Member,
    Permission(Permission),
    AgentOr(Permission),
}

/// A claim to act in an organization. Every read and write checks it again, so a revocation takes effect at once.
#[derive(Clone, Copy)]
pub struct Pass {
    pub org: OrganizationId,
    bearer: Bearer,
}

#[derive(Clone, Copy)]
enum Bearer {
    Token(Digest, Need),
    Server,
    Operator,
}

impl Pass {
    pub fn server(org: OrganizationId) -> Self {
        Self { org, bearer: Bearer::Server }
    }

    pub fn operator(org: OrganizationId) -> Self {
        Self { org, bearer: Bearer::Operator }
    }
}

impl Scope<'_> {
    pub fn check(&mut self, pass: &Pass) -> Result<Caller> {
        match pass.bearer {
            Bearer::Server => Ok(Caller::Server),
            Bearer::Operator => Ok(Caller::Operator),
            Bearer::Token(hash, need) => {
                let caller = self.holder(hash)?.ok_or_else(unknown_token)?;
                caller.meets(need, self.now).map(|()| caller)
            }
        }
    }
}

fn unknown_token() -> Problem {
    Code::Unauthorized.because("the token is unknown or has been revoked")
}

pub trait Needs: Send + Sync {
    const NEED: Need;
}

/// The type parameters of [`Permitted`].
pub mod to {
    use sayso_core::permissions::Permission as P;

    use super::{Need, Needs};

    macro_rules! needs {
        ($($name:ident => $need:expr,)*) => {$(
            pub struct $name;

            impl Needs for $name {
                const NEED: Need = $need;
            }
        )*};
    }

    needs! {
        ActAsAgent => Need::Agent,
        ActAsMember => Need::Member,
        ReadRequest => Need::AgentOr(P::View),
        View => Need::Permission(P::View),
        Resolve => Need::Permission(P::Resolve),
        CreateAgents => Need::Permission(P::CreateAgents),
        ManageAgents => Need::Permission(P::ManageAgents),
        ManageMembers => Need::Permission(P::ManageMembers),
        ManageOrganization => Need::Permission(P::ManageOrganization),
        ReadAudit => Need::Permission(P::ReadAudit),
    }
}

/// A caller who had what `N` names when the call arrived.
pub struct Permitted<N> {
    pass: Pass,
    pub caller: Caller,
    need: PhantomData<N>,
}

impl<N> Deref for Permitted<N> {
    type Target = Pass;

    fn deref(&self) -> &Pass {
        &self.pass
    }
}

impl<N: Needs> FromRequestParts<Arc<Node>> for Permitted<N> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self, Refusal> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
        let token =
            header.and_then(|header| header.trim().split_once(' ')).filter(|it| it.0.eq_ignore_ascii_case("bearer"));
        let (_, token) =
            token.ok_or_else(|| Code::Unauthorized.because("send a token, as Authorization: Bearer TOKEN"))?;
        let (pass, caller) = admit(node, credentials::hash(token), N::NEED).await?;
        Ok(Self { pass, caller, need: PhantomData })
    }
}

async fn admit(node: &Arc<Node>, hash: Digest, need: Need) -> Result<(Pass, Caller)> {
    let remembered = node.hub.homes.lock().get(&hash).copied();
    let org = match remembered {
        Some(org) => org,
        None => node.query(move |db| credentials::home(db, &hash)).await?.ok_or_else(unknown_token)?,
    };
    let pass = Pass { org, bearer: Bearer::Token(hash, need) };
    // Memory is enough to let a call in, as it is checked again before it sees or changes anything.
    let known = node.hub.view(org).last_directory().and_then(|directory| directory.known_holder(hash));
    let now = node.skewed(std::time::SystemTime::now().into());
    let caller = match known.filter(|caller| caller.meets(need, now).is_ok()) {
        Some(caller) => caller,
        None => node.glance(&pass, |scope| Ok(scope.caller.clone())).await?,
    };
    if remembered.is_none() {
        node.hub.homes.lock().insert(hash, org);
    }
    Ok((pass, caller))
}
