//! What a command needs to talk to a server: a credential and a runtime.

use sayso_client::{Client, Profile};

// How a gate finds its server and key. A doc comment would replace the help of each command that has these.
#[derive(clap::Args)]
pub struct AgentOptions {
    /// A saved agent profile, in place of SAYSO_URL and SAYSO_TOKEN
    #[arg(long, env = "SAYSO_PROFILE", value_name = "NAME")]
    pub profile: Option<String>,
}

/// Runs `work` on this thread. Starting others would cost a hook more than its call does.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be cancelled, and must not keep the program alive.
    runtime.shutdown_background();
    result
}

/// Runs `work` as the member whose token is in the environment.
pub fn as_member(work: impl AsyncFnOnce(&Client) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let client = Profile::for_member()?.client()?;
    block_on(work(&client))
}
