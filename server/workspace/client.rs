//! A named server, and whether and how it may be dialled.

use super::configuration::GrpcClient;
use super::protos::Protos;
use super::settings::ClientSettings;
use crate::syntax::Code;
use crate::syntax::address::Address;
use std::path::{Path, PathBuf};
use std::time::Duration;

const DEFAULT_MESSAGE_BYTES: usize = 64 << 20;
const DEFAULT_TIMEOUT_SECONDS: u64 = 60;

pub struct Client {
    pub name: String,
    /// Its `base_url`, fit to be shown.
    pub address: String,
    pub endpoint: Result<Endpoint, Barrier>,
    /// The layer that declares it, and its index in that layer's `grpc_clients`.
    pub origin: (usize, usize),
    pub settings: ClientSettings,
    pub protos: Option<Protos>,
}

/// Why a client is not dialled.
#[derive(Clone, Debug, PartialEq)]
pub enum Barrier {
    Untrusted,
    /// The key of the client that is wrong, and how.
    Invalid {
        key: &'static str,
        code: Code,
        cause: String,
    },
}

/// All that makes a connection. It has no `Debug`, so that the key cannot reach a log.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub address: Address,
    pub header: Option<(String, String)>,
    pub ca: Option<PathBuf>,
    pub authority: Option<String>,
    pub max_message_bytes: usize,
    pub timeout: Duration,
}

impl Endpoint {
    /// A relative socket path starts at `base`.
    pub fn new(client: &GrpcClient, settings: &ClientSettings, base: &Path) -> Result<Self, Barrier> {
        let invalid = |key, code, cause: &str| Barrier::Invalid { key, code, cause: cause.into() };
        let address = match Address::parse(&client.base_url)
            .map_err(|cause| invalid("base_url", Code::BaseUrl, &format!("`base_url` cannot be dialled: {cause}")))?
        {
            Address::Unix(path) => Address::Unix(base.join(path)),
            tcp => tcp,
        };
        let name = client.api_key_header.to_ascii_lowercase();
        let is_binary = name.ends_with("-bin");
        let key = if is_binary { &client.api_key } else { client.api_key.trim_end_matches(['\r', '\n']) };
        let header = match key {
            "" => None,
            _ if name.is_empty() => {
                return Err(invalid(
                    "api_key",
                    Code::MissingField,
                    "`api_key` needs an `api_key_header` to be sent in, such as `x-api-key`",
                ));
            }
            _ if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) => {
                return Err(invalid(
                    "api_key_header",
                    Code::ApiKey,
                    "`api_key_header` may hold only letters, digits, `-`, `_` and `.`",
                ));
            }
            _ if !is_binary && !key.bytes().all(|byte| (0x20..0x7f).contains(&byte)) => {
                return Err(invalid("api_key", Code::ApiKey, "`api_key` may hold only printable ASCII"));
            }
            _ => Some((name, key.to_owned())),
        };
        let positive = |number: Option<i64>| number.filter(|number| *number > 0).map(i64::unsigned_abs);
        Ok(Self {
            address,
            header,
            ca: settings.ca.clone(),
            authority: settings.authority.clone(),
            max_message_bytes: positive(settings.max_message_bytes)
                .map_or(DEFAULT_MESSAGE_BYTES, |bytes| bytes as usize),
            timeout: Duration::from_secs(positive(settings.timeout_seconds).unwrap_or(DEFAULT_TIMEOUT_SECONDS)),
        })
    }
}

impl Client {
    /// The client's name and address, to open a sentence.
    pub fn label(&self) -> String {
        format!("{} ({})", crate::syntax::wording::quoted(&self.name), self.address)
    }

    pub fn explain(&self, barrier: &Barrier) -> String {
        let name = crate::syntax::wording::quoted(&self.name);
        match barrier {
            Barrier::Untrusted => format!(
                "{name} is declared by a repository that is not trusted, so it is not dialled. Run `toolset trust`."
            ),
            Barrier::Invalid { cause, .. } => format!("{name} is not configured right: its {cause}."),
        }
    }
}
