//! Between the protocol's types and ours.

use super::Session;
use crate::analysis::commands::Command;
use crate::analysis::navigation::{Changes, Destination};
use crate::syntax::position::{Position, Unit};
use crate::syntax::{Code, Edit, Finding, Severity, Span};
use crate::workspace::{disk, normalise};
use ropey::Rope;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tower_lsp_server::ls_types::{self as lsp, Uri};

pub fn path(uri: &Uri) -> Option<PathBuf> {
    let url = url::Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?;
    Some(normalise(&url.to_file_path().ok()?))
}

fn uri(path: &Path) -> Option<Uri> {
    super::frames::strict_uri(url::Url::from_file_path(path).ok()?.as_str()).parse().ok()
}

pub fn position(position: lsp::Position) -> Position {
    Position { line: position.line as usize, column: position.character as usize }
}

fn point(position: Position) -> lsp::Position {
    lsp::Position::new(position.line as u32, position.column as u32)
}

pub fn command(command: Command, uri: &Uri) -> lsp::Command {
    let Command { name, title, arguments } = command.with("uri", uri.as_str());
    lsp::Command::new(title, name.into(), Some(vec![arguments]))
}

pub fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

/// A text, and what its columns count.
pub struct Text {
    pub rope: Rope,
    pub unit: Unit,
}

impl Text {
    pub fn offset(&self, at: lsp::Position) -> usize {
        self.unit.offset(&self.rope, position(at))
    }

    pub fn span(&self, range: lsp::Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub fn position(&self, offset: usize) -> lsp::Position {
        point(self.unit.position(&self.rope, offset))
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        lsp::Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn edits(&self, edits: impl IntoIterator<Item = Edit>) -> Vec<lsp::TextEdit> {
        edits.into_iter().map(|edit| lsp::TextEdit::new(self.range(edit.span), edit.text)).collect()
    }
}

impl Session {
    /// The editor's own URI, if it has the file open.
    pub(super) fn uri(&self, path: &Path) -> Option<Uri> {
        self.host.documents.at(path).map_or_else(|| uri(path), |document| document.id.parse().ok())
    }

    pub(super) fn diagnostic(&self, text: &Text, finding: &Finding) -> lsp::Diagnostic {
        let severities =
            [(Severity::Error, lsp::DiagnosticSeverity::ERROR), (Severity::Warning, lsp::DiagnosticSeverity::WARNING)];
        lsp::Diagnostic {
            range: text.range(finding.span),
            severity: Some(
                severities
                    .into_iter()
                    .find(|known| known.0 == finding.severity)
                    .map_or(lsp::DiagnosticSeverity::INFORMATION, |known| known.1),
            ),
            code: Some(lsp::NumberOrString::String(finding.code.name().into())),
            code_description: self.help(finding.code).map(|href| lsp::CodeDescription { href }),
            source: Some("toolset".into()),
            message: finding.message.clone(),
            ..Default::default()
        }
    }

    fn help(&self, code: Code) -> Option<Uri> {
        static PAGE: OnceLock<Option<Uri>> = OnceLock::new();
        let page = PAGE.get_or_init(|| uri(&self.host.diagnostics_page())).as_ref()?;
        format!("{}#{}", page.as_str(), code.name()).parse().ok()
    }

    /// Puts generated text where an editor can open it. The name may come from a server.
    pub(super) fn read_only_file(&self, name: &str, text: &str) -> std::io::Result<PathBuf> {
        let name = name
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
        let path = self
            .host
            .environment
            .cache
            .join("generated")
            .join(&disk::digest(text)[..12])
            .join(name.trim_start_matches('.'));
        if !path.is_file() {
            disk::write(&path, text.as_bytes())?;
            let mut permissions = path.metadata()?.permissions();
            permissions.set_readonly(true);
            std::fs::set_permissions(&path, permissions)?;
        }
        Ok(path)
    }

    pub(super) fn location(&self, destination: Destination) -> Option<lsp::Location> {
        let at = |position| lsp::Range::new(point(position), point(position));
        let (path, range) = match destination {
            Destination::Text { path, text, span } => {
                (path, Text { rope: Rope::from_str(&text), unit: self.editor().unit }.range(span))
            }
            Destination::File { path, position } => (path, at(position)),
            Destination::Printed { name, text, position } => {
                (self.read_only_file(&format!("{}.proto", name.trim_end_matches(".proto")), &text).ok()?, at(position))
            }
        };
        Some(lsp::Location::new(self.uri(&path)?, range))
    }

    /// Each file's edits are for the version given, and the move comes last.
    pub(super) fn workspace_edit(
        &self,
        files: Vec<(Uri, Option<i32>, Vec<lsp::TextEdit>)>,
        moved: Option<(Uri, Uri)>,
    ) -> lsp::WorkspaceEdit {
        if !self.editor().has_versioned_edits {
            return lsp::WorkspaceEdit::new(files.into_iter().map(|(uri, _, edits)| (uri, edits)).collect());
        }
        let edit = |(uri, version, edits): (_, _, Vec<_>)| {
            let text_document = lsp::OptionalVersionedTextDocumentIdentifier { uri, version };
            lsp::DocumentChangeOperation::Edit(lsp::TextDocumentEdit {
                text_document,
                edits: edits.into_iter().map(lsp::OneOf::Left).collect(),
            })
        };
        let rename = |(old_uri, new_uri)| {
            lsp::DocumentChangeOperation::Op(lsp::ResourceOp::Rename(lsp::RenameFile {
                old_uri,
                new_uri,
                options: None,
                annotation_id: None,
            }))
        };
        let operations = files.into_iter().map(edit).chain(moved.map(rename)).collect();
        lsp::WorkspaceEdit {
            document_changes: Some(lsp::DocumentChanges::Operations(operations)),
            ..Default::default()
        }
    }

    pub(super) fn changes(&self, changes: Changes) -> lsp::WorkspaceEdit {
        let file = |(path, (text, edits)): (PathBuf, (std::sync::Arc<String>, Vec<Edit>))| {
            let edits = Text { rope: Rope::from_str(&text), unit: self.editor().unit }.edits(edits);
            Some((self.uri(&path)?, self.host.documents.at(&path).map(|document| document.version), edits))
        };
        self.workspace_edit(
            changes.edits.into_iter().filter_map(file).collect(),
            changes.moved.and_then(|(from, to)| self.uri(&from).zip(self.uri(&to))),
        )
    }
}
