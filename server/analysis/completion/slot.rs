//! The place in a half-typed JSON or Jsonnet text where an item goes, and the quotes that it needs there.

use super::Item;
use crate::syntax::Span;
use crate::syntax::json::{Cursor, Kind};

pub struct Slot<'a> {
    source: &'a str,
    /// What an item replaces: what was typed, and the rest of that word.
    pub span: Span,
    pub typed: &'a str,
    /// The quote that opens it, if one does.
    quote: Option<char>,
}

impl<'a> Slot<'a> {
    /// `None` beside a finished string or a container, where nothing fits.
    pub fn new(source: &'a str, cursor: &Cursor, offset: usize) -> Option<Self> {
        let number = cursor
            .value
            .filter(|value| !cursor.on_key && matches!(value.kind, Kind::Number(_) | Kind::Bool(_) | Kind::Null))
            .map(|value| value.span);
        let word = cursor.text.map(|text| text.span).or(number.filter(|span| span.touches(offset)));
        let is_taken = !cursor.on_key
            && cursor.value.is_some_and(|value| value.is_container() || (word.is_none() && value.string().is_some()));
        let word = Some(word.unwrap_or(Span::at(offset))).filter(|word| word.touches(offset) && !is_taken)?;
        // A string that is not closed has swallowed the rest of its line.
        let rest = source[offset..word.end]
            .find(|c: char| !c.is_alphanumeric() && !"._-/@:".contains(c))
            .map_or(word.end, |length| offset + length);
        let quote = source[..word.start].chars().next_back().filter(|_| cursor.is_quoted);
        Some(Self { source, span: Span::new(word.start, rest), typed: &source[word.start..offset], quote })
    }

    pub fn is_quoted(&self) -> bool {
        self.quote.is_some()
    }

    fn is_closed(&self) -> bool {
        self.quote.is_some_and(|quote| self.source[self.span.end..].starts_with(quote))
    }

    pub fn string(&self, item: Item) -> Item {
        let quoted = crate::syntax::json::quote(&item.label);
        let inner = &quoted[1..quoted.len() - 1];
        let text = match self.quote {
            None => quoted.clone(),
            Some(_) if self.is_closed() => inner.into(),
            Some(quote) => format!("{inner}{quote}"),
        };
        Item { span: self.span, text, ..item }
    }

    /// A number, a boolean, or any part of a string.
    pub fn plain(&self, item: Item) -> Item {
        Item { span: self.span, text: item.label.clone(), ..item }
    }

    /// A key, with its colon and the brackets of its value unless it has them.
    pub fn key(&self, item: Item, is_bare: bool, (opening, closing): (&str, &'static str)) -> Item {
        let end = self.span.end + usize::from(self.is_closed()) * self.quote.map_or(0, char::len_utf8);
        let name = match self.quote {
            Some(quote) => format!("{}{quote}", item.label),
            None if is_bare => item.label.clone(),
            None => format!("\"{}\"", item.label),
        };
        match self.source[end..].trim_start_matches([' ', '\t', '+']).starts_with(':') {
            true if self.is_closed() => self.string(item),
            true => Item { span: self.span, text: name, ..item },
            false => {
                Item { span: Span::new(self.span.start, end), text: format!("{name}: {opening}"), closing, ..item }
            }
        }
    }
}
