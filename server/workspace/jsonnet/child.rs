//! The child's side: one job from stdin, one answer to stdout.

use super::{Evaluation, Job, errors};
use crate::workspace::disk::{self, MAX_FILE_BYTES};
use crate::workspace::{real, trust};
use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{Callbacks, EvalStackTraceItem, ImportError, NativeError, Program, Thunk, Value};
use rsjsonnet_lang::span::{SpanContextId, SpanId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[cfg(unix)]
const MEMORY_LIMIT: u64 = 1 << 30;

pub fn serve() -> anyhow::Result<()> {
    // The limit on time is for a parent that was killed before it could kill us.
    #[cfg(unix)]
    for (resource, limit) in [
        (rustix::process::Resource::Data, MEMORY_LIMIT),
        (rustix::process::Resource::Cpu, 10),
        (rustix::process::Resource::Core, 0),
    ] {
        let _ = rustix::process::setrlimit(
            resource,
            rustix::process::Rlimit { current: Some(limit), maximum: Some(limit) },
        );
    }
    let job: Job = serde_json::from_reader(std::io::stdin().lock())?;
    let arena = Arena::new();
    let mut program = Program::new(&arena);
    let mut host = Host {
        job: &job,
        sources: Vec::new(),
        imports: HashMap::new(),
        refusal: None,
        evaluation: Evaluation::default(),
    };
    match host.evaluate(&mut program) {
        Ok(json) => host.evaluation.json = json,
        Err((message, spans)) => {
            let mut places = spans.into_iter().map(|span| program.span_manager().get_span(span));
            let (_, start, end) =
                places.find(|place| place.0 == host.sources[0].0).unwrap_or((host.sources[0].0, 0, 0));
            host.evaluation.error = Some((host.refusal.take().unwrap_or(message), start, end));
        }
    }
    println!("{}", serde_json::to_string(&host.evaluation)?);
    Ok(())
}

struct Host<'j, 'p> {
    job: &'j Job,
    /// The main file comes first.
    sources: Vec<(SpanContextId, PathBuf)>,
    imports: HashMap<PathBuf, Thunk<'p>>,
    /// Why an import failed, which the evaluator has no way to carry.
    refusal: Option<String>,
    evaluation: Evaluation,
}

impl<'p> Host<'_, 'p> {
    fn evaluate(&mut self, program: &mut Program<'p>) -> Result<String, errors::Error> {
        program.register_native_func(program.intern_str("env"), &[program.intern_str("name")]);
        let thunk = self.load(program, &self.job.path, self.job.text.as_bytes())?;
        let mut value = program.eval_value(&thunk, self).map_err(errors::evaluating)?;
        if value.is_function() {
            value = program.eval_call(&thunk, &[], &[], self).map_err(errors::evaluating)?;
        }
        program.manifest_json(&value, false).map_err(errors::evaluating)
    }

    fn load(&mut self, program: &mut Program<'p>, path: &Path, bytes: &[u8]) -> Result<Thunk<'p>, errors::Error> {
        let (context, _) = program.span_manager_mut().insert_source_context(bytes.len());
        self.sources.push((context, path.into()));
        program.load_source(context, bytes, true, &path.to_string_lossy()).map_err(errors::loading)
    }

    /// The file's path, and its bytes unless they are withheld.
    fn read(
        &mut self,
        program: &Program<'p>,
        from: SpanId,
        written: &str,
    ) -> Result<(PathBuf, Option<Vec<u8>>), ImportError> {
        let importer = self
            .sources
            .iter()
            .find(|source| source.0 == program.span_manager().get_span(from).0)
            .ok_or(ImportError)?;
        let path = real(&importer.1.with_file_name("").join(written));
        self.evaluation.files.entry(path.clone()).or_default();
        if self.job.confined_to.as_ref().is_some_and(|root| !trust::is_inside(&path, root)) {
            self.evaluation.is_blind = true;
            return Ok((path, None));
        }
        let bytes = disk::read_bytes(&path, MAX_FILE_BYTES)
            .map_err(|error| self.refuse(format!("Cannot import `{written}`: {error}.")))?;
        Ok((path, Some(bytes)))
    }

    fn refuse(&mut self, message: String) -> ImportError {
        self.refusal = Some(message);
        ImportError
    }
}

impl<'p> Callbacks<'p> for Host<'_, 'p> {
    fn import(&mut self, program: &mut Program<'p>, from: SpanId, written: &str) -> Result<Thunk<'p>, ImportError> {
        let (path, bytes) = self.read(program, from, written)?;
        if !self.imports.contains_key(&path) {
            let loaded = self.load(program, &path, &bytes.ok_or(ImportError)?);
            let thunk = loaded.map_err(|(message, _)| self.refuse(format!("In `{written}`: {message}")))?;
            self.imports.insert(path.clone(), thunk);
        }
        Ok(self.imports[&path].clone())
    }

    fn import_str(&mut self, program: &mut Program<'p>, from: SpanId, written: &str) -> Result<String, ImportError> {
        Ok(String::from_utf8_lossy(&self.import_bin(program, from, written)?).into())
    }

    fn import_bin(&mut self, program: &mut Program<'p>, from: SpanId, written: &str) -> Result<Vec<u8>, ImportError> {
        let (path, bytes) = self.read(program, from, written)?;
        let bytes = bytes.unwrap_or_default();
        self.evaluation.files.insert(path, String::from_utf8_lossy(&bytes).into());
        Ok(bytes)
    }

    fn trace(&mut self, _: &mut Program<'p>, _: &str, _: &[EvalStackTraceItem]) {}

    fn native_call(
        &mut self,
        _: &mut Program<'p>,
        _: InternedStr<'p>,
        arguments: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        let name = arguments.first().and_then(Value::to_string).ok_or(NativeError)?;
        self.evaluation.is_blind |= self.job.confined_to.is_some();
        let value = std::env::var(&name).ok().filter(|_| self.job.confined_to.is_none()).unwrap_or_default();
        Ok(Value::string(self.evaluation.variables.entry(name).or_insert(value)))
    }
}
