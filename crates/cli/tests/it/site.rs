//! A real server with one organization, and the real program in a scratch home.

use std::{
    io::Write,
    path::PathBuf,
    process::{Command, Output, Stdio},
};

use sayso_client::Client;
use sayso_server::{Config, Server};
use serde_json::Value;
use tempfile::TempDir;

/// A scratch home and working folder.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `sayso` and the words of `line`, split as a shell would, with nothing of the tester's environment but PATH.
    pub fn sayso(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sayso"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.0.path()).env("TZ", "UTC");
        command
    }
}

pub struct Site {
    pub server: Server,
    pub home: Home,
    /// The token of admin@example.com.
    pub admin: String,
}

impl Site {
    pub fn start() -> Self {
        let home = Home::new();
        let config = Config::new(format!("sqlite://{}", home.path("sayso.db").display()));
        let server = Server::start(config.listen(([127, 0, 0, 1], 0).into())).unwrap();
        let admin = server.create_organization("Acme", "admin@example.com").unwrap().token;
        Self { server, home, admin }
    }

    pub fn sayso_as(&self, token: &str, line: &str) -> Command {
        let mut command = self.home.sayso(line);
        command.env("SAYSO_URL", self.server.url()).env("SAYSO_TOKEN", token);
        command
    }

    /// As the admin.
    pub fn sayso(&self, line: &str) -> Command {
        self.sayso_as(&self.admin, line)
    }

    /// Creates an agent under a policy in TOML, and returns its key.
    pub fn agent(&self, name: &str, policy: &str) -> String {
        self.home.write("agent.toml", policy);
        text(&self.sayso(&format!("agent create {name} --policy agent.toml")).json()["token"])
    }

    /// Submits a request given as JSON, and returns its id.
    pub fn submit(&self, key: &str, body: &str) -> String {
        let client = Client::new(&self.server.url(), key).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(client.submit(&serde_json::from_str(body).unwrap())).unwrap().state.id.to_string()
    }
}

pub trait Run {
    fn fed(&mut self, input: &str) -> Output;
    /// Standard output, of a command that must succeed.
    fn prints(&mut self) -> String;
    /// The same with `--json`, parsed.
    fn json(&mut self) -> Value;
    /// Both outputs, of a command that must fail.
    fn fails(&mut self) -> String;
}

impl Run for Command {
    fn fed(&mut self, input: &str) -> Output {
        let mut child = self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    fn prints(&mut self) -> String {
        let output = self.output().unwrap();
        assert!(output.status.success(), "{self:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&mut self) -> Value {
        serde_json::from_str(&self.arg("--json").prints()).unwrap()
    }

    fn fails(&mut self) -> String {
        let output = self.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!output.status.success(), "{self:?} succeeded: {said}");
        said
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

#[track_caller]
pub fn says(output: &str, expected: &str) {
    assert!(output.contains(expected), "expected {expected:?} in:\n{output}");
}
