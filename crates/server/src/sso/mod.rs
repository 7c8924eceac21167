//! Single sign-on with OpenID Connect. The server is the provider's client, and a device proves with PKCE that it
//! began the sign-in that it finishes, so nothing is stored in between and any node can serve any step.

mod grants;
mod provider;
mod signing_in;

use axum::{extract::State, http::StatusCode};
pub use grants::keep_confirming;
use sayso_core::{
    ids::OrganizationId,
    limits::{CHOICES, TITLE_CHARS},
    problem::{Problem, at_most, tidy_name},
    sso::{NewProvider, Provider, Sso},
    time::Duration,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa_axum::routes;

use crate::{
    access::{Permitted, to},
    http::{Json, Reply, Routes, Shared},
    node::{Node, Scope},
    store::{Db, Result, json, params},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(show_sso, set_sso, remove_sso))
        .routes(routes!(signing_in::start_sso))
        .routes(routes!(signing_in::sso_callback))
        .routes(routes!(signing_in::finish_sso))
}

/// A provider as it is stored.
#[derive(Clone, Serialize, Deserialize)]
struct Connection {
    provider: Provider,
    secret: Option<String>,
    /// Its authorization endpoint, kept so that a caller with no token cannot make the server call out.
    page: String,
}

impl Connection {
    fn load(db: &mut dyn Db, org: OrganizationId) -> Result<Option<Self>> {
        db.one("SELECT doc FROM providers WHERE org = $1", params![org], |row| row.doc(0))
    }

    fn is_same_client(&self, other: &Provider) -> bool {
        (&self.provider.issuer, &self.provider.client_id) == (&other.issuer, &other.client_id)
    }
}

/// Each organization has its own, so that one's provider cannot be handed a code from another's.
fn redirect_uri(node: &Node, org: OrganizationId) -> String {
    format!("{}/v1/sso/callback/{org}", node.public_url())
}

fn link(node: &Node, org: OrganizationId) -> String {
    format!("{}/join#{org}", node.public_url())
}

fn shown(scope: &mut Scope<'_>) -> Result<Sso> {
    let provider = Connection::load(scope.db, scope.org)?.map(|connection| connection.provider);
    Ok(Sso { provider, redirect_uri: redirect_uri(scope.node, scope.org), link: link(scope.node, scope.org) })
}

/// The single sign-on settings.
#[utoipa::path(get, path = "/v1/sso", tag = "single sign-on", responses((status = 200, body = Sso)))]
async fn show_sso(State(node): Shared, admin: Permitted<to::ManageOrganization>) -> Reply<Json<Sso>> {
    Ok(Json(node.read(&admin, shown).await?))
}

/// The settings as they are stored, but for the usual scopes, which depend on the provider.
fn tidy(new: NewProvider) -> Result<Provider> {
    let (roles, scopes) = (new.roles.unwrap_or_default(), new.scopes.unwrap_or_default());
    if roles.is_empty() && new.default_role.is_none() {
        return Err(Problem::invalid("nobody could sign in: give a group a role, or set default_role"));
    }
    if roles.len().max(scopes.len()) > CHOICES {
        return Err(Problem::invalid(format!("there are more than the limit of {CHOICES} roles or scopes")));
    }
    let check_every = new.check_every.unwrap_or(Duration::minutes(5));
    if check_every > Duration::hours(24) {
        return Err(Problem::invalid("check_every is longer than the limit of 24h"));
    }
    Ok(Provider {
        issuer: new.issuer.trim().trim_end_matches("/.well-known/openid-configuration").into(),
        client_id: tidy_name("client_id", &new.client_id)?,
        scopes: scopes.iter().map(|scope| tidy_name("a scope", scope)).collect::<Result<_>>()?,
        groups_claim: tidy_name("groups_claim", new.groups_claim.as_deref().unwrap_or("groups"))?,
        roles: roles
            .into_iter()
            .map(|(group, role)| Ok((tidy_name("a group", &group)?, role)))
            .collect::<Result<_>>()?,
        default_role: new.default_role,
        check_every,
    })
}

/// Turn single sign-on on, or replace its settings. The provider must answer.
#[utoipa::path(put, path = "/v1/sso", tag = "single sign-on", request_body = NewProvider, responses((status = 200, body = Sso)))]
async fn set_sso(
    State(node): Shared,
    admin: Permitted<to::ManageOrganization>,
    Json(new): Json<NewProvider>,
) -> Reply<Json<Sso>> {
    node.outbound.target("issuer", &new.issuer)?;
    let secret = new.client_secret.as_deref().map(|secret| secret.trim().to_owned());
    at_most("client_secret", secret.as_deref().unwrap_or_default(), TITLE_CHARS)?;
    let mut provider = tidy(new)?;
    let found = provider::discover(&node.outbound, &provider.issuer).await;
    let found = found.map_err(|cause| Problem::invalid(format!("issuer cannot be used: {cause}")))?;
    if provider.scopes.is_empty() {
        let offered = found.scopes_supported().into_iter().flatten().map(|scope| scope.to_string());
        provider.scopes = offered.filter(|scope| ["offline_access", "groups"].contains(&scope.as_str())).collect();
        provider.scopes.insert(0, "email".into());
    }
    if !provider.scopes.iter().any(|scope| scope == "openid") {
        provider.scopes.insert(0, "openid".into());
    }
    let page = found.authorization_endpoint().to_string();

    let saved = node.write(&admin, move |tx| {
        let org = tx.org;
        let kept = Connection::load(tx.db, org)?.filter(|old| old.is_same_client(&provider));
        match kept {
            Some(_) => grants::confirm_soon(tx)?,
            None => grants::end_all(tx)?,
        }
        let secret = secret.or(kept.and_then(|old| old.secret)).filter(|secret| !secret.is_empty());
        let connection = Connection { provider, secret, page };
        let sql = "INSERT INTO providers VALUES ($1, $2) ON CONFLICT (org) DO UPDATE SET doc = $2";
        tx.db.execute(sql, params![org, &json(&connection)?])?;
        tx.record("sso.changed", org, &connection.provider)?;
        shown(tx)
    });
    Ok(Json(saved.await?))
}

/// Turn single sign-on off, and sign out every device that came in by it.
#[utoipa::path(delete, path = "/v1/sso", tag = "single sign-on", responses((status = 204)))]
async fn remove_sso(State(node): Shared, admin: Permitted<to::ManageOrganization>) -> Reply<StatusCode> {
    let removed = node.write(&admin, |tx| {
        let org = tx.org;
        let old = Connection::load(tx.db, org)?.ok_or_else(|| Problem::not_found("identity provider"))?;
        tx.db.execute("DELETE FROM providers WHERE org = $1", params![org])?;
        tx.record("sso.removed", org, &json!({ "issuer": old.provider.issuer }))?;
        grants::end_all(tx)
    });
    Ok(removed.await.map(|()| StatusCode::NO_CONTENT)?)
}
