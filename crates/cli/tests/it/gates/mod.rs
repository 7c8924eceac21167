//! What is particular to each gate. What they share is in sdks/scenarios.json, which tests/gates plays through all.

mod commands;
mod connecting;
mod hooks;
mod mcp;

use std::{
    io::Write,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::site::{Run, Site, text};

/// Starts a gate that may have to wait.
fn start(command: &mut Command, input: &str) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child
}

/// Its exit code, standard output and standard error.
fn finish(child: Child) -> (i32, String, String) {
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

impl Site {
    /// A request in this status whose record holds `word`, once there is one.
    fn find(&self, status: &str, word: &str) -> Value {
        let started = Instant::now();
        loop {
            let page = self.sayso(&format!("list --status {status}")).json();
            if let Some(found) = page["requests"].as_array().unwrap().iter().find(|it| it.to_string().contains(word)) {
                return found.clone();
            }
            assert!(started.elapsed() < Duration::from_secs(60), "no {status} request holds {word:?}: {page}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Decides the pending request that holds `word`, with a command line in which `ID` stands for its id.
    fn decide(&self, word: &str, line: &str) -> Value {
        let request = self.find("pending", word);
        self.sayso(&line.replace("ID", &text(&request["id"]))).prints();
        request
    }
}
