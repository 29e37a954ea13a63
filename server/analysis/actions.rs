//! What can be done at a place, apart from fixing findings.

use super::commands::{self, Command};
use super::thing::{self, Thing};
use super::{FileKind, Knowledge, Snapshot, Waiting};
use crate::syntax::directives::Name;
use crate::syntax::format::Names;
use crate::syntax::json::{edit, quote};
use crate::syntax::toolset::{Entry, ToolSet};
use crate::syntax::wording::counted;
use crate::syntax::{Edit, Span, timeline};
use crate::tools::selection::Selection;
use crate::workspace::graph::Kind;
use crate::workspace::{SETTINGS_FILE, USUAL_READS};

/// More would bury the other actions. Completion offers them all.
const MAX_METHODS_OFFERED: usize = 12;

/// Helix's cursor is a selection of one character.
const QUOTABLE_BYTES: std::ops::Range<usize> = 2..1 << 20;

const ADD_METHOD: &str = "Add method";

pub enum Offer {
    Command(Command),
    Edit(String, Edit),
}

pub fn actions(snapshot: &Snapshot, span: Span) -> Vec<Offer> {
    let mut offers = Vec::new();
    let mut commands = Vec::new();
    let mention = thing::at(snapshot, span.start).filter(|_| snapshot.kind != FileKind::Chat);
    match snapshot.kind {
        FileKind::ToolSet => {
            let toolset = ToolSet::parse(snapshot.text());
            if let Some((entry, knowledge)) = toolset.entry_at(span.start).zip(snapshot.knowledge_for(&toolset)) {
                let method = mention.as_ref().filter(|mention| matches!(mention.thing, Thing::Named(Names::Method)));
                offers = in_entry(snapshot.text(), &knowledge, entry, method.map(|mention| mention.text.as_str()));
                let entries = toolset.root.field("tool_sets").filter(|entries| entries.items().len() > 1);
                offers.extend(entries.map(|entries| {
                    Offer::Edit("Remove this service".into(), edit::remove(entries, entry.0.span.start))
                }));
                commands.extend(mark_reads(&knowledge, entry));
            }
            commands.extend([
                Command::new(commands::SHOW_TOOLS, "Show what the model sees"),
                Command::new(commands::REFRESH, "Refresh the engine"),
            ]);
        }
        FileKind::Chat => {
            commands
                .extend(snapshot.chat.waiting.iter().filter(|waiting| waiting.section.meets(span)).flat_map(verdicts));
            commands.extend(
                snapshot.chat.controls.iter().cloned().chain([Command::new(commands::DELETE_CHAT, "Delete this chat")]),
            );
        }
        _ => {}
    }
    if let Some(tool) = mention.filter(|mention| {
        snapshot.kind == FileKind::Role && matches!(mention.thing, Thing::Named(Names::Tool) | Thing::Directive(_))
    }) {
        let selector = snapshot
            .kind
            .directives(snapshot.text())
            .and_then(|directives| Some(directives.at(tool.span.start)?.value.to_string()));
        let artifact = selector.and_then(|selector| snapshot.resolve(Kind::ToolSet, &selector).ok()?.artifact());
        commands.extend(artifact.map(|artifact| {
            Command::new(commands::NEW_CHAT, format!("Chat with {}", artifact.selector()))
                .with("tool", artifact.selector())
        }));
    }
    if let Some(artifact) = snapshot.workspace.identify(&snapshot.path) {
        commands.push(Command::new(commands::NEW_CHAT, format!("Chat with this {}", artifact.kind.noun())));
        commands.push(Command::new(commands::OPEN_CHAT, "Open an earlier chat…"));
    }
    if snapshot.kind != FileKind::Chat && QUOTABLE_BYTES.contains(&(span.end - span.start)) {
        commands.push(
            Command::new(commands::NEW_CHAT, "Ask about the selection").with("quote", span.slice(snapshot.text())),
        );
    }
    offers.extend(commands.into_iter().map(Offer::Command));
    offers.sort_by_key(|offer| matches!(offer, Offer::Edit(title, _) if title.starts_with(ADD_METHOD)));
    offers
}

/// Most servers declare no method read-only, and then every call waits.
fn mark_reads(knowledge: &Knowledge, entry: Entry) -> Option<Command> {
    let (api, path) = (knowledge.api(entry.service()?)?, knowledge.workspace.root.as_ref()?.join(SETTINGS_FILE));
    let declares_none = api.service.methods.iter().all(|method| !knowledge.subject(&api, method).is_read_only());
    let is_absent = knowledge.workspace.files().all(|file| file.path != path);
    let text = format!("[clients.{}]\n{USUAL_READS}\n", quote(&knowledge.client.name));
    let command = Command::new(commands::CREATE, "Say which methods are read-only, in toolset.toml…");
    (declares_none && is_absent)
        .then_some(command.with("target", url::Url::from_file_path(path).ok()?.as_str()).with("text", text))
}

pub(super) fn verdicts(waiting: &Waiting) -> [Command; 3] {
    let allow = format!("Always allow {} in this chat", waiting.method);
    [(commands::APPROVE, "Approve"), (commands::REJECT, "Reject"), (commands::ALLOW, &allow)]
        .map(|(name, title)| Command::new(name, title).with("call", waiting.call))
}

fn in_entry(text: &str, knowledge: &Knowledge, entry: Entry, at_method: Option<&str>) -> Vec<Offer> {
    let Some(api) = entry.service().and_then(|name| knowledge.api(name)) else { return Vec::new() };
    let (selection, service) = (Selection::new(&api, entry), &api.service);
    let mut offers = Vec::new();
    if let Some(method) = at_method.and_then(|name| service.method(name)).filter(|method| selection.has(method)) {
        let name = &method.name;
        offers.push(Offer::Command(
            Command::new(commands::NEW_CALL, format!("Call {name}…"))
                .with("method", format!("{}/{name}", service.full_name)),
        ));
        if selection.is_discoverable(method) {
            offers.push(Offer::Edit(
                format!("Pre-discover {name}: offer it at once"),
                edit::extend(text, entry.0, "discovered_method_names", &[name]),
            ));
        }
        if !entry.own_configurations().iter().any(|member| *member.key == **name) {
            offers.push(Offer::Edit(
                format!("Give {name} its own configuration"),
                own_configuration(text, entry, name, None),
            ));
        }
    }
    let addable: Vec<_> = service
        .methods
        .iter()
        .filter(|method| !method.client_streaming && (entry.lists_all() || !selection.has(method)))
        .collect();
    let reads: Vec<_> = addable
        .iter()
        .filter(|method| knowledge.subject(&api, method).is_read_only())
        .map(|method| method.name.as_str())
        .collect();
    let add = |title: String, names: &[&str]| Offer::Edit(title, edit::extend(text, entry.0, "method_names", names));
    if !reads.is_empty() {
        offers.push(add(format!("Add all read-only methods ({})", counted(reads.len(), "method")), &reads));
    }
    offers.extend(
        addable
            .iter()
            .take(if at_method.is_some() && addable.len() > MAX_METHODS_OFFERED { 0 } else { MAX_METHODS_OFFERED })
            .map(|method| add(format!("{ADD_METHOD} {}", method.name), &[&method.name])),
    );
    offers
}

/// Copies the shared configuration for one method, since its own replaces that whole. `change` sets one key in the copy.
pub(super) fn own_configuration(text: &str, entry: Entry, method: &str, change: Option<(&str, &str)>) -> Edit {
    let shared = entry.default_configuration().map_or(&[][..], |node| node.members());
    let kept = shared
        .iter()
        .filter(|member| change.is_none_or(|(key, _)| !crate::syntax::json::names_field(&member.key, key)));
    let members: Vec<_> = kept
        .map(|member| member.span().slice(text).to_owned())
        .chain(change.map(|(key, value)| format!("\"{key}\": {value}")))
        .collect();
    let member = format!(
        "{}: {}",
        quote(method),
        if members.is_empty() { "{}".into() } else { format!("{{ {} }}", members.join(", ")) }
    );
    match entry.0.field("method_name_to_schema_configuration").filter(|map| map.is_container()) {
        Some(map) => edit::append(text, map, &[member]),
        None => edit::set(text, entry.0, "method_name_to_schema_configuration", &format!("{{ {member} }}")),
    }
}

/// Makes a chat's header name exactly these tool sets. Lines that stay keep their spelling.
pub fn set_tools(snapshot: &Snapshot, selectors: &[String]) -> Vec<Edit> {
    let (text, mut edits) = (snapshot.text(), Vec::new());
    let resolve = |selector: &str| snapshot.resolve(Kind::ToolSet, selector).ok()?.artifact();
    let mut wanted: Vec<_> = selectors.iter().filter_map(|selector| resolve(selector)).collect();
    let header = snapshot.kind.directives(text).unwrap_or_default();
    for (directive, artifact) in header
        .list
        .iter()
        .filter(|directive| directive.name == Name::Tool)
        .filter_map(|directive| Some((directive, resolve(&directive.value)?)))
    {
        match wanted.iter().position(|kept| *kept == artifact) {
            Some(index) => _ = wanted.remove(index),
            None => edits.push(Edit::delete(Span::new(
                directive.line.start,
                text[directive.line.end..].find('\n').map_or(text.len(), |at| directive.line.end + at + 1),
            ))),
        }
    }
    let lines: String = wanted.iter().map(|artifact| format!("@tool(\"{}\")\n", artifact.selector())).collect();
    let gap = if timeline::header(text).is_empty() { "\n" } else { "" };
    (!lines.is_empty()).then(|| Edit::insert(0, lines + gap)).into_iter().chain(edits).collect()
}
