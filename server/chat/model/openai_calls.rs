//! Puts tool calls together from an OpenAI-compatible stream.
//!
//! The library trusts each fragment's `index`, and compatible servers leave it out, start at 1, or send 0 for every call.

use super::Call;
use serde_json::Value;

#[derive(Default)]
pub struct Assembler(Vec<(Option<u64>, Call)>);

impl Assembler {
    pub fn take_in(&mut self, frame: &str) {
        let Some(frame) = frame.contains("tool_calls").then(|| serde_json::from_str::<Value>(frame).ok()).flatten()
        else {
            return;
        };
        for fragment in frame["choices"][0]["delta"]["tool_calls"].as_array().into_iter().flatten() {
            let (index, id, name) = (
                fragment["index"].as_u64(),
                fragment["id"].as_str().unwrap_or_default(),
                fragment["function"]["name"].as_str().unwrap_or_default(),
            );
            let arguments = match &fragment["function"]["arguments"] {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                whole => whole.to_string(),
            };
            // A new id starts a new call, and so does a name after arguments that are complete.
            let is_complete = |call: &Call| {
                !name.is_empty()
                    && !arguments.is_empty()
                    && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok()
            };
            let open = self
                .0
                .iter_mut()
                .rfind(|(known, call)| (index.is_none() || *known == index) && (id.is_empty() || call.id == id));
            match open.filter(|(_, call)| {
                !is_complete(call) && (name.is_empty() || call.name.is_empty() || call.name == name)
            }) {
                Some((_, call)) => {
                    call.arguments += &arguments;
                    call.name = if name.is_empty() { std::mem::take(&mut call.name) } else { name.into() };
                }
                None => self.0.push((index, Call { id: id.into(), name: name.into(), arguments, ..Call::default() })),
            }
        }
    }

    pub fn finish(&mut self) -> Vec<Call> {
        self.0.drain(..).map(|(_, call)| call).collect()
    }
}
