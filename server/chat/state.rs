//! What a record's events add up to.

pub use super::record::{Consent, Destination, Ending};

use super::model::{self, Native, Usage};
use super::record::Event;
use super::view::Piece;
use serde_json::value::RawValue;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct State {
    pub version: u32,
    pub workspace: PathBuf,
    pub items: Vec<Item>,
    /// Each item as it is shown, until it changes.
    pub(super) pieces: Vec<OnceLock<Option<Arc<Piece>>>>,
    /// The index of each call's item.
    pub(super) calls: Vec<usize>,
    pub discovered: Vec<String>,
    pub confirmed: HashSet<PathBuf>,
    /// What the replies since the last `TurnEnded` used, and their model.
    pub unbilled: Option<(String, Usage)>,
}

pub enum Item {
    User(String),
    Reply(Reply),
    Call(Box<Call>),
    Note(String),
    Failure(String),
    Used(String, Usage),
}

#[derive(Default)]
pub struct Reply {
    pub model: String,
    pub text: String,
    pub thought: String,
    /// The first reply to a message has a heading even while it is empty.
    pub is_first: bool,
    pub is_open: bool,
    pub is_complete: bool,
    pub native: Option<Native>,
}

#[derive(Default)]
pub struct Call {
    pub number: usize,
    /// `None` for one that the user started.
    pub asked: Option<model::Call>,
    pub destination: Option<Destination>,
    /// As it was first shown, and as it was last shown.
    pub presented: String,
    pub request: String,
    pub waits: bool,
    pub consent: Option<Consent>,
    pub ending: Option<(Ending, Box<RawValue>)>,
}

impl Call {
    pub fn is_waiting(&self) -> bool {
        self.waits && self.consent.is_none() && self.ending.is_none()
    }
}

impl State {
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Created { version, workspace } => (self.version, self.workspace) = (version, workspace),
            Event::User { text } => self.push(Item::User(text)),
            Event::Note { text } => self.push(Item::Note(text)),
            Event::Confirmed { files } => self.confirmed.extend(files),
            Event::Replying { model } => {
                let is_first = !matches!(
                    self.items.iter().rfind(|item| matches!(item, Item::User(_) | Item::Reply(_))),
                    Some(Item::Reply(_))
                );
                self.push(Item::Reply(Reply { model, is_first, is_open: true, ..Reply::default() }));
            }
            Event::Text { text } => self.in_reply(|reply| reply.text += &text),
            Event::Thought { text } => self.in_reply(|reply| reply.thought += &text),
            Event::Replied { calls, usage, native } => {
                let (mut model, earlier) = self.unbilled.take().unwrap_or_default();
                self.in_reply(|reply| {
                    (reply.is_open, reply.is_complete, reply.native, model) = (false, true, native, reply.model.clone())
                });
                self.unbilled =
                    Some((model, Usage { input: earlier.input + usage.input, output: earlier.output + usage.output }));
                calls.into_iter().for_each(|call| self.add_call(Some(call)));
            }
            Event::Failed { reason } => {
                self.in_reply(|reply| reply.is_open = false);
                self.push(Item::Failure(reason));
            }
            Event::TurnEnded {} => {
                self.unbilled.take().into_iter().for_each(|(model, usage)| self.push(Item::Used(model, usage)))
            }
            Event::Manual {} => self.add_call(None),
            Event::Presented { call, destination, request, waits } => {
                self.in_call(call, |call| {
                    (call.destination, call.presented, call.request, call.waits) =
                        (Some(destination), request.clone(), request, waits)
                });
            }
            Event::Started { call, request, by } => {
                self.in_call(call, |call| (call.request, call.consent) = (request, Some(by)))
            }
            Event::Finished { call, ending, request, result } => {
                if let Ending::Discovered { tools, .. } = &ending {
                    let new: Vec<_> = tools.iter().filter(|tool| !self.discovered.contains(tool)).cloned().collect();
                    self.discovered.extend(new);
                }
                self.in_call(call, |call| {
                    (call.request, call.ending) =
                        (request.unwrap_or_else(|| call.request.clone()), Some((ending, result)))
                });
            }
        }
    }

    fn push(&mut self, item: Item) {
        self.items.push(item);
        self.pieces.push(OnceLock::new());
    }

    fn add_call(&mut self, asked: Option<model::Call>) {
        self.calls.push(self.items.len());
        self.push(Item::Call(Box::new(Call { number: self.calls.len() - 1, asked, ..Call::default() })));
    }

    fn in_reply(&mut self, change: impl FnOnce(&mut Reply)) {
        if let (Some(Item::Reply(reply @ Reply { is_open: true, .. })), Some(piece)) =
            (self.items.last_mut(), self.pieces.last_mut())
        {
            change(reply);
            piece.take();
        }
    }

    fn in_call(&mut self, number: usize, change: impl FnOnce(&mut Call)) {
        if let Some(&index) = self.calls.get(number)
            && let Item::Call(call) = &mut self.items[index]
        {
            change(call);
            self.pieces[index].take();
        }
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        (0..self.calls.len()).filter_map(|number| self.call(number))
    }

    pub fn call(&self, number: usize) -> Option<&Call> {
        if let Item::Call(call) = &self.items[*self.calls.get(number)?] { Some(call) } else { None }
    }

    pub fn call_count(&self) -> usize {
        self.calls.len()
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Call> {
        self.calls().filter(|call| call.is_waiting())
    }

    /// How many messages and calls there are.
    pub fn milestone(&self) -> usize {
        self.calls.len() + self.items.iter().filter(|item| matches!(item, Item::User(_))).count()
    }

    pub fn is_replying(&self) -> bool {
        matches!(self.items.last(), Some(Item::Reply(Reply { is_open: true, .. })))
    }

    /// Whether the model has yet to answer a message, or the results of its calls.
    pub fn is_owed_a_reply(&self) -> bool {
        let owes = |item: &Item| match item {
            Item::User(_) => Some(true),
            Item::Call(call) => call.asked.is_some().then_some(true),
            Item::Reply(reply) => reply.is_complete.then_some(false),
            _ => None,
        };
        self.items.iter().rev().find_map(owes).unwrap_or(false) && self.calls().all(|call| call.ending.is_some())
    }

    pub fn has_note(&self, text: &str) -> bool {
        self.items.iter().any(|item| matches!(item, Item::Note(note) if note == text))
    }
}
