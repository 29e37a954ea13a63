//! `toolset trust`.

use super::{Context, Exit, terminal};
use crate::workspace::graph::Graph;
use crate::workspace::{Environment, trust};
use anyhow::ensure;

#[derive(clap::Args)]
pub struct Args {
    /// Grant it without asking
    #[arg(long, short, conflicts_with = "revoke")]
    yes: bool,
    /// Take back what was granted
    #[arg(long)]
    revoke: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    let environment = &Environment { trusts_all: false, ..(*context.host.environment).clone() };
    let workspace = context.snapshot().await.workspace;
    if args.revoke {
        let links = Graph::scan(&workspace).artifacts.into_iter().map(|artifact| artifact.path);
        for path in workspace.files().map(|file| file.path.clone()).chain(links) {
            if trust::revoke(environment, &path)? {
                terminal::print(&format!("{} is no longer trusted.\n", environment.show(&path)))?;
            }
        }
        return Ok(Exit::Fine);
    }
    let petitions = context.sound_snapshot().await?.workspace.petitions();
    petitions.iter().try_for_each(|petition| terminal::print(&format!("{}\n", petition.describe(environment))))?;
    if petitions.iter().all(|petition| petition.is_granted(environment)) {
        eprintln!(
            "{}",
            if petitions.is_empty() { "Nothing here needs trust." } else { "All of this is trusted already." }
        );
        return Ok(Exit::Fine);
    }
    ensure!(args.yes || terminal::is_interactive(), "There is no terminal to ask on. Pass --yes to grant this.");
    if !args.yes && !terminal::confirm("Trust this?").await {
        return Ok(Exit::Failed);
    }
    petitions.iter().try_for_each(|petition| petition.grant(environment))?;
    eprintln!("Trusted. A change to any of this will ask again.");
    Ok(Exit::Fine)
}
