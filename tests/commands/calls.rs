use crate::support::{Answer, Engine, Home, Quirks, assert_has, assert_lacks, eventually, protos, strings, toolset};
use prost::Message;
use serde_json::{Value, json};
use tonic::{Code, Status};

fn harbor() -> (Engine, Home) {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    let entry = |service, methods: &[&str]| json!({ "service_full_name": service, "method_names": methods, "schema_configuration": { "with_response_read_mask": true } });
    let entries = [
        entry("harbor.v1.Harbor", &["GetBoat", "CreateBoat", "ScrapBoat", "UpdateBoat", "WatchBoat"]),
        entry("harbor.v1.Types", &["Plain", "Special"]),
    ];
    home.write(".sgpt/t.toolset", json!({ "engine_service": "harbor", "tool_sets": entries }).to_string());
    (engine, home)
}

fn boat(json: Value) -> bytes::Bytes {
    protos::encode(protos::descriptor("harbor.v1.Boat"), &json)
}

#[test]
fn only_listed_methods_are_called_and_a_write_needs_a_yes() {
    let (engine, home) = harbor();
    assert_has(&home.run(&["call", "t", "Ping", "--yes"]).exits(1).err, "does not list `Ping`");
    assert_has(&home.run(&["call", "t", "ScrapBoat"]).exits(1).err, "--yes");
    assert_has(
        &home.run(&["call", "t", "Plain", r#"{"crew": [{"aeg": 1}], "small": 1.5}"#]).exits(1).err,
        "crew[0].aeg: Sailor has no such field; did you mean `age`?\nsmall: must be a whole number",
    );
    home.run(&["--offline", "call", "t", "GetBoat"]).exits(2);
    home.run(&["call", "nope", "GetBoat"]).exits(2);
    assert_eq!(engine.calls().len(), 0);
    assert_eq!(
        home.pipe(&["call", "//:t", "Harbor/ScrapBoat", "-", "--yes"], r#"{"name": "n"}"#).exits(0).json(),
        json!({})
    );
    assert_eq!((engine.calls().len(), engine.calls()[0].headers["x-api-key"].to_str().unwrap()), (1, "s3cret-key"));
}

#[test]
fn the_read_mask_is_checked_first_sent_and_applied() {
    let (engine, home) = harbor();
    engine.answer(|_| Answer::of(boat(json!({ "name": "n", "display_name": "d", "hull_id": "h" }))));
    home.run(&["call", "t", "CreateBoat", r#"{"response_read_mask": "nope"}"#, "--yes"]).exits(1);
    assert_eq!(engine.calls().len(), 0);
    assert_eq!(
        home.run(&["call", "t", "GetBoat", r#"{"response_read_mask": "name, displayName"}"#]).json(),
        json!({ "name": "n", "display_name": "d" })
    );
    assert_eq!(engine.calls()[0].headers["x-read-mask-strict"], "display_name,name");
}

#[test]
fn rules_match_the_parsed_request_and_a_deny_beats_everything() {
    let (engine, home) = harbor();
    let rule = |tool, argument, pattern, mode: &str| json!({ "tool": tool, "argument": argument, "pattern": pattern, "mode": format!("PERMISSION_MODE_{mode}") });
    home.configure(json!({ "chat": { "permissions": [
        rule("Harbor_CreateBoat", "parent", "^piers/1$", "ALLOW"),
        rule("Harbor_CreateBoat", "boat.crew.given_name", "Ahab", "DENY"),
        rule("Harbor_UpdateBoat", "update_mask", "hull_id", "DENY"),
        rule("Types_Plain", "flag", "false", "REVIEW"),
        rule("Types_Plain", "tide", "EBB", "DENY"),
        rule("Harbor_GetBoat", "name", "(", "DENY"),
    ] } }));
    for (method, arguments, refusal) in [
        ("CreateBoat", r#"{"parent": "piers/1"}"#, ""),
        ("CreateBoat", r#"{"parent": "piers/2"}"#, "needs review"),
        (
            "CreateBoat",
            r#"{"arguments": {"parent": "piers/1", "boat": "{\"crew\": [{}, {\"givenName\": \"Ahab\"}]}"}}"#,
            "not permitted",
        ),
        ("UpdateBoat", r#"{"updateMask": "hullId"}"#, "not permitted"),
        ("Plain", r#"{"flag": true}"#, ""),
        ("Plain", "{}", "needs review"),
        ("Plain", r#"{"flag": true, "tide": 2}"#, "not permitted"),
        ("GetBoat", "{}", "not permitted"),
    ] {
        assert_has(&home.run(&["call", "t", method, arguments]).exits(i32::from(!refusal.is_empty())).err, refusal);
    }
    assert_eq!(engine.calls().len(), 2);
    home.write("toolset.toml", "clients.harbor.review_all = true");
    home.run(&["call", "t", "CreateBoat", r#"{"parent": "piers/1"}"#]).exits(1);
}

#[test]
fn a_failure_has_its_details_is_never_retried_and_shows_no_key() {
    let (engine, home) = harbor();
    let any = |name: &str, value: &[u8]| prost_types::Any {
        type_url: format!("type.googleapis.com/{name}"),
        value: value.into(),
    };
    let details = vec![any("google.rpc.ErrorInfo", b"\x0a\x03WET"), any("other.Unknown", b"\x01")];
    let status =
        toolset::tools::wire::google::rpc::Status { code: 14, message: String::new(), details }.encode_to_vec();
    engine.answer(move |_| {
        Answer::failing(Status::with_details(Code::Unavailable, "s3cret-key is busy", status.clone().into()))
    });
    let output = home.run(&["call", "t", "ScrapBoat", "--yes"]).exits(1);
    let details = json!([{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "WET" }, { "@type": "type.googleapis.com/other.Unknown", "value": "AQ==" }]);
    assert_eq!(
        output.json(),
        json!({ "error": { "code": 14, "status": "UNAVAILABLE", "message": "<key> is busy", "details": details } })
    );
    assert_lacks(&output.err, "s3cret");
    assert_eq!(engine.calls().len(), 1);
}

#[test]
fn a_result_shows_no_key_as_a_value_or_as_a_maps_key() {
    let (engine, home) = harbor();
    engine.answer(|_| Answer::of(boat(json!({ "labels": { "s3cret-key": "is s3cret-key" } }))));
    let output = home.run(&["call", "t", "GetBoat", r#"{"name": "n"}"#]).exits(0);
    assert_eq!(output.json(), json!({ "labels": { "<key>": "is <key>" } }));
}

#[test]
fn a_write_past_its_deadline_is_cancelled_and_says_that_its_outcome_is_unknown() {
    let (engine, home) = harbor();
    home.write("toolset.toml", "clients.harbor.timeout_seconds = 1");
    engine.answer(|_| Answer::hanging());
    let error = home.run(&["call", "t", "ScrapBoat", "--yes"]).exits(1).json()["error"].take();
    assert_eq!(error["status"], "DEADLINE_EXCEEDED");
    assert_has(error["message"].as_str().unwrap(), "outcome is unknown");
    assert!(engine.calls()[0].headers.contains_key("grpc-timeout"));
    eventually("the cancellation", || (engine.abandoned() == 1).then_some(()));
}

#[test]
fn a_stream_gives_its_first_messages_and_says_when_it_stopped() {
    let (engine, home) = harbor();
    home.write("toolset.toml", "clients.harbor.timeout_seconds = 2");
    for (count, hangs, shown, stopped) in [
        (3, false, 3, ""),
        (100, false, 100, ""),
        (500, false, 100, "after 100 messages"),
        (2, true, 2, "after 2 seconds"),
    ] {
        engine.answer(move |_| Answer {
            messages: vec![boat(json!({ "name": "n", "hull_id": "h" })); count],
            hangs,
            status: None,
        });
        let result =
            home.run(&["call", "t", "WatchBoat", r#"{"response_read_mask": "name"}"#, "--yes"]).exits(0).json();
        assert_eq!(result["messages"], json!(vec![json!({ "name": "n" }); shown]));
        assert_eq!(result["stopped_early"].as_str().is_some_and(|text| text.contains(stopped)), !stopped.is_empty());
    }
}

#[test]
fn the_type_of_an_any_is_looked_up_when_it_is_needed() {
    let engine = Engine::start(
        &protos::compile(&[
            ("harbor.proto", ""),
            ("extra.proto", "syntax = 'proto3'; package extra; message Note { int64 id = 1; }"),
        ]),
        Quirks::default(),
    );
    let home = Home::with_client(&engine.url());
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Types", &["Special"]));
    let arguments = json!({ "any": { "@type": "type.googleapis.com/extra.Note", "id": "9007199254740993" } });
    assert_eq!(home.run(&["call", "t", "Special", &arguments.to_string()]).json(), arguments);
    assert_has(
        &home.run(&["call", "t", "Special", r#"{"any": {"@type": "t/extra.Nope"}}"#]).exits(1).err,
        "does not know the type `extra.Nope`",
    );
}

#[test]
fn names_fit_every_provider_and_what_cannot_be_a_tool_is_named() {
    let long = "Very".repeat(20);
    let service = |package: &str| {
        format!(
            "syntax = 'proto3'; package {package}; message M {{ M a = 1; M b = 2; M c = 3; M d = 4; }} service S {{ rpc Get(M) returns (M); rpc Discover(M) returns (M); rpc {long}(M) returns (M); rpc Upload(stream M) returns (M); }}"
        )
    };
    let engine =
        Engine::start(&protos::compile(&[("a.proto", &service("a")), ("b.proto", &service("b"))]), Quirks::default());
    let home = Home::with_client(&engine.url());
    let write = |depth: u8| {
        home.write(".sgpt/t.toolset", json!({ "engine_service": "harbor", "tool_sets": (["a.S", "b.S"].map(|name| json!({ "service_full_name": name, "schema_configuration": { "with_max_depth": depth } }))) }).to_string())
    };
    write(1);
    let output = home.run(&["tools", "t", "--format", "json"]).exits(0);
    let tools = output.json();
    let names: std::collections::HashSet<_> = strings(&tools, "name").into_iter().collect();
    assert!(
        names.len() == 8
            && names.iter().all(|name| regex::Regex::new("^[A-Za-z][A-Za-z0-9_]{0,63}$").unwrap().is_match(name)),
        "{names:?}"
    );
    assert_has(&output.err, "S/Upload is left out: it takes a stream of requests");
    assert_has(&home.run(&["call", "t", "a.S/Upload", "--yes"]).exits(1).err, "stream of requests");
    assert_has(&home.run(&["call", "t", "Get", "--yes"]).exits(2).err, "`a.S/Get` and `b.S/Get`");
    assert!(home.check(&[]).1.contains(&"tool-name".into()));
    write(10);
    assert_has(&home.run(&["tools", "t"]).exits(1).err, "S/Get is left out: its schema is too large");
}
