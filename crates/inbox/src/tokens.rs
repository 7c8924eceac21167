//! An account's token, which is kept in the keyring or else only in memory.

use std::time::Duration;

use crate::{
    Cause, Failure, Inbox, Result,
    account::{Account, Record},
};

impl Inbox {
    /// Puts a token in the keyring or says why it cannot, and answers whether it did.
    pub(crate) async fn keep(&self, record: &Record, token: String) -> bool {
        let id = record.me.organization_id;
        let Ok(kept) = self.with_shell(move |shell| shell.keyring.set(&id.to_string(), &token)).await else {
            return false;
        };
        let consequence = match record.this_computer {
            true => "Sayso signs in to this computer's server afresh at each start",
            false => "You stay signed in only until Sayso quits",
        };
        self.notice(&format!("keyring {id}"), kept.as_ref().err().map(|why| no_keyring(why, consequence)), true);
        kept.is_ok()
    }

    pub(crate) async fn keep_if_unkept(&self, account: &Account) {
        let unkept = Some(account.live.lock()).filter(|live| live.unkept).and_then(|live| live.token.clone());
        if let Some(token) = unkept {
            let record = account.record.lock().clone();
            let kept = self.keep(&record, token).await;
            account.live.lock().unkept = !kept;
        }
    }

    /// The token, from memory or else from the keyring.
    pub(crate) async fn token(&self, account: &Account) -> Result<String> {
        if let Some(token) = account.live.lock().token.clone() {
            return Ok(token);
        }
        let (name, notice) = (account.id.to_string(), format!("keyring {}", account.id));
        let kept = self.with_shell(move |shell| shell.keyring.get(&name)).await?;
        self.notice(&notice, None, false);
        let this_computer = account.record.lock().this_computer;
        let (token, unkept) = match kept {
            Ok(Some(token)) => (token, false),
            _ if this_computer => {
                (self.local_invite().await?.sign_in(Some(self.shell.device.clone()), |_| ()).await?.token, true)
            }
            Ok(None) => return Err(Cause::SignedOut.because("the keyring holds no token for it")),
            Err(why) => {
                let failure = no_keyring(&why, &format!("Sayso cannot connect to {}", account.name()));
                self.notice(&notice, Some(failure.clone()), true);
                return Err(failure);
            }
        };
        {
            let mut live = account.live.lock();
            (live.token, live.unkept) = (Some(token.clone()), unkept);
        }
        self.keep_if_unkept(account).await;
        Ok(token)
    }

    /// Says whether the server has taken note.
    pub(crate) async fn revoke(&self, account: &Account) -> bool {
        let Ok(client) = account.client() else { return account.record.lock().signed_out.is_some() };
        matches!(tokio::time::timeout(Duration::from_secs(3), client.sign_out()).await, Ok(Ok(())))
    }

    /// A token that dies with this process should not stay on the member's list of devices.
    pub(crate) async fn revoke_if_unkept(&self, account: &Account) {
        if account.live.lock().unkept {
            self.revoke(account).await;
        }
    }

    pub(crate) async fn forget_token(&self, account: &Account) {
        {
            let mut live = account.live.lock();
            (live.token, live.client, live.unkept, live.syncing) = (None, None, false, None);
        }
        let name = account.id.to_string();
        self.notice(&format!("keyring {name}"), None, false);
        self.with_shell(move |shell| shell.keyring.delete(&name)).await.ok();
    }
}

fn no_keyring(why: &str, consequence: &str) -> Failure {
    Cause::Keyring.because(format!(
        "the system's keyring is missing or locked ({why}), and tokens are kept nowhere else. {consequence}. \
         Unlock or install a keyring, and try again"
    ))
}
