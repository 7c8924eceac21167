//! The three steps of a sign-in.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode, response::Redirect};
use openidconnect::{PkceCodeChallenge, PkceCodeVerifier};
use sayso_core::{
    digest::Digest,
    ids::OrganizationId,
    members::{Member, MemberChange, NewMember, SignedIn, tidy_group},
    permissions::Role,
    problem::{Code, Problem, at_most},
    sso::{Provider, SsoFinish, SsoStart, SsoStarted},
};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::{
    Connection, grants, link,
    provider::{Failure, Person, Remote},
    redirect_uri,
};
use crate::{
    access::{Caller, Pass},
    directory::{
        credentials::{self, Kind},
        members,
    },
    http::{Json, Path, Query, Reply, Shared},
    node::{Node, Tx},
    store::{Result, params, unavailable},
};

fn turned_off() -> Problem {
    Code::NotFound.because("this organization has no single sign-on here: ask an admin for an invite")
}

async fn connection(node: &Arc<Node>, org: OrganizationId) -> Result<Connection> {
    node.query(move |db| Connection::load(db, org)).await?.ok_or_else(turned_off)
}

fn check_pkce(field: &str, text: &str) -> Result<()> {
    let fits =
        (43..=128).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c));
    fits.then_some(()).ok_or_else(|| Problem::invalid(format!("{field} must be 43 to 128 URL-safe characters")))
}

/// Begin a sign-in, and get the page to open in the system browser.
#[utoipa::path(post, path = "/v1/sso/start", tag = "single sign-on", security(()), request_body = SsoStart,
    responses((status = 200, body = SsoStarted)))]
pub async fn start_sso(State(node): Shared, Json(start): Json<SsoStart>) -> Reply<Json<SsoStarted>> {
    check_pkce("challenge", &start.challenge)?;
    if start.port == 0 {
        return Err(Problem::invalid("port must be from 1 to 65535").into());
    }
    let Connection { provider, page, .. } = connection(&node, start.organization).await?;
    let state = format!("{}.{}", start.port, hex::encode(rand::random::<[u8; 16]>()));
    let mut url = url::Url::parse(&page).map_err(unavailable)?;
    url.query_pairs_mut().extend_pairs([
        ("response_type", "code"),
        ("client_id", &provider.client_id),
        ("redirect_uri", &redirect_uri(&node, start.organization)),
        ("scope", &provider.scopes.join(" ")),
        ("state", &state),
        // The last step can work this out from the verifier.
        ("nonce", &start.challenge),
        ("code_challenge", &start.challenge),
        ("code_challenge_method", "S256"),
    ]);
    if provider.scopes.iter().any(|scope| scope == "offline_access") {
        // OpenID Connect has a provider ignore that scope otherwise.
        url.query_pairs_mut().append_pair("prompt", "consent");
    }
    Ok(Json(SsoStarted { url: url.into(), state }))
}

#[derive(Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Returned {
    state: String,
    code: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

/// Where the provider sends the browser. It passes the answer on to the device's own loopback port, and changes nothing.
#[utoipa::path(get, path = "/v1/sso/callback/{organization}", tag = "single sign-on", security(()),
    params(("organization" = String, Path), Returned), responses((status = 303)))]
pub async fn sso_callback(
    State(node): Shared,
    Path(org): Path<OrganizationId>,
    Query(returned): Query<Returned>,
) -> Reply<Redirect> {
    let port = returned.state.split_once('.').and_then(|(port, _)| port.parse::<u16>().ok());
    let port = port.ok_or_else(|| Problem::invalid("state is not from this server: begin the sign-in again"))?;
    connection(&node, org).await?;
    let answer = serde_urlencoded::to_string(&returned).map_err(unavailable)?;
    // The device checks this, or a server that it was tricked into using could collect a code meant for this one.
    let query = url::form_urlencoded::Serializer::for_suffix(answer, 0).append_pair("link", &link(&node, org)).finish();
    Ok(Redirect::to(&format!("http://127.0.0.1:{port}/?{query}")))
}

/// Exchange the code that the browser brought for a token.
#[utoipa::path(post, path = "/v1/sso/finish", tag = "single sign-on", security(()), request_body = SsoFinish,
    responses((status = 201, body = SignedIn)))]
pub async fn finish_sso(State(node): Shared, Json(finish): Json<SsoFinish>) -> Reply<(StatusCode, Json<SignedIn>)> {
    let SsoFinish { organization: org, code, verifier, device } = finish;
    check_pkce("verifier", &verifier)?;
    at_most("code", &code, 10_000)?;
    let connection = connection(&node, org).await?;
    let nonce =
        PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(verifier.clone())).as_str().to_owned();
    let redeemed = async {
        Remote::reach(&node.outbound, &connection).await?.redeem(code, verifier, nonce, redirect_uri(&node, org)).await
    };
    let (person, refresh) = redeemed.await.map_err(|failure| match failure {
        Failure::Refused(_) => Code::Unauthorized.because(format!("the sign-in failed: {failure}")),
        Failure::Trouble(_) => {
            Code::Unavailable.because(format!("the identity provider could not confirm the sign-in: {failure}"))
        }
    })?;

    let signed_in = node.write(&Pass::server(org), move |tx| {
        let current = Connection::load(tx.db, org)?.filter(|current| current.is_same_client(&connection.provider));
        let provider = current.ok_or_else(turned_off)?.provider;
        let member = admit(tx, &provider, &person)?;
        // With no way to ask again, the provider's word is good for as long as it said.
        let expires_at = refresh.is_none().then(|| person.until.unwrap_or(tx.now));
        let (device, token) = credentials::issue(tx, Kind::Device, member.id, device.as_deref(), expires_at)?;
        grants::begin(tx, &provider, member.id, device.id, person.subject, refresh)?;
        tx.caller = Caller::Member(member.clone().into(), device.into());
        Ok(SignedIn { token, me: tx.as_me(member)? })
    });
    Ok((StatusCode::CREATED, Json(signed_in.await?)))
}

/// The member that a person is, added or given their role and groups if need be.
fn admit(tx: &mut Tx<'_>, provider: &Provider, person: &Person) -> Result<Member> {
    let role = role_of(provider, person)?;
    let (org, subject) = (tx.org, Digest::of(&[&person.subject]));
    let sql = "SELECT m.doc FROM identities i JOIN members m ON m.id = i.member WHERE i.org = $1 AND i.subject = $2";
    if let Some(known) = tx.db.one(sql, params![org, &subject], |row| row.doc(0))? {
        return follow(tx, provider, person, &known);
    }
    let email = person
        .email
        .clone()
        .ok_or_else(|| Code::Forbidden.because("the identity provider gave no verified email for you"))?;
    let member = match members::named(tx, &sayso_core::members::tidy_email(&email)?) {
        Err(problem) if problem.code == Code::NotFound => {
            members::add(tx, NewMember { email, role, groups: Some(groups_of(provider, person, &[])) })?
        }
        invited => follow(tx, provider, person, &invited?)?,
    };
    // An address can pass from one person to another, and a subject cannot.
    if tx.db.number("SELECT member FROM identities WHERE org = $1 AND member = $2", params![org, member.id])?.is_some()
    {
        return Err(Code::Forbidden.because(format!(
            "{} already belongs to another account at the identity provider: ask an admin to remove that member",
            member.email
        )));
    }
    let sql = "INSERT INTO identities VALUES ($1, $2, $3) ON CONFLICT (org, subject) DO UPDATE SET member = $3";
    tx.db.execute(sql, params![org, &subject, member.id])?;
    Ok(member)
}

fn role_of(provider: &Provider, person: &Person) -> Result<Role> {
    let refusal =
        || Code::Forbidden.because("none of this person's groups at the identity provider has a role in Sayso");
    provider.role_of(&person.groups).ok_or_else(refusal)
}

/// Each of the provider's groups that has a role is also a group here, and only the provider says who is in it.
/// The rest of those that the member has were given by an admin, and stay.
fn groups_of(provider: &Provider, person: &Person, before: &[String]) -> Vec<String> {
    let tidy = |group: &String| tidy_group(group).ok();
    let followed: Vec<_> = provider.roles.keys().filter_map(tidy).collect();
    let theirs = person.groups.iter().filter_map(tidy).filter(|group| followed.contains(group));
    let kept = before.iter().filter(|group| !followed.contains(group)).cloned();
    kept.chain(theirs).collect()
}

/// Gives a member the role and the groups that the provider now gives them.
pub fn follow(tx: &mut Tx<'_>, provider: &Provider, person: &Person, member: &Member) -> Result<Member> {
    let (role, groups) = (role_of(provider, person)?, groups_of(provider, person, &member.groups));
    members::change(tx, member, MemberChange { role: Some(role), groups: Some(groups) }).map_err(|problem| Problem {
        detail: format!("the identity provider changes the role or groups of {}, but {}", member.email, problem.detail),
        ..problem
    })
}
