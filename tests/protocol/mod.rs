//! The real binary over stdio.

mod editing;
mod laziness;
mod storm;
mod transport;

use crate::support::{Engine, Home, toolset};

const TOOLSET: &str = ".sgpt/t.toolset";

fn harbor(methods: &[&str]) -> (Engine, Home) {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    home.write(TOOLSET, toolset("harbor.v1.Harbor", methods));
    (engine, home)
}
