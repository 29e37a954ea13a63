//! The language server: convert, call the host, convert back.

mod actions;
mod chat_buffer;
mod chat_commands;
mod commands;
mod completion;
mod convert;
mod editor;
mod extensions;
mod features;
mod frames;
mod publish;
mod server;
mod transport;

use crate::analysis::{FileKind, Snapshot};
use crate::host::{Freshness, Host};
use chat_buffer::Buffer;
use convert::Text;
use dashmap::DashMap;
use editor::Editor;
use publish::Publication;
use std::sync::{Arc, OnceLock};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::{Client, LspService};

/// Serves on stdio until the editor leaves, and returns the exit code. It must be called within a runtime's context.
pub fn serve(host: Arc<Host>) -> i32 {
    let build = |client| {
        server::Server(Arc::new(Session {
            client,
            host,
            editor: OnceLock::new(),
            publications: DashMap::new(),
            buffers: DashMap::new(),
            publishing: Default::default(),
        }))
    };
    let (service, socket) = LspService::build(build)
        .custom_method("toolset/list", server::Server::list)
        .custom_method("toolset/chat", server::Server::chat)
        .finish();
    transport::run(service, socket)
}

struct Session {
    client: Client,
    host: Arc<Host>,
    editor: OnceLock<Editor>,
    /// Both by document.
    publications: DashMap<String, Arc<Publication>>,
    buffers: DashMap<String, Arc<Buffer>>,
    /// Held from the check that diagnostics are current until they are sent, so that a closed document's never come last.
    publishing: tokio::sync::Mutex<()>,
}

/// One version of one file, for one request.
struct View {
    snapshot: Snapshot,
    text: Text,
    version: Option<i32>,
}

impl Session {
    fn editor(&self) -> &Editor {
        self.editor.get_or_init(Editor::default)
    }

    /// The document is taken before the first wait, so it is the version that the request was made for.
    async fn view(&self, uri: &Uri, graph: impl FnOnce(FileKind) -> Freshness) -> Option<View> {
        let document = self.host.documents.get(uri.as_str());
        let path = document.as_ref().map(|document| document.path.clone()).or_else(|| convert::path(uri))?;
        let snapshot =
            self.host.snapshot(&path, document.as_deref(), graph(FileKind::of(&self.host.environment, &path))).await;
        let rope = document
            .as_ref()
            .filter(|_| snapshot.unread.is_none())
            .map_or_else(|| snapshot.text().into(), |document| document.rope.clone());
        Some(View {
            snapshot,
            text: Text { rope, unit: self.editor().unit },
            version: document.map(|document| document.version),
        })
    }

    /// With the graph at hand, where the file can hold selectors.
    async fn quick_view(&self, uri: &Uri) -> Option<View> {
        self.view(uri, |kind| Freshness::IfReady.in_file(kind)).await
    }
}
