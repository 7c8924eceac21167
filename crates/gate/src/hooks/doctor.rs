//! The checks of `sayso doctor`. Each gives a sentence: what is well, or what is wrong and how to put it right.

use std::{future::pending, path::Path, process::Stdio, time::Duration};

use sayso_core::{request::Submission, time};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::{CodingAgent, Installation, Settings, agent::title};
use crate::{Error, Gate, Result, gate::now, process::command};

/// The tool of the test request. No such tool exists, so nothing can run.
pub const TOOL: &str = "sayso_doctor";

/// Whether the server answers, and knows the key.
pub async fn key(profile: Option<&str>) -> Result<String> {
    let gate = Gate::find(profile)?;
    let agent = gate.client().own_agent().await?;
    let who = format!("the agent {} at {}", agent.name, gate.client().server());
    match (agent.paused, agent.policy_version) {
        (true, _) => Err(Error::Unusable(format!("{who} is paused, so every call is denied"))),
        (_, 0) => Err(Error::Unusable(format!("{who} has not been approved yet, so every call is denied"))),
        _ => Ok(format!("the key is that of {who}")),
    }
}

/// Whether the agent is set to run the hook, wait for it, and stop if it fails.
pub fn settings(agent: CodingAgent, settings: &Settings, installation: &Installation) -> Result<String> {
    let (file, value, again) = (settings.path().display(), settings.value(), agent.name());
    let disabled = value["hooksConfig"]["disabled"].as_array().is_some_and(|names| names.contains(&"sayso".into()));
    let fault = if value["disableAllHooks"] == true || value["hooksConfig"]["enabled"] == false || disabled {
        format!("{file} switches the hook off, so nothing is gated")
    } else if !settings.is_current(installation) {
        format!("the hook in {file} is not as Sayso writes it, and may fail open: run `sayso connect {again}`")
    } else if !installation.program.is_file() {
        format!("{} is gone: run `sayso connect {again}`", installation.program.display())
    } else {
        return Ok(format!("the hook is in {file}, waits long enough and fails closed"));
    };
    Err(Error::Unusable(fault))
}

/// Whether Codex will run the hook. It skips one that the user has not trusted, and says nothing.
pub async fn codex_trust(folder: &Path) -> Result<String> {
    let listed = tokio::time::timeout(Duration::from_secs(30), codex_hooks(folder)).await;
    let listed = listed.map_err(std::io::Error::from).flatten().map_err(Error::cannot("ask `codex` what it trusts"))?;
    let hooks = listed["result"]["data"][0]["hooks"].as_array().into_iter().flatten();
    let ours: Vec<_> =
        hooks.filter(|hook| hook["command"].as_str().is_some_and(|it| it.contains(" hook codex"))).collect();
    let runs =
        |hook: &&Value| hook["enabled"] == true && matches!(hook["trustStatus"].as_str(), Some("trusted" | "managed"));
    if ours.is_empty() || !ours.iter().all(runs) {
        return Err(Error::Unusable(
            "Codex skips the hook, so nothing is gated: start `codex` and trust it in /hooks".into(),
        ));
    }
    Ok("Codex trusts the hook".into())
}

async fn codex_hooks(folder: &Path) -> std::io::Result<Value> {
    let mut codex = command(&["codex", "app-server"]).map_err(std::io::Error::other)?;
    let mut codex =
        codex.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
    let (mut input, output) = codex.stdin.take().zip(codex.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
    let client = json!({"name": "sayso", "version": env!("CARGO_PKG_VERSION")});
    let calls = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [folder.to_string_lossy()]}}),
    ];
    input.write_all(calls.map(|call| format!("{call}\n")).concat().as_bytes()).await?;
    let mut lines = BufReader::new(output).lines();
    while let Some(line) = lines.next_line().await? {
        if let Some(reply) = serde_json::from_str::<Value>(&line).ok().filter(|reply| reply["id"] == 2) {
            return Ok(reply);
        }
    }
    Err(std::io::ErrorKind::UnexpectedEof.into())
}

/// Runs the installed hook on a test call, as the agent would, and waits for someone to decide.
pub async fn test_request(agent: CodingAgent, installation: &Installation, wait: time::Duration) -> Result<String> {
    let mut hook = command(&installation.words(agent, wait))?;
    let mut hook =
        hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(Error::cannot("start the hook"))?;
    // A call that is the same as a rejected one would be shown as nagging.
    let call = json!({"at": now()});
    let event = json!({"hook_event_name": agent.events()[0], "tool_name": TOOL, "tool_input": call});
    if let Some(mut input) = hook.stdin.take() {
        input.write_all(event.to_string().as_bytes()).await.map_err(Error::cannot("write to the hook"))?;
    }
    let output = hook.wait_with_output().await.map_err(Error::cannot("run the hook"))?;
    if !output.status.success() {
        return Err(Error::Unusable(format!("the hook failed with {}", output.status)));
    }
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let specific = &answer["hookSpecificOutput"];
    let refusal = match specific["permissionDecision"].as_str() {
        Some("deny") => specific["permissionDecisionReason"].as_str(),
        _ => answer["reason"].as_str().or(answer["agent_message"].as_str()),
    };
    match refusal {
        None => Ok("the test request was let through, and the hook said so".into()),
        Some(refusal) if refusal.starts_with(Error::NO_RULING) => Err(Error::Unusable(refusal.into())),
        Some(refusal) => Ok(format!("the test request was refused, and the hook said so: {refusal}")),
    }
}

/// Makes a test request with no hook in between, as `sayso run` and `sayso mcp` would.
pub async fn direct_request(profile: Option<&str>, wait: time::Duration) -> Result<String> {
    let (tool, title) = (Some(TOOL.into()), title(TOOL).map(String::from));
    let submission = Submission { tool, title, gives_up_at: Some(now() + wait), ..Submission::default() };
    let ruling = Gate::find(profile)?.pass(submission, |_| {}, pending()).await?.ruling;
    Ok(format!("the test request came back: {}", ruling.message))
}
