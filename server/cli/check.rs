//! `toolset check`.

use super::files::{self, Files};
use super::report::{self, Checked, Style};
use super::{Context, Exit, terminal};
use crate::analysis::diagnostics::{self, Report, fix};
use crate::analysis::{FileKind, Snapshot};
use crate::host::Freshness;
use crate::syntax::wording::counted;
use crate::syntax::{Code, Finding, Severity, Span};
use crate::workspace::Endpoint;
use crate::workspace::disk::{self, Flaw};
use crate::workspace::graph::Graph;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One fix can uncover another.
const FIX_PASSES: usize = 20;

#[derive(Default, clap::Args)]
pub struct Args {
    /// Files or folders; by default the whole repository
    paths: Vec<PathBuf>,
    /// Apply the fixes that cannot change a file's meaning
    #[arg(long)]
    fix: bool,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Style,
}

impl Args {
    pub fn of(path: PathBuf) -> Self {
        Self { paths: vec![path], ..Self::default() }
    }
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    let mut files = files::gather(context, &args.paths).await?;
    let paths = std::mem::take(&mut files.paths);
    let mut fixed = 0;
    for path in paths.iter().filter(|path| args.fix && **path != context.host.environment.user_configuration) {
        fixed += repair(context, &mut files, path).await?;
    }
    let mut snapshots = Vec::new();
    for path in &paths {
        snapshots.push(snapshot(context, &mut files, path).await);
    }
    let mut checked = diagnose(context, snapshots).await;
    for path in files.strays.clone() {
        let snapshot = snapshot(context, &mut files, &path).await;
        checked.extend(diagnostics::misplaced(&snapshot).map(|finding| Checked::only(snapshot, finding)));
    }
    for (path, cause) in &files.obstacles {
        let finding = Finding::new(
            Code::Unreadable,
            Span::default(),
            format!("This cannot be listed as a folder, which makes SGPT drop every role and tool set: {cause}."),
        );
        checked.push(Checked::only(Snapshot { path: path.clone(), ..context.snapshot().await }, finding));
    }
    report::print(context, &checked, args.format)?;
    let count = |severity| {
        checked.iter().flat_map(|file| &file.report.findings).filter(|finding| finding.severity == severity).count()
    };
    let (errors, warnings, unverified) = (
        count(Severity::Error),
        count(Severity::Warning),
        checked.iter().filter(|file| file.report.is_unverified).count(),
    );
    let more = [
        (unverified > 0).then(|| format!("; {} could not be verified", counted(unverified, "file"))),
        args.fix.then(|| format!("; fixed {}", counted(fixed, "mistake"))),
    ];
    let style = if errors + unverified > 0 { terminal::BAD } else { terminal::GOOD };
    anstream::eprintln!(
        "{style}Checked {}{style:#}: {}, {}{}.",
        counted(paths.len(), "file"),
        counted(errors, "error"),
        counted(warnings, "warning"),
        String::from_iter(more.into_iter().flatten())
    );
    Ok(match () {
        _ if errors > 0 => Exit::Failed,
        _ if unverified > 0 => Exit::Unable,
        _ if warnings > 0 && args.deny_warnings => Exit::Failed,
        _ => Exit::Fine,
    })
}

/// Each workspace is scanned once, and only if a file needs it.
async fn snapshot(context: &Context, files: &mut Files, path: &Path) -> Snapshot {
    let snapshot = context.host.snapshot(path, context.host.documents.at(path).as_deref(), Freshness::Unneeded).await;
    let scan = || Arc::new(Graph::scan_with_aliases(&snapshot.workspace));
    let graph = (snapshot.kind != FileKind::ToolSet)
        .then(|| files.graphs.entry(snapshot.workspace.directory.clone()).or_insert_with(scan).clone());
    Snapshot { graph, ..snapshot }
}

/// Asks all engines at once, each for all its services, and then reads the files.
async fn diagnose(context: &Context, snapshots: Vec<Snapshot>) -> Vec<Checked> {
    let toolsets =
        snapshots.par_iter().filter(|snapshot| snapshot.kind == FileKind::ToolSet && !context.host.environment.offline);
    let mut wanted = HashMap::<Endpoint, BTreeSet<String>>::new();
    for need in toolsets.filter_map(crate::analysis::Need::of).collect::<Vec<_>>() {
        need.client
            .endpoint
            .iter()
            .for_each(|endpoint| wanted.entry(endpoint.clone()).or_default().extend(need.services.clone()));
    }
    let resolve = async |(endpoint, services): (Endpoint, BTreeSet<String>)| {
        context.host.engines.get(&endpoint).resolve(&Vec::from_iter(services)).await
    };
    futures::future::join_all(wanted.into_iter().map(resolve)).await;
    snapshots.into_par_iter().map(|snapshot| Checked { report: diagnostics::diagnose(&snapshot), snapshot }).collect()
}

async fn repair(context: &Context, files: &mut Files, path: &Path) -> anyhow::Result<usize> {
    let mut fixed = 0;
    for _ in 0..FIX_PASSES {
        let snapshot = snapshot(context, files, path).await;
        let Report { findings, .. } = diagnostics::diagnose(&snapshot);
        let (text, count) = fix::apply_safe(snapshot.text(), &findings);
        // Bytes that are not UTF-8 would be lost.
        if count == 0 || snapshot.source.flaw == Some(Flaw::Invalid) {
            break;
        }
        disk::write(path, text.as_bytes())?;
        fixed += count;
    }
    Ok(fixed)
}
