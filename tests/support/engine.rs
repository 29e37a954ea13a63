//! A gRPC server that can misbehave as real ones do, and that counts what it is sent.

use super::protos;
use bytes::Bytes;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use prost::Message;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, ServerTlsConfig};
use tonic::{Code, Request, Response, Status, Streaming};
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::*;
use toolset::engine::Raw;
use toolset::tools::descriptors::Library;

#[derive(Clone, Default)]
pub struct Quirks {
    pub port: u16,
    pub refuses_v1: Option<Code>,
    pub refuses_v1alpha: Option<Code>,
    /// As tonic does: no imports come with a file, and an unknown name ends the stream.
    pub is_terse: bool,
    pub withheld_files: Vec<&'static str>,
    /// Files that are found by symbol only.
    pub misnamed_files: Vec<&'static str>,
    pub listing: Option<Vec<&'static str>>,
    pub key: Option<&'static str>,
    /// A certificate and its key.
    pub tls: Option<(String, String)>,
}

#[derive(Clone)]
pub struct Call {
    pub method: String,
    pub headers: http::HeaderMap,
    pub body: Bytes,
}

#[derive(Default)]
pub struct Answer {
    pub messages: Vec<Bytes>,
    pub status: Option<Status>,
    /// It stays open until the caller leaves.
    pub hangs: bool,
}

impl Answer {
    pub fn of(message: Bytes) -> Self {
        Self { messages: vec![message], ..Self::default() }
    }

    pub fn hanging() -> Self {
        Self { hangs: true, ..Self::default() }
    }

    pub fn failing(status: Status) -> Self {
        Self { status: Some(status), ..Self::default() }
    }
}

type Handler = Box<dyn FnMut(&Call) -> Answer + Send>;

pub struct State {
    library: Arc<Library>,
    quirks: Quirks,
    connections: AtomicUsize,
    abandoned: AtomicUsize,
    questions: Mutex<Vec<String>>,
    calls: Mutex<Vec<Call>>,
    handler: Mutex<Handler>,
}

pub struct Engine {
    pub port: u16,
    state: Arc<State>,
    _runtime: tokio::runtime::Runtime,
}

impl Engine {
    pub fn harbor() -> Self {
        Self::start(&protos::HARBOR, Quirks::default())
    }

    pub fn start(set: &Bytes, quirks: Quirks) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = super::listen(quirks.port);
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let echo =
            |call: &Call| Answer::of(if call.method.starts_with("Types/") { call.body.clone() } else { Bytes::new() });
        let state = Arc::new(State {
            library: protos::library(set),
            quirks,
            connections: 0.into(),
            abandoned: 0.into(),
            questions: Mutex::default(),
            calls: Mutex::default(),
            handler: Mutex::new(Box::new(echo)),
        });
        let (counter, served) = (state.clone(), state.clone());
        let mut server = tonic::transport::Server::builder();
        if let Some((certificate, key)) = &state.quirks.tls {
            server = server.tls_config(ServerTlsConfig::new().identity(Identity::from_pem(certificate, key))).unwrap();
        }
        runtime.spawn(async move {
            let incoming = TcpIncoming::from(tokio::net::TcpListener::from_std(listener).unwrap())
                .with_nodelay(Some(true))
                .inspect(move |_| _ = counter.connections.fetch_add(1, Ordering::SeqCst));
            server.serve_with_incoming(tower::service_fn(move |request| route(served.clone(), request)), incoming).await
        });
        Self { port, state, _runtime: runtime }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn answer(&self, handler: impl FnMut(&Call) -> Answer + Send + 'static) {
        *self.state.handler.lock() = Box::new(handler);
    }

    pub fn connections(&self) -> usize {
        self.state.connections.load(Ordering::SeqCst)
    }

    /// How many hanging calls were cancelled.
    pub fn abandoned(&self) -> usize {
        self.state.abandoned.load(Ordering::SeqCst)
    }

    /// The symbols and files that reflection was asked for.
    pub fn questions(&self) -> Vec<String> {
        self.state.questions.lock().clone()
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.calls.lock().clone()
    }
}

async fn route(
    state: Arc<State>,
    request: http::Request<tonic::body::Body>,
) -> Result<http::Response<tonic::body::Body>, std::convert::Infallible> {
    let (path, headers) = (request.uri().path().to_owned(), request.headers().clone());
    let serve = tower::service_fn(|request: Request<Streaming<Bytes>>| {
        let (state, path, headers) = (state.clone(), path.clone(), headers.clone());
        async move {
            let (mut requests, quirks) = (request.into_inner(), &state.quirks);
            let key = headers.get("x-api-key").map(|key| key.to_str().unwrap());
            if quirks.key.is_some_and(|wanted| key != Some(wanted)) {
                return Err(Status::unauthenticated(format!("the key {key:?} is not known")));
            } else if path.starts_with("/grpc.reflection.") {
                if let Some(code) = if path.contains("v1alpha") { quirks.refuses_v1alpha } else { quirks.refuses_v1 } {
                    return Err(Status::new(code, "not here"));
                }
                return Ok(Response::new(requests.map(move |bytes| state.reflect(bytes?)).boxed()));
            }
            let call = Call {
                method: path.rsplit('.').next().unwrap().into(),
                headers,
                body: requests.message().await?.unwrap(),
            };
            state.calls.lock().push(call.clone());
            let Answer { messages, status, hangs } = state.handler.lock()(&call);
            let guard = hangs.then(|| Abandon(state.clone()));
            let end = stream::iter(guard).then(async |_guard| std::future::pending().await);
            Ok(Response::new(stream::iter(messages).map(Ok).chain(stream::iter(status).map(Err)).chain(end).boxed()))
        }
    });
    Ok(tonic::server::Grpc::new(Raw).streaming(serve, request).await)
}

struct Abandon(Arc<State>);

impl Drop for Abandon {
    fn drop(&mut self) {
        self.0.abandoned.fetch_add(1, Ordering::SeqCst);
    }
}

impl State {
    fn reflect(&self, request: Bytes) -> Result<Bytes, Status> {
        let (library, quirks) = (&self.library, &self.quirks);
        let is_served = |name: &str| !quirks.withheld_files.contains(&name);
        let by_name = |name: &str| {
            library
                .files()
                .iter()
                .find(|file| file.name == name && is_served(name) && !quirks.misnamed_files.contains(&name))
        };
        let respond = |answer| {
            Ok(ServerReflectionResponse { message_response: Some(answer), ..Default::default() }.encode_to_vec().into())
        };
        let (name, file) = match ServerReflectionRequest::decode(request).unwrap().message_request.unwrap() {
            MessageRequest::FileByFilename(name) => (name.clone(), by_name(&name)),
            MessageRequest::FileContainingSymbol(name) => {
                (name.clone(), library.file_of(&name).filter(|file| is_served(&file.name)))
            }
            _ => {
                let names = quirks
                    .listing
                    .clone()
                    .unwrap_or_else(|| library.services().map(|service| &*service.full_name).collect());
                return respond(MessageResponse::ListServicesResponse(ListServiceResponse {
                    service: names.into_iter().map(|name| ServiceResponse { name: name.into() }).collect(),
                }));
            }
        };
        self.questions.lock().push(name);
        match file {
            None if quirks.is_terse => Err(Status::not_found("unknown")),
            None => respond(MessageResponse::ErrorResponse(ErrorResponse {
                error_code: Code::NotFound.into(),
                error_message: "unknown".into(),
            })),
            Some(file) => {
                let imports = file.imports.iter().filter(|_| !quirks.is_terse).filter_map(|name| by_name(name));
                let file_descriptor_proto =
                    std::iter::once(file).chain(imports).map(|file| file.bytes.to_vec()).collect();
                respond(MessageResponse::FileDescriptorResponse(FileDescriptorResponse { file_descriptor_proto }))
            }
        }
    }
}
