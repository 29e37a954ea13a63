//! Walks a request, writing its JSON Schema down to a depth and within a mask.

use super::fragment::Fragment;
use super::{Purpose, READ_MASK, TITLE, prose, rules, special};
use crate::syntax::json::quote;
use crate::syntax::mask::Mask;
use crate::syntax::toolset::SchemaOptions;
use crate::tools::descriptors::{Field, Kind, Library, Message, Scalar, Shape};
use crate::tools::message::wrapped_field;
use crate::tools::wire::toolset::options::{FieldOptions, FieldRules};
use foldhash::HashMap;
use std::sync::Arc;

/// The properties of each message, by levels left, purpose, and whether a mask chose it.
pub type Shared = HashMap<(Arc<str>, u8, Purpose, bool), Arc<Fragment>>;

#[derive(Clone, Copy)]
struct Scope<'a> {
    /// How many levels of fields may still be shown.
    levels: u8,
    purpose: &'a Purpose,
    mask: &'a Mask,
    /// A mask says exactly what is shown, so nothing is left out for its behaviour.
    is_masked: bool,
}

impl<'a> Scope<'a> {
    fn new(purpose: &'a Purpose, options: &'a SchemaOptions) -> Self {
        Self { levels: options.depth, purpose, mask: &options.mask, is_masked: !options.mask.is_all() }
    }

    /// The scope inside `field`, if it is shown.
    fn enter(self, message: &Message, field: &Field, options: &FieldOptions) -> Option<Self> {
        let mask = self.mask.below(&field.name).filter(|_| self.is_masked || !self.purpose.omits(message, options))?;
        Some(Self { levels: self.levels.checked_sub(1)?, purpose: self.purpose.within(message), mask, ..self })
    }

    fn is_response(self) -> bool {
        *self.purpose == Purpose::Response
    }
}

/// The root is always a plain object, whatever the request's type, since providers take nothing else.
pub fn root(
    library: &Library,
    shared: &mut Shared,
    request: &Message,
    response: &Message,
    purpose: &Purpose,
    options: &SchemaOptions,
) -> Fragment {
    let mut writer = Writer { library, shared };
    let scope = Scope::new(purpose, options);
    let is_struct = &*request.full_name == "google.protobuf.Struct";
    let description = if is_struct {
        "Any JSON object.".into()
    } else {
        prose::message(library, request, |field| scope.mask.below(&field.name).is_some())
    };
    let mut out = Fragment::default();
    out.write(r#"{"type":"object""#);
    if options.response_depth == 0 {
        out.description(&description);
    } else {
        let mut schema = Fragment::default();
        let scope =
            Scope { levels: options.response_depth, purpose: &Purpose::Response, mask: Mask::ALL, is_masked: false };
        writer.element(&mut schema, Kind::Message(response), None, "", scope);
        let opening =
            quote(&prose::join([description, format!("The response, to depth {}:\n", options.response_depth)], "\n\n"));
        out.key("description");
        out.write(&opening[..opening.len() - 1]);
        out.share(Arc::new(schema.finish()), true);
        out.write("\"");
    }
    let title = (!options.title.is_empty()).then(|| (TITLE, prose::title(&options.title)));
    let read_mask = options.read_mask.then(|| (READ_MASK, prose::read_mask(library, response)));
    writer.properties(
        &mut out,
        request,
        Scope { levels: if is_struct { 0 } else { scope.levels }, ..scope },
        title,
        read_mask,
    );
    out.write("}");
    out.finish()
}

struct Writer<'a> {
    library: &'a Library,
    shared: &'a mut Shared,
}

/// An added argument's name and description.
type Injected = Option<(&'static str, String)>;

impl Writer<'_> {
    fn properties(
        &mut self,
        out: &mut Fragment,
        message: &Message,
        scope: Scope,
        title: Injected,
        read_mask: Injected,
    ) {
        let inject = |out: &mut Fragment, injected: &Injected| {
            if let Some((name, description)) = injected {
                out.member(name, serde_json::json!({ "type": "string", "description": description }));
            }
        };
        let injected: Vec<_> = [&read_mask, &title].into_iter().flatten().map(|(name, _)| *name).collect();
        let (mut required, of_message) = (Vec::new(), message.options());
        out.key("properties");
        out.write("{");
        inject(out, &title);
        for field in message.fields.iter().filter(|field| !injected.contains(&field.name.as_str())) {
            let options = field.options();
            let Some(inner) = scope.enter(message, field, &options) else { continue };
            if scope.purpose.requires(field, &options) {
                required.push(field.name.as_str());
            }
            let comment = prose::field(self.library, message, &of_message, field, &options);
            out.key(&field.name);
            self.field(out, field, options.rules.as_ref().filter(|_| !scope.is_response()), comment, inner);
        }
        inject(out, &read_mask);
        out.write("}");
        required.extend(injected);
        if !required.is_empty() {
            out.member("required", required);
        }
    }

    fn field(&mut self, out: &mut Fragment, field: &Field, rules: Option<&FieldRules>, comment: String, scope: Scope) {
        let kind = self.library.kind(field);
        match field.shape {
            Shape::Single => return self.element(out, kind, rules, &comment, scope),
            Shape::List => {
                let rules = rules.and_then(|rules| rules.repeated.as_deref());
                out.write(r#"{"type":"array""#);
                let (least, most) = rules.map_or((None, None), |rules| (rules.min_items, rules.max_items));
                let counts = rules::counts(out, ("minItems", least), ("maxItems", most), "items");
                out.description(&prose::join(std::iter::once(comment).chain(counts), " "));
                out.key("items");
                self.element(out, kind, rules.and_then(|rules| rules.items.as_deref()), "", scope);
            }
            Shape::Map(key) => {
                let keys = match key {
                    Scalar::String => "",
                    Scalar::Bool => "Keys are true or false.",
                    _ => "Keys are integers.",
                };
                out.write(r#"{"type":"object""#);
                out.description(&prose::join([comment.as_str(), keys], " "));
                if scope.mask.is_all() {
                    out.key("additionalProperties");
                    self.element(out, kind, None, "", scope);
                } else {
                    out.write(r#","properties":{"#);
                    for (key, mask) in scope.mask.children() {
                        out.key(key);
                        self.element(out, kind, None, "", Scope { mask, ..scope });
                    }
                    out.write("}");
                }
            }
        }
        out.write("}");
    }

    fn element(&mut self, out: &mut Fragment, kind: Kind, rules: Option<&FieldRules>, comment: &str, scope: Scope) {
        if let Some(inner) = kind.message().and_then(wrapped_field).filter(|_| scope.is_response()) {
            return self.element(out, self.library.kind(inner), None, comment, scope);
        }
        out.write("{");
        match kind {
            Kind::Scalar(scalar) => {
                let restated = rules::scalar(out, scalar, rules);
                out.description(&prose::join(std::iter::once(comment).chain(restated.iter().map(String::as_str)), " "));
            }
            Kind::Enum(values) => {
                rules::enumeration(out, values, rules);
                out.description(comment);
            }
            Kind::Message(message) => self.message(out, message, comment, scope),
            Kind::Missing(name) => out.lacks(name),
        }
        out.write("}");
    }

    fn message(&mut self, out: &mut Fragment, message: &Message, comment: &str, scope: Scope) {
        let with_comment = |of_type: &str| match (comment, of_type) {
            ("", only) | (only, "") => only.to_owned(),
            _ => format!("{comment} ({of_type})"),
        };
        if let Some((keywords, description)) = special::form(&message.full_name, scope.is_response()) {
            out.write(keywords);
            return out.description(&with_comment(description));
        }
        let is_cut = scope.levels == 0 && !message.fields.is_empty();
        let description = with_comment(&prose::message(self.library, message, |field| {
            !is_cut && scope.mask.below(&field.name).is_some()
        }));
        out.member("type", "object");
        if is_cut && !scope.is_response() {
            out.description(&prose::join([&description, "Too deep to fill in."], " "));
            return out.member("maxProperties", 0);
        }
        out.description(&description);
        if is_cut || message.fields.is_empty() {
            return;
        } else if !scope.mask.is_all() {
            return self.properties(out, message, scope, None, None);
        }
        let key = (message.full_name.clone(), scope.levels, scope.purpose.clone(), scope.is_masked);
        let part = self.shared.get(&key).cloned().unwrap_or_else(|| {
            let mut part = Fragment::default();
            self.properties(&mut part, message, scope, None, None);
            self.shared.entry(key).or_insert(Arc::new(part.finish())).clone()
        });
        out.write(",");
        out.share(part, false);
    }
}

/// Required fields that the depth or the mask hides, in messages that the model must fill or that the mask picks from.
pub fn hidden(library: &Library, request: &Message, purpose: &Purpose, options: &SchemaOptions) -> Vec<String> {
    let mut found = Vec::new();
    let mut queue = std::collections::VecDeque::from([(String::new(), request, Scope::new(purpose, options))]);
    // Required fields can form a circle, so the walk needs an end of its own.
    for _ in 0..256 {
        let Some((path, message, scope)) = queue.pop_front() else { break };
        for field in &message.fields {
            let options = field.options();
            let is_required = scope.purpose.requires(field, &options) && !scope.purpose.omits(message, &options);
            let nested =
                library.kind(field).message().filter(|nested| special::form(&nested.full_name, false).is_none());
            match (scope.enter(message, field, &options), nested) {
                (None, _) if is_required => found.push(format!("{path}{}", field.name)),
                (Some(inner), Some(nested))
                    if (is_required || !inner.mask.is_all()) && !matches!(field.shape, Shape::Map(_)) =>
                {
                    queue.push_back((format!("{path}{}.", field.name), nested, inner));
                }
                _ => {}
            }
        }
    }
    found
}
