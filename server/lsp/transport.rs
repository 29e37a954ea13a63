//! Drives `tower-lsp-server`'s service in place of its own loop, which has traps:
//!
//! - It runs all handlers in one task with a bounded queue, so a few that await the editor deadlock it.
//!   Here a handler runs on the reading thread up to its first wait, which keeps edits in order, and then on its own.
//! - A panic ends it without a reply. Here the request gets an error, and the server goes on.
//! - One bad message ends it, while the end of input does not.

use super::frames::Frames;
use super::server::Server;
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::Value;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use tower::Service;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LspService};

pub fn run(mut service: LspService<Server>, socket: ClientSocket) -> i32 {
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
        let long_answer =
            id.clone().filter(|_| !is_shut_down).and_then(|id| service.inner().long_answer(&method, id, &params));
        let request = id.iter().cloned().fold(Request::build(method), |request, id| request.id(id));
        let request = if params.is_null() || is_shut_down { request } else { request.params(params) };
        let serialised = |response: Result<Option<Response>, _>| serde_json::to_string(&response.ok()??).ok();
        let handled = long_answer.unwrap_or_else(|| service.call(request.finish()).map(serialised).boxed());
        let frames = frames.clone();
        let mut answered = Box::pin(async move {
            let error = match AssertUnwindSafe(handled).catch_unwind().await {
                Ok(Some(response)) => return frames.write_text(response),
                Ok(None) => Error::method_not_found(),
                Err(_) => Error::internal_error(),
            };
            id.into_iter().for_each(|id| frames.write(&Response::from_error(id, error.clone())));
        });
        if (&mut answered).now_or_never().is_none() {
            tokio::spawn(answered);
        }
    }
    i32::from(!is_shut_down)
}

/// Ends the process when the editor has died and something else still holds the pipe.
#[cfg(target_os = "linux")]
pub fn follow(editor: u32) -> Option<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::process::{Pid, PidfdFlags, pidfd_open};
    let process = pidfd_open(Pid::from_raw(editor.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
    rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&process, PollFlags::IN)], None)).ok()?;
    std::process::exit(1)
}

#[cfg(not(target_os = "linux"))]
pub fn follow(_: u32) {}
