//! One HTTP/2 connection, opened at its first use, that carries bytes with the client's key.

use crate::syntax::address::Address;
use crate::syntax::wording::clipped;
use crate::workspace::{Endpoint, Secrets, disk};
use bytes::{Buf, BufMut, Bytes};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use std::error::Error;
use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use tonic::codec::{Codec, CompressionEncoding, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::metadata::{MetadataKey, MetadataValue};
use tonic::transport::{Certificate, Channel, ClientTlsConfig};
use tonic::{Request, Status, Streaming};

const CONNECT_TIME: Duration = Duration::from_secs(5);

pub struct Connection {
    pub endpoint: Endpoint,
    channel: OnceLock<Channel>,
    /// Cancelled when the current socket closes.
    socket: Arc<Mutex<CancellationToken>>,
}

trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

impl Connection {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, channel: OnceLock::new(), socket: Arc::default() }
    }

    pub fn socket_closed(&self) -> CancellationToken {
        self.socket.lock().clone()
    }

    /// Starts any kind of call. It is sent once, and never retried.
    pub async fn start(
        &self,
        service: &str,
        method: &str,
        mut request: Request<Vec<Bytes>>,
    ) -> Result<Streaming<Bytes>, Status> {
        if let Some((name, key)) = &self.endpoint.header {
            let invalid = || Status::unauthenticated("the key or its header is not valid in gRPC");
            if name.ends_with("-bin") {
                request.metadata_mut().insert_bin(
                    MetadataKey::from_bytes(name.as_bytes()).map_err(|_| invalid())?,
                    MetadataValue::from_bytes(key.as_bytes()),
                );
            } else {
                let mut value: MetadataValue<_> = key.parse().map_err(|_| invalid())?;
                value.set_sensitive(true);
                request.metadata_mut().insert(MetadataKey::from_bytes(name.as_bytes()).map_err(|_| invalid())?, value);
            }
        }
        let path = format!("/{service}/{method}")
            .try_into()
            .map_err(|_| Status::invalid_argument("the method's name is not valid in gRPC"))?;
        let channel = self.channel().map_err(|error| Status::from_error(Box::new(tonic::ConnectError(error))))?;
        let mut client = tonic::client::Grpc::new(channel)
            .accept_compressed(CompressionEncoding::Gzip)
            .max_decoding_message_size(self.endpoint.max_message_bytes);
        client.ready().await.map_err(|error| Status::from_error(error.into()))?;
        Ok(client.streaming(request.map(futures::stream::iter), path, Raw).await?.into_inner())
    }

    fn channel(&self) -> Result<Channel, Box<dyn Error + Send + Sync>> {
        if let Some(channel) = self.channel.get() {
            return Ok(channel.clone());
        }
        let Endpoint { address, authority, ca, .. } = &self.endpoint;
        let (own_authority, is_tls) = match address {
            Address::Tcp { host, port, tls } => (format!("{host}:{port}"), *tls),
            Address::Unix(_) => ("localhost".into(), false),
        };
        let uri: http::Uri =
            format!("{}://{}", if is_tls { "https" } else { "http" }, authority.as_ref().unwrap_or(&own_authority))
                .parse()?;
        let name = uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        // Windows this wide let a large answer arrive in one round trip.
        let mut builder = Channel::builder(uri)
            .connect_timeout(CONNECT_TIME)
            .initial_stream_window_size(16 << 20)
            .initial_connection_window_size(64 << 20);
        if is_tls {
            // Proxies that inspect TLS often negotiate no ALPN.
            let tls = ClientTlsConfig::new().domain_name(name).assume_http2(true).timeout(CONNECT_TIME);
            builder = builder.tls_config(match ca {
                Some(ca) => tls.ca_certificate(authorities(ca)?),
                None => tls.with_native_roots(),
            })?;
        }
        let (address, current) = (address.clone(), self.socket.clone());
        let connector = tower::service_fn(move |_| {
            let (address, current) = (address.clone(), current.clone());
            async move {
                let (socket, closed) = (open(address).await?, CancellationToken::new());
                *current.lock() = closed.clone();
                let guard = closed.drop_guard();
                io::Result::Ok(TokioIo::new(InspectReader::new(socket, move |_| _ = &guard)))
            }
        });
        Ok(self.channel.get_or_init(|| builder.connect_with_connector_lazy(connector)).clone())
    }
}

fn authorities(path: &std::path::Path) -> Result<Certificate, String> {
    let pem = disk::Source::read(path, disk::MAX_FILE_BYTES)
        .map_err(|error| format!("the `ca` file cannot be read: {error}"))?
        .text;
    if pem.contains("BEGIN CERTIFICATE") {
        Ok(Certificate::from_pem(&*pem))
    } else {
        Err("the `ca` file has no certificate in PEM form".into())
    }
}

async fn open(address: Address) -> io::Result<Box<dyn Socket>> {
    match address {
        Address::Tcp { host, port, .. } => {
            let socket = tokio::net::TcpStream::connect((host.trim_matches(['[', ']']), port)).await?;
            socket.set_nodelay(true)?;
            Ok(Box::new(socket))
        }
        #[cfg(unix)]
        Address::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
        #[cfg(not(unix))]
        Address::Unix(_) => Err(io::Error::other("this system has no Unix sockets")),
    }
}

fn causes(status: &Status) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(status.source(), |cause| (*cause).source())
}

pub fn was_never_sent(status: &Status) -> bool {
    causes(status).any(|cause| cause.is::<tonic::ConnectError>())
}

pub fn is_too_large(status: &Status) -> bool {
    status.message().contains("message length too large")
}

/// What went wrong and at which stage, without the key.
pub fn explain(status: &Status, endpoint: &Endpoint) -> String {
    let is_tls = matches!(endpoint.address, Address::Tcp { tls: true, .. });
    let text = match causes(status).last().map(|cause| cause.to_string()) {
        None if is_too_large(status) => format!("a message is larger than `max_message_bytes` in `toolset.toml` allows ({})", endpoint.max_message_bytes),
None if status.message().is_empty() => format!("{:?}", status.code()),
        None => format!("{:?} ({})", status.code(), status.message()),
        Some(cause) if cause.contains("expired") => "the TLS handshake failed: the server's certificate has expired".into(),
Some(cause) if cause.contains("not valid for name") => format!("the TLS handshake failed ({cause}); `authority` in `toolset.toml` sets the name to expect"),
Some(cause) if cause.contains("UnknownIssuer") => "the TLS handshake failed: the certificate's issuer is unknown (UnknownIssuer); a private one goes in `ca` in `toolset.toml`".into(),
Some(cause) if cause.contains("invalid peer certificate") => format!("the TLS handshake failed ({cause})"),
        Some(cause)
            if is_tls
                && was_never_sent(status)
                && ["corrupt", "handshake", "reset"].iter().any(|sign| cause.contains(sign)) =>
        {
            format!("the TLS handshake failed ({cause}); for a plaintext server, start the address with `http://`")
        }
        Some(cause) if was_never_sent(status) => format!("connecting failed ({cause})"),
        Some(cause) => format!("the connection broke ({cause})"),
    };
    let mut key = Secrets::default();
    endpoint.header.iter().for_each(|(_, value)| key.add(value, "<key>"));
    crate::syntax::inert::line(&clipped(&key.hide(&text), 400))
}

/// A codec for messages that are encoded already.
#[derive(Clone, Copy)]
pub struct Raw;

impl Codec for Raw {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf) -> Result<(), Status> {
        buffer.put(message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
