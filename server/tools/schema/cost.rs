//! The size of a tool's JSON, and an estimate of its tokens that needs no vocabulary.

use crate::syntax::json::quote;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub bytes: u64,
    hundredths: u64,
    /// Characters that need a backslash inside a JSON string.
    escapes: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Mark,
    Foreign,
}

fn class(byte: u8) -> Class {
    match byte {
        b'a'..=b'z' => Class::Lower,
        b'A'..=b'Z' => Class::Upper,
        b'0'..=b'9' => Class::Digit,
        0x80.. => Class::Foreign,
        _ => Class::Mark,
    }
}

/// Marks count one by one, so that a cost is the same wherever its text is cut between them.
fn mark(byte: u8) -> u64 {
    match byte {
        b' ' | b'_' | b'"' => 0,
        b'\\' => 12,
        b'{' | b'}' | b'[' | b']' => 17,
        b':' | b',' => 95,
        _ => 68,
    }
}

impl Cost {
    /// Tokenizers cut text into runs of one class, and long runs again. The weights are fitted to `o200k_base`.
    pub fn of(text: &str) -> Self {
        let runs = text.as_bytes().chunk_by(|a, b| class(*a) == class(*b));
        let weight = |run: &[u8]| {
            let length = run.len() as u64;
            match class(run[0]) {
                Class::Lower => 117,
                Class::Upper if length == 1 => 0,
                Class::Upper => 90 + length.saturating_sub(4) * 27,
                Class::Digit => length.div_ceil(3) * 120,
                Class::Mark => run.iter().map(|byte| mark(*byte)).sum(),
                Class::Foreign => length * 28,
            }
        };
        let escapes = memchr::memchr2_iter(b'"', b'\\', text.as_bytes()).count() as u64;
        Self { bytes: text.len() as u64, hundredths: runs.map(weight).sum(), escapes }
    }

    /// All of a tool but its schema.
    pub fn of_heading(name: &str, description: &str) -> Self {
        Self::of(&format!(r#"{{"name":{},"description":{},"input_schema":}}"#, quote(name), quote(description)))
    }

    /// The same text inside a JSON string.
    pub(super) fn quoted(self) -> Self {
        self + Self { bytes: self.escapes, hundredths: self.escapes.saturating_mul(mark(b'\\')), escapes: self.escapes }
    }

    pub fn tokens(self) -> u64 {
        self.hundredths.div_ceil(100)
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_add(other.bytes),
            hundredths: self.hundredths.saturating_add(other.hundredths),
            escapes: self.escapes.saturating_add(other.escapes),
        }
    }
}
