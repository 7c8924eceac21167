//! `sayso demo`: the sample agent, and if need be a server and a reviewer to go with it.

use std::process::ExitCode;

use sayso_client::{Client, Profile};
use sayso_core::{agents::NewAgent, card::safe};
use sayso_gate::sample;
use sayso_server::{Config, Server};

use crate::{review, session::AgentOptions};

#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    agent: AgentOptions,
}

impl Demo {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let is_set = |name| std::env::var(name).is_ok_and(|value| !value.trim().is_empty());
        if self.agent.profile.is_some() || is_set("SAYSO_URL") || is_set("SAYSO_TOKEN") {
            let Profile { url, token } = Profile::for_agent(self.agent.profile.as_deref())?;
            println!("The sample agent is asking at {url}. Decide in the Sayso app, or with `sayso review`.\n");
            sample::run(&url.to_string(), &token, say).await?;
        } else {
            on_a_throwaway_server().await?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn on_a_throwaway_server() -> anyhow::Result<()> {
    let folder = tempfile::Builder::new().prefix("sayso-demo-").tempdir()?;
    let database = format!("sqlite://{}", folder.path().join("sayso.db").display());
    let server = Server::start(Config::new(&database).listen(([127, 0, 0, 1], 0).into()))?;
    let url = server.url();
    let reviewer = Client::new(&url, &server.create_organization("Demo", "you@example.com")?.token)?;
    let agent = NewAgent { name: sample::NAME.into(), policy: Some(sample::policy()), ..NewAgent::default() };
    let key = reviewer.create_agent(&agent).await?.token;

    println!("A sample agent is about to work in a scratch folder, and you are its reviewer. Nothing is kept.\n");
    // On a task of its own, the agent goes on while the reviewer waits for a key press.
    let (ended, done) = tokio::sync::oneshot::channel();
    let agent = tokio::spawn(async move {
        let _ended = ended;
        // The card says that it waits, and a line that came after the card would land in the prompt.
        sample::run(&url, &key, |line| {
            if !line.starts_with(sample::WAITING) {
                say(line)
            }
        })
        .await
    });
    review::until(&reviewer, async { done.await.unwrap_or(()) }).await?;
    agent.abort();
    if let Ok(result) = agent.await {
        result?;
        println!("\nNext, put a real agent behind Sayso: `sayso connect`, `sayso mcp` or `sayso run`.");
    }
    Ok(())
}

fn say(line: &str) {
    println!("agent> {}", safe(line));
}
