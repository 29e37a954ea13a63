//! What is wrong with a text, and how to mend it.

use super::{Code, Severity, Span, wording};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    pub action: Option<Action>,
    /// It keeps what the author meant, so `check --fix` may apply it unasked.
    pub safe: bool,
}

/// A mend that is not an edit of the text.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Trust,
    Refresh,
    /// Save as plain UTF-8 with LF. Editors keep both outside the text, where no edit reaches.
    Resave,
    Create {
        path: PathBuf,
        text: String,
    },
    Move {
        to: PathBuf,
    },
    RestoreTurns,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    /// The smallest edit that turns `old`, which starts at `offset`, into `new`.
    pub fn between(offset: usize, old: &str, new: &str) -> Option<Self> {
        // No editor has a position between CR and LF.
        let splits = |at| old.is_char_boundary(at) && !(old[..at].ends_with('\r') && old[at..].starts_with('\n'));
        let mut head = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        while !splits(head) {
            head -= 1;
        }
        let mut tail = old[head..].bytes().rev().zip(new[head..].bytes().rev()).take_while(|(a, b)| a == b).count();
        while !splits(old.len() - tail) {
            tail -= 1;
        }
        (old != new)
            .then(|| Self::replace(Span::new(head, old.len() - tail).shifted(offset), &new[head..new.len() - tail]))
    }

    /// `text` after `edits`, which must not overlap.
    pub fn apply<'e>(text: &str, edits: impl IntoIterator<Item = &'e Edit>) -> String {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
        for edit in edits {
            result += &text[copied..edit.span.start];
            result += &edit.text;
            copied = edit.span.end;
        }
        result + &text[copied..]
    }
}

impl Finding {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, severity: code.severity(), span, message: message.into(), fixes: Vec::new() }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Adds a fix that needs the author's judgement.
    pub fn fix(self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.with(title.into(), edits.into_iter().collect(), None, false)
    }

    pub fn safe_fix(self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.with(title.into(), edits.into_iter().collect(), None, true)
    }

    pub fn action(self, title: impl Into<String>, action: Action) -> Self {
        self.with(title.into(), Vec::new(), Some(action), false)
    }

    pub fn resave(self, title: &str, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.with(title.into(), edits.into_iter().collect(), Some(Action::Resave), true)
    }

    /// Names the candidate that `written` most likely misspells, and offers it in place of the span.
    pub fn suggest<S: AsRef<str>>(self, written: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        match wording::closest(written, candidates) {
            Some(meant) => self.meant(meant.as_ref()),
            None => self,
        }
    }

    pub fn meant(mut self, meant: &str) -> Self {
        self.message += &format!(" Did you mean {}?", wording::quoted(meant));
        let edit = Edit::replace(self.span, meant);
        self.fix(format!("Change to {}", wording::quoted(meant)), [edit])
    }

    fn with(mut self, title: String, edits: Vec<Edit>, action: Option<Action>, safe: bool) -> Self {
        self.fixes.push(Fix { title, edits, action, safe });
        self
    }
}

/// One file's findings. Past a limit nobody reads them, and finding more only costs time.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    list: Vec<Finding>,
    errors: usize,
}

impl Findings {
    /// Errors and the rest are counted apart, so that warnings never crowd out an error.
    pub const LIMIT: usize = 1000;

    pub fn push(&mut self, finding: Finding) {
        let is_error = finding.severity == Severity::Error;
        if (if is_error { self.errors } else { self.list.len() - self.errors }) < Self::LIMIT {
            self.errors += usize::from(is_error);
            self.list.push(finding);
        }
    }

    pub fn is_full(&self) -> bool {
        self.errors >= Self::LIMIT
    }

    pub fn first_error(&self) -> Option<&Finding> {
        self.list.iter().find(|finding| finding.severity == Severity::Error)
    }
}

impl std::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.list
    }
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        findings.into_iter().for_each(|finding| self.push(finding));
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
