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
    /// A space or an underscore, which joins the word that follows.
    Joiner,
    Mark,
    Foreign,
}

fn class(byte: u8) -> Class {
    match byte {
        b'a'..=b'z' => Class::Lower,
        b'A'..=b'Z' => Class::Upper,
        b'0'..=b'9' => Class::Digit,
        b' ' | b'_' => Class::Joiner,
        0x80.. => Class::Foreign,
        _ => Class::Mark,
    }
}

impl Cost {
    /// Tokenizers cut text into runs of one class, and long runs again. The weights are fitted to `o200k_base`.
    pub fn of(text: &str) -> Self {
        let runs = text.as_bytes().chunk_by(|a, b| class(*a) == class(*b));
        let weight = |run: &[u8]| {
            let length = run.len() as u64;
            match class(run[0]) {
                Class::Lower => 100 + length.saturating_sub(8) * 10,
                Class::Upper if length == 1 => 5,
                Class::Upper => 100 + length.saturating_sub(5) * 15,
                Class::Digit => length.div_ceil(3) * 100,
                Class::Joiner => 5,
                Class::Mark if length == 1 => 70,
                Class::Mark => 100 + length.saturating_sub(4) * 25,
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
        self + Self { bytes: self.escapes, hundredths: self.escapes.saturating_mul(15), escapes: self.escapes }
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
