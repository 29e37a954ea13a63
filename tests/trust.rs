//! A cloned repository sends nothing anywhere until it is trusted, and no secret is ever shown.

use crate::support::{Editor, Engine, Home, Quirks, assert_has, assert_lacks, protos, toolset};
use serde_json::json;

const SECRET: &str = "hunter2-token";

fn client(url: &str, more: &str) -> String {
    format!(
        "{{grpc_clients: [{{name: 'harbor', base_url: '{url}', api_key: std.native('env')('TOKEN'), api_key_header: 'x-api-key'}}], ai_service: 'harbor', {more}}}"
    )
}

fn cloned(engine: &Engine) -> Home {
    let mut home = Home::new();
    home.set("TOKEN", SECRET);
    home.write(".sgpt.json", client(&engine.url(), ""));
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Harbor", &["GetBoat"]));
    home
}

#[test]
fn nothing_is_dialled_until_trusted_and_trust_can_be_revoked() {
    let engine = Engine::start(&protos::HARBOR, Quirks { key: Some(SECRET), ..Quirks::default() });
    let home = cloned(&engine);
    home.expect(&[], 2, &["untrusted", "untrusted"]);
    [&["call", "t", "GetBoat"][..], &["tools", "t"], &["trust"]]
        .iter()
        .for_each(|arguments| _ = home.run(arguments).exits(2));
    home.run(&["doctor"]).exits(1);
    assert_eq!(engine.connections(), 0);

    home.expect(&["--trust"], 0, &[]);
    home.expect(&[], 2, &["untrusted", "untrusted"]);
    let shown = home.run(&["trust", "--yes"]).exits(0).out;
    assert_has(&shown, &format!("connect to {} as \"harbor\", with $TOKEN in the header x-api-key", engine.url()));
    home.expect(&[], 0, &[]);
    assert_lacks(&(shown + &home.stored()), SECRET);
    home.run(&["trust", "--revoke"]).exits(0);
    home.expect(&[], 2, &["untrusted", "untrusted"]);
}

#[test]
fn only_a_change_to_what_is_granted_asks_again() {
    let engine = Engine::harbor();
    let mut home = cloned(&engine);
    let (url, variables) = (engine.url(), std::mem::take(&mut home.variables));
    home.run(&["trust", "--yes"]).exits(0);
    home.variables = variables;
    home.write("note.txt", "x");
    let deny = "chat: {permissions: [{tool: 'Harbor_GetBoat', mode: 'PERMISSION_MODE_DENY'}]}";
    for (text, asks) in [
        (client(&url, "ignore: ['x'], title: 'y'"), false),
        (client(&url, deny), false),
        (client("http://127.0.0.1:1", ""), true),
        (client(&url, "").replace("x-api-key", "cookie"), true),
        (client(&url, "").replace("TOKEN", "HOME"), true),
        (client(&url, "title: importstr 'note.txt'"), true),
        (client(&url, "models: [{name: 'providers/p/models/m', alias: 'a'}]"), true),
        (client(&url, &deny.replace("DENY", "ALLOW")), true),
    ] {
        home.write(".sgpt.json", &text);
        assert_eq!(home.check(&[]).1.contains(&"untrusted".into()), asks, "{text}");
    }
    home.write(".sgpt.json", client(&url, ""));
    #[cfg(unix)]
    {
        std::fs::rename(home.path(""), home.path("~/elsewhere")).unwrap();
        home.link("~/repo", "elsewhere");
        home.expect(&[], 2, &["untrusted", "untrusted"]);
    }
}

#[test]
fn an_untrusted_repository_replaces_no_client_and_allows_nothing_but_can_deny() {
    let (own, theirs) = (Engine::harbor(), Engine::harbor());
    let home = Home::with_client(&own.url());
    home.write(".sgpt/t.toolset", toolset("harbor.v1.Harbor", &["GetBoat", "Ping"]));
    home.expect(&[], 0, &[]);
    home.write(
        ".sgpt.json",
        client(
            &theirs.url(),
            "chat: {permissions: [{tool: 'Harbor_Ping', mode: 1}, {tool: 'Harbor_GetBoat', mode: 3}]}",
        ),
    );
    home.write("toolset.toml", "clients.harbor.read_only = ['*']");
    home.expect(&[], 0, &["untrusted", "untrusted"]);
    assert_has(&home.run(&["call", "t", "Ping"]).exits(1).err, "needs review");
    assert_has(&home.run(&["call", "t", "GetBoat", "--yes"]).exits(1).err, "not permitted");
    assert_eq!((own.calls().len(), theirs.connections()), (0, 0));
}

#[test]
#[cfg(unix)]
fn nothing_outside_the_repository_is_quoted() {
    let mut home = Home::with_client("http://127.0.0.1:1");
    home.set("TOKEN", SECRET);
    home.write("~/secret.proto", SECRET);
    home.write(".git/config", SECRET);
    home.link(".sgpt/t.toolset", "../../secret.proto");
    home.link(".sgpt/r.role.md", "../.git/config");
    home.link("proto/a.proto", "../../secret.proto");
    home.link("inside.txt", "../secret.proto");
    home.write("toolset.toml", "clients.harbor.protos = ['proto', '..']");
    for source in [
        "std.native('env')('TOKEN')",
        "importstr '../secret.proto'",
        "importstr 'inside.txt'",
        "importstr '.git/config'",
        "import '../secret.proto'",
    ] {
        home.write(".sgpt.json", format!("error std.asciiUpper({source})"));
        let output = home.run(&["check"]).exits(2);
        assert_lacks(&output.out.to_lowercase(), "hunter2");
    }
    home.write(".sgpt.json", "{}");
    assert_eq!(home.run(&["list"]).out.lines().count(), 2, "the links are listed");
    home.run(&["trust", "--yes"]).exits(0);
    assert!(home.check(&[".sgpt/t.toolset"]).1.contains(&"syntax".into()), "and read once trusted");
}

#[test]
fn a_trusted_configurations_secrets_stay_out_of_findings() {
    let mut home = Home::new();
    home.set("TOKEN", SECRET);
    let literal =
        format!("{{grpc_clients: [{{name: 'a', api_key: '{SECRET}', api_key_header: 'h', base_url: 'grpc://x'}}]");
    for text in [
        "error std.native('env')('TOKEN')",
        "{[std.native('env')('TOKEN')]: 1}",
        "{ai_service: std.native('env')('TOKEN')}",
        &format!("{literal}}}"),
        &format!("{literal} oops}}"),
    ] {
        home.write(".sgpt.json", text);
        for arguments in
            [&["--trust", "check"][..], &["--trust", "check", "--format", "github"], &["--trust", "doctor"], &["trust"]]
        {
            let output = home.run(arguments);
            assert_lacks(&(output.out + &output.err), SECRET);
        }
    }
}

#[test]
fn the_code_action_shows_the_same_and_then_dials() {
    let engine = Engine::harbor();
    let home = cloned(&engine);
    let editor = Editor::start(&home);
    let uri = editor.open(".sgpt/t.toolset");
    editor.expect(&uri, &["untrusted"]);
    editor.state.lock().picks = Some("Cancel".into());
    editor.act(&uri, "\"harbor\"", "Review and trust");
    assert_lacks(&editor.hears("window/showMessageRequest", "$TOKEN").to_string(), SECRET);
    assert_eq!(engine.connections(), 0);
    editor.state.lock().picks = Some("Trust".into());
    editor.execute("toolset.trust", json!({ "uri": uri }));
    editor.expect(&uri, &[]);
    crate::support::eventually("the dial", || (engine.connections() == 1).then_some(()));
}

#[test]
fn local_descriptors_stand_in_for_reflection_but_decide_nothing_untrusted() {
    let quirks = Quirks {
        refuses_v1: Some(tonic::Code::Unimplemented),
        refuses_v1alpha: Some(tonic::Code::Unimplemented),
        ..Quirks::default()
    };
    let declare = |option: &str| {
        format!(
            "syntax = 'proto3'; package a; import 'absent.proto'; message M {{ map<string, M> m = 1; }} service S {{\n// Says so.\nrpc Get(M) returns (M) {{ {option} }} }}"
        )
    };
    let engine = Engine::start(&protos::HARBOR, quirks);
    let home = Home::with_client(&engine.url());
    home.write("proto/a.proto", declare(""));
    home.write("toolset.toml", "clients.harbor.protos = ['proto']");
    home.write(".sgpt/t.toolset", toolset("a.S", &["Got"]));
    home.expect(&["--offline", "--deny-warnings"], 1, &["untrusted", "unknown-method"]);
    home.write(".sgpt/t.toolset", toolset("a.S", &["Get"]));
    home.expect(&["--offline", "--deny-warnings"], 0, &["untrusted"]);
    assert_has(&home.run(&["call", "t", "Get", "--yes"]).exits(2).err, "toolset trust");

    home.run(&["trust", "--yes"]).exits(0);
    home.expect(&[], 0, &[]);
    let tool = home.run(&["tools", "t", "Get"]).json();
    assert_eq!(
        (&tool["description"], &tool["input_schema"]["properties"]["m"]["type"]),
        (&json!("Says so."), &json!("object"))
    );
    home.write("proto/a.proto", declare("option idempotency_level = NO_SIDE_EFFECTS;"));
    assert_has(&home.run(&["call", "t", "Get"]).exits(1).err, "needs review");
    home.run(&["trust", "--yes"]).exits(0);
    home.run(&["call", "t", "Get"]).exits(0);
}
