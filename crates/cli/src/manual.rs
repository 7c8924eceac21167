//! Shell completions and man pages, made from the command line's own definition.

use std::path::Path;

use anyhow::Context;
use clap_complete::Shell;

use crate::output::print;

pub fn completions(shell: Shell, mut command: clap::Command) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "sayso", &mut script);
    print(&String::from_utf8(script)?)
}

pub fn man_pages(folder: &Path, command: clap::Command) -> anyhow::Result<()> {
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.with_context(|| format!("cannot write to {}", folder.display()))
}
