//! What only descriptors can offer: services, methods, mask paths, and the cost of each depth.

use super::slot::Slot;
use super::{Item, ItemKind};
use crate::analysis::navigation::configured;
use crate::analysis::{Knowledge, Snapshot, method};
use crate::syntax::format::{MAX_SCHEMA_DEPTH, Names};
use crate::syntax::json::{Cursor, Node, Step, names_field};
use crate::syntax::toolset::{Entry, SchemaOptions};
use crate::syntax::wording::{camel_case, snake_case};
use crate::syntax::{Span, inert};
use crate::tools::Api;
use crate::tools::descriptors::{Field, Message};
use crate::tools::schema::{Deriver, prose};
use crate::tools::selection::Selection;
use foldhash::HashSet;

fn knowledge(snapshot: &Snapshot, root: &Node) -> Option<Knowledge> {
    snapshot.knowledge(root.field("engine_service")?.text()?)
}

fn entry<'n, 'a>(snapshot: &Snapshot, root: &Node, cursor: &Cursor<'n, 'a>) -> Option<(Knowledge, Api, Entry<'n, 'a>)> {
    let (knowledge, entry) = (knowledge(snapshot, root)?, Entry(cursor.containers.get(2)?));
    let api = knowledge.api(entry.service()?)?;
    Some((knowledge, api, entry))
}

pub fn names(snapshot: &Snapshot, root: &Node, cursor: &Cursor, names: Names) -> Option<Vec<Item>> {
    if names == Names::Service {
        return Some(
            knowledge(snapshot, root)?.services().into_iter().map(|name| Item::new(name, ItemKind::Service)).collect(),
        );
    }
    let (knowledge, api, entry) = entry(snapshot, root, cursor)?;
    let (selection, container) = (Selection::new(&api, entry), cursor.containers.last()?);
    let written =
        container.items().iter().filter_map(Node::text).chain(container.members().iter().map(|member| &member.key));
    let taken: HashSet<&str> =
        written.filter(|name| cursor.text.is_none_or(|typed| typed.span != name.span)).map(|name| &**name).collect();
    // Elsewhere than in `method_names`, a method that it leaves out would have no effect.
    let is_choosing = matches!(cursor.path.get(2), Some(Step::Key(key)) if names_field(key, "method_names"));
    let methods = api
        .service
        .methods
        .iter()
        .filter(|method| !taken.contains(method.name.as_str()) && (is_choosing || selection.has(method)));
    let item = |method: &crate::tools::descriptors::Method| {
        let comment =
            inert::literal(&prose::comment(&api.library, &format!("{}.{}", api.service.full_name, method.name)));
        Item::new(&method.name, ItemKind::Method)
            .detail(method::summary(&knowledge, &selection, method))
            .doc(prose::join([comment, inert::code(&method.signature())], "\n\n"))
    };
    Some(methods.map(item).collect())
}

pub fn depths(snapshot: &Snapshot, root: &Node, cursor: &Cursor) -> Vec<Item> {
    let is_response = !matches!(cursor.path.last(), Some(Step::Key(key)) if names_field(key, "with_max_depth"));
    let known = entry(snapshot, root, cursor);
    let methods = known.as_ref().map(|(_, api, entry)| (api, configured(&Selection::new(api, *entry), cursor)));
    let options = SchemaOptions::read(cursor.containers.last().copied());
    let item = |depth: u8| {
        let options = if is_response {
            SchemaOptions { response_depth: depth, ..options.clone() }
        } else {
            SchemaOptions { depth, ..options.clone() }
        };
        let total = methods.as_ref().map(|(api, methods)| {
            let deriver = Deriver::new(api, options);
            method::tokens(
                methods.iter().fold(0, |sum, method| sum.saturating_add(deriver.measure(method).cost.tokens())),
            )
        });
        Item::new(depth.to_string(), ItemKind::Value).detail(total.unwrap_or_default())
    };
    (u8::from(!is_response)..=MAX_SCHEMA_DEPTH).map(item).collect()
}

/// The fields that can follow what is typed, in the request of every method that the mask applies to.
pub fn mask_fields(
    snapshot: &Snapshot,
    root: &Node,
    cursor: &Cursor,
    mut slot: Slot,
    offset: usize,
) -> Option<Vec<Item>> {
    let (_, api, entry) = entry(snapshot, root, cursor)?;
    let mut segments: Vec<_> = slot.typed.rsplit(',').next()?.trim_start().split('.').collect();
    let rest = snapshot.text()[offset..slot.span.end].split('.').next()?;
    slot.span = Span::new(offset - segments.pop()?.len(), offset + rest.len());
    let parent = |input| {
        let request = api.library.resolve_message(input)?;
        let stops =
            api.library.follow(request, segments.iter().map(|segment| snake_case(segment)), Message::field).ok()?;
        stops.last().map_or(Some(request), |stop| stop.next)
    };
    let parents: Vec<_> = configured(&Selection::new(&api, entry), cursor)
        .into_iter()
        .map(|method| &method.input)
        .filter_map(parent)
        .collect();
    let first = parents.first()?;
    let shared = first.fields.iter().filter(|field| parents.iter().all(|message| message.field(&field.name).is_some()));
    let item = |field: &Field| Item { label: camel_case(&field.name), ..field_item(&api, first, field) };
    Some(
        shared.map(|field| if slot.is_quoted() { slot.plain(item(field)) } else { slot.string(item(field)) }).collect(),
    )
}

pub fn field_item(api: &Api, message: &Message, field: &Field) -> Item {
    let comment = prose::comment(&api.library, &format!("{}.{}", message.full_name, field.name));
    Item::new(&field.name, ItemKind::Key).detail(field.type_text()).doc(inert::literal(&comment))
}
