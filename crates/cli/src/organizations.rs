//! `sayso org`: the operator's commands on the database, and an admin's on the settings.

use anyhow::{bail, ensure};
use sayso_client::Client;
use sayso_core::{organization::OrganizationChange, policy::Category, time::Duration};
use serde_json::json;

use crate::{
    input::{Clearable, replacement},
    output::{Output, joined},
    serving::{Database, Site},
    session::as_member,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an organization to a database, and print a token and an invite for its admin
    Create {
        name: String,
        /// Its first admin
        #[arg(long, value_name = "EMAIL")]
        admin: String,
        #[command(flatten)]
        site: Site,
    },
    /// List a database's organizations
    List(Database),
    /// Print an invite straight from the database, for an admin who has lost every device
    Invite {
        email: String,
        /// The organization's id or name, if the database has several
        #[arg(long, alias = "org", value_name = "NAME")]
        organization: Option<String>,
        /// First make them an admin, adding them if they are not a member
        #[arg(long)]
        as_admin: bool,
        #[command(flatten)]
        site: Site,
    },
    /// Show or change your organization's settings
    Settings(Settings),
}

#[derive(clap::Args)]
pub struct Settings {
    /// Rename it
    #[arg(long)]
    name: Option<String>,
    /// Replace its own categories, or `none`; the six suggested ones always exist
    #[arg(long, value_delimiter = ',')]
    categories: Vec<Clearable<Category>>,
    /// How long ended requests keep their arguments, such as 90d, or `none` to keep them for ever
    #[arg(long, value_name = "DURATION")]
    retention: Option<Clearable<Duration>>,
}

impl Command {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        match self {
            Self::Create { name, admin, site } => {
                let operator = site.open_or_create()?;
                ensure!(
                    operator.organizations()?.iter().all(|it| it.name.to_lowercase() != name.trim().to_lowercase()),
                    "there is an organization named {name:?} already: choose another name, or get into it with `sayso org invite`"
                );
                let founded = operator.create_organization(&name, &admin)?;
                output.show(&founded, |page| {
                    page.copyable(format!("Created {name} ({}). An invite for {admin}:", founded.id), &founded.invite);
                    page.copyable("And a token of theirs, for SAYSO_TOKEN, which is shown once:", &founded.token);
                })
            }
            Self::List(database) => {
                let organizations = database.open()?.organizations()?;
                let rows = organizations.iter().map(|it| [it.id.to_string(), it.name.clone()]);
                output.show(&json!({ "organizations": organizations }), |page| {
                    page.table(["id", "name"], rows, "There are none.")
                })
            }
            Self::Invite { email, organization, as_admin, site } => {
                let operator = site.open()?;
                let mut candidates = operator.organizations()?;
                if let Some(wanted) = organization.map(|wanted| wanted.trim().to_lowercase()) {
                    candidates.retain(|it| it.id.to_string() == wanted || it.name.to_lowercase() == wanted);
                }
                let invited = match candidates.as_slice() {
                    [only] if as_admin => operator.invite_admin(only.id, &email)?,
                    [only] => operator.invite(only.id, &email)?,
                    [] => bail!("there is no such organization in this database"),
                    several => {
                        let choices = joined(several.iter().take(10).map(|it| format!("{} ({})", it.id, it.name)));
                        bail!("there are several organizations: give --organization an id, such as {choices}")
                    }
                };
                output.show(&invited, |page| page.copyable(format!("An invite for {email}:"), &invited.invite))
            }
            Self::Settings(settings) => as_member(async |client| settings.run(client, output).await),
        }
    }
}

impl Settings {
    async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let (categories, retention) = (replacement(self.categories), self.retention.map(|given| given.0));
        let organization = match (OrganizationChange { name: self.name, categories, retention }) {
            OrganizationChange { name: None, categories: None, retention: None } => client.organization().await?,
            change => client.change_organization(&change).await?,
        };
        output.show(&organization, |page| {
            page.fields([
                ("Organization", format!("{} ({})", organization.name, organization.id)),
                ("Categories", joined(&organization.categories)),
                ("Keeps arguments", organization.retention.map_or("for ever".into(), |length| format!("for {length}"))),
            ]);
        })
    }
}
