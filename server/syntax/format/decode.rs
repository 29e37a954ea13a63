//! Holds a tree to the table, by the rules of strict protobuf JSON.

use super::{Field, MAX_SCHEMA_DEPTH, Message, Names, Type};
use crate::syntax::json::{Kind, Member, Node, Whole, edit, quote, whole_number};
use crate::syntax::wording::{capitalised, closest, listed, quoted};
use crate::syntax::{Code, Edit, Finding, Findings, Span, mask};
use foldhash::HashSet;
use serde_json::Value;

/// Reports everything in `root` that does not fit `format`.
pub fn check(text: &str, root: &Node, format: &'static Type, findings: &mut Findings) {
    Checker { text, format, findings }.value(root, format, None);
}

struct Checker<'a> {
    text: &'a str,
    format: &'static Type,
    findings: &'a mut Findings,
}

impl Checker<'_> {
    fn value(&mut self, node: &Node, kind: &Type, field: Option<&Field>) {
        match (kind, &node.kind) {
            // A bare word has its syntax error already.
            (Type::String(_), Kind::String(_)) | (Type::Bool, Kind::Bool(_)) | (_, Kind::Bare(_)) => {}
            _ if self.findings.is_full() => {}
            (Type::Mask, Kind::String(text)) => self.findings.extend(mask::check(text)),
            (Type::Enum(names) | Type::Choice(names), Kind::String(text)) if names.contains(&&**text) => {}
            (Type::Enum(_), Kind::Number(_)) | (Type::Integer, _) if integer(node).is_some() => {}
            (Type::Depth, _) if matches!(whole(node), Whole::Exact(_) | Whole::Huge) => self.depth(node),
            (Type::Message(message), Kind::Object(_)) => self.message(node, message),
            (Type::List(inner), Kind::Array(items)) => items.iter().for_each(|item| self.value(item, inner, field)),
            (Type::Map(keys, inner), Kind::Object(members)) => {
                let mut seen = HashSet::default();
                for member in members {
                    if !seen.insert(&*member.key) {
                        self.findings.push(duplicate(node, member));
                    } else if *keys == Names::Code && !Code::NAMES.contains(&&*member.key) {
                        let message = format!("{} is not a diagnostic code.", quoted(&member.key));
                        self.findings.push(
                            Finding::new(Code::UnknownField, member.key.span, message)
                                .suggest(&member.key, Code::NAMES),
                        );
                    }
                    self.value(&member.value, inner, field);
                }
            }
            _ => self.findings.push(wrong_type(self.text, node, kind, field)),
        }
    }

    fn depth(&mut self, node: &Node) {
        if !integer(node).is_some_and(|depth| (0..=MAX_SCHEMA_DEPTH.into()).contains(&depth)) {
            let nearest =
                if node.span.slice(self.text).trim_start_matches('"').starts_with('-') { 0 } else { MAX_SCHEMA_DEPTH };
            let finding =
                Finding::new(Code::DepthRange, node.span, format!("A depth must be from 0 to {MAX_SCHEMA_DEPTH}."));
            self.findings
                .push(finding.fix(format!("Change to {nearest}"), [Edit::replace(node.span, nearest.to_string())]));
        }
    }

    fn message(&mut self, node: &Node, message: &Message) {
        let mut seen: Vec<&str> = Vec::new();
        // A required key that is only misspelt is one mistake, not two.
        let mut meant = Vec::new();
        for member in node.members().iter().filter(|member| member.key_span.start < member.key_span.end) {
            match message.field(&member.key) {
                _ if self.findings.is_full() => return,
                Some(field) if seen.contains(&field.name) => self.findings.push(duplicate(node, member)),
                Some(field) => {
                    seen.push(field.name);
                    if member.value.kind != Kind::Null {
                        self.value(&member.value, &field.kind, Some(field));
                    }
                }
                None => meant.extend(self.unknown(node, member, message)),
            }
        }
        for field in message.fields.iter().filter(|field| field.required && !meant.contains(&field.name)) {
            let value = node.member(field.name).map(|member| &member.value);
            if value.is_none_or(|value| value.kind == Kind::Null || value.string().is_some_and(|text| text.is_empty()))
            {
                let message = format!(
                    "{} needs `{}`: {}{}",
                    capitalised(message.name),
                    field.name,
                    field.doc[..1].to_lowercase(),
                    &field.doc[1..]
                );
                let finding = Finding::new(Code::MissingField, value.unwrap_or(node).head(), message);
                self.findings.push(match value {
                    None => {
                        finding.fix(format!("Add `{}`", field.name), [edit::set(self.text, node, field.name, "\"\"")])
                    }
                    Some(_) => finding,
                });
            }
        }
    }

    /// Reports an unknown key, and returns the one that was meant.
    fn unknown(&mut self, object: &Node, member: &Member, message: &Message) -> Option<&'static str> {
        let names = || message.fields.iter().map(|field| field.name);
        let finding = |help: String| {
            Finding::new(
                Code::UnknownField,
                member.key.span,
                format!("{} has no key {}.{help}", capitalised(message.name), quoted(&member.key)),
            )
        };
        let home = home_of(&member.key, self.format);
        let meant = closest(&member.key, names()).filter(|_| home.is_none());
        let finding = match (meant, home) {
            (Some(meant), _) => finding(String::new()).meant(meant),
            (_, Some(home)) => finding(format!(" It belongs in {}.", home.name)),
            _ => finding(format!(" Its keys are {}.", listed(names()))),
        };
        self.findings.push(finding.fix("Remove the key", [edit::remove(object, member.key_span.start)]));
        meant
    }
}

fn home_of(key: &str, kind: &'static Type) -> Option<&'static Message> {
    match kind {
        Type::Message(message) if message.field(key).is_some() => Some(message),
        Type::Message(message) => message.fields.iter().find_map(|field| home_of(key, &field.kind)),
        Type::List(inner) | Type::Map(_, inner) => home_of(key, inner),
        _ => None,
    }
}

fn duplicate(object: &Node, member: &Member) -> Finding {
    Finding::new(
        Code::DuplicateField,
        member.key.span,
        format!("{} is already set in this object.", quoted(&member.key)),
    )
    .fix("Remove this one", [edit::remove(object, member.key_span.start)])
}

fn wrong_type(text: &str, node: &Node, kind: &Type, field: Option<&Field>) -> Finding {
    let subject = match field {
        Some(Field { name, kind: Type::List(inner) | Type::Map(_, inner), .. })
            if inner.describe() == kind.describe() =>
        {
            format!("Each entry of `{name}`")
        }
        Some(field) => format!("`{}`", field.name),
        None => "The file".into(),
    };
    let written = node.span.slice(text);
    let found = if node.is_container() { node.describe().into() } else { quoted(written) };
    let span = if written.contains('\n') { node.head() } else { node.span };
    let finding = Finding::new(Code::WrongType, span, format!("{subject} must be {}, not {found}.", kind.describe()));
    let change = |finding: Finding, to: String| {
        finding.safe_fix(format!("Change to {}", quoted(&to)), [Edit::replace(node.span, to)])
    };
    match (kind, &node.kind) {
        (Type::List(Type::String(_)), Kind::String(_)) | (Type::List(Type::Message(_)), Kind::Object(_)) => finding
            .safe_fix(
                "Put it in a list",
                [Edit::insert(node.span.start, "["), Edit::replace(Span::at(node.span.end), "]")],
            ),
        (Type::Bool, Kind::String(word)) if matches!(&**word, "true" | "false") => change(finding, word.to_string()),
        (Type::Integer | Type::Depth, Kind::String(digits)) if digits.trim().parse::<u32>().is_ok() => {
            change(finding, digits.trim().into())
        }
        (Type::Enum(names) | Type::Choice(names), Kind::String(word)) => {
            let by_ending =
                names.iter().find(|name| name.rsplit('_').next().is_some_and(|last| last.eq_ignore_ascii_case(word)));
            match by_ending.or_else(|| closest(word, *names)) {
                Some(meant) => finding.fix(format!("Change to `{meant}`"), [Edit::replace(word.span, *meant)]),
                None => finding,
            }
        }
        (Type::Mask, _) => {
            let paths: Option<Vec<_>> = node
                .field("paths")
                .unwrap_or(node)
                .items()
                .iter()
                .map(|path| path.string().map(|path| &**path))
                .collect();
            match paths.and_then(|paths| mask::mend(&paths.join(","))).filter(|paths| !paths.is_empty()) {
                Some(paths) => change(finding, quote(&paths)),
                None => finding,
            }
        }
        _ => finding,
    }
}

fn whole(node: &Node) -> Whole {
    match &node.kind {
        // Only TOML gets underscores into a number.
        Kind::Number(digits) => whole_number(&digits.replace('_', "")),
        Kind::String(digits) => whole_number(digits),
        _ => Whole::NotANumber,
    }
}

/// An `int32`, which may be quoted.
pub fn integer(node: &Node) -> Option<i32> {
    if let Whole::Exact(number) = whole(node) { number.try_into().ok() } else { None }
}

/// What a tree says, with proto names, and without defaults or whatever does not fit.
pub fn canonical(node: &Node, kind: &Type) -> Option<Value> {
    // An entry that does not fit keeps its place, so that indexes still point at the text.
    let blank =
        |kind: &Type| if matches!(kind, Type::Message(_)) { Value::Object(Default::default()) } else { "".into() };
    Some(match (kind, &node.kind) {
        (Type::String(_) | Type::Mask, Kind::String(text)) if !text.is_empty() => (**text).into(),
        (Type::Enum(names) | Type::Choice(names), Kind::String(text)) if names.contains(&&**text) => (**text).into(),
        (Type::Enum(names), Kind::Number(_)) => (*names.get(usize::try_from(integer(node)?).ok()?)?).into(),
        (Type::Bool, Kind::Bool(true)) => true.into(),
        (Type::Integer | Type::Depth, _) => integer(node).filter(|number| *number != 0)?.into(),
        (Type::List(inner), Kind::Array(items)) if !items.is_empty() => {
            items.iter().map(|item| canonical(item, inner).unwrap_or_else(|| blank(inner))).collect()
        }
        (Type::Map(_, inner), Kind::Object(members)) => {
            members.iter().filter_map(|member| Some((&*member.key, canonical(&member.value, inner)?))).collect()
        }
        (Type::Message(message), Kind::Object(_)) => message
            .fields
            .iter()
            .filter_map(|field| Some((field.name, canonical(node.field(field.name)?, &field.kind)?)))
            .collect(),
        _ => return None,
    })
}
