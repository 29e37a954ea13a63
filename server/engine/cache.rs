//! Descriptors on disk, so that the editor has answers at once and offline. A cache that fails is only a miss.

use crate::tools::Catalog;
use crate::tools::descriptors::{File, Library};
use crate::tools::wire::toolset::cache::Reflected;
use crate::workspace::{Endpoint, Environment, disk};
use bytes::Bytes;
use prost::Message;
use std::path::PathBuf;
use std::sync::Arc;

pub struct Cache(PathBuf);

impl Cache {
    /// Another key may be shown other services, so the credentials are part of the name, as a digest.
    pub fn new(environment: &Environment, endpoint: &Endpoint) -> Self {
        Self(environment.cache.join("descriptors").join(disk::digest(
            serde_json::json!([endpoint.address.to_string(), endpoint.authority, endpoint.header]).to_string(),
        )))
    }

    fn read(&self) -> Reflected {
        let stored = std::fs::read(&self.0).map(Bytes::from).unwrap_or_default();
        // The length comes first, so that a file cut short does not pass for a smaller service.
        Reflected::decode_length_delimited(stored).unwrap_or_default()
    }

    pub fn load(&self) -> (Vec<String>, Arc<Library>) {
        let Reflected { listing, files } = self.read();
        (listing, Arc::new(Library::new(files.into_iter().filter_map(|bytes| File::decode(bytes).ok()).collect())))
    }

    /// Keeps the files of services that other runs asked for.
    pub fn store(&self, catalog: &Catalog) {
        let (old, live) = (self.read(), catalog.live.files());
        let mut files: Vec<_> = live.iter().map(|file| file.bytes.clone()).collect();
        let (fresh, names): (foldhash::HashSet<_>, foldhash::HashSet<_>) =
            live.iter().map(|file| (&file.bytes, &file.name)).unzip();
        let is_superseded = |file: &File| {
            let is_settled = |name: &str| catalog.asked.contains(name) || catalog.live.service(name).is_some();
            names.contains(&file.name) || file.services.iter().any(|service| is_settled(&service.full_name))
        };
        let others: Vec<_> = old.files.iter().filter(|bytes| !fresh.contains(bytes)).collect();
        let kept: Vec<_> = others
            .iter()
            .filter(|bytes| File::decode((**bytes).clone()).is_ok_and(|file| !is_superseded(&file)))
            .collect();
        if kept.len() < others.len() || old.files.len() - others.len() < files.len() || old.listing != catalog.listing {
            files.extend(kept.into_iter().map(|bytes| (*bytes).clone()));
            let _ = disk::write(
                &self.0,
                &Reflected { listing: catalog.listing.clone(), files }.encode_length_delimited_to_vec(),
            );
        }
    }
}
