//! A toolbox as people read it: what the model sees, and what that costs.

use super::Toolbox;
use crate::syntax::inert;
use crate::syntax::wording::{counted, grouped};
use crate::tools::Tool;
use serde_json::{Value, json};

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

    pub fn json(&self) -> Value {
        let Tool { name, description, schema } = self.tool;
        json!({ "name": name, "description": description, "input_schema": schema, "read_only": self.is_read_only, "discoverable": self.is_discoverable, "tokens": self.tokens })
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
    toolbox.gates.iter().map(|gate| row(&gate.tool, true, false, "unasked")).chain(methods).collect()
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
        "# What the model sees\n\n{}\n\n| Tool | Runs | Offered | Tokens |\n|---|---|---|--:|\n",
        summary(&rows)
    );
    text.extend(rows.iter().map(|row| {
        format!("| `{}` | {} | {} | {} |\n", row.tool.name, row.review, row.offered(), grouped(row.tokens))
    }));
    text.extend(toolbox.left_out.iter().map(|(target, reason)| {
        format!("\n{} is left out: {}.\n", inert::code(&target.label()), inert::markdown(reason))
    }));
    for Row { tool, .. } in rows {
        let schema = inert::fenced("json", &inert::json(&format!("{:#}", tool.schema)));
        text +=
            &format!("\n## {}\n\n{}\n\n{schema}\n", tool.name, inert::fenced("text", &inert::prose(&tool.description)));
    }
    text
}
