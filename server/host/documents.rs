//! The texts that the editor has open.

use crate::syntax::Finding;
use crate::syntax::position::{Position, Unit};
use crate::workspace::disk::{Flaw, MAX_FILE_BYTES, Source, too_large};
use crate::workspace::unreadable;
use dashmap::DashMap;
use ropey::Rope;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// One version of one document. It never changes, so it can be worked on while the next arrives.
pub struct Document {
    /// What the editor calls it.
    pub id: String,
    pub path: PathBuf,
    pub version: i32,
    pub rope: Rope,
    /// Editors hide a byte order mark and the encoding, so those are read from the disk.
    flaw: Option<Flaw>,
    text: OnceLock<Arc<String>>,
}

pub struct Change {
    /// `None` replaces everything.
    pub range: Option<(Position, Position)>,
    pub text: String,
}

impl Document {
    pub fn source(&self, limit: usize) -> Result<Source, Finding> {
        if self.rope.len_bytes() > limit {
            return Err(unreadable(too_large(self.rope.len_bytes(), limit)));
        }
        let text = self.text.get_or_init(|| String::from(&self.rope).into()).clone();
        let is_visible = self.flaw == Some(Flaw::Bom) && text.starts_with('\u{feff}');
        Ok(Source { flaw: self.flaw.filter(|_| !is_visible), text })
    }

    fn next(&self, version: i32, rope: Rope, flaw: Option<Flaw>) -> Arc<Self> {
        Arc::new(Self { id: self.id.clone(), path: self.path.clone(), version, rope, flaw, text: OnceLock::new() })
    }
}

fn flaw_on_disk(path: &Path, rope: &Rope) -> Option<Flaw> {
    // An editor that shows the mark can also remove it, and then the disk is merely behind.
    Source::read(path, MAX_FILE_BYTES).ok()?.flaw.filter(|_| rope.get_char(0) != Some('\u{feff}'))
}

#[derive(Default)]
pub struct Documents(DashMap<String, Arc<Document>>);

impl Documents {
    pub fn open(&self, id: &str, path: PathBuf, version: i32, text: &str) {
        let rope = Rope::from_str(text);
        self.0.insert(
            id.into(),
            Arc::new(Document {
                id: id.into(),
                flaw: flaw_on_disk(&path, &rope),
                path,
                version,
                rope,
                text: OnceLock::new(),
            }),
        );
    }

    /// A range that is reversed or out of bounds is taken as the nearest one that is not.
    pub fn change(&self, id: &str, version: i32, unit: Unit, changes: impl IntoIterator<Item = Change>) {
        let Some(mut document) = self.0.get_mut(id) else { return };
        let mut rope = document.rope.clone();
        // Where nobody else holds the text, editing it in place spares a long chat a copy per keystroke.
        let mut whole = Arc::get_mut(&mut document).and_then(|document| document.text.take()).and_then(Arc::into_inner);
        for Change { range, text } in changes {
            let character = |position| rope.byte_to_char(unit.offset(&rope, position));
            let (start, end) =
                range.map_or((0, rope.len_chars()), |(from, to)| (character(from.min(to)), character(from.max(to))));
            whole
                .iter_mut()
                .for_each(|whole| whole.replace_range(rope.char_to_byte(start)..rope.char_to_byte(end), &text));
            rope.remove(start..end);
            rope.insert(start, &text);
        }
        *document = document.next(version, rope, document.flaw);
        whole.into_iter().for_each(|whole| _ = document.text.set(Arc::new(whole)));
    }

    /// To be called when files may have changed on disk.
    pub fn recheck(&self) {
        for mut document in self
            .0
            .iter_mut()
            .filter(|document| !document.path.to_string_lossy().ends_with(crate::analysis::FileKind::CHAT_SUFFIX))
        {
            let flaw = flaw_on_disk(&document.path, &document.rope);
            if flaw != document.flaw {
                *document = document.next(document.version, document.rope.clone(), flaw);
            }
        }
    }

    pub fn close(&self, id: &str) {
        self.0.remove(id);
    }

    pub fn get(&self, id: &str) -> Option<Arc<Document>> {
        self.0.get(id).map(|document| document.clone())
    }

    pub fn at(&self, path: &Path) -> Option<Arc<Document>> {
        self.0.iter().find(|document| document.path == path).map(|document| document.clone())
    }

    pub fn all(&self) -> Vec<Arc<Document>> {
        self.0.iter().map(|document| document.clone()).collect()
    }
}
