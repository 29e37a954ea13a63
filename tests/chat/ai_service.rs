use super::{Scene, WAITING, stage};
use crate::support::{Answer, Engine, assert_has, list, protos};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use tonic::Status;

/// Answers and refuses as the real service does in `wire.jsonl`.
#[derive(Default)]
struct Service {
    script: VecDeque<Value>,
    chats: HashMap<String, Vec<Value>>,
    deleted: Vec<String>,
    requests: Vec<Value>,
}

fn blocks<'a>(messages: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    messages.iter().flat_map(|message| list(&message["blocks"])).filter_map(move |block| block.get(kind))
}

fn is_typed(schema: &Value) -> bool {
    let nested = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|properties| properties.values())
        .chain(schema.get("items"))
        .chain(schema.get("additional_properties"));
    schema["type"].is_string() && nested.into_iter().all(is_typed)
}

impl Service {
    fn generate(&mut self, request: Value) -> (Vec<Value>, Option<Status>) {
        self.requests.push(request.clone());
        let (tools, parent) = (list(&request["tools"]), request["parent"].as_str().unwrap());
        let is_named = regex::Regex::new("^organizations/o/users/u/chats/[a-z0-9]{1,63}$").unwrap().is_match(parent);
        let history = self.chats.entry(parent.into()).or_default();
        let held = [&history[..], list(&request["messages"])].concat();
        let is_answered = blocks(&held, "tool_call")
            .map(|call| &call["id"])
            .eq(blocks(&held, "tool_result").map(|result| &result["tool_call_id"]));
        if !is_named
            || !is_answered
            || tools.iter().any(|tool| {
                tool["description"].is_null() || !is_typed(&tool["json_schema"]) || tool.get("annotations").is_some()
            })
        {
            return (Vec::new(), Some(Status::invalid_argument("a field rule failed")));
        }
        let reply = json!({ "role": "ROLE_ASSISTANT", "blocks": self.script.pop_front().unwrap() });
        if blocks(std::slice::from_ref(&reply), "tool_call")
            .any(|call| tools.iter().all(|tool| tool["name"] != call["name"]))
        {
            return (Vec::new(), Some(Status::internal("unknown tool")));
        }
        let mut events: Vec<_> = list(&reply["blocks"]).iter().map(|block| json!({ "block": block })).collect();
        events.extend([
            json!({ "model_usage": { "input_token": { "quantity": 100 }, "output_token": { "quantity": 10 } } }),
            json!({ "stop_reason": "STOP_REASON_END_TURN" }),
        ]);
        if self.deleted.iter().any(|chat| chat == parent) {
            return (events, Some(Status::not_found("the chat is deleted")));
        }
        events.push(json!({ "generated_message": reply }));
        *history = [held, vec![reply]].concat();
        (events, None)
    }
}

#[test]
fn the_same_chat_sends_only_what_is_new_and_seeds_a_new_one_when_in_doubt() {
    let (server, service) = (Engine::harbor(), Arc::<Mutex<Service>>::default());
    let pool = prost_reflect::DescriptorPool::decode(protos::compile(&[("malonaz/ai_service.proto", "")])).unwrap();
    let (method, shared) = (pool.services().next().unwrap().methods().next().unwrap(), service.clone());
    server.answer(move |call| {
        let (events, status) = shared.lock().generate(protos::decode(method.input(), &call.body));
        Answer {
            messages: events.iter().map(|event| protos::encode(method.output(), event)).collect(),
            status,
            hangs: false,
        }
    });
    let stage = stage();
    stage.2.configure(json!({ "grpc_clients": [{ "name": "ai", "base_url": server.url() }], "ai_service": "ai", "chat": { "user": "organizations/o/users/u" } }));
    let scene = Scene::of(stage, ".sgpt/t.toolset");
    let call = |id: &str, name: &str, arguments: Value| json!({ "tool_call": { "id": id, "name": name, "arguments": arguments }, "signature": "SIGNED" });
    let say = |text: &str| json!([{ "text": text }]);
    service.lock().script.extend([
        json!([{ "thought": "Hm." }, call("a", "Harbor_Discover", json!({ "tools": ["Harbor_Ping"] }))]),
        json!([
            call("b", "Types_Plain", json!({ "small": 3 })),
            call("c", "Types_Plain", json!({ "big": 9007199254740992.0 })),
            call("d", "Harbor_Ping", json!({}))
        ]),
        say("Pinged."),
        say("Lost."),
        json!([call("e", "Harbor_Sink", json!({}))]),
        say("Found."),
    ]);
    scene.send("Ping it.", []);
    assert_has(&scene.idle(WAITING), "send it as a string");
    scene.execute("toolset.call.approve", json!({}));
    assert_has(&scene.idle("**Used:** 300 tokens in, 30 out"), "Pinged.");

    let first = service.lock().requests[0]["parent"].as_str().unwrap().to_owned();
    service.lock().deleted.push(first.clone());
    scene.send("Again.", []);
    scene.idle("the chat is deleted");
    scene.editor.act(&scene.uri, "", "Retry");
    scene.idle("unknown tool");
    scene.editor.act(&scene.uri, "", "Retry");
    scene.idle("Found.");

    let requests = service.lock().requests.clone();
    let roles = |request: &Value| {
        list(&request["messages"]).iter().map(|message| &message["role"].as_str().unwrap()[5..6]).collect::<String>()
    };
    let sent: Vec<_> = requests.iter().map(|request| (request["parent"] == *first, roles(request))).collect();
    assert_eq!(
        sent,
        [(true, "SU"), (true, "T"), (true, "T"), (true, "U"), (false, "SUATATAU"), (false, "SUATATAU")]
            .map(|(same, roles)| (same, roles.to_owned()))
    );
    assert_eq!(requests[5]["messages"][2]["blocks"][1]["signature"], "SIGNED");
    assert_eq!((scene.sent().len(), scene.model.count(), server.connections()), (2, 0, 1));
}
