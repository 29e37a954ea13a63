//! The record as Markdown, and the edits that keep a buffer in step with it.

mod align;
mod mirror;
mod render;

pub use mirror::Mirror;
pub use render::{MAX_SHOWN_BYTES, pieces, request_text};

use super::state::Destination;
use crate::syntax::timeline::Kind;

/// One section of the timeline, as the record has it.
#[derive(Debug)]
pub struct Piece {
    /// The index of the item that it shows, which never changes.
    pub item: usize,
    pub kind: Kind,
    pub heading: String,
    /// With the line breaks that part it from the heading.
    pub body: String,
    /// What the buffer held before: a message as it was typed, or a request as it was first shown.
    pub former: Option<String>,
    /// The call's number and destination, while it waits.
    pub waiting: Option<(usize, Destination)>,
}
