//! An editor that drives the real binary over stdio, with buffers of its own.

use super::{Home, assert_has, eventually, list, strings};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin};
use std::sync::Arc;

type Interference = Box<dyn FnMut(&mut State, &str) + Send>;

#[derive(Default)]
pub struct State {
    input: Option<ChildStdin>,
    next_id: u64,
    pub responses: HashMap<String, Value>,
    pub buffers: HashMap<String, (i64, String)>,
    pub published: HashMap<String, Value>,
    /// Every notification and request from the server.
    pub heard: Vec<Value>,
    /// What to pick in a question, by the start of its title. `None` leaves questions open.
    pub picks: Option<String>,
    /// Runs just before an edit is applied, as a user's keystroke can.
    pub interference: Option<Interference>,
    /// Neovim says that it applied an edit which it skipped as stale.
    pub lies: bool,
    pub counts_bytes: bool,
    /// While this is set, changes are kept back, as by an editor that is slow to report them.
    pub held: Option<Vec<Value>>,
}

pub struct Editor {
    pub child: Child,
    pub state: Arc<Mutex<State>>,
    pub capabilities: Value,
    root: PathBuf,
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let ends =
        text.match_indices(['\r', '\n']).filter(|(at, _)| !text[*at..].starts_with("\r\n")).map(|(at, _)| at + 1);
    std::iter::once(0).chain(ends)
}

impl State {
    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.iter_mut().for_each(|input| _ = input.write_all(bytes));
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn position(&self, text: &str, offset: usize) -> Value {
        let (line, start) = line_starts(text).take_while(|start| *start <= offset).enumerate().last().unwrap();
        json!({ "line": line, "character": if self.counts_bytes { offset - start } else { text[start..offset].encode_utf16().count() } })
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        let start = line_starts(text).nth(position["line"].as_u64().unwrap() as usize).unwrap();
        let (mut offset, mut left) = (start, position["character"].as_u64().unwrap() as usize);
        while left > 0 {
            let next = text[offset..].chars().next().unwrap();
            (offset, left) =
                (offset + next.len_utf8(), left - if self.counts_bytes { next.len_utf8() } else { next.len_utf16() });
        }
        offset
    }

    pub fn span(&self, text: &str, range: &Value) -> std::ops::Range<usize> {
        self.offset(text, &range["start"])..self.offset(text, &range["end"])
    }

    /// The ranges are of the text before any of the edits, in order.
    pub fn edit(&mut self, uri: &str, edits: &[(std::ops::Range<usize>, &str)]) {
        let (version, mut text) = self.buffers[uri].clone();
        let mut changes = Vec::new();
        for (range, new) in edits.iter().rev() {
            changes.push(json!({ "range": { "start": self.position(&text, range.start), "end": self.position(&text, range.end) }, "text": new }));
            text.replace_range(range.clone(), new);
        }
        self.buffers.insert(uri.into(), (version + 1, text));
        let change = json!({ "method": "textDocument/didChange", "params": { "textDocument": { "uri": uri, "version": version + 1 }, "contentChanges": changes } });
        match &mut self.held {
            Some(held) => held.push(change),
            None => self.send(change),
        }
    }

    pub fn release(&mut self) {
        self.held.take().into_iter().flatten().for_each(|change| self.send(change));
    }

    pub fn apply(&mut self, edit: &Value) -> bool {
        for change in list(&edit["documentChanges"]).iter().filter(|change| change["kind"].is_null()) {
            let uri = change["textDocument"]["uri"].as_str().unwrap();
            if let Some(mut interference) = self.interference.take() {
                interference(self, uri);
                self.interference = Some(interference);
            }
            let Some((_, text)) =
                self.buffers.get(uri).filter(|(version, _)| change["textDocument"]["version"] == *version).cloned()
            else {
                return self.lies;
            };
            let edits: Vec<_> = list(&change["edits"])
                .iter()
                .map(|edit| (self.span(&text, &edit["range"]), edit["newText"].as_str().unwrap()))
                .collect();
            self.edit(uri, &edits);
        }
        true
    }

    fn receive(&mut self, message: Value) {
        let (params, id) = (&message["params"], &message["id"]);
        let result = match message["method"].as_str() {
            None => return drop(self.responses.insert(id.to_string(), message)),
            Some("textDocument/publishDiagnostics") => {
                return drop(self.published.insert(params["uri"].as_str().unwrap().into(), params.clone()));
            }
            Some("workspace/applyEdit") => Some(json!({ "applied": self.apply(&params["edit"]) })),
            Some("window/showDocument") => Some(json!({ "success": true })),
            Some("window/showMessageRequest") => self.picks.as_ref().map(|pick| {
                json!(
                    list(&params["actions"]).iter().find(|action| action["title"].as_str().unwrap().starts_with(pick))
                )
            }),
            Some(_) => Some(Value::Null),
        };
        if let Some(result) = result.filter(|_| !id.is_null()) {
            self.send(json!({ "id": id, "result": result }));
        }
        self.heard.push(message);
    }
}

impl Editor {
    pub fn start(home: &Home) -> Self {
        Self::with(home, &[""], json!({}))
    }

    pub fn with(home: &Home, folders: &[&str], more: Value) -> Self {
        let mut child = home.command(&["lsp", "--stdio"]).spawn().unwrap();
        let state =
            Arc::new(Mutex::new(State { input: child.stdin.take(), picks: Some(String::new()), ..State::default() }));
        let (mut output, shared, (sender, messages)) =
            (BufReader::new(child.stdout.take().unwrap()), state.clone(), std::sync::mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).is_ok_and(|count| count > 0) {
                let mut body = vec![
                    0;
                    std::mem::take(&mut header)
                        .trim()
                        .trim_start_matches("Content-Length: ")
                        .parse::<usize>()
                        .unwrap()
                        + 2
                ];
                output
                    .read_exact(&mut body)
                    .ok()
                    .and_then(|()| sender.send(serde_json::from_slice(&body).unwrap()).ok());
            }
        });
        std::thread::spawn(move || messages.into_iter().for_each(|message| shared.lock().receive(message)));
        let mut capabilities = json!({
            "workspace": { "workspaceEdit": { "documentChanges": true, "resourceOperations": ["rename"] } },
            "window": { "showDocument": { "support": true }, "workDoneProgress": true },
        });
        toolset::workspace::configuration::merge(&mut capabilities, more);
        let mut editor = Self { child, state, capabilities: Value::Null, root: home.path("") };
        let folders: Value =
            folders.iter().map(|folder| json!({ "uri": editor.uri(home.path(folder)), "name": folder })).collect();
        editor.capabilities = editor
            .request("initialize", json!({ "capabilities": capabilities, "workspaceFolders": folders }))["capabilities"]
            .take();
        editor.state.lock().counts_bytes = editor.capabilities["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: impl AsRef<Path>) -> String {
        url::Url::from_file_path(self.root.join(path)).unwrap().into()
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.state.lock().send(json!({ "method": method, "params": params }));
    }

    pub fn start_request(&self, method: &str, params: Value) -> u64 {
        let mut state = self.state.lock();
        state.next_id += 1;
        let id = state.next_id;
        state.send(json!({ "id": id, "method": method, "params": params }));
        id
    }

    #[track_caller]
    pub fn response(&self, id: impl ToString) -> Value {
        eventually("a response", || self.state.lock().responses.remove(&id.to_string()))
    }

    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Value {
        let mut response = self.response(self.start_request(method, params));
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// The whole response, which may be an error.
    pub fn execute(&self, command: &str, argument: Value) -> Value {
        self.response(
            self.start_request("workspace/executeCommand", json!({ "command": command, "arguments": [argument] })),
        )
    }

    pub fn open(&self, path: impl AsRef<Path>) -> String {
        self.open_as(&self.uri(&path), &std::fs::read_to_string(self.root.join(path)).unwrap())
    }

    pub fn open_as(&self, uri: &str, text: &str) -> String {
        let mut state = self.state.lock();
        state.buffers.insert(uri.into(), (1, text.into()));
        state.published.remove(uri);
        state.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": uri, "languageId": "", "version": 1, "text": text } } }));
        uri.into()
    }

    pub fn close(&self, uri: &str) {
        self.state.lock().buffers.remove(uri);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    pub fn close_input(&self) {
        self.state.lock().input.take();
    }

    pub fn text(&self, uri: &str) -> String {
        self.state.lock().buffers[uri].1.clone()
    }

    /// Replaces the last `old`. An empty one stands at the end.
    #[track_caller]
    pub fn replace(&self, uri: &str, old: &str, new: &str) {
        let mut state = self.state.lock();
        let start = state.buffers[uri].1.rfind(old).expect("the text to replace");
        state.edit(uri, &[(start..start + old.len(), new)]);
    }

    /// Parameters for the place just after the last `before`.
    #[track_caller]
    pub fn at(&self, uri: &str, before: &str) -> Value {
        let text = self.text(uri);
        assert_has(&text, before);
        let position = self.state.lock().position(&text, text.rfind(before).unwrap() + before.len());
        json!({ "textDocument": { "uri": uri }, "position": position, "range": { "start": position, "end": position }, "context": { "diagnostics": [], "triggerKind": 1, "includeDeclaration": false } })
    }

    /// Waits until the diagnostics of the buffer's current version have these codes.
    #[track_caller]
    pub fn expect(&self, uri: &str, codes: &[&str]) -> Value {
        eventually(&format!("{codes:?}"), || {
            let state = self.state.lock();
            let published =
                state.published.get(uri).filter(|published| published["version"] == state.buffers[uri].0)?;
            (strings(&published["diagnostics"], "code") == codes).then(|| published["diagnostics"].clone())
        })
    }

    #[track_caller]
    pub fn until(&self, uri: &str, part: &str) -> String {
        let mut last = Last(String::new());
        eventually(part, || {
            last.0 = self.text(uri);
            last.0.contains(part).then(|| last.0.clone())
        })
    }

    /// Waits for a message of `method` that mentions `part`, and gives its parameters.
    #[track_caller]
    pub fn hears(&self, method: &str, part: &str) -> Value {
        let is_it = |message: &&Value| message["method"] == method && message["params"].to_string().contains(part);
        eventually(part, || Some(self.state.lock().heard.iter().find(is_it)?["params"].clone()))
    }

    /// Waits for the code action whose title starts with `title`, at the last `before`, and does what it says.
    #[track_caller]
    pub fn act(&self, uri: &str, before: &str, title: &str) -> Value {
        let offered = || {
            list(&self.request("textDocument/codeAction", self.at(uri, before)))
                .iter()
                .find(|action| action["title"].as_str().unwrap().starts_with(title))
                .cloned()
        };
        let action = eventually(title, offered);
        assert!(self.state.lock().apply(&action["edit"]));
        action["command"]["command"]
            .as_str()
            .map_or(action.clone(), |command| self.execute(command, action["command"]["arguments"][0].clone()))
    }
}

/// Shows what the buffer held when a wait failed.
struct Last(String);

impl Drop for Last {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The buffer:\n{}", self.0);
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
