//! The wiring only: `tests/real` drives the server with the official client.

use crate::support::{Engine, Home, assert_has, strings, toolset};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};

#[test]
fn it_dials_at_the_first_listing_and_refuses_a_write_that_it_cannot_ask_about() {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Harbor", &["GetBoat", "Ping"]));
    let mut child = home.command(&["mcp", "--tool", "t", "--all"]).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).unwrap();
        let mut response: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).unwrap();
        response["result"].take()
    };
    ask(
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } }),
    );
    assert_eq!(engine.connections(), 0);
    let tools = ask("tools/list", json!({}))["tools"].take();
    assert_eq!(strings(&tools, "name"), ["Harbor_GetBoat", "Harbor_Ping"]);
    assert_eq!([&tools[0]["annotations"]["readOnlyHint"], &tools[1]["annotations"]["readOnlyHint"]], [true, false]);
    assert_eq!(ask("tools/call", json!({ "name": "Harbor_GetBoat" }))["structuredContent"], json!({}));
    assert_has(&ask("tools/call", json!({ "name": "Harbor_Ping" })).to_string(), "--yes");
    assert_eq!(engine.calls().len(), 1);
    drop(input);
    assert!(child.wait().unwrap().success());
}
