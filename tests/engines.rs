//! Reflection as real servers do it, and engines that fail.

use crate::support::{Answer, Engine, Home, Quirks, assert_has, assert_lacks, protos, strings, toolset};
use serde_json::json;
use tonic::Code;

fn harbor(quirks: Quirks, methods: &[&str]) -> (Engine, Home) {
    let engine = Engine::start(&protos::HARBOR, quirks);
    let home = Home::with_client(&engine.url());
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Harbor", methods));
    (engine, home)
}

#[test]
fn v1alpha_is_tried_after_any_refusal() {
    for code in [Code::Unimplemented, Code::Unauthenticated, Code::Internal, Code::Unavailable] {
        let (_engine, home) = harbor(Quirks { refuses_v1: Some(code), ..Quirks::default() }, &["Pong"]);
        home.expect(&[], 1, &["unknown-method"]);
    }
}

#[test]
fn three_failures_are_three_findings_and_make_nothing_unknown() {
    let (_engine, home) = harbor(
        Quirks { refuses_v1: Some(Code::Internal), refuses_v1alpha: Some(Code::Unimplemented), ..Quirks::default() },
        &["Pong"],
    );
    assert_has(&home.expect(&[], 2, &["no-reflection"]), "v1: Internal (not here); v1alpha: Unimplemented");
    let (engine, home) = harbor(Quirks { key: Some("another"), ..Quirks::default() }, &["Pong"]);
    assert_lacks(&home.expect(&[], 2, &["engine-unauthenticated"]), "s3cret");
    drop(engine);
    assert_has(&home.expect(&[], 2, &["engine-unreachable"]), "connecting failed");
}

#[test]
fn a_silent_server_is_given_up_on() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let home = Home::with_client(&format!("http://{}", listener.local_addr().unwrap()));
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Harbor", &[]));
    assert_has(&home.expect(&[], 2, &["engine-unreachable"]), "no answer");
}

#[test]
fn imports_are_fetched_from_a_server_that_sends_one_file_at_a_time() {
    let (engine, home) = harbor(Quirks { is_terse: true, key: Some("s3cret-key"), ..Quirks::default() }, &["Ping"]);
    let entries = ["nope.A", "harbor.v1.Types", "nope.B"]
        .map(|name| json!({ "service_full_name": name, "method_names": ["Special"] }));
    home.write(".sgpt/u.toolset", json!({ "engine_service": "harbor", "tool_sets": entries }).to_string());
    home.expect(&[], 1, &["unknown-service", "unknown-service"]);
    assert!(engine.questions().contains(&"google/type/money.proto".into()));
    assert_eq!(engine.connections(), 1);
}

#[test]
fn types_link_by_name_and_a_missing_one_fails_only_its_methods() {
    let (_engine, home) =
        harbor(Quirks { misnamed_files: vec!["google/type/money.proto"], ..Quirks::default() }, &["Ping"]);
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Types", &["Special", "Plain"]));
    home.expect(&[], 0, &[]);

    let withheld_files =
        vec!["google/type/money.proto", "google/api/field_behavior.proto", "google/protobuf/timestamp.proto"];
    let (_engine, home) = harbor(Quirks { withheld_files, is_terse: true, ..Quirks::default() }, &["CreateBoat"]);
    assert_eq!(
        home.run(&["tools", "t", "CreateBoat"]).json()["input_schema"]["required"],
        json!(["parent", "boat"]),
        "options count without their file"
    );
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Types", &["Special", "Plain"]));
    let message = home.expect(&[], 0, &["incomplete-descriptors"]);
    ["`Special`", "`google.type.Money`", "`google/type/money.proto`"]
        .iter()
        .for_each(|part| assert_has(&message, part));
    home.run(&["call", "t", "Special"]).exits(1);
    assert_eq!(home.run(&["call", "t", "Plain", r#"{"small": 1}"#]).json(), json!({ "small": 1 }));
}

#[test]
fn a_service_is_asked_for_even_if_the_listing_lacks_it() {
    let (engine, home) =
        harbor(Quirks { listing: Some(vec!["other.Service", "ghost.Service"]), ..Quirks::default() }, &["Ping"]);
    home.expect(&[], 0, &[]);
    assert_eq!(engine.questions(), ["harbor.v1.Harbor"], "only the service named is fetched");
    home.write(".sgpt/t.toolset", toolset("ghost.Service", &["Any"]));
    assert_has(&home.expect(&[], 2, &["incomplete-descriptors"]), "reflection did not describe it");
}

#[test]
fn editions_keep_their_presence_and_encoding() {
    let engine = Engine::start(&include_bytes!("descriptors/editions.binpb")[..].into(), Quirks::default());
    let home = Home::with_client(&engine.url());
    home.write(".sgpt/t.toolset", toolset("editions.v1.Types", &[]));
    let arguments = r#"{"explicit": 0, "implicit": 0, "needed": 0, "packed": [1, 2], "expanded": [1, 2], "delimited": {"number": 7}, "level": "LOW"}"#;
    let result = home.run(&["call", "t", "Echo", arguments, "--yes"]).json();
    assert_eq!(
        result,
        json!({ "explicit": 0, "needed": 0, "packed": [1, 2], "expanded": [1, 2], "delimited": { "number": 7 }, "level": "LOW" })
    );
    assert_eq!(
        engine.calls()[0].body[..],
        [0x08, 0, 0x18, 0, 0x22, 2, 1, 2, 0x28, 1, 0x28, 2, 0x33, 0x08, 7, 0x34, 0x38, 1]
    );
}

#[test]
fn the_cache_serves_offline_and_its_damage_is_only_a_miss() {
    let (engine, home) = harbor(Quirks::default(), &["Pong"]);
    home.expect(&["--offline"], 2, &["unverified"]);
    assert_eq!(engine.connections(), 0);
    home.expect(&[], 1, &["unknown-method"]);
    home.expect(&["--offline"], 1, &["unknown-method"]);
    assert_lacks(&home.stored(), "s3cret");

    let cache = toolset::workspace::disk::entries(&home.path("~/.cache/toolset/descriptors")).remove(0);
    let whole = std::fs::read(&cache).unwrap();
    std::fs::write(&cache, &whole[..whole.len() / 2]).unwrap();
    home.expect(&["--offline"], 2, &["unverified"]);
    home.expect(&[], 1, &["unknown-method"]);
    assert_eq!(std::fs::read(&cache).unwrap(), whole);

    home.write(".sgpt/t.toolset", toolset("harbor.v1.Harbor", &["GetBoat"]));
    drop(engine);
    home.expect(&[], 2, &["engine-unreachable"]);
    home.run(&["call", "t", "GetBoat"]).exits(2);
}

#[test]
fn a_cache_that_cannot_be_written_changes_nothing() {
    let (_engine, home) = harbor(Quirks::default(), &["GetBoat"]);
    home.write("~/.cache/toolset", "a file where the folder should be");
    home.expect(&[], 0, &[]);
}

#[test]
fn the_message_limit_is_a_setting() {
    let (engine, home) = harbor(Quirks::default(), &["GetBoat"]);
    engine.answer(|_| {
        Answer::of(protos::encode(protos::descriptor("harbor.v1.Boat"), &json!({ "name": "n".repeat(5 << 20) })))
    });
    assert!(home.run(&["call", "t", "GetBoat"]).exits(0).out.len() > 5 << 20);
    home.write("toolset.toml", "clients.harbor.max_message_bytes = 1000000");
    assert_has(&home.run(&["call", "t", "GetBoat"]).exits(1).err, "`max_message_bytes`");
}

#[test]
fn certificates_are_verified() {
    let authority =
        rcgen::CertifiedIssuer::self_signed(rcgen::CertificateParams::default(), rcgen::KeyPair::generate().unwrap())
            .unwrap();
    let serve = |name: &str, year| {
        let (key, mut parameters) =
            (rcgen::KeyPair::generate().unwrap(), rcgen::CertificateParams::new([name.to_owned()]).unwrap());
        parameters.not_after = rcgen::date_time_ymd(year, 1, 1);
        let engine = Engine::start(
            &protos::HARBOR,
            Quirks {
                tls: Some((parameters.signed_by(&key, &authority).unwrap().pem(), key.serialize_pem())),
                ..Quirks::default()
            },
        );
        let home = Home::with_client(&format!("localhost:{}", engine.port));
        home.write(".sgpt/t.toolset", toolset("harbor.v1.Harbor", &["Ping"]));
        home.write("ca.pem", authority.pem());
        home.write("toolset.toml", "clients.harbor.ca = 'ca.pem'");
        (engine, home)
    };
    let (_engine, mut home) = serve("localhost", 2999);
    home.expect(&["--trust"], 0, &[]);
    home.expect(&[], 2, &["untrusted", "engine-unreachable"]);
    home.set("SSL_CERT_FILE", home.path("ca.pem").to_str().unwrap());
    home.expect(&[".sgpt"], 0, &[]);

    let (_engine, home) = serve("localhost", 2001);
    assert_has(&home.expect(&["--trust"], 2, &["engine-unreachable"]), "expired");
    let (_engine, home) = serve("other.test", 2999);
    assert_has(&home.expect(&["--trust"], 2, &["engine-unreachable"]), "not valid for name");
    home.write("toolset.toml", "clients.harbor = { ca = 'ca.pem', authority = 'other.test' }");
    home.expect(&["--trust"], 0, &[]);
}

#[test]
fn an_ai_engine_is_asked_once_per_entry_and_never_for_editing() {
    use prost::Message;
    use toolset::tools::wire::malonaz::ai::v1::ToolSet;
    let recorded = &crate::conformance::cases("wire")[0];
    let bytes: bytes::Bytes = base64::Engine::decode(
        &base64::engine::general_purpose::STANDARD,
        recorded["receive"][0]["bytes"].as_str().unwrap(),
    )
    .unwrap()
    .into();
    let (engine, home) = harbor(
        Quirks { listing: Some(vec!["harbor.v1.Harbor", toolset::tools::ai_engine::SERVICE]), ..Quirks::default() },
        &["GetBoat", "ScrapBoat"],
    );
    let theirs = ToolSet::decode(bytes.clone()).unwrap();
    engine.answer(move |_| Answer::of(bytes.clone()));
    home.expect(&[], 0, &[]);
    assert_eq!(engine.calls().len(), 0);
    let tools = home.run(&["tools", "t", "--format", "json"]).json();
    assert_eq!(strings(&tools, "name"), ["Harbor_Discover", "Harbor_GetBoat", "Harbor_ScrapBoat"]);
    assert_eq!(tools[1]["input_schema"]["required"], json!(theirs.tools[0].json_schema.as_ref().unwrap().required));
    assert_eq!(engine.calls().iter().map(|call| &call.method).collect::<Vec<_>>(), ["AiEngine/CreateServiceToolSet"]);
}
