//! `toolset tools`.

use super::{Context, Exit, Format, completions, find, terminal};
use crate::review::sheet::{self, Row};
use crate::review::{Target, Toolbox};
use crate::syntax::inert;
use crate::syntax::wording::{clipped, grouped, quoted};
use crate::workspace::graph::Kind;
use anyhow::ensure;

#[derive(clap::Args)]
pub struct Args {
    /// A tool set, such as `jira` or `@import//dir:title`
    #[arg(add = completions::toolsets())]
    selector: String,
    /// Show this method's description and schema
    method: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    let snapshot = context.sound_snapshot().await?;
    let is_wanted = |target: &Target| args.method.as_ref().is_none_or(|method| target.answers_to(method));
    let mut toolbox = Toolbox::open(
        &snapshot,
        &context.host.engines,
        &[find(&snapshot, Kind::ToolSet, &args.selector)?.path],
        is_wanted,
    )
    .await;
    toolbox.refusals.pop().map_or(Ok(()), Err)?;
    if let Some(method) = &args.method {
        ensure!(toolbox.entries.len() + toolbox.left_out.len() > 0, "The tool set does not list {}.", quoted(method));
        toolbox.gates.clear();
    }
    let rows = sheet::rows(&toolbox);
    match (args.format, &args.method) {
        (Format::Json, _) => terminal::print_json(&rows)?,
        (_, Some(_)) => rows.iter().try_for_each(terminal::print_json)?,
        (_, None) => {
            let summary =
                |row: &Row| inert::line(&clipped(row.tool.description.lines().next().unwrap_or_default(), 60));
            let cells = rows.iter().map(|row| {
                [row.tool.name.clone(), row.review.into(), row.offered().into(), grouped(row.tokens), summary(row)]
            });
            let table: Vec<_> = [["TOOL", "A CALL", "OFFERED", "TOKENS", "DESCRIPTION"].map(String::from)]
                .into_iter()
                .chain(cells)
                .collect();
            terminal::print_plain(&format!("{}\n{}\n", terminal::table(&table, &[3]), sheet::summary(&rows)))?;
        }
    }
    toolbox.left_out.iter().for_each(|(target, reason)| {
        eprintln!("{}", inert::line(&format!("{} is left out: {reason}.", target.label())))
    });
    // A client stream among all of a service's methods is nobody's mistake.
    Ok(if toolbox.left_out.iter().all(|(target, _)| target.method().client_streaming && args.method.is_none()) {
        Exit::Fine
    } else {
        Exit::Failed
    })
}
