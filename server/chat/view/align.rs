//! Finds which section of a buffer shows which piece of the record, from the text alone.
//!
//! The buffer may be behind, reformatted or edited, so white space never counts.

use super::Piece;
use crate::syntax::Span;
use crate::syntax::timeline::{self, DOT, Kind, Section};
use std::sync::Arc;

/// How many pieces in a row can be missing from a buffer without losing the thread.
const LOOKAHEAD: usize = 256;

pub struct Alignment {
    /// The sections above the draft, each with the index of its piece if it has one.
    pub pairs: Vec<(Section, Option<usize>)>,
    /// The last `## You` section, to the end of the text.
    pub draft: Option<Section>,
    /// The start of the draft, if that has been sent already.
    pub sent: Option<Span>,
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| !letter.is_whitespace())
}

/// Also without the marks that come and go while Markdown streams, or that a formatter swaps.
fn words(text: &str) -> impl Iterator<Item = char> {
    letters(text).filter(|letter| !"\\`~*_".contains(*letter))
}

pub fn is_same(a: &str, b: &str) -> bool {
    a == b || letters(a).eq(letters(b))
}

pub fn reads_the_same(a: &str, b: &str) -> bool {
    a == b || words(a).eq(words(b))
}

/// Whether `body` is the piece's own text, at this or an earlier stage. Then replacing it loses nothing.
pub fn is_stage_of(body: &str, piece: &Piece) -> bool {
    let mut whole = words(&piece.body);
    piece.body.starts_with(body)
        || words(body).all(|letter| whole.next() == Some(letter))
        || piece.former.as_ref().is_some_and(|former| is_same(body, former))
}

/// Where `start` ends in `text`, if `text` starts with it.
fn prefix_end(text: &str, start: &str) -> Option<usize> {
    let mut found = text.char_indices().filter(|(_, letter)| !letter.is_whitespace());
    letters(start).try_fold(0, |_, wanted| {
        found.next().filter(|(_, letter)| *letter == wanted).map(|(at, letter)| at + letter.len_utf8())
    })
}

/// A call's heading without its state.
fn label(heading: &str) -> impl Iterator<Item = char> {
    heading.split(DOT).take(2).flat_map(words)
}

fn could_be(text: &str, section: Section, piece: &Piece) -> bool {
    let heading = section.heading.slice(text);
    section.kind == piece.kind
        && (section.kind != Kind::Call || heading == piece.heading || label(heading).eq(label(&piece.heading)))
}

fn fits(text: &str, section: Section, piece: &Piece) -> bool {
    let body = section.body.slice(text);
    could_be(text, section, piece)
        && match section.kind {
            Kind::Note => reads_the_same(section.heading.slice(text), &piece.heading),
            Kind::You => reads_the_same(body, &piece.body),
            Kind::Assistant | Kind::Call => is_stage_of(body, piece),
        }
}

/// `is_new` tells the pieces that this buffer has not been seen to hold.
pub fn align(text: &str, view: &[Arc<Piece>], is_new: impl Fn(&Piece) -> bool) -> Alignment {
    let sections = timeline::sections(text);
    let last_you = sections.iter().rposition(|section| section.kind == Kind::You);
    let (mut pairs, mut next) = (Vec::with_capacity(sections.len()), 0);
    for (index, &section) in sections.iter().enumerate() {
        let ahead = || view.iter().enumerate().skip(next).take(LOOKAHEAD);
        let fitting = ahead().find(|(_, piece)| fits(text, section, piece)).map(|(found, _)| found);
        let following_fits = |piece: usize| {
            sections.get(index + 1).zip(view.get(piece + 1)).is_some_and(|(section, piece)| fits(text, *section, piece))
        };
        let is_edited_next = fitting != Some(next)
            && view.get(next).is_some_and(|piece| could_be(text, section, piece))
            && following_fits(next);
        if section.kind == Kind::You
            && (index + 1 == sections.len() || fitting.is_none())
            && fitting.is_none_or(|found| is_new(&view[found]))
        {
            let rest = &text[section.body.start..];
            let unseen = view[next..].iter().rev().filter(|piece| piece.kind == Kind::You && is_new(piece));
            let sent = unseen.filter_map(|piece| prefix_end(rest, piece.former.as_ref()?)).next();
            // A draft may hold pasted headings, so it need not be the last `## You`.
            let holds_sent = sent.is_some_and(|length| length > section.body.slice(text).len());
            if holds_sent || (!is_edited_next && (Some(index) == last_you || next == view.len())) {
                let start = text.len() - rest.trim_start().len();
                let draft = Section { body: Span::new(section.body.start, text.len()), ..section };
                return Alignment {
                    pairs,
                    draft: Some(draft),
                    sent: sent.map(|length| Span::new(start, start.max(section.body.start + length))),
                };
            }
        }
        let edited = || {
            ahead()
                .take(if section.kind == Kind::Call { LOOKAHEAD } else { 1 })
                .find(|(_, piece)| could_be(text, section, piece))
                .map(|(found, _)| found)
        };
        let found = if is_edited_next { Some(next) } else { fitting.or_else(edited) };
        next = found.map_or(next, |found| found + 1);
        pairs.push((section, found));
    }
    Alignment { pairs, draft: None, sent: None }
}
