//! A reviewed, tool-calling chat. The record is the truth, and the Markdown file is its view.

mod calls;
mod history;
pub mod model;
mod record;
mod session;
mod setup;
pub mod state;
pub mod store;
mod turn;
pub mod view;

pub use record::{Event, Record};
pub use session::{Chat, Surroundings};
pub use turn::{Intent, MAX_ROUNDS, Order};
