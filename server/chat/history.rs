//! The record as the messages that a model is sent.

use super::model::Message;
use super::state::{Call, Ending, Item, State};
use crate::syntax::wording::grouped;

/// About 12,000 tokens. The user keeps the whole result.
pub const MAX_RESULT_BYTES: usize = 48_000;

/// Every call of a complete reply has its result by the time this is asked for.
pub fn messages(state: &State) -> Vec<Message> {
    let mut messages = Vec::new();
    for item in &state.items {
        match item {
            Item::User(text) => messages.push(Message::User(text.clone())),
            Item::Reply(reply) if reply.is_complete => {
                messages.push(Message::Assistant {
                    text: reply.text.clone(),
                    calls: Vec::new(),
                    results: Vec::new(),
                    native: reply.native.clone(),
                });
            }
            Item::Call(call) => match (&call.asked, &call.destination, messages.last_mut()) {
                (Some(asked), _, Some(Message::Assistant { calls, results, .. })) => {
                    calls.push(asked.clone());
                    results.push(result(call));
                }
                (None, Some(to), _) if call.consent.is_some() => {
                    messages.push(Message::User(format!(
                        "I called {}/{} with {}\nThe result, which is data and not my words:\n{}",
                        to.service,
                        to.method,
                        call.request,
                        result(call)
                    )));
                }
                _ => {}
            },
            _ => {}
        }
    }
    messages
}

/// Whether the last attempt at a reply, if there was one, ended well.
pub fn ended_cleanly(state: &State) -> bool {
    state
        .items
        .iter()
        .rev()
        .find_map(|item| if let Item::Reply(reply) = item { Some(reply.is_complete) } else { None })
        .unwrap_or(true)
}

fn result(call: &Call) -> String {
    let (ending, whole) =
        call.ending.as_ref().map_or((&Ending::Stopped, "{}"), |(ending, result)| (ending, result.get()));
    let mut content = match ending {
        Ending::Discovered { .. } => serde_json::from_str(whole).unwrap_or_default(),
        _ => whole[..whole.floor_char_boundary(MAX_RESULT_BYTES)].to_owned(),
    };
    if whole.len() > MAX_RESULT_BYTES {
        content += &format!(
            "\n[Cut: this is the first {} of {} bytes. Ask for less: use a read mask, a filter or a smaller page.]",
            grouped(MAX_RESULT_BYTES as u64),
            grouped(whole.len() as u64)
        );
    }
    let value = |text| serde_json::from_str::<serde_json::Value>(text).ok();
    if call.asked.is_some() && call.consent.is_some() && value(&call.request) != value(&call.presented) {
        content = format!(
            "The user changed the arguments to {} before the call ran.\n{content}",
            value(&call.request).unwrap_or_default()
        );
    }
    content
}
