//! Commands that follow each other faster than they are carried out.

use super::Scene;
use crate::support::{Home, Reply};
use serde_json::json;
use toolset::chat::Intent;
use toolset::chat::state::Item;
use toolset::host::{Host, NewChat};

#[test]
fn a_message_is_sent_once_however_often_it_is_clicked() {
    let scene = Scene::new();
    let send = json!({ "command": "toolset.chat.send", "arguments": [{ "uri": scene.uri }] });
    for round in 1..=20 {
        let (message, reply) = (format!("Hi {round}."), format!("Hello {round}."));
        scene.model.say([Reply::text(&reply)]);
        scene.editor.replace(&scene.uri, "", &message);
        (0..3).for_each(|_| _ = scene.editor.start_request("workspace/executeCommand", send.clone()));
        assert_eq!((scene.idle(&reply).matches(&message).count(), scene.model.count()), (1, round));
    }
}

#[test]
fn an_order_is_for_the_chat_as_it_stood_however_late_its_task_starts() {
    let home = Home::new();
    let (host, runtime) = (Host::new(home.environment()), tokio::runtime::Runtime::new().unwrap());
    let chat = runtime.block_on(host.new_chat(&home.path(""), NewChat::default())).unwrap();
    let act = |order| runtime.block_on(host.act(&chat, order, |_| Box::pin(async { true }))).unwrap();
    let messages = || chat.record().state.items.iter().filter(|item| matches!(item, Item::User(_))).count();

    let [send, stop] = [chat.order_draft("## You\n\nNever mind."), chat.order(Intent::Stop)];
    act(stop);
    act(send);
    assert_eq!(messages(), 0, "a stop ends the message before it");

    let [first, second] = [(); 2].map(|()| chat.order_draft("## You\n\nHi."));
    act(first);
    act(second);
    assert_eq!(messages(), 1, "the second click is for a message that has gone");
}
