//! `sayso member`: people, their roles, groups and devices.

use anyhow::{Context, ensure};
use sayso_client::Client;
use sayso_core::{
    ids::CredentialId,
    members::{Credential, Invited, Member, MemberChange, MemberDetail, NewMember},
    permissions::Role,
};

use crate::{
    input::{Clearable, now, replacement},
    output::{Output, Page, joined, local},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the members
    List,
    /// Show a member, with their devices and unused invites
    #[command(visible_alias = "devices")]
    Show { member: String },
    /// Add a member and print their invite
    #[command(visible_alias = "create")]
    Add {
        email: String,
        /// admin, reviewer, auditor, builder or end_user
        #[arg(long)]
        role: Role,
        /// The groups to put them in
        #[arg(long = "group", value_delimiter = ',', value_name = "GROUP")]
        groups: Vec<String>,
    },
    /// Print an invite for another of a member's devices
    Invite { member: String },
    /// Change a member's role
    Role {
        member: String,
        /// admin, reviewer, auditor, builder or end_user
        role: Role,
    },
    /// Replace a member's groups; `none` leaves them in no group
    Groups {
        member: String,
        #[arg(required = true, value_delimiter = ',')]
        groups: Vec<Clearable<String>>,
    },
    /// Revoke one device or unused invite
    Revoke { member: String, device: CredentialId },
    /// Remove a member, and sign out all their devices
    Remove { member: String },
}

impl Command {
    pub async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let change = async |member: &str, change| {
            let member = client.change_member(member, &change).await?;
            output.show(&member, |page| describe(page, &member))
        };
        let show_invite = |invited: Invited| {
            let Member { email, role, .. } = &invited.member;
            let introduction = format!("Send {email} ({role}) this invite. It works once, for seven days:");
            output.show(&invited, |page| page.copyable(introduction, &invited.invite))
        };
        match self {
            Self::List => {
                let members = client.members().await?;
                let row = |MemberDetail { member, devices, .. }: &MemberDetail| {
                    let devices = devices.len().to_string();
                    [member.email.clone(), member.role.to_string(), joined(&member.groups), devices, away_until(member)]
                };
                let rows = members.members.iter().map(row);
                output.show(&members, |page| page.table(["email", "role", "groups", "devices", "away until"], rows, ""))
            }
            Self::Show { member } => {
                let wanted = member.trim().to_lowercase();
                let is_wanted = |it: &MemberDetail| it.member.email == wanted || it.member.id.to_string() == wanted;
                let detail =
                    client.members().await?.members.into_iter().find(is_wanted).context("there is no such member")?;
                let row = |it: &Credential| {
                    [it.id.to_string(), it.name.clone(), local(it.created_at), joined(it.expires_at.map(local))]
                };
                output.show(&detail, |page| {
                    describe(page, &detail.member);
                    for (heading, credentials) in [("Devices", &detail.devices), ("Unused invites", &detail.invites)] {
                        page.heading(heading);
                        page.table(["id", "name", "created", "expires"], credentials.iter().map(row), "None.");
                    }
                })
            }
            Self::Add { email, role, groups } => {
                show_invite(client.add_member(&NewMember { email, role, groups: Some(groups) }).await?)
            }
            Self::Invite { member } => show_invite(client.invite(&member).await?),
            Self::Role { member, role } => change(&member, MemberChange { role: Some(role), groups: None }).await,
            Self::Groups { member, mut groups } => {
                // `a, b` arrives as three, one of them empty.
                groups.retain(|group| group.0.as_ref().is_none_or(|name| !name.trim().is_empty()));
                ensure!(!groups.is_empty(), "name a group, or `none` to leave them in no group");
                change(&member, MemberChange { role: None, groups: replacement(groups) }).await
            }
            Self::Revoke { member, device } => {
                client.revoke_device(&member, device).await?;
                output.done(&format!("Revoked {device}."))
            }
            Self::Remove { member } => {
                client.remove_member(&member).await?;
                output.done(&format!("Removed {member}."))
            }
        }
    }
}

fn away_until(member: &Member) -> String {
    joined(member.away_until.filter(|until| *until > now()).map(local))
}

pub fn describe(page: &mut Page, member: &Member) {
    page.fields([
        ("Member", format!("{} ({})", member.email, member.id)),
        ("Role", member.role.to_string()),
        ("Groups", joined(&member.groups)),
        ("Away until", away_until(member)),
    ]);
}
