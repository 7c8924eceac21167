//! An inbox with no window, for the fault run to kill and restart: `headless FOLDER`.
//!
//! Each line of input is a command, and each line of output is `{"reply": …}` or `{"failure": …}`. Tokens are kept as
//! plain files in the folder, so this is for tests only.

use std::{env, error::Error, fs, path::PathBuf};

use futures_util::future::BoxFuture;
use sayso_client::{Client, Profiles};
use sayso_core::agents::NewAgent;
use sayso_inbox::{
    Inbox,
    api::{Snapshot, Window},
    shell::{Desktop, Done, Keyring, LocalServer, Notification, Notifier, Presence, Shell, Tray},
};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: headless FOLDER")?);
    fs::create_dir_all(&folder)?;
    let inbox = Inbox::open(Shell {
        profiles: Profiles::at(&folder),
        device: "headless".into(),
        keyring: Box::new(Files(folder.clone())),
        notifier: Box::new(Absent),
        desktop: Box::new(Absent),
        local_server: Box::new(Absent),
        folder,
    })?;
    let mut commands = BufReader::new(stdin()).lines();
    while let Some(command) = commands.next_line().await? {
        match inbox.handle(serde_json::from_str(&command)?).await {
            Ok(reply) => println!(r#"{{"reply":{reply}}}"#),
            Err(failure) => println!("{}", serde_json::json!({ "failure": failure })),
        }
    }
    Ok(())
}

struct Files(PathBuf);

impl Keyring for Files {
    fn get(&self, name: &str) -> Done<Option<String>> {
        Ok(fs::read_to_string(self.0.join(hex::encode(name))).ok())
    }

    fn set(&self, name: &str, token: &str) -> Done {
        fs::write(self.0.join(hex::encode(name)), token).map_err(|error| error.to_string())
    }

    fn delete(&self, name: &str) -> Done {
        fs::remove_file(self.0.join(hex::encode(name))).or(Ok(()))
    }
}

struct Absent;

fn absent<T>() -> Done<T> {
    Err("a headless inbox has none".into())
}

impl Notifier for Absent {
    fn show(&self, _: Notification) {}
    fn close(&self, _: u64) {}
}

impl Desktop for Absent {
    fn publish(&self, _: &Snapshot) {}
    fn set_tray(&self, _: &Tray) {}
    fn present(&self, _: Window, _: Presence) {}
    fn exit(&self) {}
    fn set_shortcut(&self, _: Option<&str>) -> Done {
        absent()
    }
    fn set_start_at_login(&self, _: bool) -> Done {
        absent()
    }
    fn has_tray(&self) -> bool {
        false
    }
    fn check_notifications(&self) -> Done {
        absent()
    }
    fn open_link(&self, _: &str) -> Done {
        absent()
    }
    fn save_as(&self, _: &str) -> Option<PathBuf> {
        None
    }
}

impl LocalServer for Absent {
    fn stop(&self) {}
    fn start(&self, _: Option<u16>) -> Done<String> {
        absent()
    }
    fn invite(&self) -> Done<String> {
        absent()
    }
    fn enroll(&self, _: Client) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
    fn sample_agent(&self) -> NewAgent {
        NewAgent::default()
    }
    fn run_sample(&self, _: String, _: String, _: Box<dyn Fn(&str) + Send + Sync>) -> BoxFuture<'static, Done> {
        Box::pin(async { absent() })
    }
}
