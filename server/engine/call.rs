//! Sends one call. Dropping the future cancels it on the server.

use super::{Engine, explain};
use crate::tools::ai_engine;
use crate::tools::descriptors::Method;
use crate::tools::message::{Request, read_mask};
use crate::tools::wire::malonaz::ai::ai_engine::v1::CreateServiceToolSetRequest;
use crate::tools::wire::malonaz::ai::v1::ToolSet;
use bytes::Bytes;
use prost::Message;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};
use tonic::Status;

/// How much of a server stream one call collects.
pub const STREAM_MESSAGES: usize = 100;
pub const STREAM_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Reply {
    pub messages: Vec<Bytes>,
    pub failure: Option<Status>,
    /// Why a stream was left before its end.
    pub stopped_early: Option<String>,
}

impl Engine {
    pub async fn call(&self, service: &str, method: &Method, request: &Request) -> Reply {
        let mut sent = tonic::Request::new(vec![request.bytes.clone()]);
        // A map key may not fit in a header. The mask is applied here in any case.
        if let Some(mask) = request.read_mask.paths().join(",").parse().ok().filter(|_| !request.read_mask.is_all()) {
            sent.metadata_mut().insert(read_mask::HEADER, mask);
        }
        self.exchange(service, &method.name, sent, method.server_streaming).await
    }

    async fn exchange(
        &self,
        service: &str,
        method: &str,
        mut request: tonic::Request<Vec<Bytes>>,
        is_stream: bool,
    ) -> Reply {
        let endpoint = &self.connection.endpoint;
        request.set_timeout(endpoint.timeout);
        let time = if is_stream { endpoint.timeout.min(STREAM_TIME) } else { endpoint.timeout };
        let (deadline, mut reply, mut bytes) = (Instant::now() + time, Reply::default(), 0);
        let read = async {
            let mut stream = self.connection.start(service, method, request).await?;
            while let Some(message) = stream.message().await? {
                bytes += message.len();
                if reply.messages.len() == STREAM_MESSAGES || bytes > endpoint.max_message_bytes {
                    return Ok(Some(format!("after {} messages", reply.messages.len())));
                }
                reply.messages.push(message);
            }
            Ok(None)
        };
        match timeout_at(deadline, read).await {
            Ok(Ok(_)) if !is_stream && reply.messages.len() != 1 => {
                reply.failure = Some(Status::internal("the server did not send exactly one response"))
            }
            Ok(Ok(stopped)) => reply.stopped_early = stopped,
            Ok(Err(status)) if Instant::now() < deadline => reply.failure = Some(status),
            _ if is_stream => reply.stopped_early = Some(format!("after {} seconds", time.as_secs())),
            _ => reply.failure = Some(Status::deadline_exceeded(format!("no response in {} seconds", time.as_secs()))),
        }
        reply
    }

    /// Asks the endpoint's `AiEngine`, once per request.
    pub async fn tool_set(&self, request: &CreateServiceToolSetRequest) -> Result<ToolSet, String> {
        let encoded = request.encode_to_vec();
        let slot = self.tool_set_slot(&encoded);
        let ask = async || match self
            .exchange(ai_engine::SERVICE, ai_engine::METHOD, tonic::Request::new(vec![encoded.into()]), false)
            .await
        {
            Reply { failure: Some(status), .. } => Err(explain(&status, &self.connection.endpoint)),
            Reply { mut messages, .. } => {
                ToolSet::decode(messages.pop().unwrap_or_default()).map_err(|error| error.to_string())
            }
        };
        slot.get_or_try_init(ask).await.cloned()
    }
}
