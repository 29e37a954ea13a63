//! Discovery: a service's tools sit behind one small tool until the model asks for them.

use super::Tool;
use super::message::Problem;
use crate::syntax::wording::{clipped, listed};
use serde_json::{Value, json};

/// What a system prompt says about it.
pub const PROTOCOL: &str = "Some tools are not attached yet. A tool with `_Discover` in its name lists them. \
Call it once with every tool that you expect to need, and make no other call in that turn. \
From your next turn on, call those tools by their own names.";

pub fn name(service: &str) -> String {
    format!("{service}_Discover")
}

pub fn tool<'a>(name: String, service_comment: &str, hidden: impl IntoIterator<Item = &'a Tool>) -> Tool {
    let hidden: Vec<_> = hidden.into_iter().collect();
    let summary = |tool: &&Tool| {
        format!("\n- {}: {}", tool.name, clipped(tool.description.lines().next().unwrap_or_default(), 200))
    };
    let list: String = hidden.iter().map(summary).collect();
    let description = format!(
        "{service_comment}\n\nAttaches the tools that you name. Afterwards, call them by their own names.{list}"
    );
    let items = json!({ "type": "string", "enum": hidden.iter().map(|tool| tool.name.as_str()).collect::<Value>() });
    let schema = json!({ "type": "object", "properties": { "tools": { "type": "array", "items": items } }, "required": ["tools"] });
    Tool { name, description: description.trim_start().into(), schema: schema.to_string() }
}

/// The names that a discovery call asks for.
pub fn requested(arguments: &str) -> Result<Vec<String>, Problem> {
    let tools = serde_json::from_str::<Value>(arguments)
        .ok()
        .and_then(|mut arguments| arguments.get_mut("tools").map(Value::take));
    let names = match tools {
        Some(Value::String(text)) => {
            serde_json::from_str(&text).ok().or_else(|| Some(text.split(',').map(|name| name.trim().into()).collect()))
        }
        list => list.and_then(|list| serde_json::from_value(list).ok()),
    };
    names
        .filter(|names: &Vec<String>| !names.is_empty())
        .ok_or_else(|| Problem::new("tools", "must be a list of tool names"))
}

/// What the model is told. It is an error if no name was known.
pub fn answer(attached: &[&str], unknown: &[&str], available: &[&str]) -> Result<String, String> {
    let complaint = format!("Unknown: {}. The tools here are: {}.", listed(unknown), available.join(", "));
    let done = format!("Attached: {}. Call them by name.", attached.join(", "));
    match (attached, unknown) {
        ([], _) => Err(complaint),
        (_, []) => Ok(done),
        _ => Ok(format!("{done} {complaint}")),
    }
}
