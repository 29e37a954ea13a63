//! The command line.

mod authoring;
mod calls;
mod check;
mod mcp;
