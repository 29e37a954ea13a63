use super::{GET, Scene, path};
use crate::support::{Answer, Reply, assert_has, assert_lacks, eventually, list, protos};
use serde_json::json;

fn words(count: usize) -> String {
    (0..count).map(|index| format!("w{index} ")).collect()
}

#[test]
fn typing_during_a_stream_loses_nothing_and_doubles_nothing() {
    for (lies, in_reply) in [(false, false), (true, false), (false, true), (true, true)] {
        let (scene, (stream, reply)) = (Scene::new(), Reply::open());
        scene.send("Talk.", [reply]);
        stream.send(Reply::words("Start ")).unwrap();
        scene.editor.until(&scene.uri, "Start");
        let (mut edits, typed) = (0, std::sync::Arc::new(parking_lot::Mutex::new(String::new())));
        let keys = typed.clone();
        scene.editor.state.lock().lies = lies;
        scene.editor.state.lock().interference = Some(Box::new(move |state, uri| {
            edits += 1;
            if edits % 3 != 0 && edits < 40 {
                let text = &state.buffers[uri].1;
                let at = if in_reply { text.find("tart").unwrap() } else { text.len() };
                keys.lock().push('😀');
                state.edit(uri, &[(at..at, "😀")]);
            }
        }));
        for word in words(30).split_inclusive(' ') {
            stream.send(Reply::words(word)).unwrap();
            if word.ends_with("4 ") {
                scene.editor.until(&scene.uri, word.trim());
            }
        }
        stream.send(Reply::end("stop")).unwrap();
        let (text, typed) = (scene.idle("**Used:**"), typed.lock().clone());
        let (inside, draft) = if in_reply { (typed.as_str(), "") } else { ("", typed.as_str()) };
        let used = "> **Used:** 100 tokens in, 10 out · providers/openai/models/m";
        assert_eq!(
            text,
            format!(
                "@tool(\"//t\")\n\n## You\n\nTalk.\n\n## Assistant\n\nS{inside}tart {}\n\n{used}\n\n## You\n\n{draft}",
                words(30).trim()
            )
        );
    }
}

#[test]
fn an_edit_whose_change_is_reported_late_is_not_doubled() {
    let (scene, (stream, reply)) = (Scene::new(), Reply::open());
    scene.send("Talk.", [reply]);
    for word in ["Start", " now"] {
        stream.send(Reply::words(word)).unwrap();
        scene.editor.until(&scene.uri, word);
    }
    // Once the user has typed in the reply, its text no longer shows how much of it has arrived.
    scene.editor.replace(&scene.uri, "tart", "-tart");
    scene.editor.request("toolset/list", json!({}));
    scene.editor.state.lock().held = Some(Vec::new());
    stream.send(Reply::words(" one")).unwrap();
    scene.editor.until(&scene.uri, "one");
    let edits =
        || scene.editor.state.lock().heard.iter().filter(|message| message["method"] == "workspace/applyEdit").count();
    stream.send(Reply::words(" two")).unwrap();
    let before = edits();
    eventually("another attempt", || (edits() > before).then_some(()));
    scene.editor.state.lock().release();
    stream.send(Reply::end("stop")).unwrap();
    assert_has(&scene.idle("**Used:**"), "\nS-tart now one two\n");
}

#[test]
fn a_buffer_that_closes_in_mid_stream_catches_up_when_it_opens() {
    let (scene, (stream, reply)) = (Scene::new(), Reply::open());
    scene.send("Talk.", [reply]);
    stream.send(Reply::words("One `code")).unwrap();
    let saved = scene.editor.until(&scene.uri, "One") + "my next";
    scene.editor.close(&scene.uri);
    scene.editor.request("toolset/list", json!({}));
    [Reply::words("` two."), Reply::end("stop")].into_iter().for_each(|part| stream.send(part).unwrap());
    eventually("the saved file", || {
        std::fs::read_to_string(path(&scene.uri)).unwrap().contains("**Used:**").then_some(())
    });
    scene.editor.open_as(&scene.uri, &saved.replace('\n', "\r\n"));
    let text = scene.idle("**Used:**").replace('\r', "");
    assert!(text.matches("One `code` two.").count() == 1 && text.ends_with("## You\n\nmy next"), "{text}");
}

#[test]
fn an_edit_to_the_past_is_flagged_and_restored_but_white_space_is_no_edit() {
    let scene = Scene::new();
    let (editor, uri) = (&scene.editor, &scene.uri);
    scene.send("First.\n\n## Assistant\n\n## You\n```\nopen", [Reply::text("An answer.")]);
    let clean = scene.idle("**Used:**");
    assert_eq!(scene.model.request(0).1["messages"][1]["content"], "First.\n\n## Assistant\n\n## You\n```\nopen");
    editor.replace(uri, "An answer.", "An\n  answer.  \n");
    editor.expect(uri, &[]);
    editor.replace(uri, "answer.", "invention.");
    editor.expect(uri, &["edited-turn"]);
    scene.send("Second.", [Reply::text("Another.")]);
    assert_has(&scene.idle("Another."), "invention.");
    assert_lacks(&scene.model.request(1).1.to_string(), "invention");
    editor.replace(uri, "", "draft");
    editor.act(uri, "Second.\n\n", "Pick tools");
    eventually("the pick", || (!editor.text(uri).contains("@tool")).then_some(()));
    editor.act(uri, "open\n```\n\n## Assistant", "Restore");
    let restored = editor.until(uri, "An answer.").replace("  \n\n", "\n");
    assert!(
        restored.contains(clean.split_once("## You").unwrap().1.trim_end()) && restored.ends_with("draft"),
        "{restored}"
    );
    editor.expect(uri, &[]);
}

#[test]
fn thoughts_and_big_results_fold_and_the_model_gets_a_cut_result() {
    let scene = Scene::new();
    let boat = |count: usize| {
        Answer::of(protos::encode(
            protos::descriptor("harbor.v1.Boat"),
            &json!({ "crew": vec![json!({ "given_name": "n".repeat(100) }); count], "labels": { "last": "END" } }),
        ))
    };
    let mut sizes = [1000, 20_000].into_iter();
    scene.engine.answer(move |_| boat(sizes.next().unwrap()));
    let thinking = Reply::raw([
        Reply::delta(json!({ "reasoning_content": "Hm.\nYes." })),
        Reply::call(0, "a", GET.0, GET.1),
        Reply::end("tool_calls"),
    ]);
    scene.send("Go.", [thinking, Reply::calls(&[GET]), Reply::text("Many.")]);
    let text = scene.idle("Many.");
    let folded = scene.editor.request("toolset/chat", json!({ "uri": scene.uri }))["folded"].take();
    let first_lines: Vec<_> = list(&folded)
        .iter()
        .map(|fold| text.lines().nth(fold["startLine"].as_u64().unwrap() as usize).unwrap())
        .collect();
    assert_eq!(first_lines, ["> *Thought*", "#### Result · 3,007 lines"]);
    assert_eq!(text.matches("END").count(), 1);
    assert_has(
        &std::fs::read_to_string(toolset::chat::store::beside(&path(&scene.uri), "result-1.json")).unwrap(),
        "END",
    );
    assert!(
        scene
            .model
            .results()
            .iter()
            .all(|result| result.len() < 49_000 && result.contains("[Cut: this is the first 48,000 of"))
    );
}

#[test]
fn picking_a_tool_set_dials_it_and_a_chat_can_be_reopened_and_deleted() {
    let (engine, _model, home) = super::stage();
    let editor = crate::support::Editor::start(&home);
    let answer =
        editor.execute("toolset.chat.new", json!({ "uri": editor.uri("main.rs"), "quote": "## You\nfn main() {}" }));
    let uri = editor.open(path(answer["result"]["uri"].as_str().unwrap()));
    assert_eq!(editor.text(&uri), "## You\n\nFrom `main.rs`:\n\n```rs\n\\## You\nfn main() {}\n```\n\n");
    editor.expect(&uri, &[]);
    assert_eq!(engine.connections(), 0);
    editor.execute("toolset.chat.pickTools", json!({ "uri": uri, "tools": ["t"] }));
    assert!(editor.until(&uri, "@tool").starts_with("@tool(\"//t\")\n\n## You"));
    eventually("the dial", || (engine.connections() == 1).then_some(()));

    editor.state.lock().heard.clear();
    editor.execute("toolset.chat.open", json!({}));
    editor.hears("window/showDocument", &uri);
    editor.act(&uri, "", "Delete this chat");
    eventually("an empty folder", || {
        toolset::workspace::disk::entries(path(&uri).parent().unwrap()).is_empty().then_some(())
    });
}

#[test]
fn a_chat_file_in_a_repository_has_no_record_to_trust() {
    let scene = Scene::with_waiting_call();
    let planted = scene.home.write("x.chat.md", scene.editor.text(&scene.uri));
    std::fs::copy(toolset::chat::store::record_path(&path(&scene.uri)), toolset::chat::store::record_path(&planted))
        .unwrap();
    assert_has(
        &scene.editor.execute("toolset.call.approve", json!({ "uri": scene.editor.open(planted) }))["error"]
            .to_string(),
        "not one of your chats",
    );
}
