//! `toolset fmt`.

use super::{Context, Exit, files, terminal};
use crate::analysis::FileKind;
use crate::host::Freshness;
use crate::syntax::{Code, inert, json};
use crate::workspace::disk::{self, Flaw, MAX_FILE_BYTES};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders; by default the whole repository
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    let mut exit = Exit::Fine;
    for path in files::gather(context, &args.paths)
        .await?
        .paths
        .iter()
        .filter(|path| FileKind::of(&context.host.environment, path) == FileKind::ToolSet)
    {
        let snapshot = context.host.snapshot(path, None, Freshness::Unneeded).await;
        let has_bom = snapshot.source.flaw == Some(Flaw::Bom);
        let obstacle =
            snapshot.unread.clone().or_else(|| snapshot.source.flaw_finding(Code::Syntax).filter(|_| !has_bom));
        match obstacle.map_or_else(|| json::layout(snapshot.text()), Err) {
            Ok(text) if text == snapshot.text() => {}
            Ok(text) if text.len() > MAX_FILE_BYTES => {
                let cause = disk::too_large(text.len(), MAX_FILE_BYTES);
                terminal::error(&inert::line(&format!("{} is left as it is. Laid out, {cause}.", context.show(path))));
                exit = Exit::Failed;
            }
            Ok(text) => {
                if args.check {
                    exit = Exit::Failed;
                } else {
                    disk::write(path, format!("{}{text}", if has_bom { "\u{feff}" } else { "" }).as_bytes())?;
                }
                terminal::print(&format!("{}\n", inert::line(&context.show(path))))?;
            }
            Err(finding) => {
                terminal::error(&snapshot.workspace.cite(path, snapshot.text(), &finding));
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}
