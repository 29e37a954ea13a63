//! TOML as the same tree, so that one decoder checks every format.

use super::{Kind, Member, Node};
use crate::syntax::wording::capitalised;
use crate::syntax::{Code, Finding, Findings, Span, Text};
use toml::de::{DeTable, DeValue};

pub fn parse_toml(text: &str) -> (Node<'_>, Findings) {
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut findings = Findings::default();
    findings.extend(errors.iter().map(|error| {
        let span = span(text, error.span().unwrap_or_default());
        Finding::new(Code::Syntax, span, format!("{}.", capitalised(error.message())))
    }));
    (Node { span: Span::new(0, text.len()), kind: object(text, table.into_inner()) }, findings)
}

fn span(text: &str, range: std::ops::Range<usize>) -> Span {
    Span::new(text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end))
}

fn string<'a>(text: &str, value: std::borrow::Cow<'a, str>, whole: Span) -> Text<'a> {
    let written = whole.slice(text).trim_matches(['"', '\'']);
    Text { value, span: Span::of(written, text) }
}

fn object<'a>(text: &'a str, table: DeTable<'a>) -> Kind<'a> {
    let members = table.into_iter().map(|(key, value)| {
        let key_span = span(text, key.span());
        Member { key: string(text, key.into_inner(), key_span), key_span, value: node(text, value) }
    });
    Kind::Object(members.collect())
}

fn node<'a>(text: &'a str, value: toml::Spanned<DeValue<'a>>) -> Node<'a> {
    let span = span(text, value.span());
    let kind = match value.into_inner() {
        DeValue::String(value) => Kind::String(string(text, value, span)),
        DeValue::Boolean(value) => Kind::Bool(value),
        DeValue::Array(items) => Kind::Array(items.into_iter().map(|item| node(text, item)).collect()),
        DeValue::Table(table) => object(text, table),
        DeValue::Integer(_) | DeValue::Float(_) | DeValue::Datetime(_) => Kind::Number(span.slice(text)),
    };
    Node { span, kind }
}
