//! Definitions and links.

mod references;
mod rename;

pub use references::references;
pub use rename::{Changes, follow_move, renamable, rename};

use super::Snapshot;
use super::thing::{self, Mention, Thing};
use crate::syntax::Span;
use crate::syntax::format::Names;
use crate::syntax::json::{self, Cursor, Step};
use crate::syntax::position::Position;
use crate::syntax::toolset::ToolSet;
use crate::syntax::wording::snake_case;
use crate::tools::descriptors::{self, Field, Message, Method};
use crate::tools::selection::Selection;
use crate::workspace::configuration::Configuration;
use std::path::PathBuf;
use std::sync::Arc;

pub enum Destination {
    /// A span of a text that is at hand.
    Text {
        path: PathBuf,
        text: Arc<String>,
        span: Span,
    },
    File {
        path: PathBuf,
        position: Position,
    },
    /// A `.proto` file that exists only as descriptors.
    Printed {
        name: String,
        text: String,
        position: Position,
    },
}

/// Where the name at `offset` is defined.
pub fn definition(snapshot: &Snapshot, offset: usize) -> Option<Destination> {
    let mention = thing::at(snapshot, offset)?;
    let name = mention.text.as_str();
    Some(match mention.thing {
        Thing::Named(Names::Client) => {
            let (layer, index) = snapshot.workspace.clients.get(name)?.origin;
            in_layer(snapshot, layer, &[Step::Key("grpc_clients"), Step::Index(index), Step::Key("name")], name)
        }
        Thing::Named(Names::Model) => {
            let index =
                |configuration: &Configuration| configuration.models.iter().position(|model| model.alias == name);
            let (layer, index) = snapshot
                .workspace
                .layers
                .iter()
                .enumerate()
                .find_map(|(place, layer)| Some((place, index(&layer.configuration)?)))?;
            in_layer(snapshot, layer, &[Step::Key("models"), Step::Index(index), Step::Key("alias")], name)
        }
        Thing::Named(Names::Service | Names::Method) | Thing::MaskPath => in_proto(snapshot, &mention)?,
        _ => Destination::File { path: file(snapshot, &mention)?, position: Position::default() },
    })
}

pub fn links(snapshot: &Snapshot) -> Vec<(Span, PathBuf)> {
    thing::all(snapshot.kind, snapshot.text())
        .iter()
        .filter_map(|mention| Some((mention.span, file(snapshot, mention)?)))
        .collect()
}

fn file(snapshot: &Snapshot, mention: &Mention) -> Option<PathBuf> {
    match mention.thing {
        Thing::File => {
            Some(snapshot.workspace.attachment(&mention.text, snapshot.home()).ok()?.path).filter(|path| path.is_file())
        }
        Thing::Named(Names::Lore) => Some(snapshot.workspace.lore(&mention.text).ok()?.0),
        _ => Some(snapshot.resolve(mention.selects()?, &mention.text).ok()?.artifact()?.path),
    }
}

fn in_layer(snapshot: &Snapshot, layer: usize, path: &[Step], value: &str) -> Destination {
    let layer = &snapshot.workspace.layers[layer];
    let text = layer.file.source.text.clone();
    Destination::Text {
        path: layer.file.path.clone(),
        span: layer.place(&json::outline(&text), path, value).span,
        text,
    }
}

fn in_proto(snapshot: &Snapshot, mention: &Mention) -> Option<Destination> {
    let toolset = ToolSet::parse(snapshot.text());
    let (knowledge, entry) = (snapshot.knowledge_for(&toolset)?, toolset.entry_at(mention.span.start)?);
    let api = knowledge.api(entry.service()?)?;
    let full_name = match mention.thing {
        Thing::Named(Names::Method) => format!("{}.{}", api.service.full_name, api.service.method(&mention.text)?.name),
        Thing::MaskPath => mask_field(snapshot, &toolset, &Selection::new(&api, entry), mention)
            .map(|(message, field)| format!("{}.{}", message.full_name, field.name))?,
        _ => api.service.full_name.to_string(),
    };
    let in_source = knowledge.client.protos.as_ref().map(|protos| protos.compiled()).and_then(|local| {
        let path = local.paths.get(&local.library.file_of(&full_name)?.name)?.clone();
        Some(Destination::File { path, position: local.library.note(&full_name)?.position })
    });
    in_source.or_else(|| {
        let file = api.library.file_of(&full_name)?;
        let (text, places) = descriptors::print(&api.library, file);
        Some(Destination::Printed { name: file.name.clone(), text, position: *places.get(&full_name)? })
    })
}

/// The methods that the schema configuration at `cursor` applies to.
pub(super) fn configured<'a>(selection: &Selection<'a>, cursor: &Cursor) -> Vec<&'a Method> {
    match thing::configured_method(cursor) {
        Some(name) => selection.api.service.method(name).into_iter().collect(),
        None => selection.configurations().swap_remove(0).1,
    }
}

/// The field that a `field_mask` path ends at.
pub(super) fn mask_field<'a>(
    snapshot: &Snapshot,
    toolset: &ToolSet,
    selection: &Selection<'a>,
    path: &Mention,
) -> Option<(&'a Message, &'a Field)> {
    let library = &selection.api.library;
    let mut requests = configured(selection, &Cursor::at(snapshot.text(), &toolset.root, path.span.start))
        .into_iter()
        .filter_map(|method| library.resolve_message(&method.input));
    requests.find_map(|request| {
        library.follow(request, path.text.split('.').map(snake_case), Message::field).ok()?.pop()?.field
    })
}
