//! Members' tokens, in the Secret Service, the macOS Keychain or the Windows Credential Manager.

use keyring::{Entry, Error};
use sayso_inbox::shell::{Done, Keyring};

const SERVICE: &str = "Sayso";

pub struct SystemKeyring;

impl Keyring for SystemKeyring {
    fn get(&self, name: &str) -> Done<Option<String>> {
        unless_missing(entry(name).and_then(|entry| entry.get_password()))
    }

    fn set(&self, name: &str, token: &str) -> Done {
        entry(name).and_then(|entry| entry.set_password(token)).map_err(cause)
    }

    fn delete(&self, name: &str) -> Done {
        unless_missing(entry(name).and_then(|entry| entry.delete_credential())).map(drop)
    }
}

/// Connects each time: `Entry::new` would remember a missing service even after the user has started one.
#[cfg(target_os = "linux")]
fn entry(name: &str) -> keyring::Result<Entry> {
    use keyring_core::api::CredentialStoreApi;
    Ok(Entry { inner: zbus_secret_service_keyring_store::Store::new()?.build(SERVICE, name, None)? })
}

#[cfg(not(target_os = "linux"))]
fn entry(name: &str) -> keyring::Result<Entry> {
    Entry::new(SERVICE, name)
}

fn unless_missing<T>(result: keyring::Result<T>) -> Done<Option<T>> {
    match result {
        Err(Error::NoEntry) => Ok(None),
        result => result.map(Some).map_err(cause),
    }
}

fn cause(error: Error) -> String {
    match error {
        Error::NoStorageAccess(_) => "it was not unlocked".into(),
        Error::PlatformFailure(why) if why.to_string().contains("ServiceUnknown") => {
            "no Secret Service is running".into()
        }
        Error::PlatformFailure(why) => why.to_string(),
        other => other.to_string(),
    }
}
