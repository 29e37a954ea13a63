//! The record: one JSON event a line, only ever appended. `docs/chat.md` describes the format.

use super::model::{Call, Native, Usage};
use super::state::State;
use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub const VERSION: u32 = 1;

/// Calls are numbered from 0, in the order that `Replied` and `Manual` add them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Created {
        version: u32,
        workspace: PathBuf,
    },
    User {
        text: String,
    },
    Note {
        text: String,
    },
    /// The user agreed that these files may be sent.
    Confirmed {
        files: Vec<PathBuf>,
    },
    Replying {
        model: String,
    },
    Text {
        text: String,
    },
    Thought {
        text: String,
    },
    Replied {
        calls: Vec<Call>,
        usage: Usage,
        native: Option<Native>,
    },
    /// Also ends a reply that is under way, which the model then never sees again.
    Failed {
        reason: String,
    },
    /// Sums up the replies since the last one of these.
    TurnEnded {},
    /// A call that the user starts, without a model.
    Manual {},
    Presented {
        call: usize,
        destination: Destination,
        request: String,
        waits: bool,
    },
    /// On disk before the request is sent.
    Started {
        call: usize,
        request: String,
        by: Consent,
    },
    Finished {
        call: usize,
        ending: Ending,
        request: Option<String>,
        result: Box<RawValue>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub toolset: PathBuf,
    pub client: String,
    pub service: String,
    pub method: String,
    /// A digest of the address and the method.
    pub identity: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    Unasked,
    Approved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Ran {
        milliseconds: u64,
        failed: bool,
    },
    Discovered {
        service: String,
        tools: Vec<String>,
    },
    Rejected,
    Denied,
    Invalid,
    /// It was never sent, or was a read.
    Stopped,
    Unknown,
}

pub struct Record {
    path: PathBuf,
    pub state: State,
    /// How much of the file `state` holds.
    length: u64,
    /// Events in `state` that the disk has refused so far.
    backlog: Vec<u8>,
}

impl Record {
    pub fn create(path: &Path, workspace: &Path) -> anyhow::Result<Self> {
        let first = serde_json::to_string(&Event::Created { version: VERSION, workspace: workspace.into() })?;
        crate::workspace::disk::write(path, format!("{first}\n").as_bytes())?;
        Self::open(path)
    }

    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let mut record = Self { path: path.into(), state: State::default(), length: 0, backlog: Vec::new() };
        record.refresh().with_context(|| format!("{} cannot be read", path.display()))?;
        match record.state.version {
            VERSION => Ok(record),
            0 => bail!("{} is not a chat's record", path.display()),
            _ => bail!("{} was written by a newer version of toolset", path.display()),
        }
    }

    /// Takes in what another process has appended. Returns whether there was anything.
    pub fn refresh(&mut self) -> io::Result<bool> {
        let on_disk = self.path.metadata()?.len();
        if on_disk == self.length {
            return Ok(false);
        } else if on_disk < self.length || !self.backlog.is_empty() {
            (self.state, self.length, self.backlog) =
                (State { workspace: self.state.workspace.clone(), ..State::default() }, 0, Vec::new());
        }
        let (mut file, mut bytes) = (File::open(&self.path)?, Vec::new());
        file.seek(SeekFrom::Start(self.length))?;
        file.read_to_end(&mut bytes)?;
        // A last line without its end is being written, or was cut short by a crash.
        let whole = memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1);
        bytes[..whole]
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .for_each(|event| self.state.apply(event));
        self.length += whole as u64;
        Ok(whole > 0)
    }

    /// For what has already happened. If the disk refuses it, it stays in memory and is written with the next event.
    pub fn note(&mut self, event: Event) {
        self.queue(&event);
        self.state.apply(event);
        let _ = self.flush(false);
    }

    /// For what must not happen unless it is safely on disk.
    pub fn commit(&mut self, event: Event) -> anyhow::Result<()> {
        let before = self.backlog.len();
        self.queue(&event);
        let flushed = self.flush(true).inspect_err(|_| self.backlog.truncate(before));
        flushed.with_context(|| format!("Nothing was sent, because {} cannot be written", self.path.display()))?;
        self.state.apply(event);
        Ok(())
    }

    fn queue(&mut self, event: &Event) {
        if let Ok(line) = serde_json::to_vec(event) {
            self.backlog.extend(line);
            self.backlog.push(b'\n');
        }
    }

    pub fn flush(&mut self, sync: bool) -> io::Result<()> {
        if self.backlog.is_empty() {
            return Ok(());
        }
        let mut file = OpenOptions::new().write(true).open(&self.path)?;
        // Whatever lies past the last whole line is a torn one.
        let mut write = || {
            file.set_len(self.length)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(&self.backlog)?;
            if sync { file.sync_data() } else { Ok(()) }
        };
        write().inspect_err(|_| _ = file.set_len(self.length))?;
        self.length += std::mem::take(&mut self.backlog).len() as u64;
        Ok(())
    }
}
