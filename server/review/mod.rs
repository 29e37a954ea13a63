//! The one path from a tool set to tools, and from a model's arguments through policy to a result.

mod enable;
mod outcome;
pub mod sheet;
mod target;
mod toolbox;

pub use enable::{Group, Refusal, enable};
pub use outcome::Outcome;
pub use target::Target;
pub use toolbox::{Entry, Gate, Offered, Toolbox};
