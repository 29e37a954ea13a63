//! Tool sets for any MCP client: the same derivation, parsing, policy and calls, behind the official SDK.

mod consent;
mod tools;

use crate::host::Host;
use crate::review::{Offered, Outcome};
use crate::tools::discovery;
use crate::tools::message::Numbers;
use crate::workspace::permissions::Decision;
use consent::{Answer, Consents};
use parking_lot::Mutex;
use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::sync::watch;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;

/// For answers to requests that came just before the end of input.
const GRACE: std::time::Duration = std::time::Duration::from_secs(1);

pub struct Options {
    pub directory: PathBuf,
    pub toolsets: Vec<PathBuf>,
    /// The client asks the user itself.
    pub yes: bool,
    pub read_only: bool,
    /// No discovery: every tool is listed.
    pub all: bool,
}

struct Server {
    host: Arc<Host>,
    options: Options,
    opened: tokio::sync::Mutex<Option<tools::Opened>>,
    discovered: Mutex<Vec<String>>,
    consents: Consents,
    list_changes: watch::Sender<()>,
}

pub async fn serve(host: Arc<Host>, options: Options) -> anyhow::Result<()> {
    let server = Server {
        host,
        options,
        opened: Default::default(),
        discovered: Mutex::default(),
        consents: Consents::default(),
        list_changes: watch::Sender::new(()),
    };
    // At the end of input the SDK would wait for open requests, or call it an error if none has come yet.
    let (ended, (input, output)) = (CancellationToken::new(), rmcp::transport::stdio());
    let on_end = ended.clone();
    let input = InspectReader::new(input, move |bytes| _ = bytes.is_empty().then(|| on_end.cancel()));
    let served = async { anyhow::Ok(server.serve((input, output)).await?.waiting().await?) };
    let gone = async {
        ended.cancelled().await;
        tokio::time::sleep(GRACE).await
    };
    tokio::select! {
        served = served => if ended.is_cancelled() { Ok(()) } else { served.map(drop) },
        () = gone => Ok(()),
    }
}

/// From this version on, a server sends nothing unasked: it answers with questions, and notifies subscribers.
fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

fn result(outcome: Outcome) -> CallToolResponse {
    // Structured content must be an object, which a response such as `Value` is not.
    let json = if outcome.json.is_object() { outcome.json } else { serde_json::json!({ "value": outcome.json }) };
    if outcome.is_error { CallToolResult::structured_error(json) } else { CallToolResult::structured(json) }.into()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let info = ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build());
        let info = info.with_server_info(Implementation::new("toolset", env!("CARGO_PKG_VERSION")));
        if self.options.all { info } else { info.with_instructions(discovery::PROTOCOL) }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.listing(&*self.toolbox(None).await)))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let answered = context.ct.run_until_cancelled(self.call(call, &context)).await;
        Ok(answered
            .unwrap_or_else(|| Err("The call was cancelled.".into()))
            .unwrap_or_else(|message| result(Outcome::refused(message))))
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::default();
        accepted.tools_list_changed = requested.tools_list_changed;
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.list_changes.subscribe();
        // The subscription is acknowledged before this runs, so a discovery may already have slipped past.
        if !self.discovered.lock().is_empty() {
            changes.mark_changed();
        }
        let forward = async {
            while changes.changed().await.is_ok() && context.sink().notify_tool_list_changed().await.is_ok() {}
        };
        context.request_context().ct.run_until_cancelled(forward).await;
        Ok(())
    }
}

impl Server {
    async fn call(
        &self,
        mut call: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, String> {
        let toolbox = self.toolbox(Some(&call.name)).await;
        let arguments = Value::Object(call.arguments.take().unwrap_or_default()).to_string();
        let target = match toolbox.find(&call.name) {
            Some(Offered::Method(entry)) => &entry.target,
            Some(Offered::Discovery(gate)) => {
                let (names, answer) = toolbox.discover(gate, &arguments)?;
                self.attach(names, context).await;
                return Ok(CallToolResult::success(vec![ContentBlock::text(answer)]).into());
            }
            None => {
                return Err(toolbox
                    .refusals
                    .iter()
                    .fold(format!("There is no tool {}.", call.name), |text, refusal| format!("{text} {refusal}")));
            }
        };
        let request = target
            .parse(&arguments, Numbers::MayBeRounded)
            .await
            .map_err(|problems| format!("The arguments are not valid, so nothing was sent.\n{problems}"))?;
        let verdict = target.verdict(Some(&request), false);
        let answer = match verdict.decision {
            Decision::Deny => return Err(format!("The call is not permitted: {}.", verdict.reason)),
            Decision::Review if !self.options.yes => self.consents.ask(&call, context, target, &request).await?,
            _ => Answer::Approved,
        };
        match answer {
            Answer::Approved => Ok(result(target.send(&request).await)),
            Answer::Rejected => Err("The user rejected this call.".into()),
            Answer::Pending(question) => Ok(CallToolResponse::InputRequired(question)),
        }
    }

    async fn attach(&self, mut names: Vec<String>, context: &RequestContext<RoleServer>) {
        names.retain(|name| !self.discovered.lock().contains(name));
        self.discovered.lock().extend(names);
        self.list_changes.send_replace(());
        if !is_stateless(context) {
            let _ = context.peer.notify_tool_list_changed().await;
        }
    }
}
