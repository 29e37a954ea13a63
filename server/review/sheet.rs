//! A toolbox as people read it: what the model sees, and what that costs.

use super::Toolbox;
use crate::syntax::inert;
use crate::syntax::wording::{counted, grouped};
use crate::tools::Tool;
use crate::workspace::permissions::Decision;
use serde::{Serialize, Serializer};
use serde_json::json;

pub struct Row<'a> {
    pub tool: &'a Tool,
    pub is_read_only: bool,
    pub is_discoverable: bool,
    pub review: &'static str,
    pub tokens: u64,
}

impl Row<'_> {
    pub fn offered(&self) -> &'static str {
        if self.is_discoverable { "on discovery" } else { "at once" }
    }
}

impl Serialize for Row<'_> {
    /// One schema at a time is a tree.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Tool { name, description, .. } = self.tool;
        let mut row = json!({
            "name": name, "description": description, "input_schema": null,
            "read_only": self.is_read_only, "discoverable": self.is_discoverable, "tokens": self.tokens,
        });
        row["input_schema"] = self.tool.schema_json();
        row.serialize(serializer)
    }
}

/// The discovery tools come first.
pub fn rows(toolbox: &Toolbox) -> Vec<Row<'_>> {
    let row = |tool, is_read_only, is_discoverable, review| Row {
        tool,
        is_read_only,
        is_discoverable,
        review,
        tokens: Tool::cost(tool).tokens(),
    };
    let methods = toolbox.entries.iter().map(|entry| {
        row(
            &entry.tool,
            entry.target.is_read_only(),
            entry.target.is_discoverable,
            entry.target.verdict(None, false).decision.words(),
        )
    });
    toolbox.gates.iter().map(|gate| row(&gate.tool, true, false, Decision::Run.words())).chain(methods).collect()
}

pub fn summary(rows: &[Row]) -> String {
    let tokens = |all: bool| grouped(rows.iter().filter(|row| all || !row.is_discoverable).map(|row| row.tokens).sum());
    format!(
        "{}: about {} tokens in the first request, and {} once all are discovered.",
        counted(rows.len(), "tool"),
        tokens(false),
        tokens(true)
    )
}

pub fn markdown(toolbox: &Toolbox) -> String {
    let rows = rows(toolbox);
    let mut text = format!(
        "# What the model sees\n\n{}\n\n| Tool | A call | Offered | Tokens |\n|---|---|---|--:|\n",
        summary(&rows)
    );
    text.extend(rows.iter().map(|row| {
        format!("| `{}` | {} | {} | {} |\n", row.tool.name, row.review, row.offered(), grouped(row.tokens))
    }));
    text.extend(toolbox.left_out.iter().map(|(target, reason)| {
        format!("\n{} is left out: {}.\n", inert::code(&target.label()), inert::markdown(reason))
    }));
    for Row { tool, .. } in rows {
        let schema = inert::fenced("json", &inert::json(&format!("{:#}", tool.schema_json())));
        text +=
            &format!("\n## {}\n\n{}\n\n{schema}\n", tool.name, inert::fenced("text", &inert::prose(&tool.description)));
    }
    text
}
