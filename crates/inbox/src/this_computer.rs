//! "Use on this computer": the server inside the app, the default agent profile, and the sample agent.

use std::sync::Arc;

use sayso_client::{Address, Client, Invite, Profile};
use sayso_core::{
    agents::{NewAgent, NewKey},
    card::safe_line,
    ids::OrganizationId,
    problem::Code,
};

use crate::{
    Cause, Failure, Inbox, Result,
    account::Account,
    api::Sample,
    shell::{Done, LocalServer},
};

/// The agent behind the default profile, and so behind `sayso run` and `sayso ask`.
const TERMINAL: &str = "terminal";
/// The profile's name when the default one already leads to another server.
const OTHER_PROFILE: &str = "this-computer";

impl Inbox {
    fn local_account(&self) -> Option<Arc<Account>> {
        self.accounts().into_iter().find(|account| account.record.lock().this_computer)
    }

    async fn with_local_server(
        &self,
        call: impl FnOnce(&dyn LocalServer) -> Done<String> + Send + 'static,
    ) -> Result<String> {
        let done = self.with_shell(|shell| call(&*shell.local_server)).await?;
        done.map_err(|why| Cause::System.because(format!("the server on this computer cannot run: {why}")))
    }

    pub(crate) async fn local_invite(&self) -> Result<Invite> {
        Ok(self.with_local_server(|server| server.invite()).await?.parse()?)
    }

    /// If another program has taken its port, the server moves, and the account and the profiles move with it.
    pub(crate) async fn start_local_server(&self, account: Option<&Arc<Account>>) -> Result<()> {
        let old = self.store.local_server.get(()).or(account.map(|account| account.record.lock().server.clone()));
        let port = old.as_ref().and_then(|old| old.to_string().rsplit(':').next()?.parse().ok());
        let new: Address = self.with_local_server(move |server| server.start(port)).await?.parse()?;
        account.iter().for_each(|account| account.record.lock().server = new.clone());
        self.store.local_server.put((), Some(new.clone())).await?;
        let Some(old) = old.filter(|old| *old != new) else { return Ok(()) };
        let message = format!(
            "another program is using {old}, so the server on this computer is now at {new}. Saved profiles have been \
             changed to match; change SAYSO_URL wherever you have set it"
        );
        self.notice("moved", Some(Cause::System.because(message)), false);
        let profiles = &self.shell.profiles;
        for name in profiles.names()? {
            if let Some(profile) = profiles.load(&name).ok().flatten().filter(|profile| profile.url == old) {
                profiles.save(&name, &Profile { url: new.clone(), ..profile })?;
            }
        }
        Ok(())
    }

    pub async fn use_this_computer(&self) -> Result<OrganizationId> {
        let earlier = self.local_account();
        self.start_local_server(earlier.as_ref()).await?;
        let id = match &earlier {
            Some(account) if account.client().is_ok() => account.id,
            _ => self.sign_in(self.local_invite().await?, true).await?,
        };
        // Its database has been replaced, so that organization is gone.
        if let Some(gone) = earlier.filter(|account| account.id != id) {
            gone.record.lock().this_computer = false;
            self.sign_out(gone.id).await?;
        }
        let saved = self.save_profile(&self.account(id)?.client()?).await;
        self.notice("profile", saved.err(), false);
        Ok(id)
    }

    async fn save_profile(&self, admin: &Client) -> Result<()> {
        let (profiles, url) = (&self.shell.profiles, admin.server().clone());
        let elsewhere = profiles.load(Profile::DEFAULT)?.map(|profile| profile.url).filter(|other| *other != url);
        let name = if elsewhere.is_some() { OTHER_PROFILE } else { Profile::DEFAULT };
        let works = match profiles.load(name)?.filter(|profile| profile.url == url) {
            Some(profile) => profile.client()?.own_agent().await.is_ok(),
            None => false,
        };
        if !works {
            let token = key_of(admin, NewAgent { name: TERMINAL.into(), ..NewAgent::default() }, false).await?;
            profiles.save(name, &Profile { url, token })?;
        }
        elsewhere.map_or(Ok(()), |other| {
            Err(Cause::System.because(format!(
                "your default agent profile leads to {other} and has been left as it is. To ask on this computer, \
                 add --profile {OTHER_PROFILE} to a command"
            )))
        })
    }

    pub async fn start_sample(&self) -> Result<()> {
        let no_server =
            || Failure::invalid("the sample agent runs on this computer: choose “Use on this computer” first");
        let admin = self.local_account().ok_or_else(no_server)?.client()?;
        let stop = self.closing.child_token();
        {
            let mut state = self.state.lock();
            if state.sample.running {
                return Ok(());
            }
            (state.sample, state.sampling) = (Sample { running: true, lines: Vec::new() }, stop.clone());
        }
        self.changed();
        let inbox = self.clone();
        self.spawn(&stop, async move {
            let listener = inbox.clone();
            let say = move |line: &str| {
                listener.state.lock().sample.lines.push(safe_line(line));
                listener.changed();
            };
            let server = &inbox.shell.local_server;
            let ran = match key_of(&admin, server.sample_agent(), true).await {
                Ok(key) => server.run_sample(admin.server().to_string(), key, Box::new(say.clone())).await,
                Err(failure) => Err(failure.message),
            };
            ran.unwrap_or_else(|why| say(&format!("The sample agent stopped: {why}")));
            inbox.state.lock().sample.running = false;
            inbox.changed();
        });
        Ok(())
    }

    pub async fn stop_sample(&self) -> Result<()> {
        let mut state = self.state.lock();
        state.sampling.cancel();
        state.sample.running = false;
        self.changed();
        Ok(())
    }

    /// The agents that depend on the server inside the app.
    pub(crate) async fn local_agents(&self) -> Vec<String> {
        let Some(admin) = self.local_account().and_then(|account| account.client().ok()) else { return Vec::new() };
        let agents = admin.agents().await.into_iter().flat_map(|list| list.agents).map(|detail| detail.agent);
        let (sample, sampling) = (self.shell.local_server.sample_agent().name, self.state.lock().sample.running);
        agents.filter(|it| !it.paused && (sampling || it.name != sample)).map(|agent| safe_line(&agent.name)).collect()
    }
}

/// A new key for an agent, which is created if need be.
async fn key_of(admin: &Client, agent: NewAgent, revoke_others: bool) -> Result<String> {
    match admin.create_agent(&agent).await {
        Err(error) if error.code() == Some(Code::NameTaken) => {
            Ok(admin.create_key(&agent.name, &NewKey { name: None, revoke_others: Some(revoke_others) }).await?.token)
        }
        created => Ok(created?.token),
    }
}
