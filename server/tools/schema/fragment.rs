//! JSON text with shared parts.
//!
//! A recursive message's schema is exponential in its depth, but has only one distinct part per message and depth.
//! Sharing those gives its cost in linear time, without writing it out.

use super::Cost;
use crate::syntax::json::quote;
use std::sync::Arc;

#[derive(Default)]
pub struct Fragment {
    text: String,
    /// Each with its place in `text`, and whether that is inside a string.
    parts: Vec<(usize, Arc<Fragment>, bool)>,
    cost: Cost,
    missing: Option<Arc<str>>,
}

impl Fragment {
    pub fn write(&mut self, text: &str) {
        self.text += text;
    }

    /// Starts an object's next member.
    pub fn key(&mut self, key: &str) {
        let ends_with_part = self.parts.last().is_some_and(|part| part.0 == self.text.len());
        if ends_with_part || !(self.text.is_empty() || self.text.ends_with('{')) {
            self.text.push(',');
        }
        self.text += &quote(key);
        self.text.push(':');
    }

    pub fn member(&mut self, key: &str, value: impl Into<serde_json::Value>) {
        self.key(key);
        self.text += &value.into().to_string();
    }

    pub fn description(&mut self, text: &str) {
        if !text.is_empty() {
            self.member("description", text);
        }
    }

    pub fn share(&mut self, part: Arc<Fragment>, in_string: bool) {
        self.missing = self.missing.take().or_else(|| part.missing.clone());
        self.parts.push((self.text.len(), part, in_string));
    }

    pub fn lacks(&mut self, type_name: &str) {
        self.missing.get_or_insert_with(|| type_name.into());
    }

    pub fn finish(mut self) -> Self {
        let of_parts =
            self.parts.iter().map(|(_, part, in_string)| if *in_string { part.cost.quoted() } else { part.cost });
        self.cost = of_parts.fold(Cost::of(&self.text), |sum, cost| sum + cost);
        self.text.shrink_to_fit();
        self
    }

    pub fn cost(&self) -> Cost {
        self.cost
    }

    pub fn missing(&self) -> Option<&str> {
        self.missing.as_deref()
    }

    pub fn expand(&self) -> String {
        let mut out = String::with_capacity(self.cost.bytes as usize);
        self.expand_into(&mut out);
        out
    }

    fn expand_into(&self, out: &mut String) {
        let mut copied = 0;
        for (at, part, in_string) in &self.parts {
            *out += &self.text[copied..*at];
            copied = *at;
            if *in_string {
                let string = quote(&part.expand());
                *out += &string[1..string.len() - 1];
            } else {
                part.expand_into(out);
            }
        }
        *out += &self.text[copied..];
    }
}
