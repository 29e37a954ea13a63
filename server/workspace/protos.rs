//! Descriptors from local `.proto` folders and descriptor sets, compiled when they are first needed.

use super::disk::{self, Stamps};
use super::trust::{self, Grant};
use super::{Environment, real};
use crate::tools::Api;
use crate::tools::descriptors::{File, Library};
use parking_lot::Mutex;
use prost::Message;
use prost_types::method_options::IdempotencyLevel;
use protox::file::{FileResolver, GoogleFileResolver};
use regex::Regex;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

const MAX_BYTES: usize = 256 << 20;
const MAX_NESTING: i32 = 64;
static EDITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?m)^edition *= *["'][0-9]+["']"#).expect("the pattern is valid"));

/// One entry of `protos` or `descriptor_sets`.
pub struct Origin {
    pub path: PathBuf,
    pub is_folder: bool,
    /// The `toolset.toml` that names it, unless that is the user's own.
    pub named_by: Option<PathBuf>,
    pub is_trusted: bool,
}

#[derive(Default)]
pub struct Protos {
    pub origins: Vec<Origin>,
    compiled: OnceLock<Compiled>,
    /// The last libraries that were given these comments, each beside its result.
    commented: Mutex<Vec<(Arc<Library>, Arc<Library>)>>,
}

#[derive(Default)]
pub struct Compiled {
    pub library: Arc<Library>,
    /// Source files by import name.
    pub paths: BTreeMap<String, PathBuf>,
    /// Each with the origin that it is about.
    pub errors: Vec<(PathBuf, String)>,
    stamps: Stamps,
}

impl Protos {
    pub fn is_trusted(&self) -> bool {
        self.origins.iter().all(|origin| origin.is_trusted)
    }

    pub fn is_current(&self) -> bool {
        self.compiled.get().is_none_or(|compiled| compiled.stamps.are_current())
    }

    pub fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| compile(&self.origins))
    }

    /// A reflected service with the local comments.
    pub fn comment(&self, api: Api) -> Api {
        let mut commented = self.commented.lock();
        if !commented.iter().any(|(plain, _)| Arc::ptr_eq(plain, &api.library)) {
            commented
                .insert(0, (api.library.clone(), Arc::new(api.library.commented_by(self.compiled().library.clone()))));
            commented.truncate(2);
        }
        let library = commented.iter().find(|(plain, _)| Arc::ptr_eq(plain, &api.library)).map(|pair| pair.1.clone());
        Api { library: library.unwrap_or(api.library), service: api.service }
    }

    /// Without reflection, these files decide what runs unasked, so each such method is a grant of its own.
    pub fn read_grants(&self) -> Vec<Grant> {
        let services = self.compiled().library.services();
        let reads = services.flat_map(|service| {
            service
                .methods
                .iter()
                .filter(|method| method.has_no_side_effects())
                .map(|method| read_grant(&service.full_name, &method.name))
        });
        reads.collect()
    }

    pub fn vouches_for(&self, environment: &Environment, service: &str, method: &str) -> bool {
        self.origins
            .iter()
            .filter_map(|origin| origin.named_by.as_ref())
            .all(|file| trust::covers(environment, file, &[read_grant(service, method)]))
    }
}

fn read_grant(service: &str, method: &str) -> Grant {
    Grant::new(
        &["no_side_effects", service, method],
        format!("run {service}/{method} without asking, where its server has no reflection"),
    )
}

impl Origin {
    fn may_read(&self, path: &Path) -> bool {
        let root = self.named_by.as_deref().and_then(Path::parent);
        self.is_trusted || root.is_some_and(|root| trust::is_inside(&real(path), root))
    }
}

fn compile(origins: &[Origin]) -> Compiled {
    let (mut compiled, mut files, mut sources) = (Compiled::default(), Vec::new(), BTreeMap::new());
    for origin in origins.iter().filter(|origin| origin.may_read(&origin.path)) {
        let read = if origin.is_folder {
            gather(origins, origin, &origin.path, &mut compiled, &mut sources)
        } else {
            compiled.stamps.add(&origin.path);
            let set = disk::read_bytes(&origin.path, MAX_BYTES).map_err(|error| error.to_string());
            set.and_then(|bytes| File::decode_set(bytes.into()).map_err(|_| "it is not a FileDescriptorSet".into()))
                .map(|set| files.extend(set))
        };
        compiled.errors.extend(read.err().map(|error| (origin.path.clone(), error)));
    }
    let sources = Sources(Arc::new(sources));
    let mut compiler = protox::Compiler::with_file_resolver(sources.clone());
    compiler.include_source_info(true).include_imports(true);
    for (name, (text, origin)) in &*sources.0 {
        let Err(error) = compiler.open_file(name) else { continue };
        // Imports often live in a registry. Types link by name, so parsing alone loses only the custom options.
        match if error.is_file_not_found() { unlinked(name, text) } else { Err(format!("{error:?}")) } {
            Ok(file) => files.push(file),
            Err(error) => compiled.errors.push((origin.clone(), error)),
        }
    }
    files.splice(..0, File::decode_set(compiler.encode_file_descriptor_set().into()).unwrap_or_default());
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.name.clone()));
    Compiled { library: Arc::new(Library::new(files)), ..compiled }
}

/// A file that was only parsed has its options as text. The one that decides about review is read all the same.
fn unlinked(name: &str, text: &str) -> Result<Arc<File>, String> {
    let is_edition = EDITION.is_match(text);
    // Of all features, only this one changes what a server can read.
    if is_edition && text.contains("DELIMITED") {
        return Err(format!("{name} uses delimited encoding, which is read only from `descriptor_sets`"));
    }
    // An edition parses as proto3, once its defaults are disguised as custom options.
    let parsed = protox::file::File::from_source(
        name,
        &EDITION.replace(&text.replace("[default", "[(dflt) "), "syntax = \"proto3\""),
    );
    let mut file = parsed
        .map_err(|error| {
            if is_edition {
                format!("{name} uses parts of its edition that are read only from `descriptor_sets`")
            } else {
                format!("{error:?}")
            }
        })?
        .file_descriptor_proto()
        .clone();
    file.syntax = if is_edition { Some("editions".into()) } else { file.syntax };
    let methods = file.service.iter_mut().flat_map(|service| &mut service.method);
    for options in methods.filter_map(|method| method.options.as_mut()) {
        let level = options
            .uninterpreted_option
            .iter()
            .find(|option| matches!(&option.name[..], [name] if name.name_part == "idempotency_level"));
        options.idempotency_level =
            level.and_then(|option| IdempotencyLevel::from_str_name(option.identifier_value())).map(Into::into);
    }
    File::decode(file.encode_to_vec().into()).map_err(|error| error.to_string())
}

/// Each file's text and origin, by import name.
type Texts = BTreeMap<String, (String, PathBuf)>;

fn gather(
    origins: &[Origin],
    origin: &Origin,
    folder: &Path,
    compiled: &mut Compiled,
    sources: &mut Texts,
) -> Result<(), String> {
    compiled.stamps.add(folder);
    folder.read_dir().map_err(|error| error.to_string())?;
    for path in disk::entries(folder) {
        let name = super::relative(&path, &origin.path);
        // A folder that is an import root of its own names its files itself.
        if path.is_dir()
            && !path.is_symlink()
            && !path.ends_with(".git")
            && origins.iter().all(|other| other.path != path)
        {
            gather(origins, origin, &path, compiled, sources)?;
        } else if name.ends_with(".proto") && origin.may_read(&path) && !sources.contains_key(&name) {
            compiled.stamps.add(&path);
            let text = disk::Source::read(&path, MAX_BYTES).map_err(|error| format!("{name}: {error}"))?.text;
            // The compiler recurses without a limit of its own.
            let mut depths = text.bytes().scan(0, |depth, byte| {
                *depth = (*depth + i32::from(byte == b'{') - i32::from(byte == b'}')).max(0);
                Some(*depth)
            });
            if depths.any(|depth| depth > MAX_NESTING) {
                return Err(format!("{name} is nested more than {MAX_NESTING} levels deep"));
            }
            sources.insert(name.clone(), (text.to_string(), origin.path.clone()));
            compiled.paths.insert(name, path);
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Sources(Arc<Texts>);

impl FileResolver for Sources {
    fn open_file(&self, name: &str) -> Result<protox::file::File, protox::Error> {
        // The compiler knows no editions, so to it such a file is absent.
        self.0.get(name).filter(|(text, _)| !EDITION.is_match(text)).map_or_else(
            || GoogleFileResolver::new().open_file(name),
            |(text, _)| protox::file::File::from_source(name, text),
        )
    }
}
