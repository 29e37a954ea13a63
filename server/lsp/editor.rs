//! What the editor can do, settled once, and what the server offers it.

use crate::analysis::commands;
use crate::syntax::position::Unit;
use serde_json::json;
use tower_lsp_server::ls_types::{InitializeParams, ServerCapabilities};

#[derive(Default)]
pub struct Editor {
    pub unit: Unit,
    /// It pulls diagnostics, and can be told to pull again. Without that, an engine's findings would never show, so they are pushed.
    pub pulls: bool,
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
    pub has_snippets: bool,
    /// It refuses an edit that was made for an older version.
    pub has_versioned_edits: bool,
    pub renames_files: bool,

    pub shows_progress: bool,
    /// It is one of this project's own clients, and wants the `toolset/…` notifications.
    pub is_ours: bool,
}

impl Editor {
    pub fn new(params: &InitializeParams) -> Self {
        let capabilities = json!(params.capabilities);
        let get = |pointer| capabilities.pointer(pointer).cloned().unwrap_or_default();
        let lists = |pointer, wanted: &str| {
            get(pointer).as_array().is_some_and(|items| items.iter().any(|item| item == wanted))
        };
        Self {
            unit: if lists("/general/positionEncodings", "utf-8") { Unit::Utf8 } else { Unit::Utf16 },
            pulls: get("/textDocument/diagnostic").is_object() && get("/workspace/diagnostics/refreshSupport") == true,
            refreshes_lenses: get("/workspace/codeLens/refreshSupport") == true,
            refreshes_hints: get("/workspace/inlayHint/refreshSupport") == true,
            has_snippets: get("/textDocument/completion/completionItem/snippetSupport") == true,
            // Neovim takes them without saying so, except by offering resource operations.
            has_versioned_edits: get("/workspace/workspaceEdit/documentChanges") == true
                || get("/workspace/workspaceEdit/resourceOperations").is_array(),
            renames_files: lists("/workspace/workspaceEdit/resourceOperations", "rename"),
            shows_progress: get("/window/workDoneProgress") == true,
            is_ours: params.initialization_options.as_ref().is_some_and(|options| options["extensions"] == true),
        }
    }

    pub fn capabilities(&self) -> ServerCapabilities {
        let moved = |glob, kind| json!({ "scheme": "file", "pattern": { "glob": glob, "matches": kind } });
        let capabilities = json!({
            "positionEncoding": if self.unit == Unit::Utf8 { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "diagnosticProvider": self.pulls.then(|| json!({ "identifier": "toolset", "interFileDependencies": true, "workspaceDiagnostics": false })),
            "completionProvider": { "triggerCharacters": ["\"", "@", "/", ":", ".", ",", "("] },
            "hoverProvider": true,
            "inlayHintProvider": true,
            "codeLensProvider": {},
            "codeActionProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "documentLinkProvider": {},
            "foldingRangeProvider": true,
            "documentFormattingProvider": true,
            "executeCommandProvider": { "commands": commands::ALL },
            "workspace": {
                "workspaceFolders": { "supported": true, "changeNotifications": true },
                "fileOperations": { "willRename": { "filters": [moved("**/.sgpt/*", "file"), moved("**", "folder")] } },
            },
        });
        serde_json::from_value(capabilities).expect("these are valid capabilities")
    }
}
