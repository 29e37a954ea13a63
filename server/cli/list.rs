//! `toolset list`.

use super::{Context, Exit, Format, terminal};
use crate::syntax::inert;
use crate::workspace::graph::{Artifact, Graph, Kind};
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    let graph = Graph::scan(&context.sound_snapshot().await?.workspace);
    let artifacts = graph.artifacts.iter();
    if args.format == Format::Json {
        terminal::print_json(&artifacts.map(|artifact| json!({ "selector": artifact.selector(), "kind": artifact.kind, "path": context.show(&artifact.path) })).collect::<Vec<_>>())?;
    } else {
        let row = |artifact: &Artifact| {
            [
                artifact.selector().as_str(),
                if artifact.kind == Kind::Role { "role" } else { "toolset" },
                &context.show(&artifact.path),
            ]
            .map(inert::line)
        };
        terminal::print_plain(&terminal::table(&artifacts.map(row).collect::<Vec<_>>(), &[]))?;
    }
    Ok(Exit::Fine)
}
