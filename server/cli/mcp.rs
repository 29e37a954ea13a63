//! `toolset mcp`.

use super::{Context, Exit, completions, find};
use crate::workspace::graph::Kind;

#[derive(clap::Args)]
pub struct Args {
    /// The tool sets to serve
    #[arg(long, value_name = "SELECTOR", required = true, num_args = 1.., value_delimiter = ',', add = completions::toolsets())]
    tool: Vec<String>,
    /// Send calls that are due review without asking, because the client does its own asking
    #[arg(long)]
    yes: bool,
    /// Offer only methods without side effects
    #[arg(long)]
    read_only: bool,
    /// List every tool at once, for clients that ignore changes to the list
    #[arg(long)]
    all: bool,
}

pub async fn run(context: &Context, Args { tool, yes, read_only, all }: Args) -> anyhow::Result<Exit> {
    let snapshot = context.sound_snapshot().await?;
    let toolsets = tool
        .iter()
        .map(|selector| Ok(find(&snapshot, Kind::ToolSet, selector)?.path))
        .collect::<anyhow::Result<_>>()?;
    crate::mcp::serve(
        context.host.clone(),
        crate::mcp::Options { directory: context.directory.clone(), toolsets, yes, read_only, all },
    )
    .await?;
    Ok(Exit::Fine)
}
