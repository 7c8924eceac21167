//! A member's own token and status.

use sayso_client::{Invite, Profile};
use sayso_core::{
    card::safe_line,
    time::{Duration, Time},
};
use serde_json::json;

use crate::{
    input, members,
    output::{Output, joined, local},
    session::{as_member, block_on},
};

#[derive(clap::Args)]
pub struct Login {
    /// An invite link, or the organization's single sign-on link
    invite: String,
    /// What to call this device in the list of the member's devices
    #[arg(long, default_value = "Terminal", value_name = "NAME")]
    device: String,
    /// For single sign-on, only print the page to open
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    output: Output,
}

impl Login {
    pub fn run(self) -> anyhow::Result<()> {
        let invite: Invite = self.invite.parse()?;
        let open_browser = |page: &str| {
            eprintln!("Sign in on this page, in a browser on this computer:\n\n  {page}\n");
            if !self.no_browser && open::that_detached(page).is_err() {
                eprintln!("No browser could be started, so open it yourself.");
            }
        };
        let signed_in = block_on(async { Ok(invite.sign_in(Some(self.device), open_browser).await?) })?;
        let (url, token, me) = (invite.server.to_string(), &signed_in.token, &signed_in.me);
        let assignments = [assignment("SAYSO_URL", &url)?, assignment("SAYSO_TOKEN", token)?];
        self.output.show(&json!({ "url": url, "token": token, "me": me }), |page| {
            let who = format!("Signed in to {} as {} ({}).", me.organization, me.member.email, me.member.role);
            eprintln!("{} Nothing was stored, so set these in this shell:", safe_line(&who));
            assignments.iter().for_each(|line| page.line(line));
        })
    }
}

/// A line that the platform's shell can evaluate, whatever the value holds.
fn assignment(name: &str, value: &str) -> anyhow::Result<String> {
    Ok(if cfg!(windows) {
        format!("$env:{name} = '{}'", value.replace('\'', "''"))
    } else {
        format!("export {name}={}", shlex::try_quote(value)?)
    })
}

pub fn logout(output: Output) -> anyhow::Result<()> {
    as_member(async |client| {
        client.sign_out().await?;
        output.done("Signed out: the token in SAYSO_TOKEN no longer works.")
    })
}

pub fn whoami(output: Output) -> anyhow::Result<()> {
    // With no SAYSO_TOKEN, it is the default profile's agent that `sayso run` would ask as.
    if let Ok(profile) = Profile::for_agent(None) {
        let agent = block_on(async { Ok(profile.client()?.own_agent().await?) })?;
        return output.show(&agent, |page| page.line(format!("The agent {} at {}", agent.name, profile.url)));
    }
    as_member(async |client| {
        let me = client.me().await?;
        output.show(&me, |page| {
            page.heading(format!("{} at {}", me.organization, client.server()));
            members::describe(page, &me.member);
            page.note(joined(&me.permissions));
        })
    })
}

#[derive(clap::Args)]
#[group(id = "absence", required = true, multiple = false, args = ["length", "until", "back"])]
pub struct Away {
    /// For how long, such as 2h or 5d
    length: Option<Duration>,
    /// The last day away (in UTC), or an exact time
    #[arg(long, value_name = "DATE", value_parser = input::end_of)]
    until: Option<Time>,
    /// Be notified again
    #[arg(long)]
    back: bool,
    #[command(flatten)]
    output: Output,
}

impl Away {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::ensure!(self.until.is_none_or(|until| until > input::now()), "--until is in the past");
        as_member(async |client| {
            let me = client.set_away(self.until.or(self.length.map(|length| input::now() + length))).await?;
            self.output.show(&me, |page| match me.member.away_until.filter(|until| *until > input::now()) {
                Some(until) => {
                    page.line(format!("Away until {}: you are notified only when nobody else can be.", local(until)))
                }
                None => page.line("You are back."),
            })
        })
    }
}
