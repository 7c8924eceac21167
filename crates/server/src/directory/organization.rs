//! Founding an organization, and its settings.

use axum::extract::State;
use sayso_core::{
    ids::OrganizationId,
    limits::CHOICES,
    members::{Member, NewMember},
    organization::{Organization, OrganizationChange},
    permissions::Role,
    policy::Category,
    problem::{Problem, tidy_name},
    time::Duration,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa_axum::routes;

use super::{
    credentials::{self, Kind},
    members, policies,
};
use crate::{
    access::{Permitted, to},
    http::{Json, Reply, Routes, Shared},
    node::Tx,
    store::{Db, Result, json, params},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(show_organization, change_organization))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub name: String,
    pub categories: Vec<Category>,
    pub retention: Option<Duration>,
    /// The version of the baseline that applies.
    pub baseline: Option<u64>,
    /// How often an agent has changed group, each time changing who may read its history.
    pub regroupings: u64,
}

impl Settings {
    pub fn shown(&self, id: OrganizationId) -> Organization {
        Organization { id, name: self.name.clone(), categories: self.categories.clone(), retention: self.retention }
    }
}

/// A new organization, with its first admin's token and an invite for another device.
#[derive(Clone, Debug, Serialize)]
pub struct Founded {
    pub id: OrganizationId,
    pub token: String,
    pub invite: String,
}

pub fn load(db: &mut dyn Db, org: OrganizationId) -> Result<Settings> {
    let found = db.one("SELECT doc FROM organizations WHERE id = $1", params![org], |row| row.doc(0))?;
    found.ok_or_else(|| Problem::not_found("organization"))
}

pub fn all(db: &mut dyn Db) -> Result<Vec<Organization>> {
    let sql = "SELECT id, doc FROM organizations ORDER BY id";
    db.all(sql, &[], |row| Ok(row.doc::<Settings>(1)?.shown(OrganizationId(row.int(0)?))))
}

/// The caller puts the change on the record.
pub fn save(tx: &mut Tx<'_>, settings: &Settings) -> Result<()> {
    let org = tx.org;
    tx.db.execute(
        "INSERT INTO organizations VALUES ($1, $2, $3, NULL, 0) ON CONFLICT (id) DO UPDATE SET doc = $2, retention = $3",
        params![org, &json(settings)?, settings.retention],
    )
}

/// Random, so that a link to one server's request is not mistaken for another's.
pub fn random_id() -> OrganizationId {
    OrganizationId(rand::random_range(1..(1 << 23) - 1))
}

/// Founds the organization of this transaction and returns its first admin, unless its id is taken.
pub fn found(tx: &mut Tx<'_>, name: &str, admin: &str) -> Result<Option<Member>> {
    if tx.head.cursor.seq > 0 {
        return Ok(None);
    }
    let name = tidy_name("the organization's name", name)?;
    let settings =
        Settings { name, categories: Category::suggested(), retention: None, baseline: None, regroupings: 0 };
    save(tx, &settings)?;
    tx.record("organization.created", tx.org, &json!({ "name": settings.name }))?;
    members::add(tx, NewMember { email: admin.into(), role: Role::Admin, groups: None }).map(Some)
}

/// As `found`, and gives the admin a token and an invite.
pub fn found_with_token(tx: &mut Tx<'_>, name: &str, admin: &str) -> Result<Option<Founded>> {
    let Some(admin) = found(tx, name, admin)? else { return Ok(None) };
    let (_, token) = credentials::issue(tx, Kind::Device, admin.id, Some("first token"), None)?;
    Ok(Some(Founded { id: tx.org, token, invite: members::invite(tx, admin)?.invite }))
}

/// Read the organization's settings.
#[utoipa::path(get, path = "/v1/organization", tag = "organization", responses((status = 200, body = Organization)))]
async fn show_organization(State(node): Shared, member: Permitted<to::ActAsMember>) -> Reply<Json<Organization>> {
    Ok(Json(node.glance(&member, |scope| Ok(scope.settings()?.shown(scope.org))).await?))
}

/// Change the organization's name, categories or retention.
#[utoipa::path(patch, path = "/v1/organization", tag = "organization", request_body = OrganizationChange,
    responses((status = 200, body = Organization)))]
async fn change_organization(
    State(node): Shared,
    admin: Permitted<to::ManageOrganization>,
    Json(change): Json<OrganizationChange>,
) -> Reply<Json<Organization>> {
    Ok(Json(node.write(&admin, move |tx| apply(tx, change)).await?))
}

fn apply(tx: &mut Tx<'_>, change: OrganizationChange) -> Result<Organization> {
    let mut settings = Settings::clone(&*tx.settings()?);
    if let Some(name) = change.name {
        settings.name = tidy_name("name", &name)?;
    }
    settings.retention = change.retention.unwrap_or(settings.retention);
    if let Some(own) = change.categories {
        if own.len() > CHOICES {
            return Err(Problem::invalid(format!("an organization has at most {CHOICES} categories of its own")));
        }
        settings.categories = Category::suggested();
        for category in own {
            if !settings.categories.contains(&category) {
                settings.categories.push(category);
            }
        }
        for (whose, policy) in policies::in_force(tx)? {
            let still_used =
                |cause: Problem| Problem::invalid(format!("{whose} still uses a category that would go: {cause}"));
            policy.policy().check_categories(&settings.categories).map_err(still_used)?;
        }
    }
    save(tx, &settings)?;
    let shown = settings.shown(tx.org);
    tx.record("organization.changed", tx.org, &shown)?;
    Ok(shown)
}
