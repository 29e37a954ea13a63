//! A set of files, searched by full name.

use super::{Element, Enum, Field, File, Message, Note, Scalar, Service, TypeName};
use crate::tools::wire::toolset::options::Resource;
use crate::tools::{message, schema};
use foldhash::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, OnceLock};

static BUNDLED: LazyLock<Library> = LazyLock::new(|| {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/bundled.binpb"));
    Library::new(File::decode_set(bytes[..].into()).expect("the build script wrote a descriptor set"))
});

#[derive(Clone)]
pub enum Symbol {
    Message(Arc<Message>),
    Enum(Arc<Enum>),
    Service(Arc<Service>),
}

/// A field's element type, looked up.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Scalar(Scalar),
    Enum(&'a Enum),
    Message(&'a Message),
    Missing(&'a str),
}

#[derive(Default)]
pub struct Library {
    files: Vec<Arc<File>>,
    /// With the index of the file. The first declaration of a name counts.
    symbols: HashMap<Arc<str>, (Symbol, usize)>,
    /// Local sources, which lend their comments.
    sources: Option<Arc<Library>>,
    resources: OnceLock<HashMap<String, (Resource, Arc<str>)>>,
    unresolved: OnceLock<Vec<String>>,
    pub(in crate::tools) schemas: schema::Memo,
    pub(in crate::tools) codecs: message::Codecs,
}

impl Library {
    pub fn new(files: Vec<Arc<File>>) -> Self {
        let mut symbols = HashMap::default();
        for (index, file) in files.iter().enumerate().rev() {
            symbols.extend(file.messages.iter().map(|it| (it.full_name.clone(), (Symbol::Message(it.clone()), index))));
            symbols.extend(file.enums.iter().map(|it| (it.full_name.clone(), (Symbol::Enum(it.clone()), index))));
            symbols.extend(file.services.iter().map(|it| (it.full_name.clone(), (Symbol::Service(it.clone()), index))));
        }
        Self { files, symbols, ..Self::default() }
    }

    /// The same types, with the comments of `sources`.
    pub fn commented_by(&self, sources: Arc<Library>) -> Self {
        Self { files: self.files.clone(), symbols: self.symbols.clone(), sources: Some(sources), ..Self::default() }
    }

    pub fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    pub fn services(&self) -> impl Iterator<Item = &Arc<Service>> {
        self.files.iter().flat_map(|file| &file.services)
    }

    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let bundled = || name.starts_with("google.").then(|| BUNDLED.symbols.get(name)).flatten();
        self.symbols.get(name).or_else(bundled).map(|(symbol, _)| symbol)
    }

    pub fn service(&self, name: &str) -> Option<&Arc<Service>> {
        if let Symbol::Service(service) = self.symbol(name)? { Some(service) } else { None }
    }

    pub fn message(&self, name: &str) -> Option<&Message> {
        if let Symbol::Message(message) = self.symbol(name)? { Some(message) } else { None }
    }

    pub fn resolve<'a>(&'a self, name: &'a TypeName) -> Kind<'a> {
        let symbol = match name.written.strip_prefix('.') {
            Some(absolute) => self.symbol(absolute),
            None => {
                let scopes =
                    std::iter::successors(Some(&*name.scope), |scope| scope.rsplit_once('.').map(|(outer, _)| outer));
                scopes.chain([""]).find_map(|scope| self.symbol(&super::file::qualify(scope, &name.written)))
            }
        };
        match symbol {
            Some(Symbol::Message(message)) => Kind::Message(message),
            Some(Symbol::Enum(values)) => Kind::Enum(values),
            _ => Kind::Missing(name.as_str()),
        }
    }

    pub fn resolve_message<'a>(&'a self, name: &'a TypeName) -> Option<&'a Message> {
        self.resolve(name).message()
    }

    pub fn kind<'a>(&'a self, field: &'a Field) -> Kind<'a> {
        match &field.element {
            Element::Scalar(scalar) => Kind::Scalar(*scalar),
            Element::Named(name) => self.resolve(name),
        }
    }

    /// The file that declares a type, a service, or one of their members.
    pub fn file_of(&self, name: &str) -> Option<&Arc<File>> {
        let (_, index) = self.symbols.get(name).or_else(|| self.symbols.get(name.rsplit_once('.')?.0))?;
        Some(&self.files[*index])
    }

    pub fn note(&self, name: &str) -> Option<&Note> {
        self.file_of(name)?.notes().get(name)
    }

    pub fn comment(&self, name: &str) -> &str {
        let local = self.sources.as_ref().map(|sources| sources.comment(name)).filter(|comment| !comment.is_empty());
        local.or_else(|| self.note(name).map(|note| note.comment.as_str())).unwrap_or_default()
    }

    /// A `google.api.resource` by its type, and the full name of its message if it has one.
    pub fn resource(&self, kind: &str) -> Option<&(Resource, Arc<str>)> {
        let index = || {
            let defined =
                self.files.iter().flat_map(|file| &file.resources).map(|resource| (resource.clone(), "".into()));
            let declared =
                self.messages().filter_map(|message| Some((message.options().resource?, message.full_name.clone())));
            defined.chain(declared).map(|entry| (entry.0.r#type().to_owned(), entry)).collect()
        };
        self.resources.get_or_init(index).get(kind)
    }

    fn messages(&self) -> impl Iterator<Item = &Arc<Message>> {
        self.files.iter().flat_map(|file| &file.messages)
    }

    /// Types that are used and declared nowhere.
    pub fn unresolved(&self) -> &[String] {
        self.unresolved.get_or_init(|| {
            let of_fields = self.messages().flat_map(|message| &message.fields).map(|field| self.kind(field));
            let of_methods =
                self.services().flat_map(|service| &service.methods).flat_map(|method| [&method.input, &method.output]);
            let names: HashSet<_> =
                of_fields.chain(of_methods.map(|name| self.resolve(name))).filter_map(Kind::missing).collect();
            names.into_iter().map(str::to_owned).collect()
        })
    }

    /// Files that are imported and absent.
    pub fn absent_imports(&self) -> Vec<&str> {
        let mut known: HashSet<_> = self.files.iter().map(|file| file.name.as_str()).collect();
        let imports = self.files.iter().flat_map(|file| &file.imports).map(String::as_str);
        imports.filter(|import| !import.starts_with("google/protobuf/") && known.insert(import)).collect()
    }

    /// `root` first, then every message that it can hold.
    pub fn reachable<'a>(&'a self, root: &'a Message) -> Vec<&'a Message> {
        let (mut found, mut seen) = (vec![root], HashSet::from_iter([&*root.full_name]));
        let mut next = 0;
        while let Some(&message) = found.get(next) {
            let nested = message.fields.iter().filter_map(|field| self.kind(field).message());
            found.extend(nested.filter(|nested| seen.insert(&*nested.full_name)));
            next += 1;
        }
        found
    }
}

impl<'a> Kind<'a> {
    pub fn message(self) -> Option<&'a Message> {
        if let Kind::Message(message) = self { Some(message) } else { None }
    }

    pub fn missing(self) -> Option<&'a str> {
        if let Kind::Missing(name) = self { Some(name) } else { None }
    }
}
