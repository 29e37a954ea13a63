//! A scripted model server.

use parking_lot::Mutex;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};

/// One HTTP response. Its parts are written as they come, until every sender is gone.
pub struct Reply {
    head: String,
    parts: mpsc::Receiver<String>,
}

impl Reply {
    pub const DONE: &str = "data: [DONE]\n\n";

    pub fn open() -> (mpsc::Sender<String>, Self) {
        let (sender, parts) = mpsc::channel();
        (sender, Self { head: "200 OK\r\ncontent-type: text/event-stream".into(), parts })
    }

    pub fn raw(parts: impl IntoIterator<Item = String>) -> Self {
        let (sender, reply) = Self::open();
        parts.into_iter().for_each(|part| sender.send(part).unwrap());
        reply
    }

    pub fn delta(delta: Value) -> String {
        format!("data: {}\n\n", json!({ "choices": [{ "delta": delta }] }))
    }

    pub fn words(text: &str) -> String {
        Self::delta(json!({ "content": text }))
    }

    pub fn end(reason: &str) -> String {
        let usage = json!({ "choices": [], "usage": { "prompt_tokens": 100, "completion_tokens": 10 } });
        format!(
            "data: {}\n\ndata: {usage}\n\n{}",
            json!({ "choices": [{ "delta": {}, "finish_reason": reason }] }),
            Self::DONE
        )
    }

    pub fn call(index: usize, id: &str, name: &str, arguments: &str) -> String {
        let (first, rest) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
        Self::delta(
            json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": first } }] }),
        ) + &Self::delta(json!({ "tool_calls": [{ "index": index, "function": { "arguments": rest } }] }))
    }

    pub fn text(text: &str) -> Self {
        Self::raw(text.split_inclusive(' ').map(Self::words).chain([Self::end("stop")]))
    }

    pub fn calls(calls: &[(&str, &str)]) -> Self {
        Self::raw(
            calls
                .iter()
                .enumerate()
                .map(|(index, (name, arguments))| Self::call(index, &format!("c{index}"), name, arguments))
                .chain([Self::end("tool_calls")]),
        )
    }

    /// `head` is a status line, with any headers.
    pub fn error(head: &str, message: &str) -> Self {
        Self { head: head.into(), ..Self::raw([json!({ "error": { "message": message } }).to_string()]) }
    }
}

pub struct Model {
    pub url: String,
    script: mpsc::Sender<Reply>,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Model {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, (script, replies), requests) =
            (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel(), Arc::<Mutex<Vec<_>>>::default());
        let seen = requests.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let Some(request) = read(&socket) else { continue };
                seen.lock().push(request);
                let reply = replies.try_recv().unwrap_or_else(|_| Reply::error("400 No", "the script has ended"));
                std::thread::spawn(move || write(socket, reply));
            }
        });
        Self { url, script, requests }
    }

    pub fn say(&self, replies: impl IntoIterator<Item = Reply>) {
        replies.into_iter().for_each(|reply| self.script.send(reply).unwrap());
    }

    pub fn count(&self) -> usize {
        self.requests.lock().len()
    }

    /// The head and the body of a request.
    pub fn request(&self, index: usize) -> (String, Value) {
        super::eventually("a request to the model", || self.requests.lock().get(index).cloned())
    }

    /// What the last request gave as tool results.
    pub fn results(&self) -> Vec<String> {
        let (_, body) = self.request(self.count() - 1);
        super::list(&body["messages"])
            .iter()
            .filter(|message| message["role"] == "tool")
            .map(|message| message["content"].as_str().unwrap().into())
            .collect()
    }
}

fn read(socket: &TcpStream) -> Option<(String, Value)> {
    let (mut reader, mut head) = (BufReader::new(socket), String::new());
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|count| *count > 0)?;
    }
    let mut body = vec![0; head.lines().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some((head, serde_json::from_slice(&body).ok()?))
}

fn write(mut socket: TcpStream, reply: Reply) -> std::io::Result<()> {
    socket.set_nodelay(true)?;
    write!(socket, "HTTP/1.1 {}\r\nconnection: close\r\n\r\n", reply.head)?;
    reply.parts.into_iter().try_for_each(|part| socket.write_all(part.as_bytes()))
}
