//! The one policy that says whether a call runs unasked, waits for review, or is denied.

use super::configuration::{Mode, Rule};
use super::{Client, glob};
use crate::syntax::json::names_field;
use crate::syntax::wording::quoted;
use crate::tools::descriptors::{Method, Service};
use regex::Regex;
use serde_json::Value;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Run,
    Review,
    Deny,
}

impl Decision {
    pub fn words(self) -> &'static str {
        ["runs unasked", "needs review", "denied"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub decision: Decision,
    /// Completes "because …".
    pub reason: String,
}

/// A call, or a method that might be called.
pub struct Subject<'a> {
    pub client: &'a Client,
    pub service: &'a Service,
    pub method: &'a Method,
    /// Whether the descriptor's own word about side effects counts.
    pub is_vouched_for: bool,
}

/// Whether a `read_only` pattern matches `Method`, `Service/Method` or `package.Service/Method`.
pub fn names_method(pattern: &str, service: &Service, method: &Method) -> bool {
    let (of_service, of_method) = pattern.rsplit_once('/').unwrap_or(("*", pattern));
    glob::matches_name(of_method, &method.name)
        && [service.name(), &service.full_name].iter().any(|name| glob::matches_name(of_service, name))
}

impl Subject<'_> {
    fn read_only_reason(&self) -> Option<String> {
        match self.client.settings.read_only.iter().find(|pattern| names_method(pattern, self.service, self.method)) {
            _ if self.is_vouched_for && self.method.has_no_side_effects() => {
                Some("it declares `NO_SIDE_EFFECTS`".into())
            }
            pattern => pattern.map(|pattern| format!("`read_only` in `toolset.toml` has {}", quoted(pattern))),
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only_reason().is_some()
    }
}

pub struct Permission {
    rule: Rule,
    /// Its number in the file, and the file.
    source: String,
    pattern: OnceLock<Option<Regex>>,
}

#[derive(Default)]
pub struct Permissions(Vec<Permission>);

impl Permission {
    /// A rule without a usable mode was meant to do something, so it does the cautious thing.
    fn decision(&self) -> Decision {
        match self.rule.mode {
            Some(Mode::Allow) => Decision::Run,
            Some(Mode::Deny) => Decision::Deny,
            _ => Decision::Review,
        }
    }

    fn is_conditional(&self) -> bool {
        !self.rule.argument.is_empty() || !self.rule.pattern.is_empty()
    }

    fn matches(&self, request: Option<(&Value, &Value)>) -> bool {
        let Some((sent, explicit)) = request.filter(|_| self.is_conditional()) else { return !self.is_conditional() };
        let is_complete = !self.rule.argument.is_empty() && !self.rule.pattern.is_empty();
        let path: Vec<_> = self.rule.argument.split('.').collect();
        match self.pattern.get_or_init(|| Regex::new(&self.rule.pattern).ok().filter(|_| is_complete)) {
            // Doubt counts against a call: a broken condition, or a default value, can hold one back but never let it through.
            None => self.decision() != Decision::Run,
            Some(pattern) => found(if self.decision() == Decision::Run { sent } else { explicit }, &path, pattern),
        }
    }

    pub fn describe(&self) -> String {
        let condition = format!(" when {} matches {}", quoted(&self.rule.argument), quoted(&self.rule.pattern));
        let effect = ["allows it", "holds it for review", "denies it"][self.decision() as usize];
        format!("{} {effect}{}", self.source, if self.is_conditional() { &condition } else { "" })
    }
}

fn found(value: &Value, path: &[&str], pattern: &Regex) -> bool {
    match (value, path) {
        (Value::Array(items), _) => items.iter().any(|item| found(item, path, pattern)),
        (Value::Object(members), [first, rest @ ..]) => {
            members.iter().any(|(key, value)| names_field(first, key) && found(value, rest, pattern))
        }
        (Value::String(text), []) => pattern.is_match(text),
        (Value::Number(_) | Value::Bool(_), []) => pattern.is_match(&value.to_string()),
        _ => false,
    }
}

impl Permissions {
    pub(super) fn add(&mut self, rules: &[Rule], file: &str, is_trusted: bool) {
        let counting = rules.iter().enumerate().filter(|(_, rule)| is_trusted || rule.mode != Some(Mode::Allow));
        let permission = |(index, rule): (usize, &Rule)| Permission {
            rule: rule.clone(),
            source: format!("rule {} of {file}", index + 1),
            pattern: OnceLock::new(),
        };
        self.0.extend(counting.map(permission));
    }

    fn of<'a>(&'a self, subject: &'a Subject) -> impl Iterator<Item = &'a Permission> {
        let is_named = |tool: &str| {
            tool.strip_prefix(subject.service.name()).and_then(|rest| rest.strip_prefix('_'))
                == Some(&subject.method.name)
        };
        self.0.iter().filter(move |permission| is_named(&permission.rule.tool))
    }

    /// The rules that could decide otherwise, given the arguments.
    pub fn conditions<'a>(&'a self, subject: &'a Subject) -> impl Iterator<Item = &'a Permission> {
        self.of(subject).filter(|permission| permission.is_conditional())
    }

    /// Without a request, only the rules that need none count.
    pub fn decide(
        &self,
        subject: &Subject,
        request: Option<&crate::tools::message::Request>,
        is_allowed_in_chat: bool,
    ) -> Verdict {
        let verdict = |decision, reason: &str| Verdict { decision, reason: reason.into() };
        let request = request.map(|request| (&request.json, &request.explicit));
        let matching: Vec<_> = self.of(subject).filter(|permission| permission.matches(request)).collect();
        match (matching.iter().find(|permission| permission.decision() == Decision::Deny), matching.first()) {
            (Some(denial), _) => verdict(Decision::Deny, &denial.describe()),
            _ if is_allowed_in_chat => verdict(Decision::Run, "it is allowed for this chat"),
            _ if subject.client.settings.review_all => verdict(Decision::Review, "`toolset.toml` sets `review_all`"),
            (_, Some(first)) => verdict(first.decision(), &first.describe()),
            _ => subject.read_only_reason().map_or_else(
                || verdict(Decision::Review, "it may have side effects"),
                |reason| verdict(Decision::Run, &reason),
            ),
        }
    }
}
