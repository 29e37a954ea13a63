//! Drives `tower-lsp-server`'s service in place of its own loop, which has traps:
//!
//! - It runs all handlers in one task with a bounded queue, so a few that await the editor deadlock it.
//!   Here a handler runs on the reading thread up to its first wait, which keeps edits in order, and then on its own.
//! - A panic ends it without a reply. Here the request gets an error, and the server goes on.
//! - One bad message ends it, while the end of input does not.

use super::frames::Frames;
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::Value;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use tower::Service;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};

pub fn run<S: LanguageServer>(mut service: LspService<S>, socket: ClientSocket) -> i32 {
    let frames = Arc::new(Frames::default());
    let (requests, mut responses) = socket.split();
    let output = frames.clone();
    tokio::spawn(requests.map(move |request| output.write(&request)).count());
    let (mut input, mut is_shut_down) = (std::io::BufReader::with_capacity(1 << 16, std::io::stdin()), false);
    while let Some(message) = frames.read(&mut input) {
        let Ok(mut message) = message else {
            frames.write(&Response::from_error(Id::Null, Error::parse_error()));
            continue;
        };
        if message.get("method").is_none() {
            serde_json::from_value(message)
                .into_iter()
                .for_each(|response| _ = responses.send(response).now_or_never());
            continue;
        }
        let id: Option<Id> = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
        let (Value::String(method), params) = (message["method"].take(), message["params"].take()) else {
            frames.write(&Response::from_error(id.unwrap_or(Id::Null), Error::invalid_request()));
            continue;
        };
        match method.as_str() {
            "exit" => break,
            "shutdown" => is_shut_down = true,
            _ => {}
        }
        let request = id.iter().cloned().fold(Request::build(method), |request, id| request.id(id));
        let request = if params.is_null() || is_shut_down { request } else { request.params(params) };
        let handled = service.call(request.finish());
        let frames = frames.clone();
        let mut answered = Box::pin(async move {
            let response = match AssertUnwindSafe(handled).catch_unwind().await {
                Ok(Ok(Some(response))) => Some(response),
                Ok(_) => id.map(|id| Response::from_error(id, Error::method_not_found())),
                Err(_) => id.map(|id| Response::from_error(id, Error::internal_error())),
            };
            response.inspect(|response| frames.write(response));
        });
        if (&mut answered).now_or_never().is_none() {
            tokio::spawn(answered);
        }
    }
    i32::from(!is_shut_down)
}

/// Ends the process when the editor has died and something else still holds the pipe.
#[cfg(unix)]
pub async fn follow(editor: u32) {
    let is_alive = || {
        rustix::process::Pid::from_raw(editor as i32)
            .is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
    };
    // From inside a container, the editor's process was never visible.
    if is_alive() {
        while is_alive() {
            tokio::time::sleep(std::time::Duration::from_secs(3)).await;
        }
        std::process::exit(1);
    }
}

#[cfg(not(unix))]
pub async fn follow(_: u32) {}
