//! What the real SGPT did, line by line.

mod messages;
mod tools;
mod wire;
mod workspace;

use serde_json::Value;

pub fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{}/tests/conformance/cases/{name}.jsonl", env!("CARGO_MANIFEST_DIR")))
        .unwrap();
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    cases
}

fn expected(case: &Value) -> &Value {
    case.get("ours").unwrap_or(&case["sgpt"])
}

fn text<'a>(case: &'a Value, key: &str) -> &'a str {
    case[key].as_str().unwrap()
}
