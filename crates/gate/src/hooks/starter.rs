//! The policy that a coding agent starts with, and its place on a server.

use sayso_client::{Client, Profile, Profiles};
use sayso_core::{
    agents::{NewAgent, NewKey},
    policy::{Mode, Policy, Rule},
    problem::Code,
};

use super::{CodingAgent, secrets::SECRET_FILES};
use crate::{Result, host};

/// Commands that change nothing, apart from the options in `WRITING_OPTIONS`. They run on files in the project.
const READING: [&str; 40] = [
    "cat *",
    "cd *",
    "cut *",
    "diff *",
    "du *",
    "find *",
    "git --no-pager diff *",
    "git --no-pager log *",
    "git --no-pager show *",
    "git blame *",
    "git branch",
    "git branch -a",
    "git branch -vv",
    "git branch --show-current",
    "git diff *",
    "git log *",
    "git ls-files *",
    "git rev-parse *",
    "git show *",
    "git stash list",
    "git status *",
    "grep *",
    "head *",
    "ls *",
    "nl *",
    "pwd",
    "rg *",
    "sed -n <n>,<n>p *",
    "sed -n <n>p *",
    "sort",
    "sort -rn",
    "sort -u",
    "stat *",
    "tail *",
    "tr *",
    "uniq",
    "uniq -c",
    "wc *",
    "which *",
    "< *",
];
/// Commands that do no more than an editing tool does.
const EDITING: [&str; 2] = ["mkdir *", "> *"];
/// Commands whose words are not files.
const INERT: [&str; 2] = ["echo *", "true"];
/// The options that make a reading command write, or start another program.
const WRITING_OPTIONS: [&str; 15] = [
    "find -delete",
    "find -exec*",
    "find -ok*",
    "find -fprint*",
    "find -fls",
    "git --output*",
    "git --ext-diff",
    "sed -e",
    "sed -f",
    "sed -i",
    "sed --e*",
    "sed --f*",
    "sed --i*",
    "rg --pre*",
    "rg --hostname-bin*",
];

/// They print files in ways that path rules cannot see, such as Git's `REVISION:PATH`.
const FROM_HISTORY: [&str; 6] =
    ["git show *:*", "git diff *:*", "git blame *:*", "git log -L*", "git status -v", "git status --verbose"];

const SECRET_FOLDERS: &str =
    "~/{.ssh,.aws,.azure,.gnupg,.kube,.docker,.config/gh,.config/gcloud,.local/share/keyrings,Library/Keychains}/**";
/// Whatever could switch the hook off, or make a reading command run something.
const SETTINGS: [&str; 6] = [
    "**/{.claude,.codex,.gemini,.cursor}/{*.json,*.toml}",
    "**/{.claude,.codex,.gemini,.cursor}/{hooks,agents,commands,skills,plugins,extensions,policies,rules}/**",
    "**/{.claude.json,.mcp.json,.gitconfig}",
    "**/.git/**",
    "~/{.config,.cache,.local/share,Library/*,AppData/*}/*sayso*/**",
    "**/bin/{sayso,sayso.exe}",
];

/// Reading and editing inside the project run, and so do read-only commands. Secrets, the agents' settings and Sayso
/// itself are held. The rest waits by default: a catch-all `hold` would beat every rule added later.
pub fn starter_policy(agent: CodingAgent) -> Policy {
    // The tools that run commands, those that work on files, and those that touch nothing outside the agent.
    let (shell, files, own) = match agent {
        CodingAgent::Claude => (
            "Bash",
            "{Read,Glob,Grep,LSP,Edit,MultiEdit,Write,NotebookEdit}",
            "{Agent,Task,TaskCreate,TaskGet,TaskList,TaskOutput,TaskStop,TaskUpdate,TodoWrite,ToolSearch,\
             EnterPlanMode,ExitPlanMode}",
        ),
        CodingAgent::Codex => (
            "Bash",
            "{apply_patch,view_image}",
            "{update_plan,tool_search,list_agent_models,spawn_agent,wait_agent,close_agent}",
        ),
        CodingAgent::Gemini => (
            "run_shell_command",
            "{read_file,read_many_files,list_directory,glob,grep_search,replace,write_file}",
            "{write_todos,tracker_*,update_topic,get_internal_docs,complete_task,enter_plan_mode,exit_plan_mode,\
             list_background_processes,read_background_output}",
        ),
        CodingAgent::Cursor => ("Shell", "{Read,Glob,Grep,Write,StrReplace}", "{Task,TodoWrite}"),
    };
    let rule = |mode, tool: &str, command: Option<&str>, path: Option<&str>| Rule {
        tool: tool.into(),
        command: command.map(String::from),
        path: path.map(String::from),
        mode,
        ..Rule::default()
    };
    let project = Some("./**");
    let mut rules = vec![rule(Mode::Run, files, None, project), rule(Mode::Run, own, None, None)];
    if agent == CodingAgent::Claude {
        rules.push(rule(Mode::Run, "{Read,Edit,Write}", None, Some("~/.claude/{plans,projects/*/memory}/*.md")));
    }
    rules.extend(READING.iter().chain(&EDITING).map(|command| rule(Mode::Run, shell, Some(command), project)));
    rules.extend(INERT.map(|command| rule(Mode::Run, shell, Some(command), None)));
    rules.extend(
        WRITING_OPTIONS.iter().chain(&FROM_HISTORY).map(|command| rule(Mode::Hold, shell, Some(command), None)),
    );
    rules.extend(["sayso", "sayso-desktop"].map(|command| rule(Mode::Hold, shell, Some(command), None)));
    let held = SECRET_FILES.into_iter().chain([SECRET_FOLDERS]).chain(SETTINGS);
    rules.extend(held.map(|path| rule(Mode::Hold, "*", None, Some(path))));
    // Git takes any folder with a HEAD in it for a repository, and runs the programs that its settings name.
    rules.extend(
        [(files, None), (shell, Some("> *"))].map(|(tool, command)| rule(Mode::Hold, tool, command, Some("**/HEAD"))),
    );
    Policy { rules, ..Policy::default() }
}

/// Gives a coding agent a key on the member's server, and saves it as its profile. Says whether the server's agent is
/// new: one that already has the name keeps its policy.
pub async fn enroll(member: &Client, agent: CodingAgent, name: &str, policy: Option<Policy>) -> Result<bool> {
    let (token, is_new) = match member.create_agent(&NewAgent { name: name.into(), policy, route: None }).await {
        Ok(created) => (created.token, true),
        Err(error) if error.code() == Some(Code::NameTaken) => {
            (member.create_key(name, &NewKey { name: Some(host()), revoke_others: None }).await?.token, false)
        }
        Err(error) => return Err(error.into()),
    };
    Profiles::of_user()?.save(agent.name(), &Profile { url: member.server().clone(), token })?;
    Ok(is_new)
}

/// Enrolls each coding agent on this computer that has no profile yet. `sayso connect` then needs no member's token.
pub async fn enroll_installed(member: &Client) -> Result<()> {
    for agent in CodingAgent::ALL.into_iter().filter(|agent| agent.is_installed()) {
        if Profiles::of_user()?.load(agent.name())?.is_none() {
            enroll(member, agent, agent.name(), Some(starter_policy(agent))).await?;
        }
    }
    Ok(())
}
