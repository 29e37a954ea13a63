mod editor;
mod engine;
mod fixture;
mod home;
mod model;
pub mod protos;

pub use editor::Editor;
pub use engine::{Answer, Engine, Quirks};
pub use fixture::Fixture;
pub use home::{Home, toolset};
pub use model::{Model, Reply};

use std::net::TcpListener;
use std::time::{Duration, Instant};

/// The deadline only turns a hang into a failure; nothing here measures speed.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now()
        + Duration::from_secs(std::env::var("PATIENCE_SECONDS").map_or(60, |seconds| seconds.parse().unwrap()));
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A port that was just closed stays taken while another test's child process is starting.
pub fn listen(port: u16) -> TcpListener {
    eventually("a free port", || TcpListener::bind(("127.0.0.1", port)).ok())
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

pub fn path(uri: &str) -> std::path::PathBuf {
    url::Url::parse(uri).unwrap().to_file_path().unwrap()
}

pub fn list(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The string at `key` in each item of a list.
pub fn strings<'a>(value: &'a serde_json::Value, key: &str) -> Vec<&'a str> {
    list(value).iter().map(|item| item[key].as_str().unwrap()).collect()
}
