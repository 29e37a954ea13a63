use super::{TOOLSET, harbor};
use crate::support::{Editor, assert_has, eventually, list};
use serde_json::{Value, json};

fn frame(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

#[test]
fn a_damaged_message_costs_only_itself() {
    let (_engine, home) = harbor(&["Pong"]);
    let editor = Editor::start(&home);
    let uri = editor.open(TOOLSET);
    for bytes in [
        frame(b"{oops"),
        b"Content-Lenght: 2\r\n\r\n{}".to_vec(),
        b"Content-Length: x\r\n\r\n{}".to_vec(),
        frame(b"[]"),
        frame(b"{\"method\": 7}"),
        frame(b"{\"id\": 99, \"result\": 1}"),
    ] {
        editor.state.lock().send_bytes(&bytes);
        assert!(editor.request("textDocument/hover", editor.at(&uri, "engine_s")).is_object());
    }
    for odd in [&br"\ud83d"[..], b"\xff"] {
        let start = format!(
            r#"{{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {{"textDocument": {{"uri": "{uri}", "languageId": "", "version": 1, "text": "{{\"x"#
        );
        editor.state.lock().published.clear();
        editor.state.lock().send_bytes(&frame(&[start.as_bytes(), odd, br#"\": 1}"}}}"#].concat()));
        assert_eq!(editor.expect(&uri, &["missing-field", "unknown-field"])[1]["range"]["end"]["character"], 4);
    }
    assert_eq!(editor.response(editor.start_request("no/such", json!({})))["error"]["code"], -32601);
    assert_eq!(editor.response(editor.start_request("textDocument/hover", json!({})))["error"]["code"], -32602);
}

#[test]
fn a_closed_documents_diagnostics_never_come_last() {
    let (_engine, home) = harbor(&[]);
    let editor = Editor::start(&home);
    let (uri, slow) = (editor.uri(TOOLSET), format!("{{\"x\": [{}1]}}", "1,".repeat(2000)));
    for _ in 0..100 {
        editor.open_as(&uri, &slow);
        editor.request("textDocument/hover", editor.at(&uri, "x"));
        editor.close(&uri);
        editor.expect(&editor.open_as(&uri, "{}"), &["missing-field"]);
        editor.close(&uri);
        eventually("no diagnostics", || {
            list(&editor.state.lock().published[&uri]["diagnostics"]).is_empty().then_some(())
        });
    }
}

#[test]
fn the_editors_own_uri_comes_back() {
    let (_engine, home) = harbor(&[]);
    home.write("a [é]/.sgpt/t.toolset", "{}");
    #[cfg(unix)]
    home.link("~/linked", "repo");
    let editor = Editor::start(&home);
    for uri in [
        editor.uri("") + "/a [é]/.sgpt/t.toolset",
        #[cfg(windows)]
        editor.uri(TOOLSET).replacen("C:", "c%3A", 1),
        #[cfg(unix)]
        editor.uri(home.path("~/linked/.sgpt/t.toolset")),
    ] {
        editor.expect(&editor.open_as(&uri, "{}"), &["missing-field"]);
    }
    assert_eq!(
        editor.request("textDocument/hover", editor.at(&editor.open_as("untitled:Untitled-1", "{}"), "{")),
        Value::Null
    );
}

#[test]
fn it_ends_on_exit_and_at_the_end_of_input_even_with_a_question_open() {
    let (_engine, home) = harbor(&[]);
    home.write(".sgpt.json", "{ai_service: 'harbor'}");
    for (steps, code) in [(&["shutdown", "exit"][..], 0), (&["exit"], 1), (&[], 1)] {
        let mut editor = Editor::start(&home);
        editor.state.lock().picks = None;
        // More open questions than the library's own loop has room for.
        (0..8).for_each(|_| _ = editor.execute("toolset.trust", json!({})));
        editor.hears("window/showMessageRequest", "Trust");
        (0..200).for_each(|_| editor.notify("$/setTrace", json!({ "value": "off" })));
        assert_eq!(list(&editor.request("toolset/list", json!({}))).len(), 1);
        steps.iter().for_each(|step| {
            if *step == "shutdown" { drop(editor.request(step, Value::Null)) } else { editor.notify(step, Value::Null) }
        });
        if steps.is_empty() {
            editor.close_input();
        }
        assert_eq!(eventually("the exit", || editor.child.try_wait().unwrap()).code(), Some(code));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_ends_with_the_editors_process_though_its_input_stays_open() {
    use std::io::{Read, Write};
    let (_engine, home) = harbor(&[]);
    let mut editor = home.command(&["lsp"]).spawn().unwrap();
    let mut server = home.command(&["lsp"]).spawn().unwrap();
    let initialize = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": { "processId": editor.id(), "capabilities": {} } });
    server.stdin.as_ref().unwrap().write_all(&frame(initialize.to_string().as_bytes())).unwrap();
    server.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    editor.kill().unwrap();
    assert_eq!(eventually("the exit", || server.try_wait().unwrap()).code(), Some(1));
    editor.wait().unwrap();
    server.wait().unwrap();
}

#[test]
fn hostile_input_gets_a_finding_and_the_server_goes_on() {
    let (_engine, home) = harbor(&["Pong"]);
    let editor = Editor::start(&home);
    let deep = editor.open_as(&editor.uri(".sgpt/deep.toolset"), &"[".repeat(500_000));
    assert_has(&editor.expect(&deep, &["wrong-type", "syntax"]).to_string(), "100 levels");
    let large = editor.open_as(&editor.uri(".sgpt/large.toolset"), &" ".repeat(9 << 20));
    assert_has(&editor.expect(&large, &["unreadable"]).to_string(), "the limit is 8 MiB");
    let configuration = editor.open(".sgpt.json");
    editor.replace(&configuration, "{}", "local f(x) = f(x) tailstrict; f(0)");
    editor.expect(&editor.open(TOOLSET), &["unknown-method"]);
    editor.expect(&configuration, &["jsonnet"]);
    editor.replace(&configuration, "local f(x) = f(x) tailstrict; f(0)", &"[".repeat(500_000));
    editor.expect(&configuration, &["jsonnet"]);
    editor.request("textDocument/completion", editor.at(&configuration, "["));
}
