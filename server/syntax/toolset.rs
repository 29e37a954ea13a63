//! A `.toolset` file, as far as it can be read.

use super::format::{self, MAX_SCHEMA_DEPTH, TOOLSET};
use super::json::{self, Kind, Member, Node};
use super::mask::{self, Mask};
use super::{Code, Finding, Findings, Text};

pub const DEFAULT_DEPTH: u8 = 5;

pub struct ToolSet<'a> {
    pub root: Node<'a>,
    /// What is wrong whatever the engine serves.
    pub findings: Findings,
}

impl<'a> ToolSet<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (root, mut findings) = json::parse(text);
        format::check(text, &root, &TOOLSET, &mut findings);
        Self { root, findings }
    }

    /// The first mistake that leaves the file's meaning in doubt. A comment or a trailing comma does not.
    pub fn fatal(&self) -> Option<&Finding> {
        let is_slip = |finding: &Finding| {
            finding.code == Code::Syntax
                && (finding.fixes.iter().any(|fix| fix.safe) || finding.message == json::NO_COMMENTS)
        };
        self.findings.iter().find(|finding| !is_slip(finding))
    }

    pub fn engine(&self) -> Option<&Text<'a>> {
        name(&self.root, "engine_service")
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_, 'a>> {
        list(&self.root, "tool_sets").iter().map(Entry)
    }

    pub fn entry_at(&self, offset: usize) -> Option<Entry<'_, 'a>> {
        self.entries().find(|entry| entry.0.span.touches(offset))
    }

    pub fn services(&self) -> Vec<String> {
        self.entries().filter_map(Entry::service).map(|name| name.to_string()).collect()
    }
}

fn name<'n, 'a>(object: &'n Node<'a>, field: &str) -> Option<&'n Text<'a>> {
    object.field(field)?.text().filter(|name| !name.is_empty())
}

fn list<'n, 'a>(object: &'n Node<'a>, field: &str) -> &'n [Node<'a>] {
    object.field(field).map_or(&[], Node::items)
}

/// One element of `tool_sets`.
#[derive(Clone, Copy)]
pub struct Entry<'n, 'a>(pub &'n Node<'a>);

impl<'n, 'a> Entry<'n, 'a> {
    pub fn service(self) -> Option<&'n Text<'a>> {
        name(self.0, "service_full_name")
    }

    pub fn methods(self) -> impl Iterator<Item = &'n Text<'a>> {
        list(self.0, "method_names").iter().filter_map(Node::text)
    }

    pub fn lists_all(self) -> bool {
        list(self.0, "method_names").is_empty()
    }

    pub fn discovered(self) -> impl Iterator<Item = &'n Text<'a>> {
        list(self.0, "discovered_method_names").iter().filter_map(Node::text)
    }

    pub fn default_configuration(self) -> Option<&'n Node<'a>> {
        self.0.field("schema_configuration")
    }

    pub fn own_configurations(self) -> &'n [Member<'a>] {
        self.0.field("method_name_to_schema_configuration").map_or(&[], Node::members)
    }

    /// Every place that names a method.
    pub fn mentions(self) -> impl Iterator<Item = &'n Text<'a>> {
        self.methods().chain(self.discovered()).chain(self.own_configurations().iter().map(|member| &member.key))
    }
}

/// A `schema_configuration`, with defaults in place of whatever is missing or wrong.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SchemaOptions {
    pub mask: Mask,
    pub depth: u8,
    pub read_mask: bool,
    pub response_depth: u8,
    pub title: String,
}

impl SchemaOptions {
    pub fn read(object: Option<&Node>) -> Self {
        let field = |name| object.and_then(|object| object.field(name));
        let depth = |name| {
            field(name).and_then(format::integer).map_or(0, |depth| depth.clamp(0, MAX_SCHEMA_DEPTH.into()) as u8)
        };
        let string = |name| field(name).and_then(Node::string).map_or("", |text| &**text);
        Self {
            mask: Mask::parse(&mask::mend(string("field_mask")).unwrap_or_default()),
            depth: Some(depth("with_max_depth")).filter(|depth| *depth > 0).unwrap_or(DEFAULT_DEPTH),
            read_mask: field("with_response_read_mask").is_some_and(|flag| flag.kind == Kind::Bool(true)),
            response_depth: depth("with_response_schema_max_depth"),
            title: string("with_title").to_owned(),
        }
    }
}

impl Default for SchemaOptions {
    fn default() -> Self {
        Self::read(None)
    }
}
