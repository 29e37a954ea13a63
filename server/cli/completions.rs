//! Shell completion. The shell calls the binary back, which lists selectors from files alone.

use super::Exit;
use crate::workspace::graph::{Graph, Kind};
use crate::workspace::{Environment, Workspace, real};
use anyhow::Context;
use clap_complete::engine::{ArgValueCompleter, CompletionCandidate};
use clap_complete::env::Shells;
use std::ffi::OsStr;

/// Set by the shell's script when it calls back.
pub const VARIABLE: &str = "TOOLSET_COMPLETE";

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = ["bash", "zsh", "fish", "elvish", "powershell"])]
    shell: String,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let shells = Shells::builtins();
    shells.completer(&args.shell).context("That shell is not known")?.write_registration(
        VARIABLE,
        "toolset",
        "toolset",
        "toolset",
        &mut std::io::stdout(),
    )?;
    if args.shell == "bash" {
        super::terminal::print(include_str!("completions.bash"))?;
    }
    Ok(Exit::Fine)
}

pub fn toolsets() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| selectors(Kind::ToolSet, &typed.to_string_lossy()).unwrap_or_default())
}

pub fn roles() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| selectors(Kind::Role, &typed.to_string_lossy()).unwrap_or_default())
}

fn selectors(kind: Kind, typed: &str) -> Option<Vec<CompletionCandidate>> {
    let workspace = Workspace::load(Environment::detect().ok()?.into(), &real(&std::env::current_dir().ok()?), None);
    let spelling = if typed.is_empty() {
        crate::syntax::selector::Spelling::Canonical
    } else {
        crate::syntax::selector::Selector::parse(typed).spelling
    };
    let spell = |artifact: &crate::workspace::graph::Artifact| {
        [artifact.spelled(None, spelling), artifact.selector()].into_iter().find(|name| name.starts_with(typed))
    };
    // A shell puts a completion on the command line as it is.
    let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "@/:._-".contains(c));
    Some(Graph::scan(&workspace).of(kind).filter_map(spell).filter(is_plain).map(CompletionCandidate::new).collect())
}
