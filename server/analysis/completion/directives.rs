//! Directives and their values. It reads only the cursor's line, which is seldom finished.

use super::{Item, ItemKind, names};
use crate::analysis::Snapshot;
use crate::syntax::Span;
use crate::syntax::directives::{Name, opening};
use crate::syntax::format::Names;
use crate::syntax::position::{line_end, line_start};

pub fn complete(snapshot: &Snapshot, offset: usize) -> Option<Vec<Item>> {
    let text = snapshot.text();
    let before = text[line_start(text, offset)..offset].trim_start_matches('\u{feff}');
    let after = &text[offset..line_end(text, offset)];
    let Some((word, arguments)) = opening(before) else {
        let is_word = before.is_empty()
            || before.strip_prefix('@').is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
        let item = |name: Name| Item {
            span: Span::of(before, text),
            text: format!("@{}(\"", name.word()),
            closing: "\")",
            ..Item::new(format!("@{}", name.word()), ItemKind::Keyword).doc(name.doc())
        };
        return (is_word && after.trim().is_empty()).then(|| Name::ALL.map(item).into());
    };
    let quoted = arguments.trim_start().strip_prefix('"');
    let typed = Some(quoted.unwrap_or(arguments.trim_start()))
        .filter(|typed| !typed.contains('"') && (quoted.is_some() || !typed.contains(')')))?;
    let items = match Name::parse(word)? {
        Name::Tool => names::complete(snapshot, Names::Tool, typed),
        Name::Role => names::complete(snapshot, Names::Role, typed),
        Name::Model => names::complete(snapshot, Names::Model, typed),
        Name::File => files(snapshot, typed),
        Name::Alias => return None,
    };
    let rest = after.find(['"', ')']).unwrap_or(after.trim_end().len());
    let span = Span::new(offset - typed.len(), offset + rest);
    let closing = match after[rest..].chars().next() {
        Some('"') => "",
        Some(')') => "\"",
        _ => "\")",
    };
    let finish = |item: Item| {
        let (opening, is_open_ended) = (if quoted.is_some() { "" } else { "\"" }, item.kind == ItemKind::Folder);
        Item {
            span,
            text: format!("{opening}{}{}", item.label, if is_open_ended { "" } else { closing }),
            closing: if is_open_ended { closing } else { "" },
            ..item
        }
    };
    Some(items.into_iter().filter(|item| !item.label.contains(['"', '\n'])).map(finish).collect())
}

fn files(snapshot: &Snapshot, typed: &str) -> Vec<Item> {
    let folder = &typed[..typed.rfind('/').map_or(0, |at| at + 1)];
    let entries = crate::workspace::disk::entries(
        &snapshot.workspace.environment.path(folder, snapshot.workspace.base(snapshot.home())),
    );
    let item = |path: &std::path::PathBuf| {
        let name = path
            .file_name()?
            .to_str()
            .filter(|name| !name.starts_with('.') || typed[folder.len()..].starts_with('.'))?;
        Some(if path.is_dir() {
            Item::new(format!("{folder}{name}/"), ItemKind::Folder)
        } else {
            Item::new(format!("{folder}{name}"), ItemKind::File)
        })
    };
    let tree = (!folder.is_empty() && !entries.is_empty())
        .then(|| Item::new(format!("{folder}..."), ItemKind::File).detail("every file below"));
    entries.iter().filter_map(item).chain(tree).collect()
}
