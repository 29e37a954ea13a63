//! Writes each item of the record as one section. Nothing in it can start another section, or load anything in a preview.

use super::Piece;
use crate::chat::state::{Call, Consent, Ending, Item, Reply, State};
use crate::chat::store;
use crate::syntax::inert;
use crate::syntax::timeline::{self, ASSISTANT, DOT, ERROR, Kind, RESULT, THOUGHT, YOU};
use crate::syntax::wording::{clipped, counted, grouped};
use crate::tools::descriptors::short_name;
use crate::tools::schema::prose;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

/// A larger result would make the buffer slow, so it gets a file of its own.
pub const MAX_SHOWN_BYTES: usize = 1 << 20;

const WAITING: &str = "waiting for review";
const QUEUED: &str = "queued";
const RUNNING: &str = "running";

/// Whether a call's heading shows a state that passes.
pub(super) fn is_transient(heading: &str) -> bool {
    [WAITING, QUEUED, RUNNING].iter().any(|state| heading.trim_end().ends_with(state))
}

pub fn pieces(state: &State, chat: &Path) -> Vec<Arc<Piece>> {
    let items = state.items.iter().zip(&state.pieces).enumerate();
    items
        .filter_map(|(index, (item, cached))| cached.get_or_init(|| piece(index, item, chat).map(Arc::new)).clone())
        .collect()
}

/// Short requests read best on one line.
pub fn request_text(arguments: &Value) -> String {
    let spread = format!("{arguments:#}");
    let flat = spread.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    inert::json(if flat.len() <= 80 { &flat } else { &spread })
}

fn piece(index: usize, item: &Item, chat: &Path) -> Option<Piece> {
    let plain = |kind, heading: String, body| Piece { item: index, kind, heading, body, former: None, waiting: None };
    let note = |label, text: &str| plain(Kind::Note, note(label, text), String::new());
    Some(match item {
        Item::User(text) => {
            Piece { former: Some(text.clone()), ..plain(Kind::You, YOU.into(), paragraphs([safe(text)])) }
        }
        Item::Reply(reply) => plain(
            Kind::Assistant,
            ASSISTANT.into(),
            Some(self::reply(reply)).filter(|body| reply.is_first || !body.is_empty())?,
        ),
        Item::Note(text) => note("Note", text),
        Item::Failure(reason) => note("Failed", reason),
        Item::Used(model, usage) if usage.input + usage.output == 0 => {
            note("Used", &format!("{model}, which reported no token counts"))
        }
        Item::Used(model, usage) => {
            note("Used", &format!("{} tokens in, {} out{DOT}{model}", grouped(usage.input), grouped(usage.output)))
        }
        Item::Call(call) => Piece {
            former: Some(request_block(&call.presented)),
            waiting: call
                .destination
                .clone()
                .filter(|_| call.is_waiting())
                .map(|destination| (call.number, destination)),
            ..plain(Kind::Call, heading(call)?, call_body(call, chat))
        },
    })
}

fn note(label: &str, text: &str) -> String {
    let line = |text: &str| format!("> **{label}:** {text}").trim_end().to_owned();
    let text = inert::line(&text.replace('\n', " "));
    Some(inert::markdown(&line(&text)))
        .filter(|shown| !shown.contains('\n'))
        .unwrap_or_else(|| line(&inert::literal(&text)))
}

fn safe(text: &str) -> String {
    // Defusing comes last, since it holds for the very lines that are written.
    timeline::defuse(&inert::markdown(&timeline::defuse(inert::prose(text).trim_end().trim_start_matches('\n'))))
}

fn paragraphs(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().filter(|text| !text.trim().is_empty()).map(|text| format!("\n\n{}", text.trim_end())).collect()
}

fn reply(reply: &Reply) -> String {
    let quoted: String = inert::prose(reply.thought.trim())
        .lines()
        .map(|line| format!("\n> {line}").trim_end_matches(' ').to_owned())
        .collect();
    paragraphs([if quoted.is_empty() { quoted } else { safe(&format!("{THOUGHT}\n>{quoted}")) }, safe(&reply.text)])
}

/// A name from a model, a server or a configuration, fit for a heading.
fn name(text: &str) -> String {
    clipped(text, 100).chars().map(|c| if c.is_alphanumeric() || "_-./…".contains(c) { c } else { '?' }).collect()
}

fn heading(call: &Call) -> Option<String> {
    let consent = if call.consent == Some(Consent::Approved) { "approved" } else { "ran unasked" };
    let state = match call.ending.as_ref().map(|(ending, _)| ending) {
        Some(Ending::Discovered { service, tools }) => {
            let methods = tools.iter().map(|tool| name(tool.strip_prefix(&format!("{service}_")).unwrap_or(tool)));
            return Some(format!("### Discovered {}: {}", name(service), prose::join(methods, ", ")));
        }
        Some(Ending::Ran { milliseconds, failed }) => {
            format!("{consent}{DOT}{}{} ms", if *failed { "failed in " } else { "" }, grouped(*milliseconds))
        }
        Some(Ending::Rejected) => "rejected".into(),
        Some(Ending::Denied) => "denied".into(),
        Some(Ending::Invalid) => "invalid".into(),
        Some(Ending::Stopped) => "stopped".into(),
        Some(Ending::Unknown) => "outcome unknown".into(),
        None if call.destination.is_none() => return None,
        None if call.consent.is_some() => RUNNING.into(),
        None => if call.waits { WAITING } else { QUEUED }.into(),
    };
    Some(match &call.destination {
        Some(to) => {
            format!("### {}/{}{DOT}{}{DOT}{state}", name(short_name(&to.service)), name(&to.method), name(&to.client))
        }
        None => format!("### Tool {}{DOT}{state}", name(call.asked.as_ref().map_or("", |asked| &asked.name))),
    })
}

fn request_block(request: &str) -> String {
    if request.is_empty() { String::new() } else { format!("\n{}", inert::fenced("json", request)) }
}

fn call_body(call: &Call, chat: &Path) -> String {
    let request = request_block(&call.request);
    let (mark, result) = match &call.ending {
        None | Some((Ending::Discovered { .. }, _)) => return request,
        Some((Ending::Ran { failed: false, .. }, result)) => (RESULT, result.get()),
        Some((_, result)) => (ERROR, result.get()),
    };
    if result.len() > MAX_SHOWN_BYTES {
        let file = store::beside(chat, &store::result_name(call.number));
        let link = format!("[all of it]({})", file.file_name().unwrap_or_default().display());
        return format!(
            "{request}\n{mark}{DOT}{} bytes{DOT}{link}\n{}",
            grouped(result.len() as u64),
            inert::fenced("json", &inert::json(&clipped(result, 2000)))
        );
    }
    let shown = serde_json::from_str::<Value>(result).map_or_else(|_| inert::json(result), |json| request_text(&json));
    format!("{request}\n{mark}{DOT}{}\n{}", counted(shown.lines().count(), "line"), inert::fenced("json", &shown))
}
