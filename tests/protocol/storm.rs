use super::{TOOLSET, harbor};
use crate::support::{Editor, list};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

const PIECES: [&str; 20] = [
    "\"",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\n",
    "\r\n",
    "\r",
    "😀",
    "é",
    "\u{2028}",
    " ",
    "\\",
    "@tool(\"//t\")",
    "\"method_names\": [",
    "\"GetBoat\"",
    "## You\n",
    "\"field_mask\": \"a.b\"",
];
const REQUESTS: [&str; 12] = [
    "hover",
    "completion",
    "codeAction",
    "inlayHint",
    "codeLens",
    "definition",
    "references",
    "prepareRename",
    "documentSymbol",
    "documentLink",
    "foldingRange",
    "diagnostic",
];

fn resident_bytes(editor: &Editor) -> usize {
    std::fs::read_to_string(format!("/proc/{}/statm", editor.child.id()))
        .unwrap()
        .split(' ')
        .nth(1)
        .unwrap()
        .parse::<usize>()
        .unwrap()
        * 4096
}

#[test]
fn ten_thousand_edits_among_requests_leave_both_sides_with_one_text() {
    let (_engine, home) = harbor(&["GetBoat", "Ping"]);
    let (editor, mut random) = (Editor::start(&home), TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]));
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let seed = home.read(TOOLSET);
    let uris = [TOOLSET, ".sgpt/r.role.md", "toolset.toml"].map(|name| editor.open_as(&editor.uri(name), &seed));
    let mut sizes = Vec::new();
    for _round in 0..10 {
        let mut open = Vec::new();
        for _ in 0..1000 {
            let uri = &uris[below(uris.len())];
            let text = editor.text(uri);
            let place = |offset: usize| {
                Some(text.floor_char_boundary(offset))
                    .map(|at| at - usize::from(text[..at].ends_with('\r') && text[at..].starts_with('\n')))
                    .unwrap()
            };
            let start = place(below(text.len() + 1));
            editor.state.lock().edit(uri, &[(start..place(start + below(12)).max(start), PIECES[below(PIECES.len())])]);
            // Positions that do not exist, inside characters, and reversed.
            let [from, to] = [(); 2].map(|()| json!({ "line": below(12), "character": below(60) }));
            let params = json!({ "textDocument": { "uri": uri }, "position": from, "range": { "start": from, "end": to }, "context": { "diagnostics": [], "triggerKind": 1, "includeDeclaration": true } });
            match below(100) {
                0 => {
                    editor.close(uri);
                    editor.open_as(uri, &seed);
                }
                1..=4 => editor.notify("$/cancelRequest", json!({ "id": open.last().unwrap_or(&0) })),
                5..=34 => open
                    .push(editor.start_request(&format!("textDocument/{}", REQUESTS[below(REQUESTS.len())]), params)),
                _ => {}
            }
        }
        for response in open.into_iter().map(|id| editor.response(id)) {
            assert!(response["error"].is_null() || response["error"]["code"] == -32800, "{response}");
        }
        sizes.extend(cfg!(target_os = "linux").then(|| resident_bytes(&editor)));
    }
    for uri in &uris {
        let everything = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1 << 20, "character": 0 } });
        let actions = editor.request(
            "textDocument/codeAction",
            json!({ "textDocument": { "uri": uri }, "range": everything, "context": { "diagnostics": [] } }),
        );
        let quote = list(&actions).iter().find_map(|action| action["command"]["arguments"][0]["quote"].as_str());
        assert_eq!(quote, Some(editor.text(uri).as_str()));
    }
    assert!(sizes.last().is_none_or(|last: &usize| *last < sizes[2] + (16 << 20)), "memory grew: {sizes:?}");
}
