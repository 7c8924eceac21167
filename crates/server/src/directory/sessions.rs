//! Signing in and out, and what callers may ask or say about themselves.

use axum::{extract::State, http::StatusCode};
use sayso_core::{
    agents::Agent,
    digest::Digest,
    ids::MemberId,
    members::{Away, INVITE_PREFIX, Me, Member, SignIn, SignedIn},
    problem::{Code, Problem},
};
use utoipa_axum::routes;

use super::{
    credentials::{self, Kind},
    members,
};
use crate::{
    access::{Caller, Pass, Permitted, to},
    http::{Json, Reply, Routes, Shared},
    node::Tx,
    reach,
    store::Result,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(show_me))
        .routes(routes!(set_away))
        .routes(routes!(show_own_agent))
}

fn unusable_invite() -> Problem {
    Code::Unauthorized
        .because("this invite has been used, was revoked, or is not from this server: ask an admin for a new one")
}

/// Exchange an invite for a token.
#[utoipa::path(post, path = "/v1/sign-in", tag = "members", security(()), request_body = SignIn,
    responses((status = 201, body = SignedIn)))]
async fn sign_in(
    State(node): Shared,
    Json(SignIn { invite, device }): Json<SignIn>,
) -> Reply<(StatusCode, Json<SignedIn>)> {
    let (_, rest) = invite.split_once(INVITE_PREFIX).ok_or_else(unusable_invite)?;
    let digits = rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap_or_default();
    let hash = credentials::hash(&format!("{INVITE_PREFIX}{digits}"));
    let org = node.query(move |db| credentials::home(db, &hash)).await?.ok_or_else(unusable_invite)?;
    let signed_in = node.write(&Pass::server(org), move |tx| redeem(tx, &hash, device.as_deref()));
    Ok((StatusCode::CREATED, Json(signed_in.await?)))
}

fn redeem(tx: &mut Tx<'_>, hash: &Digest, device: Option<&str>) -> Result<SignedIn> {
    let org = tx.org;
    let Some((Kind::Invite, owner, invite)) = credentials::find(tx.db, org, hash)? else {
        return Err(unusable_invite());
    };
    if invite.expires_at <= Some(tx.now) {
        return Err(Code::Unauthorized.because("this invite has expired: ask an admin for a new one"));
    }
    let member = members::load(tx.db, org, MemberId(owner))?.ok_or_else(unusable_invite)?;
    credentials::delete(tx, invite.id)?;
    tx.caller = Caller::Member(member.clone().into(), invite.into());
    let (_, token) = credentials::issue(tx, Kind::Device, member.id, device, None)?;
    Ok(SignedIn { token, me: tx.as_me(member)? })
}

/// Revoke the token that makes this call.
#[utoipa::path(post, path = "/v1/sign-out", tag = "members", responses((status = 204)))]
async fn sign_out(State(node): Shared, member: Permitted<to::ActAsMember>) -> Reply<StatusCode> {
    let signed_out = node.write(&member, |tx| match tx.caller.clone() {
        Caller::Member(member, device) => credentials::revoke(tx, member.id, device.id),
        _ => Ok(()),
    });
    Ok(signed_out.await.map(|()| StatusCode::NO_CONTENT)?)
}

/// Who this token belongs to, and what they may do.
#[utoipa::path(get, path = "/v1/me", tag = "members", responses((status = 200, body = Me)))]
async fn show_me(State(node): Shared, member: Permitted<to::ActAsMember>) -> Reply<Json<Me>> {
    Ok(Json(node.glance(&member, |scope| scope.me()).await?))
}

/// Say that you are away until some time, or back.
#[utoipa::path(put, path = "/v1/me/away", tag = "members", request_body = Away, responses((status = 200, body = Me)))]
async fn set_away(State(node): Shared, member: Permitted<to::ActAsMember>, Json(away): Json<Away>) -> Reply<Json<Me>> {
    let me = node.write(&member, move |tx| {
        let member = Member { away_until: away.until.filter(|until| *until > tx.now), ..Member::clone(&*tx.member()?) };
        members::save(tx, if member.away_until.is_some() { "member.away" } else { "member.back" }, &member)?;
        reach::reroute(tx)?;
        tx.as_me(member)
    });
    Ok(Json(me.await?))
}

/// The agent that this key belongs to.
#[utoipa::path(get, path = "/v1/agent", tag = "agents' calls", responses((status = 200, body = Agent)))]
async fn show_own_agent(State(node): Shared, agent: Permitted<to::ActAsAgent>) -> Reply<Json<Agent>> {
    Ok(Json(node.glance(&agent, |scope| Ok(scope.caller.agent()?.agent.clone())).await?))
}
