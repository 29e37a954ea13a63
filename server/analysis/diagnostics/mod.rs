//! Everything that is wrong with one file.

mod configuration;
pub mod entry;
pub mod fix;
mod names;
mod role;
mod rules;
mod settings;
mod size;
mod toolset;

use super::{FileKind, Need, Snapshot, waiting};
use crate::syntax::position::line_end;
use crate::syntax::{Action, Code, Finding, Findings, Span};
use crate::workspace::graph::{FOLDER, Kind};

#[derive(Default)]
pub struct Report {
    /// In the order of the text.
    pub findings: Vec<Finding>,
    pub need: Option<Need>,
    /// Whether a tool set could not be held to its engine's descriptors.
    pub is_unverified: bool,
}

pub fn diagnose(snapshot: &Snapshot) -> Report {
    let (mut report, mut findings) = (Report::default(), Findings::default());
    match (snapshot.kind, &snapshot.unread) {
        (_, Some(unread)) => {
            report.is_unverified = unread.code == Code::Untrusted;
            findings.push(unread.clone());
        }
        (FileKind::ToolSet, _) => report = toolset::check(snapshot, &mut findings),
        (FileKind::Role, _) => role::check(snapshot, &mut findings),
        (FileKind::Chat, _) => {
            role::check(snapshot, &mut findings);
            waiting::check(snapshot, &mut findings);
        }
        (FileKind::Configuration, _) => configuration::check(snapshot, &mut findings),
        (FileKind::Settings, _) => settings::check(snapshot, &mut findings),
        (FileKind::Other, _) => {}
    }
    if matches!(snapshot.kind, FileKind::ToolSet | FileKind::Role) {
        findings.extend(misplaced(snapshot));
    }
    let level = |finding: Finding| {
        Some(Finding { severity: snapshot.workspace.settings.level(finding.code, finding.severity)?, ..finding })
    };
    report.findings = findings.into_iter().filter_map(level).collect();
    report.findings.sort_by_key(|finding| (finding.span.start, finding.severity));
    report
}

/// For a finding about a whole file.
fn first_line(text: &str) -> Span {
    Span::new(0, text.floor_char_boundary(line_end(text, 0).min(200)))
}

/// Why SGPT would not find this file, if it would not.
pub fn misplaced(snapshot: &Snapshot) -> Option<Finding> {
    let (workspace, path) = (&snapshot.workspace, &snapshot.path);
    if workspace.identify(path).is_some() {
        return None;
    }
    let finding = |cause: &str| {
        Finding::new(
            Code::MisplacedFile,
            first_line(snapshot.text()),
            format!("No selector can name this file: {cause}."),
        )
    };
    let (folder, name) = (path.parent()?, path.file_name()?);
    Some(match workspace.repository_of(path) {
        None => finding("no folder above it has a `.sgpt.json`"),
        Some(_) if Kind::of(name.to_str()?).is_none() => {
            finding("its name must end in exactly `.toolset` or `.role.md`")
        }
        Some(_) if folder.ends_with(FOLDER) => finding("its folder is ignored, by `ignore` or a `.gitignore`"),
        Some(_) => {
            let to = folder
                .ancestors()
                .find(|above| above.ends_with(FOLDER))
                .map_or_else(|| folder.join(FOLDER), Into::into)
                .join(name);
            let finding = finding("it must lie directly in a `.sgpt` folder");
            if to.exists() { finding } else { finding.action("Move it into `.sgpt`", Action::Move { to }) }
        }
    })
}
