//! `sayso sso`: the organization's identity provider.

use sayso_client::Client;
use sayso_core::{
    permissions::Role,
    sso::{NewProvider, Sso},
    time::Duration,
};

use crate::output::{Output, Page, joined};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the settings, the redirect URI to register, and the link for members
    Show,
    /// Turn single sign-on on, or replace its settings
    Set {
        /// The provider's issuer URL
        #[arg(long, value_name = "URL")]
        issuer: String,
        /// The id of the client that you registered there
        #[arg(long, value_name = "ID")]
        client_id: String,
        /// Leave it out for a public client, or to keep the saved one
        #[arg(long, env = "SAYSO_CLIENT_SECRET", hide_env_values = true, value_name = "SECRET")]
        client_secret: Option<String>,
        /// Gives one of the provider's groups a role; repeat it for more
        #[arg(long = "role", value_name = "GROUP=ROLE", value_parser = group_and_role)]
        roles: Vec<(String, Role)>,
        /// The role of someone in none of those groups [default: they are turned away]
        #[arg(long, value_name = "ROLE")]
        default_role: Option<Role>,
        /// The claim that lists a person's groups [default: groups]
        #[arg(long, value_name = "CLAIM")]
        groups_claim: Option<String>,
        /// The scopes to ask for [default: openid, email, and offline_access and groups where offered]
        #[arg(long = "scope", value_delimiter = ',', value_name = "SCOPE")]
        scopes: Option<Vec<String>>,
        /// How often the provider is asked whether each sign-in still stands [default: 5m]
        #[arg(long, value_name = "DURATION")]
        check_every: Option<Duration>,
    },
    /// Turn single sign-on off, and sign out the devices that came in by it
    Remove,
}

impl Command {
    pub async fn run(self, client: &Client, output: Output) -> anyhow::Result<()> {
        let sso = match self {
            Self::Show => client.sso().await?,
            Self::Set { issuer, client_id, client_secret, roles, default_role, groups_claim, scopes, check_every } => {
                let roles = Some(roles.into_iter().collect());
                let provider = NewProvider {
                    issuer,
                    client_id,
                    client_secret,
                    scopes,
                    groups_claim,
                    roles,
                    default_role,
                    check_every,
                };
                client.set_sso(&provider).await?
            }
            Self::Remove => {
                client.remove_sso().await?;
                return output.done("Single sign-on is off.");
            }
        };
        output.show(&sso, |page| describe(page, &sso))
    }
}

/// Splits at the last `=`, since a directory's group names may hold others.
fn group_and_role(text: &str) -> anyhow::Result<(String, Role)> {
    let (group, role) =
        text.rsplit_once('=').ok_or_else(|| anyhow::anyhow!("expected GROUP=ROLE, such as oncall=reviewer"))?;
    Ok((group.into(), role.parse()?))
}

fn describe(page: &mut Page, sso: &Sso) {
    let Some(provider) = &sso.provider else {
        page.copyable(
            "Single sign-on is off. Register a client with your provider, with this redirect URI:",
            &sso.redirect_uri,
        );
        return page.line("Then run `sayso sso set`.");
    };
    page.fields([
        ("Issuer", provider.issuer.clone()),
        ("Client", provider.client_id.clone()),
        ("Redirect URI", sso.redirect_uri.clone()),
        ("Scopes", joined(&provider.scopes)),
        ("Groups claim", provider.groups_claim.clone()),
        ("Roles", joined(provider.roles.iter().map(|(group, role)| format!("{group}={role}")))),
        ("Anyone else", provider.default_role.map_or("is turned away".into(), |role| role.to_string())),
        ("Checked every", provider.check_every.to_string()),
    ]);
    page.line("");
    page.copyable("Members sign in with this link, in the desktop app or with `sayso login`:", &sso.link);
}
