//! A sample engine and a workspace that uses it.

mod engine;
mod jira;
pub mod workspace;

pub use engine::serve;
