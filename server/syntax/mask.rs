//! Field masks: the text of a `field_mask`, and the tree of paths that any mask selects.

use super::wording::{camel_case, quoted, snake_case};
use super::{Code, Edit, Finding, Text};
use std::collections::BTreeMap;

/// More segments than any message has levels.
pub const MAX_SEGMENTS: usize = 64;

/// Selected fields by proto name. An empty mask selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(BTreeMap<String, Mask>);

impl Mask {
    pub const ALL: &Mask = &Mask(BTreeMap::new());

    /// The mask that a well-formed `field_mask` describes.
    pub fn parse(text: &str) -> Self {
        Self::from_paths(paths(text).map(|path| path.split('.').take(MAX_SEGMENTS).map(snake_case).collect()))
    }

    pub fn from_paths(paths: impl IntoIterator<Item = Vec<String>>) -> Self {
        let mut paths: Vec<_> = paths.into_iter().collect();
        paths.sort();
        paths.dedup_by(|later, earlier| later.starts_with(earlier));
        let mut mask = Self::default();
        for path in paths {
            path.into_iter().fold(&mut mask, |mask, segment| mask.0.entry(segment).or_default());
        }
        mask
    }

    pub fn is_all(&self) -> bool {
        self.0.is_empty()
    }

    /// What is selected below `name`, if it is selected at all.
    pub fn below(&self, name: &str) -> Option<&Mask> {
        if self.is_all() { Some(self) } else { self.0.get(name) }
    }

    pub fn children(&self) -> impl Iterator<Item = (&str, &Mask)> {
        self.0.iter().map(|(name, below)| (name.as_str(), below))
    }

    /// Sorted, without any that another covers.
    pub fn paths(&self) -> Vec<String> {
        let under = |(name, below): (&str, &Mask)| match below.is_all() {
            true => vec![name.to_owned()],
            false => below.paths().iter().map(|rest| format!("{name}.{rest}")).collect(),
        };
        self.children().flat_map(under).collect()
    }
}

/// The paths of a `field_mask`, as slices of it.
pub fn paths(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim();
    text.split(',').filter(move |_| !text.is_empty())
}

pub fn is_well_formed(path: &str) -> bool {
    let is_segment = |segment: &str| {
        segment.starts_with(|c: char| c.is_ascii_alphabetic()) && segment.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    path.split('.').all(is_segment)
}

/// The spelling of `text` that protobuf JSON accepts, if only spaces, commas and underscores are wrong.
pub fn mend(text: &str) -> Option<String> {
    let paths: Vec<_> = text.split(',').map(str::trim).filter(|path| !path.is_empty()).map(camel_case).collect();
    paths.iter().all(|path| is_well_formed(path)).then(|| paths.join(","))
}

pub fn check(text: &Text) -> Option<Finding> {
    let path = paths(text).find(|path| !is_well_formed(path))?;
    let cause = match path {
        "" => "The mask has an empty path.".into(),
        "*" => "`*` is not a path. Leave the mask out to show every field.".into(),
        _ if path.trim() != path => "No space may stand beside a mask's commas.".into(),
        _ if path.contains('_') => format!("Mask paths are lowerCamelCase: write {}.", quoted(&camel_case(path))),
        _ => format!("{} is not a path: each part between dots is a letter, then letters and digits.", quoted(path)),
    };
    let finding = Finding::new(Code::FieldMask, if path.is_empty() { text.span } else { text.span_of(path) }, cause);
    Some(match mend(text) {
        Some(mended) if !mended.is_empty() => {
            finding.safe_fix(format!("Change to {}", quoted(&mended)), [Edit::replace(text.span, mended)])
        }
        _ => finding,
    })
}

impl FromIterator<(String, Mask)> for Mask {
    fn from_iter<I: IntoIterator<Item = (String, Mask)>>(children: I) -> Self {
        Self(children.into_iter().collect())
    }
}
