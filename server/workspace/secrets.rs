//! Values that must not be shown, and what to show in their place.

#[derive(Clone, Default)]
pub struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub fn add(&mut self, value: &str, label: &str) {
        // A server that echoes `Bearer TOKEN` may echo the token alone.
        let token = value.trim().split_once(' ').map(|(_, token)| token).filter(|token| !token.contains(' '));
        for value in std::iter::once(value.trim()).chain(token).filter(|value| value.len() >= 4) {
            self.0.push((value.into(), label.into()));
        }
        self.0.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
    }

    /// For messages and addresses.
    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (value, label)| text.replace(value, label))
    }

    /// A short word such as `test` or `ollama` is a placeholder, and hiding it would garble data.
    fn unmistakable(&self) -> impl Iterator<Item = &(String, String)> {
        self.0.iter().filter(|(value, _)| {
            value.len() >= 8 || (value.len() >= 6 && !value.bytes().all(|byte| byte.is_ascii_alphabetic()))
        })
    }

    /// For results, files and replies.
    pub fn hide_in_data(&self, text: String) -> String {
        self.unmistakable()
            .fold(text, |text, (value, label)| if text.contains(value) { text.replace(value, label) } else { text })
    }

    pub fn hide_in_json(&self, json: &mut serde_json::Value) {
        match json {
            serde_json::Value::String(text) => *text = self.hide_in_data(std::mem::take(text)),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_json(item)),
            serde_json::Value::Object(members) => members.values_mut().for_each(|value| self.hide_in_json(value)),
            _ => {}
        }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.unmistakable().any(|(value, _)| text.contains(value))
    }

    /// How many bytes at the end of streamed text could be the start of a secret.
    pub fn pending(&self, text: &str) -> usize {
        let overlap = |(value, _): &(String, String)| {
            (1..value.len()).rev().find(|length| text.as_bytes().ends_with(&value.as_bytes()[..*length]))
        };
        self.unmistakable().filter_map(overlap).max().unwrap_or(0)
    }
}
