//! Keeps a buffer that the user may be typing in up to date with the record.
//!
//! Every plan is made from the buffer's present text, so an edit that was lost is made again, and one that landed is not.

use super::Piece;
use super::align::{Alignment, align, is_same, is_stage_of, reads_the_same};
use super::render::is_transient;
use crate::analysis::{ChatFacts, Waiting};
use crate::syntax::timeline::{self, Kind, Section, YOU};
use crate::syntax::{Edit, Span};
use foldhash::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Mirror {
    /// By item.
    written: HashMap<usize, Written>,
    in_flight: Vec<Flight>,
}

/// The last version of a piece that has reached the buffer.
struct Written {
    piece: Arc<Piece>,
    /// Until its text is compared, the section may be from an earlier edit: Neovim reports one edit in several changes.
    is_compared: bool,
}

/// A piece that an edit was planned for, with the text that the edit adds and how often its section had that before.
struct Flight {
    piece: Arc<Piece>,
    added: String,
    count: usize,
}

impl Mirror {
    fn align(&self, text: &str, view: &[Arc<Piece>]) -> Alignment {
        align(text, view, |piece| !self.written.contains_key(&piece.item))
    }

    fn is_settled(&self, piece: &Arc<Piece>) -> bool {
        self.written.get(&piece.item).is_some_and(|written| written.is_compared && Arc::ptr_eq(&written.piece, piece))
    }

    /// The edits that are due. The user's text stays, unless `restores` asks for the past to be put back.
    pub fn plan(&mut self, text: &str, view: &[Arc<Piece>], restores: bool) -> Vec<Edit> {
        let Alignment { pairs, draft, sent } = self.align(text, view);
        self.land(text, view, &pairs);
        let (mut edits, mut next) = (Vec::new(), 0);
        for (index, &(section, found)) in pairs.iter().enumerate() {
            let Some(found) = found else {
                let end =
                    pairs.get(index + 1).map(|pair| pair.0).or(draft).map_or(text.len(), |next| next.heading.start);
                edits.extend(restores.then(|| Edit::delete(Span::new(section.heading.start, end))));
                continue;
            };
            let missing: Vec<_> =
                view[next..found].iter().filter(|piece| restores || !self.written.contains_key(&piece.item)).collect();
            edits.extend((!missing.is_empty()).then(|| Edit::insert(section.heading.start, self.write(missing))));
            edits.extend(self.update(text, section, &view[found], restores));
            next = found + 1;
        }
        // A deleted end comes back only with something new, so that undoing a reply is not undone at once.
        let is_due = restores || view[next..].iter().any(|piece| !self.is_settled(piece));
        let added = self.write(view[next..].iter().filter(|_| is_due));
        match draft {
            Some(draft) => edits.extend(
                (!added.is_empty())
                    .then(|| Edit::insert(draft.heading.start, added))
                    .into_iter()
                    .chain(sent.map(Edit::delete)),
            ),
            None if is_due || !edits.is_empty() || self.written.is_empty() => {
                let gap = if text.is_empty() || text.ends_with("\n\n") {
                    ""
                } else {
                    &"\n\n"[usize::from(text.ends_with('\n'))..]
                };
                edits.push(Edit::insert(text.len(), format!("{gap}{added}{YOU}\n\n")));
            }
            None => {}
        }
        edits.dedup_by(|later, earlier| {
            let touch = earlier.span.end == later.span.start;
            if touch {
                *earlier = Edit::replace(
                    Span::new(earlier.span.start, later.span.end),
                    std::mem::take(&mut earlier.text) + &later.text,
                );
            }
            touch
        });
        edits
    }

    /// Looks for the last plan's edits in the text, since an editor's word that it applied them is not enough.
    fn land(&mut self, text: &str, view: &[Arc<Piece>], pairs: &[(Section, Option<usize>)]) {
        let bodies: HashMap<_, _> = pairs
            .iter()
            .filter_map(|(section, found)| Some((view[(*found)?].item, section.body.slice(text))))
            .collect();
        for Flight { piece, added, count } in std::mem::take(&mut self.in_flight) {
            if bodies.get(&piece.item).is_some_and(|body| added.is_empty() || occurrences(body, &added) > count) {
                self.written.insert(piece.item, Written { piece, is_compared: false });
            }
        }
    }

    fn write<'a>(&mut self, pieces: impl IntoIterator<Item = &'a Arc<Piece>>) -> String {
        let mut text = String::new();
        for piece in pieces {
            text.extend([&piece.heading, &piece.body, "\n\n"]);
            self.in_flight.push(Flight { piece: piece.clone(), added: String::new(), count: 0 });
        }
        text
    }

    fn update(&mut self, text: &str, section: Section, piece: &Arc<Piece>, restores: bool) -> Vec<Edit> {
        if self.is_settled(piece) && !restores {
            return Vec::new();
        }
        let (heading, body) = (section.heading.slice(text), section.body.slice(text));
        let renames =
            !is_same(heading, &piece.heading) && (restores || (section.kind == Kind::Call && is_transient(heading)));
        let of_heading = Edit::between(section.heading.start, heading, &piece.heading).filter(|_| renames);
        let is_editable =
            piece.waiting.is_some() && is_transient(heading) && timeline::fenced(text, section.body).is_some();
        let of_body = match () {
            _ if is_editable || is_same(body, &piece.body) => None,
            _ if restores || is_stage_of(body, piece) => Edit::between(section.body.start, body, &piece.body),
            _ => self.addition(text, section, piece),
        };
        match &of_body {
            None if of_heading.is_none() => {
                self.written.insert(piece.item, Written { piece: piece.clone(), is_compared: true });
            }
            Some(edit) if section.kind == Kind::Assistant && !edit.text.trim().is_empty() => {
                self.in_flight.push(Flight {
                    piece: piece.clone(),
                    added: edit.text.clone(),
                    count: occurrences(body, &edit.text),
                });
            }
            _ => {}
        }
        of_heading.into_iter().chain(of_body).collect()
    }

    /// For a section that the user has typed in: only what is new in the record, at its end.
    fn addition(&self, text: &str, section: Section, piece: &Piece) -> Option<Edit> {
        if section.kind == Kind::Call {
            let whole = Section { body: Span::new(0, piece.body.len()), ..section };
            let result = timeline::result(&piece.body, whole).filter(|_| timeline::result(text, section).is_none())?;
            return Some(Edit::insert(section.body.end, format!("\n{}", result.slice(&piece.body))));
        }
        let old = &self.written.get(&piece.item)?.piece.body;
        let kept = Edit::between(0, old, &piece.body)?.span.start;
        let outdated = if section.body.slice(text).ends_with(&old[kept..]) { old.len() - kept } else { 0 };
        let tail = Span::new(section.body.end - outdated, section.body.end);
        Edit::between(tail.start, tail.slice(text), &piece.body[kept..])
    }

    /// What the user has typed and not sent.
    pub fn draft(&self, text: &str, view: &[Arc<Piece>]) -> String {
        let Alignment { draft, sent, .. } = self.align(text, view);
        draft.map_or("", |draft| &text[sent.map_or(draft.body.start, |sent| sent.end)..]).trim().replace("\r\n", "\n")
    }

    pub fn facts(&self, text: &str, view: &[Arc<Piece>]) -> ChatFacts {
        let Alignment { pairs, draft, .. } = self.align(text, view);
        let anchor = draft.or(pairs.last().map(|pair| pair.0)).map_or(Span::at(text.len()), |section| section.heading);
        let has_draft = draft.is_some_and(|draft| !draft.body.slice(text).trim().is_empty());
        let (mut facts, mut next) = (ChatFacts { anchor, has_draft, ..ChatFacts::default() }, 0);
        let was_deleted = |pieces: &[Arc<Piece>]| pieces.iter().any(|piece| self.is_settled(piece));
        for (section, found) in pairs {
            let Some((found, piece)) = found.map(|found| (found, &view[found])) else {
                facts.edited.push(section.heading);
                continue;
            };
            let has_heading = reads_the_same(section.heading.slice(text), &piece.heading);
            let is_intact =
                has_heading && (piece.waiting.is_some() || reads_the_same(section.body.slice(text), &piece.body));
            if was_deleted(&view[next..found]) || (self.is_settled(piece) && !is_intact) {
                facts.edited.push(section.heading);
            }
            facts.waiting.extend(piece.waiting.clone().filter(|_| has_heading).map(|(call, to)| Waiting {
                call,
                section: section.span(),
                heading: section.heading,
                request: timeline::fenced(text, section.body),
                toolset: to.toolset,
                service: to.service,
                method: to.method,
            }));
            next = found + 1;
        }
        facts.edited.extend(was_deleted(&view[next..]).then_some(anchor));
        facts.edited.dedup();
        facts
    }
}

/// Editors change line ends, so white space does not count.
fn occurrences(body: &str, added: &str) -> usize {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    squeezed(body).matches(&squeezed(added)).count()
}
