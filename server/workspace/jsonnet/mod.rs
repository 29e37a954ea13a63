//! Evaluates Jsonnet in a child process, since an evaluation cannot be interrupted and may never end.

mod child;
mod errors;

pub use child::serve;

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// The hidden subcommand that runs [`serve`].
pub const COMMAND: &str = "evaluate-jsonnet";
const TIME_LIMIT: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
struct Job {
    path: PathBuf,
    text: String,
    /// If set, the environment is empty and no file outside this folder is read.
    confined_to: Option<PathBuf>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Evaluation {
    pub json: String,
    /// A message, and the bytes of the file that it is about.
    pub error: Option<(String, usize, usize)>,
    /// The variables that were asked for, with their values.
    pub variables: BTreeMap<String, String>,
    /// The files that were asked for, with the text of those that were read as data.
    pub files: BTreeMap<PathBuf, String>,
    /// Whether a variable or a file was withheld.
    pub is_blind: bool,
}

pub fn evaluate(program: &Path, path: &Path, text: &str, confined_to: Option<&Path>) -> Evaluation {
    // Plain JSON is its own value.
    if crate::syntax::json::parse(text).1.is_empty() {
        return Evaluation { json: text.into(), ..Evaluation::default() };
    }
    let job = Job { path: path.into(), text: text.into(), confined_to: confined_to.map(Into::into) };
    run(program, &job).unwrap_or_else(|error| Evaluation {
        error: Some((format!("Evaluation {error}."), 0, 0)),
        ..Evaluation::default()
    })
}

fn run(program: &Path, job: &Job) -> anyhow::Result<Evaluation> {
    let mut command = Command::new(program);
    command.arg(COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(|error| anyhow::anyhow!("could not start: {error}"))?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let (sender, receiver) = std::sync::mpsc::channel();
    let job = serde_json::to_vec(job)?;
    std::thread::spawn(move || {
        let mut answer = Vec::new();
        let _ = input.write_all(&job);
        drop(input);
        let _ = output.take(64 << 20).read_to_end(&mut answer);
        sender.send(answer)
    });
    let answer = receiver.recv_timeout(TIME_LIMIT);
    let _ = child.kill();
    let _ = child.wait();
    let answer = answer.map_err(|_| {
        anyhow::anyhow!("was stopped after {} seconds: the Jsonnet may never end", TIME_LIMIT.as_secs())
    })?;
    serde_json::from_slice(&answer)
        .map_err(|_| anyhow::anyhow!("ran out of memory: the Jsonnet is too large or too deeply nested"))
}
