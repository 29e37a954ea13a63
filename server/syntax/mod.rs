//! Text to spanned trees, recovering from errors. No I/O.

pub mod address;
mod code;
pub mod directives;
mod finding;
pub mod format;
pub mod inert;
pub mod json;
pub mod mask;
pub mod position;
pub mod selector;
mod span;
pub mod timeline;
pub mod toolset;
pub mod wording;

pub use code::{Code, Severity};
pub use finding::{Action, Edit, Finding, Findings, Fix};
pub use span::{Span, Text};
