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
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let written = std::fs::create_dir_all(folder).and_then(|()| write_pages(folder, &command));
    written.with_context(|| format!("cannot write to {}", folder.display()))
}

/// The library's own walk would sign each page with its subcommand's name and no version.
fn write_pages(folder: &Path, command: &clap::Command) -> std::io::Result<()> {
    clap_mangen::Man::new(command.clone()).source(concat!("sayso ", env!("CARGO_PKG_VERSION"))).generate_to(folder)?;
    command.get_subcommands().try_for_each(|command| write_pages(folder, command))
}
