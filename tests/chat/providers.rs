use crate::support::{Home, Model, Reply, assert_has, assert_lacks};
use serde_json::{Value, json};

/// Chats through one provider, with a tool that has every awkward kind of field.
fn chat(provider: &str, variable: &str, replies: Vec<Reply>) -> (Model, Home, String) {
    let (_engine, model, mut home) = super::stage();
    let entry = json!({ "service_full_name": "harbor.v1.Types", "method_names": ["Special", "Plain"], "discovered_method_names": ["Special"] });
    home.write(".sgpt/t.toolset", json!({ "engine_service": "harbor", "tool_sets": [entry] }).to_string());
    home.set(variable, model.url.trim_start_matches(if provider == "ollama" { "http://" } else { "" }));
    model.say(replies);
    let output = home.run(&["chat", "--tool", "t", "--model", &format!("providers/{provider}/models/m"), "Go."]);
    (model, home, output.out + &output.err)
}

fn events(events: &[Value]) -> Reply {
    Reply::raw(events.iter().map(|event| {
        format!(
            "{}data: {event}\n\n",
            event["type"].as_str().map(|kind| format!("event: {kind}\n")).unwrap_or_default()
        )
    }))
}

fn claude(blocks: &[(Value, &[Value])], stop: Option<&str>) -> Reply {
    let mut all = vec![json!({ "type": "message_start", "message": { "usage": { "input_tokens": 7 } } })];
    for (index, (block, deltas)) in blocks.iter().enumerate() {
        all.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        all.extend(deltas.iter().map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })));
        all.push(json!({ "type": "content_block_stop", "index": index }));
    }
    all.extend(stop.into_iter().flat_map(|stop| {
        [
            json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": 3 } }),
            json!({ "type": "message_stop" }),
        ]
    }));
    events(&all)
}

fn claude_calls(name: &str, arguments: &str, stop: Option<&str>) -> Reply {
    let thought = [
        json!({ "type": "thinking_delta", "thinking": "Hm." }),
        json!({ "type": "signature_delta", "signature": "SIGNED" }),
    ];
    let call = (
        json!({ "type": "tool_use", "id": "t1", "name": name, "input": {} }),
        &[json!({ "type": "input_json_delta", "partial_json": arguments })][..],
    );
    claude(&[(json!({ "type": "thinking", "thinking": "" }), &thought), call], stop)
}

#[test]
fn anthropic_gets_its_thoughts_back_until_the_tools_change() {
    let done = claude(
        &[(json!({ "type": "text", "text": "" }), &[json!({ "type": "text_delta", "text": "Done." })])],
        Some("end_turn"),
    );
    let replies = vec![
        claude_calls("Types_Special", r#"{"span": "1m"}"#, Some("tool_use")),
        claude_calls("Types_Discover", r#"{"tools": ["Types_Plain"]}"#, Some("tool_use")),
        done,
    ];
    let (model, _home, output) = chat("anthropic", "ANTHROPIC_BASE_URL", replies);
    assert_has(&output, "Done.");
    let (head, second) = model.request(1);
    assert_has(&head, "POST /v1/messages ");
    assert_eq!(
        second["messages"][1]["content"][0],
        json!({ "type": "thinking", "thinking": "Hm.", "signature": "SIGNED" })
    );
    assert_eq!(second["messages"][2]["content"][0]["content"], r#"{"span":"60s"}"#);
    assert_lacks(&model.request(2).1.to_string(), "SIGNED");

    let (_, _home, output) = chat("anthropic", "ANTHROPIC_BASE_URL", vec![claude_calls("Types_Special", "{}", None)]);
    assert_has(&output, "cut off");
    assert_lacks(&output, "ran unasked");
}

#[test]
fn gemini_gets_a_lowered_schema_and_its_signatures_back() {
    let reply = |parts: Value, reason: Option<&str>| {
        events(&[json!({ "candidates": [{ "content": { "role": "model", "parts": parts }, "finishReason": reason }] })])
    };
    let call = || json!([{ "functionCall": { "name": "Types_Special", "args": { "spans": "{\"a\": \"1m\"}" } }, "thoughtSignature": "SIGNED" }]);
    let (model, _home, output) = chat(
        "google",
        "GOOGLE_GEMINI_BASE_URL",
        vec![reply(call(), Some("STOP")), reply(json!([{ "text": "Done." }]), Some("STOP"))],
    );
    ["Done.", r#"{"spans":{"a":"60s"}}"#].iter().for_each(|part| assert_has(&output, part));
    let (head, body) = model.request(1);
    assert_has(&head, "POST /v1beta/models/m:streamGenerateContent");
    assert_eq!(body["contents"][1]["parts"][0]["thoughtSignature"], "SIGNED");
    let properties = &body["tools"][0]["functionDeclarations"][1]["parametersJsonSchema"]["properties"];
    assert_eq!(["spans", "object", "any", "value"].map(|name| &properties[name]["type"]), ["string"; 4]);
    assert_eq!(properties["list"]["items"]["type"], "string");
    assert_lacks(&body["tools"].to_string(), "\"additionalProperties\"");

    assert_lacks(&chat("google", "GOOGLE_GEMINI_BASE_URL", vec![reply(call(), None)]).2, "ran unasked");
}

#[test]
fn ollama_and_openai() {
    let line = |message: Value, done: bool| {
        format!("{}\n", json!({ "message": message, "done": done, "done_reason": done.then_some("stop") }))
    };
    let call = || {
        line(
            json!({ "content": "", "tool_calls": [{ "function": { "name": "Types_Special", "arguments": { "span": "1m" } } }] }),
            false,
        )
    };
    let end = || line(json!({ "content": "" }), true);
    let (model, _home, output) = chat(
        "ollama",
        "OLLAMA_HOST",
        vec![Reply::raw([call(), end()]), Reply::raw([line(json!({ "content": "Done." }), false), end()])],
    );
    ["Done.", r#"{"span":"60s"}"#].iter().for_each(|part| assert_has(&output, part));
    assert_has(&model.request(0).0, "POST /api/chat ");
    assert_lacks(&chat("ollama", "OLLAMA_HOST", vec![Reply::raw([call()])]).2, "ran unasked");

    let (model, _home, _) = chat("openai", "UNUSED", vec![Reply::text("Done.")]);
    let (head, body) = model.request(0);
    ["POST /v1/chat/completions ", "Bearer sk-provider-key"].iter().for_each(|part| assert_has(&head, part));
    assert_eq!(body["tools"][1]["function"]["strict"], false);
    assert_eq!(body["tools"][1]["function"]["parameters"]["properties"]["list"]["items"], json!({}));
}
