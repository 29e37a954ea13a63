//! Byte offsets to lines and columns, and back. Nothing here panics on a position that does not exist.

use ropey::Rope;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Unit {
    Utf8,
    #[default]
    Utf16,
    Character,
}

/// Zero-based.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Unit {
    fn before(self, rope: &Rope, byte: usize) -> usize {
        match self {
            _ if rope.len_bytes() == rope.len_chars() => byte,
            Unit::Utf8 => byte,
            Unit::Utf16 => rope.char_to_utf16_cu(rope.byte_to_char(byte)),
            Unit::Character => rope.byte_to_char(byte),
        }
    }

    pub fn position(self, rope: &Rope, offset: usize) -> Position {
        let offset = offset.min(rope.len_bytes());
        let line = rope.byte_to_line(offset);
        Position { line, column: self.before(rope, offset) - self.before(rope, rope.line_to_byte(line)) }
    }

    /// A column past the end of its line means that end, and one inside a character means its start.
    pub fn offset(self, rope: &Rope, position: Position) -> usize {
        let Some(line) = rope.get_line(position.line) else { return rope.len_bytes() };
        let line_end = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n')).count();
        let characters = match self {
            Unit::Utf8 => line.byte_to_char(position.column.min(line.len_bytes())),
            Unit::Utf16 => line.utf16_cu_to_char(position.column.min(line.len_utf16_cu())),
            Unit::Character => position.column,
        };
        rope.line_to_byte(position.line) + line.char_to_byte(characters.min(line.len_chars() - line_end))
    }
}

/// The start of the line that holds `offset`.
pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// The end of the line that holds `offset`, before its line break.
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}
