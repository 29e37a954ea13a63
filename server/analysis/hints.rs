//! Inlay hints and lenses.

use super::commands::{self, Command};
use super::{FileKind, Snapshot, actions, method};
use crate::syntax::Span;
use crate::syntax::toolset::ToolSet;
use crate::syntax::wording::counted;
use crate::tools::selection::Selection;

/// Each hint with its offset.
pub fn hints(snapshot: &Snapshot, within: Span) -> Vec<(usize, String)> {
    let toolset = ToolSet::parse(if snapshot.kind == FileKind::ToolSet { snapshot.text() } else { "" });
    let Some(knowledge) = snapshot.knowledge_for(&toolset) else { return Vec::new() };
    let after_quote = |span: Span| span.end + usize::from(snapshot.text()[span.end..].starts_with('"'));
    let mut hints = Vec::new();
    for (entry, name) in
        toolset.entries().filter(|entry| entry.0.span.meets(within)).filter_map(|entry| Some((entry, entry.service()?)))
    {
        let Some(api) = knowledge.api(name) else { continue };
        let selection = Selection::new(&api, entry);
        if entry.lists_all() {
            hints.push((
                after_quote(name.span),
                format!(
                    "all {} · {}",
                    counted(selection.picks.len(), "method"),
                    method::tokens(method::total(&selection))
                ),
            ));
        } else {
            hints.extend(
                selection
                    .picks
                    .iter()
                    .map(|pick| (after_quote(pick.span), method::summary(&knowledge, &selection, pick.method))),
            );
        }
        for (configuration, methods) in selection.configurations() {
            let total =
                methods.iter().fold(0, |sum: u64, method| sum.saturating_add(selection.measure(method).cost.tokens()));
            let depths = ["with_max_depth", "with_response_schema_max_depth"]
                .into_iter()
                .filter_map(|key| configuration.node?.field(key));
            hints.extend(depths.map(|depth| (depth.span.end, format!("total {}", method::tokens(total)))));
        }
    }
    // At the end of a line, a hint reads better after the comma.
    let ends_line = |offset: usize| [",\n", ",\r"].iter().any(|end| snapshot.text()[offset..].starts_with(end));
    hints.iter_mut().for_each(|(offset, _)| *offset += usize::from(ends_line(*offset)));
    hints.retain(|(offset, _)| within.touches(*offset));
    hints.sort();
    hints
}

pub fn lenses(snapshot: &Snapshot) -> Vec<(Span, Command)> {
    let chat = Command::new(commands::NEW_CHAT, "Chat");
    let is_named = || snapshot.workspace.identify(&snapshot.path).is_some();
    match snapshot.kind {
        FileKind::Role if is_named() => vec![(Span::default(), chat)],
        FileKind::ToolSet => {
            let toolset = ToolSet::parse(snapshot.text());
            let Some((name, knowledge)) = toolset.engine().zip(snapshot.knowledge_for(&toolset)) else {
                return Vec::new();
            };
            let (state, words) = knowledge.state();
            let engine = Command::new(
                if state == "untrusted" { commands::TRUST } else { commands::REFRESH },
                format!("{}: {words}", crate::syntax::inert::line(name)),
            );
            let all = [
                Some(engine),
                is_named().then_some(chat),
                Some(Command::new(commands::SHOW_TOOLS, "Show what the model sees")),
            ];
            all.into_iter().flatten().map(|command| (name.span, command)).collect()
        }
        FileKind::Chat => {
            let of_calls = snapshot
                .chat
                .waiting
                .iter()
                .flat_map(|waiting| actions::verdicts(waiting).map(|command| (waiting.heading, command)));
            of_calls
                .chain(snapshot.chat.controls.iter().map(|command| (snapshot.chat.anchor, command.clone())))
                .collect()
        }
        _ => Vec::new(),
    }
}
