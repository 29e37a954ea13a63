//! A client's `base_url`, which is not a URL: one prefix, then `host:port`.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// `host` keeps the brackets of an IPv6 address.
    Tcp {
        host: String,
        port: u16,
        tls: bool,
    },
    Unix(PathBuf),
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, &'static str> {
        if let Some(path) = url.strip_prefix("unix:") {
            let path = path.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(path);
            return if path.is_empty() {
                Err("`unix:` must be followed by a socket's path")
            } else {
                Ok(Self::Unix(path.into()))
            };
        }
        let plaintext = url.strip_prefix("http://");
        let rest = plaintext.or(url.strip_prefix("https://")).unwrap_or(url);
        if rest.is_empty() {
            return Err("it has no host");
        } else if rest.contains("://") {
            return Err("the only prefixes are `http://`, `https://` and `unix:`, in lower case");
        } else if rest.contains('/') {
            return Err("nothing may follow the host and port, not even `/`");
        } else if rest.contains(char::is_whitespace) {
            return Err("it contains white space");
        }
        let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
            Some((host, port)) => {
                (host, port.parse().ok().filter(|port| *port > 0).ok_or("the port must be a number from 1 to 65535")?)
            }
            None => (rest, if plaintext.is_some() { 80 } else { 443 }),
        };
        let is_host = match host.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')) {
            Some(inner) => inner.parse::<std::net::Ipv6Addr>().is_ok(),
            None => host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)),
        };
        if !is_host {
            return Err("the host must be a name, an IPv4 address, or an IPv6 address in brackets");
        }
        Ok(Self::Tcp { host: if host.is_empty() { "localhost" } else { host }.into(), port, tls: plaintext.is_none() })
    }

    /// What a `base_url` that does not parse was probably meant to be.
    pub fn mend(url: &str) -> Option<String> {
        let url = url.trim();
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let prefix = match scheme.to_ascii_lowercase().as_str() {
            "http" | "grpc" => "http://",
            "https" | "grpcs" => "https://",
            _ => "",
        };
        Some(format!("{prefix}{}", rest.trim_matches('/'))).filter(|mended| Self::parse(mended).is_ok())
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Tcp { host, port, tls } => write!(out, "{}://{host}:{port}", if *tls { "https" } else { "http" }),
            Self::Unix(path) => write!(out, "unix:{}", path.display()),
        }
    }
}
