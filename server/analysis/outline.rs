//! A file's structure: its symbols and its folds.

use super::{FileKind, Snapshot};
use crate::syntax::json::{Kind, Node};
use crate::syntax::timeline::{self, Section};
use crate::syntax::toolset::ToolSet;
use crate::syntax::{Span, Text};

/// A result of more lines starts folded.
const BIG_RESULT_LINES: usize = 20;

#[derive(Clone, Copy)]
pub enum SymbolKind {
    Service,
    Method,
    Key,
    Turn,
}

pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

pub fn symbols(snapshot: &Snapshot) -> Vec<Symbol> {
    let text = snapshot.text();
    let symbol = |name: &Text, kind, span, children| Symbol {
        name: name.to_string(),
        kind,
        span,
        name_span: name.span,
        children,
    };
    let line = |span: Span| Text { value: span.slice(text).trim_start_matches(['#', ' ']).into(), span };
    let mut symbols: Vec<_> = match snapshot.kind {
        FileKind::ToolSet => {
            let methods = |entry: crate::syntax::toolset::Entry| {
                entry
                    .methods()
                    .filter(|name| !name.is_empty())
                    .map(|name| symbol(name, SymbolKind::Method, name.span, Vec::new()))
                    .collect()
            };
            ToolSet::parse(text)
                .entries()
                .filter_map(|entry| Some(symbol(entry.service()?, SymbolKind::Service, entry.0.span, methods(entry))))
                .collect()
        }
        FileKind::Chat => {
            let turns = timeline::sections(text).into_iter().filter(|section| section.kind != timeline::Kind::Note);
            turns
                .map(|section| {
                    symbol(
                        &line(section.heading),
                        if section.kind == timeline::Kind::Call { SymbolKind::Method } else { SymbolKind::Turn },
                        section.span(),
                        Vec::new(),
                    )
                })
                .collect()
        }
        FileKind::Role => snapshot
            .kind
            .directives(text)
            .iter()
            .flat_map(|parsed| &parsed.list)
            .map(|directive| symbol(&line(directive.line), SymbolKind::Key, directive.line, Vec::new()))
            .collect(),
        _ => {
            let named = |item: &Node| {
                Some(symbol(
                    item.field("name")?.string().filter(|name| !name.is_empty())?,
                    SymbolKind::Service,
                    item.span,
                    Vec::new(),
                ))
            };
            let whole = |member: &crate::syntax::json::Member| {
                Span::new(member.key_span.start.min(member.value.span.start), member.span().end)
            };
            let root = snapshot.kind.tree(text).map(|(root, _)| root);
            root.iter()
                .flat_map(Node::members)
                .map(|member| {
                    symbol(
                        &member.key,
                        SymbolKind::Key,
                        whole(member),
                        member.value.items().iter().filter_map(named).collect(),
                    )
                })
                .collect()
        }
    };
    symbols.retain(|symbol| !symbol.name.trim().is_empty());
    symbols
}

pub struct Fold {
    pub span: Span,
    /// The last line is a closing bracket, which stays in view.
    pub keeps_last_line: bool,
    pub starts_folded: bool,
}

pub fn folds(snapshot: &Snapshot) -> Vec<Fold> {
    let (text, mut folds) = (snapshot.text(), Vec::new());
    match snapshot.kind {
        FileKind::Chat => {
            timeline::sections(text).into_iter().for_each(|section| of_section(text, section, &mut folds))
        }
        FileKind::ToolSet | FileKind::Configuration => {
            snapshot.kind.tree(text).iter().for_each(|(root, _)| of_node(root, &mut folds))
        }
        _ => {}
    }
    folds
}

fn of_node(node: &Node, folds: &mut Vec<Fold>) {
    if matches!(node.kind, Kind::Array(_) | Kind::Object(_)) {
        folds.push(Fold { span: node.span, keeps_last_line: true, starts_folded: false });
        node.items()
            .iter()
            .chain(node.members().iter().map(|member| &member.value))
            .for_each(|child| of_node(child, folds));
    }
}

fn of_section(text: &str, section: Section, folds: &mut Vec<Fold>) {
    let fold = |span, starts_folded| Fold { span, keeps_last_line: false, starts_folded };
    match section.kind {
        timeline::Kind::Assistant => folds.extend(timeline::thought(text, section).map(|thought| fold(thought, true))),
        timeline::Kind::Call => {
            folds.push(fold(section.span(), false));
            folds.extend(
                timeline::result(text, section)
                    .map(|result| fold(result, result.slice(text).lines().nth(BIG_RESULT_LINES + 3).is_some())),
            );
        }
        _ => {}
    }
}
