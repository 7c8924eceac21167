//! Members, their roles and groups, and their invites.

use axum::{extract::State, http::StatusCode};
use sayso_core::{
    ids::{CredentialId, MemberId, OrganizationId},
    limits::CHOICES,
    members::{Invited, Member, MemberChange, MemberDetail, Members, NewMember, tidy_email, tidy_group},
    permissions::Permission,
    problem::{Code, Problem},
    time::Duration,
};
use serde_json::json;
use utoipa_axum::routes;

use super::{
    credentials::{self, Kind},
    new_id,
};
use crate::{
    access::{Permitted, to},
    http::{Json, Path, Reply, Routes, Shared},
    node::{Scope, Tx},
    reach,
    store::{Db, Result, json, params},
};

const INVITE_LASTS: Duration = Duration::hours(7 * 24);

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_members, add_member))
        .routes(routes!(change_member, remove_member))
        .routes(routes!(invite_member))
        .routes(routes!(revoke_device))
}

pub fn all(db: &mut dyn Db, org: OrganizationId) -> Result<Vec<Member>> {
    let mut all: Vec<Member> = db.all("SELECT doc FROM members WHERE org = $1", params![org], |row| row.doc(0))?;
    // Not by the database, whose order depends on its locale.
    all.sort_by(|a, b| a.email.cmp(&b.email));
    Ok(all)
}

pub fn load(db: &mut dyn Db, org: OrganizationId, id: MemberId) -> Result<Option<Member>> {
    db.one("SELECT doc FROM members WHERE id = $2 AND org = $1", params![org, id], |row| row.doc(0))
}

/// The member with this id or email.
pub fn named(scope: &mut Scope<'_>, name: &str) -> Result<Member> {
    let found = match (name.parse(), tidy_email(name)) {
        (Ok(id), _) => load(scope.db, scope.org, id)?,
        (_, Ok(email)) => scope.db.one(
            "SELECT doc FROM members WHERE org = $1 AND email = $2",
            params![scope.org, &email],
            |row| row.doc(0),
        )?,
        _ => None,
    };
    found.ok_or_else(|| Problem::not_found("member"))
}

fn tidy_groups(groups: &[String]) -> Result<Vec<String>> {
    if groups.len() > CHOICES {
        return Err(Problem::invalid(format!("a member is in at most {CHOICES} groups")));
    }
    let groups: std::collections::BTreeSet<_> = groups.iter().map(|group| tidy_group(group)).collect::<Result<_>>()?;
    Ok(groups.into_iter().collect())
}

/// Stores a member, and puts that on the record.
pub fn save(tx: &mut Tx<'_>, kind: &str, member: &Member) -> Result<()> {
    let org = tx.org;
    tx.db.execute(
        "INSERT INTO members VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET doc = $4",
        params![member.id, org, &member.email, &json(member)?],
    )?;
    let Member { email, role, groups, away_until, .. } = member;
    tx.record(kind, member.id, &json!({ "email": email, "role": role, "groups": groups, "away_until": away_until }))
}

pub fn add(tx: &mut Tx<'_>, new: NewMember) -> Result<Member> {
    let (email, groups) = (tidy_email(&new.email)?, tidy_groups(&new.groups.unwrap_or_default())?);
    match named(tx, &email) {
        Ok(_) => {
            return Err(Code::NameTaken.because(format!("{email} is already a member; make them a new invite instead")));
        }
        Err(problem) if problem.code != Code::NotFound => return Err(problem),
        Err(_) => {}
    }
    let member = Member { id: MemberId(new_id()), email, role: new.role, groups, away_until: None, created_at: tx.now };
    save(tx, "member.added", &member)?;
    Ok(member)
}

pub fn invite(tx: &mut Tx<'_>, member: Member) -> Result<Invited> {
    let (_, secret) = credentials::issue(tx, Kind::Invite, member.id, None, Some(tx.now + INVITE_LASTS))?;
    Ok(Invited { member, invite: format!("{}/join#{secret}", tx.node.public_url()) })
}

/// Changes a member's role or groups, unless that would leave the organization or a request with nobody.
pub fn change(tx: &mut Tx<'_>, before: &Member, change: MemberChange) -> Result<Member> {
    let groups = change.groups.as_deref().map_or(Ok(before.groups.clone()), tidy_groups)?;
    let member = Member { role: change.role.unwrap_or(before.role), groups, ..before.clone() };
    if member != *before {
        save(tx, "member.changed", &member)?;
        after_loss(tx, before)?;
    }
    Ok(member)
}

/// What must hold, and what must be done, when a member may have lost something that they had.
fn after_loss(tx: &mut Tx<'_>, before: &Member) -> Result<()> {
    if !before.role.may(Permission::Resolve) {
        return Ok(());
    }
    if !tx.deciders()?.iter().any(|member| member.role.may(Permission::ManageMembers)) {
        return Err(
            Code::LastAdmin.because(format!("{} is the last admin: make someone else an admin first", before.email))
        );
    }
    reach::check_everywhere(tx).map_err(|problem| match problem.code {
        Code::WouldStrand => problem
            .code
            .because(format!("{}; to cut {} off meanwhile, revoke their devices", problem.detail, before.email)),
        _ => problem,
    })?;
    reach::reroute(tx)
}

/// List the members, with their devices and unused invites.
#[utoipa::path(get, path = "/v1/members", tag = "members", responses((status = 200, body = Members)))]
async fn list_members(State(node): Shared, admin: Permitted<to::ManageMembers>) -> Reply<Json<Members>> {
    let members = node.read(&admin, |scope| {
        let all = all(scope.db, scope.org)?;
        let mut held = credentials::held_by(scope.db, scope.org, &all.iter().map(|it| it.id.0).collect::<Vec<_>>())?;
        let detail = |member: Member| {
            let mut of_kind = |kind| held.remove(&(member.id.0, kind)).unwrap_or_default();
            let (devices, mut invites) = (of_kind(Kind::Device), of_kind(Kind::Invite));
            invites.retain(|invite| invite.expires_at > Some(scope.now));
            MemberDetail { member, devices, invites }
        };
        Ok(all.into_iter().map(detail).collect())
    });
    Ok(Json(Members { members: members.await? }))
}

/// Add a member, and get their invite.
#[utoipa::path(post, path = "/v1/members", tag = "members", request_body = NewMember, responses((status = 201, body = Invited)))]
async fn add_member(
    State(node): Shared,
    admin: Permitted<to::ManageMembers>,
    Json(new): Json<NewMember>,
) -> Reply<(StatusCode, Json<Invited>)> {
    let invited = node.write(&admin, move |tx| add(tx, new).and_then(|member| invite(tx, member)));
    Ok((StatusCode::CREATED, Json(invited.await?)))
}

/// Make an invite for another of a member's devices.
#[utoipa::path(post, path = "/v1/members/{id}/invites", tag = "members", params(("id" = String, Path, description = "An id or an email")),
    responses((status = 201, body = Invited)))]
async fn invite_member(
    State(node): Shared,
    admin: Permitted<to::ManageMembers>,
    Path(id): Path<String>,
) -> Reply<(StatusCode, Json<Invited>)> {
    let invited = node.write(&admin, move |tx| named(tx, &id).and_then(|member| invite(tx, member)));
    Ok((StatusCode::CREATED, Json(invited.await?)))
}

/// Change a member's role or groups. It takes effect at once.
#[utoipa::path(patch, path = "/v1/members/{id}", tag = "members", params(("id" = String, Path, description = "An id or an email")),
    request_body = MemberChange, responses((status = 200, body = Member)))]
async fn change_member(
    State(node): Shared,
    admin: Permitted<to::ManageMembers>,
    Path(id): Path<String>,
    Json(wanted): Json<MemberChange>,
) -> Reply<Json<Member>> {
    Ok(Json(node.write(&admin, move |tx| named(tx, &id).and_then(|member| change(tx, &member, wanted))).await?))
}

/// Remove a member, with their devices and invites.
#[utoipa::path(delete, path = "/v1/members/{id}", tag = "members", params(("id" = String, Path, description = "An id or an email")),
    responses((status = 204)))]
async fn remove_member(
    State(node): Shared,
    admin: Permitted<to::ManageMembers>,
    Path(id): Path<String>,
) -> Reply<StatusCode> {
    let removed = node.write(&admin, move |tx| {
        let (org, member) = (tx.org, named(tx, &id)?);
        credentials::revoke_where(tx, member.id, |_| true)?;
        tx.db.execute("DELETE FROM members WHERE id = $2 AND org = $1", params![org, member.id])?;
        tx.record("member.removed", member.id, &json!({ "email": member.email }))?;
        after_loss(tx, &member)
    });
    Ok(removed.await.map(|()| StatusCode::NO_CONTENT)?)
}

/// Sign out one of a member's devices, or revoke an unused invite.
#[utoipa::path(delete, path = "/v1/members/{id}/devices/{device}", tag = "members",
    params(("id" = String, Path, description = "An id or an email"), ("device" = String, Path)), responses((status = 204)))]
async fn revoke_device(
    State(node): Shared,
    admin: Permitted<to::ManageMembers>,
    Path((id, device)): Path<(String, CredentialId)>,
) -> Reply<StatusCode> {
    node.write(&admin, move |tx| named(tx, &id).and_then(|member| credentials::revoke(tx, member.id, device))).await?;
    Ok(StatusCode::NO_CONTENT)
}
