//! Chats over stdio, with a scripted model.

mod ai_service;
mod buffer;
mod clicks;
mod demo;
mod faults;
mod providers;
mod review;
mod terminal;

use crate::support::{Editor, Engine, Home, Model, Reply, eventually, path};
use serde_json::{Value, json};

const SCRAP: (&str, &str) = ("Harbor_ScrapBoat", r#"{"name": "boats/9"}"#);
const GET: (&str, &str) = ("Harbor_GetBoat", r#"{"name": "boats/2"}"#);
const WAITING: &str = "waiting for review";

struct Scene {
    engine: Engine,
    model: Model,
    home: Home,
    editor: Editor,
    uri: String,
}

/// The harbor, with three methods offered at once and `Ping` behind discovery.
pub fn stage() -> (Engine, Model, Home) {
    let (engine, model) = (Engine::harbor(), Model::start());
    let mut home = Home::with_client(&engine.url());
    home.set("OPENAI_BASE_URL", &format!("{}/v1", model.url));
    home.set("OPENAI_API_KEY", "sk-provider-key");
    home.configure(json!({ "chat": { "default_model": "providers/openai/models/m" } }));
    let entries = json!([
        { "service_full_name": "harbor.v1.Harbor", "method_names": ["GetBoat", "ScrapBoat", "Ping"], "discovered_method_names": ["GetBoat", "ScrapBoat"] },
        { "service_full_name": "harbor.v1.Types", "method_names": ["Plain"], "discovered_method_names": ["Plain"] },
    ]);
    home.write(".sgpt/t.toolset", json!({ "engine_service": "harbor", "tool_sets": entries }).to_string());
    (engine, model, home)
}

/// Starts a chat from the code action on a file, and opens it as the server asks.
fn new_chat(editor: &Editor, file: &str) -> String {
    let answer = editor.act(&editor.open(file), "", "Chat with this");
    let uri = answer["result"]["uri"].as_str().unwrap();
    editor.hears("window/showDocument", uri);
    editor.open(path(uri))
}

impl Scene {
    fn new() -> Self {
        Self::of(stage(), ".sgpt/t.toolset")
    }

    fn of((engine, model, home): (Engine, Model, Home), file: &str) -> Self {
        let editor = Editor::start(&home);
        Self { uri: new_chat(&editor, file), engine, model, home, editor }
    }

    /// Up to a waiting `ScrapBoat`.
    fn with_waiting_call() -> Self {
        let scene = Self::new();
        scene.send("Scrap it.", [Reply::calls(&[SCRAP])]);
        scene.idle(WAITING);
        scene
    }

    fn send(&self, message: &str, replies: impl IntoIterator<Item = Reply>) {
        self.model.say(replies);
        self.editor.replace(&self.uri, "", message);
        self.editor.act(&self.uri, "", "Send");
    }

    fn execute(&self, command: &str, mut argument: Value) -> Value {
        argument["uri"] = self.uri.as_str().into();
        self.editor.execute(command, argument)
    }

    #[track_caller]
    fn rest(&self) {
        eventually("an idle chat", || {
            (self.editor.request("toolset/chat", json!({ "uri": self.uri }))["busy"] == false).then_some(())
        });
    }

    /// The buffer, once it holds `part` and the chat has nothing more to do or to write.
    #[track_caller]
    fn idle(&self, part: &str) -> String {
        self.editor.until(&self.uri, part);
        self.rest();

        let view = toolset::chat::Chat::open(&path(&self.uri), &self.home.root).unwrap().view();
        let last = view.last().unwrap();
        eventually("the last section", || {
            Some(self.editor.text(&self.uri)).filter(|text| {
                text.matches(&last.heading).count() >= view.iter().filter(|piece| piece.heading == last.heading).count()
            })
        })
    }

    fn sent(&self) -> Vec<String> {
        self.engine
            .calls()
            .into_iter()
            .map(|call| format!("{} {}", call.method, String::from_utf8_lossy(call.body.get(2..).unwrap_or_default())))
            .collect()
    }

    /// Kills the server, and opens `text` in a new one.
    fn restart(&mut self, text: &str) {
        self.editor.child.kill().unwrap();
        self.editor.child.wait().unwrap();
        self.editor = Editor::start(&self.home);
        self.editor.open_as(&self.uri, text);
    }
}
