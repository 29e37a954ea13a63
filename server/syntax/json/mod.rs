//! One spanned tree for JSON, and for the outline of Jsonnet and TOML.

mod cursor;
pub mod edit;
mod jsonnet;
mod layout;
mod number;
mod parser;
mod toml;

pub use cursor::{Cursor, Step};
pub use jsonnet::outline;
pub use layout::layout;
pub use number::{Whole, is_number, whole_number};
pub use parser::{MAX_DEPTH, NO_COMMENTS, parse};
pub use toml::parse_toml;

use super::{Span, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Node<'a> {
    pub span: Span,
    pub kind: Kind<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    Null,
    Bool(bool),
    /// As written, so that no digit is lost.
    Number(&'a str),
    String(Text<'a>),
    Array(Vec<Node<'a>>),
    Object(Vec<Member<'a>>),
    /// No literal: an unquoted word or a Jsonnet expression. It is empty where a value is missing.
    Bare(Text<'a>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member<'a> {
    pub key: Text<'a>,
    /// The key with its quotes.
    pub key_span: Span,
    pub value: Node<'a>,
}

impl Member<'_> {
    pub fn span(&self) -> Span {
        Span::new(self.key_span.start, self.value.span.end.max(self.key_span.end))
    }
}

impl<'a> Node<'a> {
    fn bare(text: &'a str, span: Span) -> Self {
        Self { span, kind: Kind::Bare(Text { value: span.slice(text).into(), span }) }
    }

    pub fn members(&self) -> &[Member<'a>] {
        if let Kind::Object(members) = &self.kind { members } else { &[] }
    }

    pub fn items(&self) -> &[Node<'a>] {
        if let Kind::Array(items) = &self.kind { items } else { &[] }
    }

    pub fn string(&self) -> Option<&Text<'a>> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// A string, or a word that only lacks its quotes.
    pub fn text(&self) -> Option<&Text<'a>> {
        match &self.kind {
            Kind::Bare(text) if !text.is_empty() => Some(text),
            _ => self.string(),
        }
    }

    /// The member for the protobuf field `name`, in either spelling.
    pub fn member(&self, name: &str) -> Option<&Member<'a>> {
        self.members().iter().find(|member| names_field(&member.key, name))
    }

    /// The value of the protobuf field `name`, where `null` means unset.
    pub fn field(&self, name: &str) -> Option<&Node<'a>> {
        self.member(name).map(|member| &member.value).filter(|value| value.kind != Kind::Null)
    }

    pub fn is_container(&self) -> bool {
        matches!(self.kind, Kind::Array(_) | Kind::Object(_))
    }

    /// The smallest span that stands for the node in a finding.
    pub fn head(&self) -> Span {
        if self.is_container() {
            Span::new(self.span.start, (self.span.start + 1).min(self.span.end))
        } else {
            self.span
        }
    }

    pub fn describe(&self) -> &'static str {
        match self.kind {
            Kind::Null => "null",
            Kind::Bool(_) => "a boolean",
            Kind::Number(_) => "a number",
            Kind::String(_) => "a string",
            Kind::Array(_) => "a list",
            Kind::Object(_) => "an object",
            Kind::Bare(_) => "a word",
        }
    }
}

/// Whether `key` is the snake_case `name` or its lowerCamelCase form.
pub fn names_field(key: &str, name: &str) -> bool {
    let mut capital = false;
    let camel = name.bytes().filter_map(|byte| {
        let is_capital = std::mem::replace(&mut capital, byte == b'_');
        (byte != b'_').then(|| if is_capital { byte.to_ascii_uppercase() } else { byte })
    });
    key == name || key.bytes().eq(camel)
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
