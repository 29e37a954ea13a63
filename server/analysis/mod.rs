//! What the editor and the command line say about a file: functions of a [`Snapshot`]. No LSP types, no network.

pub mod actions;
pub mod commands;
pub mod completion;
pub mod diagnostics;
pub mod expansion;
pub mod hints;
pub mod hover;
mod knowledge;
pub mod method;
pub mod navigation;
pub mod outline;
mod snapshot;
mod thing;
mod waiting;

pub use knowledge::{Knowledge, Need};
pub use snapshot::{FileKind, Live, Snapshot};
pub use waiting::{ChatFacts, Waiting};
