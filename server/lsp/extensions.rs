//! What this project's own editor clients ask beyond the protocol. `docs/protocol.md` describes it.

use super::features::folds;
use super::server::Server;
use crate::host::{Freshness, Listed};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::notification::Notification;

pub enum Changed {}

impl Notification for Changed {
    type Params = Value;
    const METHOD: &str = "toolset/changed";
}

pub enum ChatChanged {}

impl Notification for ChatChanged {
    type Params = Value;
    const METHOD: &str = "toolset/chatChanged";
}

#[derive(Deserialize)]
pub struct About {
    uri: Option<Uri>,
}

impl super::Session {
    pub(super) async fn tell_ours<N: Notification<Params = Value>>(&self, params: Value) {
        if self.editor().is_ours {
            self.client.send_notification::<N>(params).await;
        }
    }
}

impl Server {
    pub async fn list(&self, about: About) -> Result<Value> {
        let view = self.0.view_or_folder(about.uri.as_ref(), Freshness::Recent).await;
        let with_uri = |listed: Listed| {
            let mut entry = json!(listed);
            entry["uri"] = json!(self.0.uri(&listed.artifact.path));
            entry
        };
        Ok(Listed::all(&view.snapshot).into_iter().map(with_uri).collect())
    }

    pub async fn chat(&self, about: About) -> Result<Value> {
        let view = self.0.view_or_folder(about.uri.as_ref(), Freshness::Unneeded).await;
        let (Ok(chat), facts) = (self.0.host.chat(&view.snapshot.path), &view.snapshot.chat) else {
            return Ok(Value::Null);
        };
        let waiting = facts.waiting.iter().map(|waiting| json!({ "call": waiting.call, "method": waiting.method, "range": view.text.range(waiting.section) }));
        Ok(json!({
            "version": view.version,
            "busy": chat.is_busy(),
            "waiting": waiting.collect::<Value>(),
            "folded": folds(&view, |fold| fold.starts_folded),
            "draftLine": view.text.position(facts.anchor.start).line,
        }))
    }
}
