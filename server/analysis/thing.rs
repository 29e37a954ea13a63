//! What the text at an offset refers to. Hover and every kind of navigation start here.

use super::{FileKind, Snapshot};
use crate::syntax::directives::Name;
use crate::syntax::format::{Field, Names, Type};
use crate::syntax::json::{Cursor, Kind, Node, Step};
use crate::syntax::{Span, Text};
use crate::workspace::graph;

#[derive(Clone, Copy, Debug)]
pub enum Thing {
    Key(&'static Field),
    Directive(Name),
    Named(Names),
    File,
    /// A `field_mask` path, up to the segment at the cursor.
    MaskPath,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub thing: Thing,
    pub text: String,
    pub span: Span,
}

impl Mention {
    fn new(thing: Thing, text: &Text) -> Self {
        Self { thing, text: text.to_string(), span: text.span }
    }

    /// The kind of artifact that it selects.
    pub fn selects(&self) -> Option<graph::Kind> {
        match self.thing {
            Thing::Named(Names::Tool) => Some(graph::Kind::ToolSet),
            Thing::Named(Names::Role) => Some(graph::Kind::Role),
            _ => None,
        }
    }
}

fn of_directive(name: Name) -> Thing {
    match name {
        Name::Tool => Thing::Named(Names::Tool),
        Name::Role => Thing::Named(Names::Role),
        Name::Model => Thing::Named(Names::Model),
        Name::File => Thing::File,
        Name::Alias => Thing::Directive(name),
    }
}

pub fn at(snapshot: &Snapshot, offset: usize) -> Option<Mention> {
    let text = snapshot.text();
    if let Some(directives) = snapshot.kind.directives(text) {
        let directive = directives.at(offset)?;
        let word = Span::new(directive.line.start, directive.line.start + 1 + directive.name.word().len());
        return Some(match word.touches(offset) {
            true => Mention { thing: Thing::Directive(directive.name), text: String::new(), span: word },
            false => Mention::new(of_directive(directive.name), &directive.value),
        });
    }
    let (root, format) = snapshot.kind.tree(text)?;
    let mut found = None;
    // TOML tables are scattered, so every format is searched rather than descended.
    walk(&root, format, &mut |thing, text| {
        if Span::new(text.span.start.saturating_sub(1), text.span.end).touches(offset) {
            found = Some(mask_path(thing, text, offset).unwrap_or_else(|| Mention::new(thing, text)));
        }
    });
    found
}

fn mask_path(thing: Thing, text: &Text, offset: usize) -> Option<Mention> {
    let paths = crate::syntax::mask::paths(text).filter(|_| matches!(thing, Thing::MaskPath));
    let mut segments = paths.flat_map(|path| path.split('.').map(move |segment| (path, segment)));
    let (path, segment) = segments.find(|(_, segment)| text.span_of(segment).touches(offset))?;
    Some(Mention { thing, text: path[..Span::of(segment, path).end].into(), span: text.span_of(segment) })
}

/// Every name in a text that refers to something else.
pub fn all(kind: FileKind, text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    if let Some(directives) = kind.directives(text) {
        mentions.extend(
            directives.list.iter().map(|directive| Mention::new(of_directive(directive.name), &directive.value)),
        );
    } else if let Some((root, format)) = kind.tree(text) {
        walk(&root, format, &mut |thing, text| {
            mentions.extend(matches!(thing, Thing::Named(_)).then(|| Mention::new(thing, text)))
        });
    }
    mentions
}

fn walk(node: &Node, kind: &'static Type, visit: &mut impl FnMut(Thing, &Text)) {
    match (kind, &node.kind) {
        (Type::String(names), Kind::String(text)) if *names != Names::Nothing => visit(Thing::Named(*names), text),
        (Type::Mask, Kind::String(text)) => visit(Thing::MaskPath, text),
        (Type::List(inner), Kind::Array(items)) => items.iter().for_each(|item| walk(item, inner, visit)),
        (Type::Map(names, inner), Kind::Object(members)) => members.iter().for_each(|member| {
            visit(Thing::Named(*names), &member.key);
            walk(&member.value, inner, visit);
        }),
        (Type::Message(message), Kind::Object(members)) => members.iter().for_each(|member| {
            let Some(field) = message.field(&member.key) else { return };
            visit(Thing::Key(field), &member.key);
            match member.value.string().filter(|_| field.name == "name" && message.field("base_url").is_some()) {
                Some(client) => visit(Thing::Named(Names::Client), client),
                None => walk(&member.value, &field.kind, visit),
            }
        }),
        _ => {}
    }
}

/// The method whose own configuration holds the cursor, if one does.
pub fn configured_method<'n>(cursor: &Cursor<'n, '_>) -> Option<&'n str> {
    match cursor.path[..] {
        [_, _, _, Step::Key(method), _] => Some(method),
        _ => None,
    }
}
