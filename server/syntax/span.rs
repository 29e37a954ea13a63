//! Where things are in a text.

use std::borrow::Cow;

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// The place of `part`, which must be a slice of `text`.
    pub fn of(part: &str, text: &str) -> Self {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Self::new(start, start + part.len())
    }

    /// Whether a cursor at `offset` is in the span or at one of its ends.
    pub fn touches(self, offset: usize) -> bool {
        self.start <= offset && offset <= self.end
    }

    pub fn meets(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    pub fn slice(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

/// A decoded string, and the span of what is written between its quotes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text<'a> {
    pub value: Cow<'a, str>,
    pub span: Span,
}

impl Text<'_> {
    /// The place of `part`, a slice of the value. Escapes shift offsets, so with any it is the whole string.
    pub fn span_of(&self, part: &str) -> Span {
        match self.value {
            Cow::Borrowed(value) => Span::of(part, value).shifted(self.span.start),
            Cow::Owned(_) => self.span,
        }
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}
