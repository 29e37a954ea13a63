//! Every test, in one binary. `tests/real` holds those that need programs from elsewhere.

mod chat;
mod commands;
mod conformance;
mod engines;
mod features;
mod invariants;
mod limits;
mod project;
mod properties;
mod protocol;
mod support;
mod trust;
