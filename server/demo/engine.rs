//! A real gRPC server on loopback, with reflection and an `AiEngine`.

use super::jira::Jira;
use crate::engine::Raw;
use crate::syntax::toolset::ToolSet;
use crate::tools::descriptors::{File, Library};
use crate::tools::selection::Selection;
use crate::tools::wire::malonaz::ai::v1 as ai;
use crate::tools::{Api, ai_engine, discovery};
use bytes::Bytes;
use parking_lot::Mutex;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, SerializeOptions};
use serde_json::{Value, json};
use std::sync::Arc;
use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tower::ServiceExt;

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/demo.binpb"));

struct Engine {
    pool: DescriptorPool,
    library: Arc<Library>,
    jira: Mutex<Jira>,
}

pub async fn serve(listener: TcpListener) -> anyhow::Result<()> {
    let library = Arc::new(Library::new(File::decode_set(DESCRIPTORS.into())?));
    let engine =
        Arc::new(Engine { pool: DescriptorPool::decode(DESCRIPTORS)?, library, jira: Mutex::new(Jira::new()) });
    let reflection =
        tonic_reflection::server::Builder::configure().register_encoded_file_descriptor_set(DESCRIPTORS).build_v1()?;
    let route = tower::service_fn(move |request: http::Request<tonic::body::Body>| {
        let (engine, reflection, path) = (engine.clone(), reflection.clone(), request.uri().path().to_owned());
        async move {
            if path.starts_with("/grpc.reflection.") {
                return reflection.oneshot(request).await;
            }
            let answer = tower::service_fn(|request: Request<Bytes>| {
                std::future::ready(engine.answer(&path, request.into_inner()).map(Response::new))
            });
            Ok(tonic::server::Grpc::new(Raw).unary(answer, request).await)
        }
    });
    Ok(tonic::transport::Server::builder()
        .serve_with_incoming(route, TcpIncoming::from(listener).with_nodelay(Some(true)))
        .await?)
}

impl Engine {
    fn answer(&self, path: &str, bytes: Bytes) -> Result<Bytes, Status> {
        let (service, name) = path[1..].split_once('/').unwrap_or_default();
        let method = self
            .pool
            .get_service_by_name(service)
            .and_then(|service| service.methods().find(|method| method.name() == name));
        let method = method.ok_or_else(|| Status::unimplemented(format!("there is no method {path}")))?;
        let invalid = |error: &dyn std::fmt::Display| Status::invalid_argument(error.to_string());
        let request = DynamicMessage::decode(method.input(), bytes).map_err(|error| invalid(&error))?;
        let request = request
            .serialize_with_options(serde_json::value::Serializer, &SerializeOptions::new().use_proto_field_name(true))
            .map_err(|error| invalid(&error))?;
        if service == ai_engine::SERVICE {
            return Ok(self.tool_set(&request)?.encode_to_vec().into());
        }
        let response = DynamicMessage::deserialize(method.output(), self.jira.lock().answer(name, &request)?);
        Ok(response.map_err(|error| Status::internal(error.to_string()))?.encode_to_vec().into())
    }

    /// The request in JSON is an entry of a tool set.
    fn tool_set(&self, entry: &Value) -> Result<ai::ToolSet, Status> {
        let text = json!({ "engine_service": "demo", "tool_sets": [entry] }).to_string();
        let toolset = ToolSet::parse(&text);
        let found =
            toolset.entries().next().and_then(|entry| Some((entry, Api::find(&self.library, entry.service()?)?)));
        let (entry, api) = found.ok_or_else(|| Status::invalid_argument("there is no such service"))?;
        let (selection, mut findings) = (Selection::new(&api, entry), toolset.findings.clone());
        crate::analysis::diagnostics::entry::errors(entry, &selection, &mut findings);
        if let Some(error) = findings.first_error() {
            return Err(Status::invalid_argument(&error.message));
        }
        let (service, mut tools, mut hidden) = (&*api.service.full_name, Vec::new(), Vec::new());
        let annotated = |tool, pairs: &[(&str, &str)]| {
            let all = pairs.iter().copied().chain([("tool-set-name", service)]).filter(|(_, value)| !value.is_empty());
            ai::Tool {
                annotations: all
                    .map(|(key, value)| (format!("{}{key}", ai_engine::ANNOTATION), value.into()))
                    .collect(),
                ..ai_engine::tool_to_wire(&tool)
            }
        };
        for method in selection.picks.iter().map(|pick| pick.method) {
            let (deriver, is_hidden) = (&selection.configuration(method).deriver, selection.is_discoverable(method));
            let tool = deriver.tool(method).map_err(Status::invalid_argument)?;
            hidden.extend(is_hidden.then(|| tool.clone()));
            let flag = |is_set| if is_set { "true" } else { "" };
            let annotations = [
                ("tool-type", "generate-rpc-request"),
                ("grpc-service", service),
                ("grpc-method", &format!("{service}.{}", method.name)),
                ("proto-message", method.input.as_str()),
                ("no-side-effect", flag(method.has_no_side_effects())),
                ("generation-field-mask", &deriver.options.mask.paths().join(",")),
                ("discoverable-tool", &is_hidden.to_string()),
                ("pre-discovered-tool", flag(!is_hidden)),
            ];
            tools.push(annotated(tool, &annotations));
        }
        let gate = discovery::tool(discovery::name(api.service.name()), self.library.comment(service), &hidden);
        Ok(ai::ToolSet {
            name: service.into(),
            discovery_tool: Some(annotated(gate, &[("tool-type", "discovery"), ("no-side-effect", "true")])),
            tools,
        })
    }
}
