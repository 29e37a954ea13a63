//! The protocol's entry points.

use super::editor::Editor;
use super::{Session, convert, transport};
use crate::analysis::navigation;
use crate::host::{Change, Freshness};
use crate::workspace::real;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;
use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Id, Result};
use tower_lsp_server::ls_types::*;

pub struct Server(pub Arc<Session>);

pub fn failure(message: impl std::fmt::Display) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: format!("{message:#}").into(), data: None }
}

fn folder(uri: &Uri) -> Option<std::path::PathBuf> {
    convert::path(uri).map(|path| real(&path))
}

impl Server {
    /// Answers with thousands of items are written straight to text. The library's way, through a JSON tree, takes five times as long.
    pub fn long_answer(&self, method: &str, id: Id, params: &Value) -> Option<BoxFuture<'static, Option<String>>> {
        let session = self.0.clone();
        let result: BoxFuture<_> = match method {
            "textDocument/inlayHint" => {
                let params = InlayHintParams::deserialize(params).ok()?;
                Box::pin(async move { serde_json::to_string(&session.hints(params).await) })
            }
            "textDocument/documentSymbol" => {
                let params = DocumentSymbolParams::deserialize(params).ok()?;
                Box::pin(async move { serde_json::to_string(&session.symbols(&params.text_document.uri).await) })
            }
            _ => return None,
        };
        Some(Box::pin(async move {
            Some(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{}}}"#, serde_json::json!(id), result.await.ok()?))
        }))
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        #[allow(deprecated)]
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri).chain(&params.root_uri);
        *self.0.host.workspaces.folders.lock() = folders.filter_map(folder).collect();
        self.0.host.workspaces.folders.lock().dedup();
        params.process_id.into_iter().for_each(|editor| drop(std::thread::spawn(move || transport::follow(editor))));
        let capabilities = self.0.editor.get_or_init(|| Editor::new(&params)).capabilities();
        let server_info = Some(ServerInfo { name: "toolset".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        Ok(InitializeResult { capabilities, server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(self.0.clone().follow_changes());
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let Some(path) = convert::path(&uri) else { return };
        self.0.host.documents.open(uri.as_str(), path, version, &text);
        self.0.opened(uri);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let change = |change: TextDocumentContentChangeEvent| Change {
            range: change.range.map(|range| (convert::position(range.start), convert::position(range.end))),
            text: change.text,
        };
        self.0.host.documents.change(
            uri.as_str(),
            version,
            self.0.editor().unit,
            params.content_changes.into_iter().map(change),
        );
        self.0.changed(&uri);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.0.host.recheck();
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.0.host.documents.close(params.text_document.uri.as_str());
        self.0.closed(params.text_document.uri).await;
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.0.host.recheck();
    }

    async fn did_change_configuration(&self, _: DidChangeConfigurationParams) {}

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let mut folders = self.0.host.workspaces.folders.lock();
        folders.retain(|open| params.event.removed.iter().all(|removed| folder(&removed.uri).as_ref() != Some(open)));
        folders.extend(params.event.added.iter().filter_map(|added| folder(&added.uri)));
        self.0.host.changes.send_replace(());
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items = self.0.diagnostics(&params.text_document.uri).await.map(|(items, _)| items).unwrap_or_default();
        let report = RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: FullDocumentDiagnosticReport { result_id: None, items },
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        Ok(self.0.completion(params.text_document_position).await)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        Ok(self.0.hover(params.text_document_position_params).await)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(self.0.lenses(&params.text_document.uri).await)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        Ok(self.0.actions(params).await)
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self.0.definition(params.text_document_position_params).await.map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        Ok(self.0.references(params.text_document_position).await)
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let range = |view: super::View| {
            Some(view.text.range(navigation::renamable(&view.snapshot, view.text.offset(at.position))?.0))
        };
        Ok(self.0.quick_view(&at.text_document.uri).await.and_then(range).map(PrepareRenameResponse::Range))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let at = params.text_document_position;
        let Some(view) = self.0.view(&at.text_document.uri, |_| Freshness::Exact).await else { return Ok(None) };
        let changes =
            navigation::rename(&view.snapshot, view.text.offset(at.position), &params.new_name).map_err(failure)?;
        if self.0.editor().renames_files {
            Ok(Some(self.0.changes(changes)))
        } else {
            Err(failure("This editor cannot move a file as part of a rename."))
        }
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        Ok(self.0.follow_moves(params.files).await)
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        Ok(Some(WorkspaceSymbolResponse::Nested(self.0.workspace_symbols(&params.query).await)))
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        Ok(self.0.links(&params.text_document.uri).await)
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        let view = self.0.view(&params.text_document.uri, |_| Freshness::Unneeded).await;
        Ok(view.map(|view| super::features::folds(&view, |_| true)).filter(|folds| !folds.is_empty()))
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        Ok(self.0.formatting(&params.text_document.uri).await)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.0.execute(&params.command, params.arguments.into_iter().next().unwrap_or_default()).await.map_err(failure)
    }
}
