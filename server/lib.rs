//! A language server, command line and MCP server that turn any gRPC service into reviewed tools for a model.
//!
//! A module may use only those declared above it. The last three are front ends, of which only `cli` uses the others.

pub mod syntax;

pub mod tools;

pub mod workspace;

pub mod analysis;

pub mod engine;

pub mod review;

pub mod chat;

pub mod host;

pub mod demo;

pub mod lsp;

pub mod mcp;

pub mod cli;
