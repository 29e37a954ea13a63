//! The directives of a role, or of a chat's header.

use super::names;
use crate::analysis::{FileKind, Snapshot};
use crate::syntax::directives::{self, Name};
use crate::syntax::wording::quoted;
use crate::syntax::{Code, Edit, Finding, Findings, Severity, Span, Text};
use crate::workspace::disk::{Flaw, Source};
use crate::workspace::graph::{Kind, alias_key};

pub fn check(snapshot: &Snapshot, findings: &mut Findings) {
    let Some(parsed) = snapshot.kind.directives(snapshot.text()) else { return };
    let mut found: Vec<_> = parsed.findings.to_vec();
    if snapshot.kind == FileKind::Role {
        found.extend_from_slice(&parsed.slips);
    }
    // Checking a directive can read a file, so a sound one is not checked again.
    let mut sound = foldhash::HashSet::default();
    for directive in &parsed.list {
        let (Text { value, span }, before) = (&directive.value, found.len());
        if before > Findings::LIMIT * 2 {
            break;
        } else if sound.contains(&(directive.name, value)) {
            continue;
        }

        match directive.name {
            Name::Tool => found.extend(names::selector(snapshot, Kind::ToolSet, value, *span)),
            Name::Role => found.extend(names::selector(snapshot, Kind::Role, value, *span)),
            Name::File => found.extend(
                snapshot
                    .workspace
                    .attachment(value, snapshot.home())
                    .err()
                    .map(|message| Finding::new(Code::MissingFile, *span, message)),
            ),
            Name::Model | Name::Alias if value.is_empty() => {}
            Name::Model => found.extend(names::model(&snapshot.workspace, value, *span)),
            Name::Alias => found.extend(taken_alias(snapshot, &directive.value)),
        }
        sound.extend((found.len() == before).then_some((directive.name, value)));
    }
    if snapshot.kind == FileKind::Role {
        encoding(&snapshot.source, &mut found);
    }
    findings.extend(found);
}

fn taken_alias(snapshot: &Snapshot, alias: &Text) -> Option<Finding> {
    let owner = snapshot
        .graph
        .as_ref()?
        .role(&alias_key(snapshot.home(), alias))
        .filter(|owner| owner.path != snapshot.path)?;
    Some(Finding::new(
        Code::AliasTaken,
        alias.span,
        format!("{} already names {}, and the first claim stays.", quoted(alias), quoted(&owner.selector())),
    ))
}

/// A byte order mark matters only in front of a directive, which SGPT then takes for text.
fn encoding(source: &Source, found: &mut Vec<Finding>) {
    let text = &*source.text;
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    if body.len() == text.len() && source.flaw != Some(Flaw::Bom) {
        return found.extend(source.flaw_finding(Code::Syntax));
    }
    let Some(first) =
        body.lines().next().filter(|line| directives::opening(line).is_some()).map(|line| Span::of(line, text))
    else {
        return;
    };
    for hidden in found
        .iter_mut()
        .filter(|finding| first.touches(finding.span.start) && finding.fixes.iter().all(|fix| fix.action.is_none()))
    {
        hidden.severity = hidden.severity.max(Severity::Warning);
    }
    let finding = Finding::new(
        Code::NotADirective,
        first,
        "The file starts with a byte order mark (BOM), so SGPT takes this directive for prompt text.",
    );
    found.push(finding.resave("Remove the BOM", (first.start > 0).then(|| Edit::delete(Span::new(0, first.start)))));
}
