use super::{TOOLSET, harbor};
use crate::support::{Editor, Engine, Home, Quirks, eventually, listen, protos, strings, toolset};
use serde_json::json;

#[test]
fn none_at_start_up_or_for_selectors_and_one_after_any_number_of_edits() {
    let (engine, home) = harbor(&["GetBot"]);
    home.write(".sgpt/r.role.md", "@tool(\"//t\")\n@tool(\"//:");
    let editor = Editor::start(&home);
    let role = editor.open(".sgpt/r.role.md");
    assert_eq!(
        strings(&editor.request("textDocument/completion", editor.at(&role, "//:"))["items"], "label"),
        ["//:t"]
    );
    editor.request("textDocument/hover", editor.at(&role, "//t"));
    assert_eq!(editor.request("toolset/list", json!({}))[0]["engine"]["state"], "idle");
    editor.expect(&editor.open(".sgpt.json"), &[]);
    home.run(&["list"]).exits(0);
    home.run(&["check", ".sgpt/r.role.md"]).exits(1);
    assert_eq!(engine.connections(), 0);

    let uris: Vec<_> =
        (0..10).map(|index| editor.open(home.write(&format!(".sgpt/{index}.toolset"), home.read(TOOLSET)))).collect();
    for uri in &uris {
        editor.expect(uri, &["unknown-method"]);
        editor.replace(uri, "GetBot", "GetBoat");
        editor.expect(uri, &[]);
    }
    assert_eq!((engine.connections(), engine.questions()), (1, vec!["harbor.v1.Harbor".into()]));
    eventually("the new files' methods", || {
        (editor.request("toolset/list", json!({}))[0]["methods"][0]["name"] == "GetBoat").then_some(())
    });
}

#[test]
fn the_cache_answers_while_the_engine_is_silent() {
    let (engine, home) = harbor(&["GetBot", "Ping"]);
    home.expect(&[], 1, &["unknown-method"]);
    let port = engine.port;
    drop(engine);
    let _silent = listen(port);
    let editor = Editor::start(&home);
    let listed = || strings(&editor.request("toolset/list", json!({}))[0]["methods"], "name").join(" ");
    assert_eq!(listed(), "");
    let uri = editor.open(TOOLSET);
    assert!(
        strings(&editor.request("textDocument/completion", editor.at(&uri, "GetB"))["items"], "label")
            .contains(&"GetBoat")
    );
    editor.expect(&uri, &["engine-unreachable", "unknown-method"]);
    assert_eq!(listed(), "Ping");
}

#[test]
fn an_engine_that_restarts_with_another_schema_is_followed() {
    let version = |method: &str| {
        protos::compile(&[(
            "a.proto",
            &format!("syntax = 'proto3'; message M {{}} service S {{ rpc {method}(M) returns (M); }}"),
        )])
    };
    let engine = Engine::start(&version("Old"), Quirks::default());
    let (home, port) = (Home::with_client(&engine.url()), engine.port);
    let editor = Editor::start(&home);
    let uri = editor.open(home.write(TOOLSET, toolset("S", &["New"])));
    editor.expect(&uri, &["unknown-method"]);
    drop(engine);
    editor.expect(&uri, &["engine-unreachable", "unknown-method"]);
    let engine = Engine::start(&version("New"), Quirks { port, ..Quirks::default() });
    editor.expect(&uri, &[]);
    editor.execute("toolset.engine.refresh", json!({ "uri": uri }));
    eventually("a second connection", || (engine.connections() == 2).then_some(()));
}

#[test]
fn a_new_address_waits_for_a_refresh_and_an_unsaved_one_is_never_dialled() {
    let ((first, home), second) = (harbor(&["GetBot"]), Engine::harbor());
    let editor = Editor::start(&home);
    let (uri, configuration) = (editor.open(TOOLSET), editor.open(home.path("~/.config/sgpt/.sgpt.json")));
    editor.expect(&uri, &["unknown-method"]);
    editor.replace(&configuration, &first.url(), &second.url());
    editor.expect(&configuration, &[]);
    editor.replace(&uri, "GetBot", "GetBots");
    editor.expect(&uri, &["unknown-method"]);

    home.write("~/.config/sgpt/.sgpt.json", editor.text(&configuration));
    editor.expect(&uri, &["unverified"]);
    assert_eq!(second.connections(), 0);
    editor.act(&uri, "\"harbor\"", "Dial the engine again");
    editor.expect(&uri, &["unknown-method"]);
    assert_eq!((first.connections(), second.connections()), (1, 1));
}
