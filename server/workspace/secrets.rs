//! Values that must not be shown, and what to show in their place.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use serde_json::Value;
use std::sync::OnceLock;

#[derive(Clone, Default)]
pub struct Secrets {
    all: Labelled,
    /// A short word such as `test` or `ollama` is a placeholder, and hiding it would garble data.
    unmistakable: Labelled,
}

impl Secrets {
    pub fn add(&mut self, value: &str, label: &str) {
        // A server that echoes `Bearer TOKEN` may echo the token alone.
        let token = value.trim().split_once(' ').map(|(_, token)| token).filter(|token| !token.contains(' '));
        for value in std::iter::once(value.trim()).chain(token).filter(|value| value.len() >= 4) {
            self.all.add(value, label);
            if value.len() >= 8 || (value.len() >= 6 && !value.bytes().all(|byte| byte.is_ascii_alphabetic())) {
                self.unmistakable.add(value, label);
            }
        }
    }

    /// For messages and addresses.
    pub fn hide(&self, text: &str) -> String {
        self.all.hide(text.into())
    }

    /// For results, files and replies.
    pub fn hide_in_data(&self, text: String) -> String {
        self.unmistakable.hide(text)
    }

    pub fn hide_in_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.hide_in_data(std::mem::take(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_json(item)),
            Value::Object(members) => {
                if members.keys().any(|name| self.occur_in(name)) {
                    let renamed = std::mem::take(members).into_iter();
                    members.extend(renamed.map(|(name, value)| (self.hide_in_data(name), value)));
                }
                members.values_mut().for_each(|value| self.hide_in_json(value))
            }
            _ => {}
        }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.unmistakable.occur_in(text)
    }

    /// How many bytes at the end of streamed text could be the start of a secret.
    pub fn pending(&self, text: &str) -> usize {
        let overlap = |value: &String| {
            (1..value.len()).rev().find(|length| text.as_bytes().ends_with(&value.as_bytes()[..*length]))
        };
        self.unmistakable.values.iter().filter_map(overlap).max().unwrap_or(0)
    }
}

#[derive(Clone, Default)]
struct Labelled {
    values: Vec<String>,
    labels: Vec<String>,
    finder: OnceLock<AhoCorasick>,
}

impl Labelled {
    fn add(&mut self, value: &str, label: &str) {
        self.values.push(value.into());
        self.labels.push(label.into());
        self.finder.take();
    }

    fn finder(&self) -> &AhoCorasick {
        self.finder.get_or_init(|| {
            // The kind that is quickest to build, since most texts are short.
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .match_kind(MatchKind::LeftmostLongest)
                .build(&self.values)
                .expect("the values come from files of limited size")
        })
    }

    fn occur_in(&self, text: &str) -> bool {
        !self.values.is_empty() && self.finder().is_match(text)
    }

    fn hide(&self, text: String) -> String {
        if self.occur_in(&text) { self.finder().replace_all(&text, &self.labels) } else { text }
    }
}
