use super::{GET, SCRAP, Scene};
use crate::support::{Reply, assert_has, assert_lacks};
use serde_json::json;

#[test]
fn each_fault_is_a_clear_line_and_the_chat_goes_on() {
    let scene = Scene::new();
    let cut = || Reply::call(0, "a", GET.0, GET.1);
    let faults = [
        (
            vec![Reply::error("401 No", "bad key sk-provider-key")],
            "openai answered 401: bad key \\<key>. Check OPENAI_API_KEY.",
        ),
        (vec![Reply::error("429 No", "insufficient_quota")], "openai answered 429: insufficient_quota."),
        (vec![Reply::error("429 No\r\nretry-after: 3600", "slow down")], "openai answered 429: slow down."),
        ((0..3).map(|_| Reply::error("500 No", "broken")).collect(), "openai answered 500: broken.\n"),
        (vec![Reply::raw([Reply::words("Half"), cut()])], "cut off before its end"),
        (vec![Reply::raw([cut(), Reply::end("length")])], "output limit, so no call in it was run"),
        (vec![Reply::raw([Reply::end("stop")])], "reply was empty"),
    ];
    for (index, (replies, line)) in faults.into_iter().enumerate() {
        scene.send(&format!("Question {index}."), replies);
        scene.idle(line);
        scene.model.say([Reply::text(&format!("Answer {index}."))]);
        scene.editor.act(&scene.uri, "", "Retry");
        scene.idle(&format!("Answer {index}."));
    }
    let history = scene.model.request(scene.model.count() - 1).1["messages"].take();
    assert_eq!(history.as_array().unwrap().len(), 1 + 7 + 6, "{history}");
    assert_eq!(scene.sent().len(), 0);
}

#[test]
fn a_passing_fault_is_retried_in_sight_and_repeats_no_call() {
    let scene = Scene::new();
    let overloaded = Reply::raw([format!("data: {}\n\n", json!({ "error": { "message": "overloaded" } }))]);
    scene.send("Go.", [Reply::calls(&[GET]), overloaded, Reply::text("Fine.")]);
    assert_has(&scene.idle("Fine."), "overloaded. Trying again in 1 s.");
    assert_eq!(scene.sent().len(), 1);
}

#[test]
fn bad_calls_go_back_to_the_model_without_troubling_the_user() {
    let scene = Scene::new();
    let calls = [
        (SCRAP.0, r#"{"name": "boats/"#),
        (SCRAP.0, r#"{"nmae": 1}"#),
        ("Harbor_Sink", "{}"),
        ("Harbor_Ping", "{}"),
        ("Harbor_Discover", r#"{"tools": ["Nope"]}"#),
        ("Types_Plain", r#"{"big": 9007199254740993.0}"#),
        ("Types_Plain", r#"{"big": 1234567890123456800}"#),
    ];
    scene.send("Go.", [Reply::calls(&calls), Reply::text("Sorry.")]);
    assert_lacks(&scene.idle("Sorry."), super::WAITING);
    let expected = [
        "not valid JSON",
        "nmae: GetBoatRequest has no such field",
        "There is no tool `Harbor_Sink`",
        "Call `Harbor_Discover`",
        "Unknown: `Nope`",
        "send it as a string",
        "send it as a string",
    ];
    assert_eq!(scene.model.results().len(), expected.len());
    scene.model.results().iter().zip(expected).for_each(|(result, part)| assert_has(result, part));
    assert_eq!(scene.sent().len(), 0);
}

#[test]
fn calls_are_told_apart_whatever_their_indexes() {
    let scene = Scene::new();
    let (first, second) = (r#"{"big": 9007199254740993}"#, r#"{"text": "b"}"#);
    let unindexed = |id: &str, arguments: &str| {
        Reply::delta(
            json!({ "tool_calls": [{ "id": id, "function": { "name": "Types_Plain", "arguments": arguments } }] }),
        )
    };
    let rounds = [[0, 0], [1, 2]]
        .map(|[a, b]| [Reply::call(a, "x", "Types_Plain", first), Reply::call(b, "y", "Types_Plain", second)]);
    let replies = rounds
        .into_iter()
        .chain([[unindexed("x", first), unindexed("y", second)]])
        .map(|parts| Reply::raw(parts.into_iter().chain([Reply::end("tool_calls")])));
    scene.send("Go.", replies.chain([Reply::text("Done.")]));
    scene.idle("Done.");
    assert_eq!(scene.model.results(), [r#"{"big":"9007199254740993"}"#, r#"{"text":"b"}"#].repeat(3));
}

#[test]
fn rounds_are_capped_and_a_stream_can_be_stopped() {
    let scene = Scene::new();
    scene.send("Loop.", (0..toolset::chat::MAX_ROUNDS).map(|_| Reply::calls(&[GET])));
    scene.idle("Stopped after 25 rounds");
    let (stream, reply) = Reply::open();
    scene.model.say([reply]);
    scene.editor.act(&scene.uri, "", "Retry");
    stream.send(Reply::words("And") + &Reply::call(0, "a", GET.0, GET.1)).unwrap();
    scene.editor.until(&scene.uri, "And");
    scene.editor.act(&scene.uri, "", "Stop");
    scene.idle("**Failed:** Stopped.");
    assert_eq!(scene.sent().len(), toolset::chat::MAX_ROUNDS);
    scene.editor.hears("$/progress", "begin");
}

#[test]
fn more_tools_than_a_provider_takes_are_never_dropped_silently() {
    let methods: Vec<_> = (0..129).map(|index| format!("M{index}")).collect();
    let rpcs: String = methods.iter().map(|name| format!("rpc {name}(M) returns (M);")).collect();
    let engine = crate::support::Engine::start(
        &crate::support::protos::compile(&[(
            "a.proto",
            &format!("syntax = 'proto3'; message M {{}} service S {{ {rpcs} }}"),
        )]),
        Default::default(),
    );
    let (_, model, home) = super::stage();
    home.configure(json!({ "grpc_clients": [{ "name": "many", "base_url": engine.url() }] }));
    home.write(".sgpt/t.toolset", json!({ "engine_service": "many", "tool_sets": [{ "service_full_name": "S", "discovered_method_names": methods }] }).to_string());
    assert_has(
        &home.run(&["chat", "--tool", "t", "Hi."]).exits(1).err,
        "129 tools are attached, and providers take 128",
    );
    assert_eq!(model.count(), 0);
}
