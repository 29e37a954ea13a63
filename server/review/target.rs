//! One method that a tool set lists, on one engine: parse, judge, send.

use super::Outcome;
use crate::analysis::Knowledge;
use crate::engine::Engine;
use crate::syntax::inert;
use crate::syntax::toolset::SchemaOptions;
use crate::tools::Api;
use crate::tools::descriptors::{Library, Method};
use crate::tools::message::{Numbers, Request};
use crate::tools::schema::Deriver;
use crate::workspace::permissions::Verdict;
use std::path::PathBuf;
use std::sync::Arc;

/// A value in an `Any` can hold another, whose type shows only once the first is known.
const TYPE_LOOKUPS: usize = 4;

#[derive(Clone)]
pub struct Target {
    pub knowledge: Arc<Knowledge>,
    pub(super) engine: Option<Arc<Engine>>,
    pub api: Api,
    pub(super) index: usize,
    pub options: SchemaOptions,
    pub is_discoverable: bool,
    pub toolset: PathBuf,
}

impl Target {
    pub fn method(&self) -> &Method {
        &self.api.service.methods[self.index]
    }

    /// `Service/Method`.
    pub fn label(&self) -> String {
        format!("{}/{}", self.api.service.name(), self.method().name)
    }

    /// Whether `name` is `Method`, `Service/Method` or `package.Service/Method` for it.
    pub fn answers_to(&self, name: &str) -> bool {
        let (service, method) = name.rsplit_once('/').unwrap_or(("", name));
        method == self.method().name && ["", self.api.service.name(), &self.api.service.full_name].contains(&service)
    }

    /// Names the address and the method, which is what an approval or an allowance is for.
    pub fn identity(&self) -> String {
        let place = self
            .knowledge
            .client
            .endpoint
            .as_ref()
            .ok()
            .map(|endpoint| (endpoint.address.to_string(), &endpoint.authority));
        crate::workspace::disk::digest(
            serde_json::json!([place, self.api.service.full_name, self.method().name]).to_string(),
        )
    }

    pub fn is_read_only(&self) -> bool {
        self.knowledge.subject(&self.api, self.method()).is_read_only()
    }

    /// Whether the connection that its descriptors came over still stands.
    pub fn is_current(&self) -> bool {
        self.engine.as_ref().is_none_or(|engine| {
            engine.fetched().state == self.knowledge.catalog.state
                && engine.fetched().live.files().first().map(Arc::as_ptr)
                    == self.knowledge.catalog.live.files().first().map(Arc::as_ptr)
        })
    }

    pub fn obstacle(&self) -> Option<String> {
        let obstacle = Deriver::new(&self.api, self.options.clone()).obstacle(self.method());
        obstacle
            .or_else(|| self.engine.is_none().then(|| "nothing is dialled offline".into()))
            .map(|obstacle| format!("{} cannot be called: {obstacle}.", self.label()))
    }

    /// The request, or what is wrong with the arguments, a line for each path.
    pub async fn parse(&self, arguments: &str, numbers: Numbers) -> Result<Request, String> {
        let mut library = self.api.library.clone();
        let mut lookups = 0..TYPE_LOOKUPS;
        loop {
            let problems = match Request::parse(&library, self.method(), &self.options, arguments, numbers) {
                Ok(request) => return Ok(request),
                Err(problems) => problems,
            };
            let wanted = problems
                .iter()
                .filter_map(|problem| problem.wanted_type.clone())
                .filter(|_| lookups.next().is_some())
                .collect();
            library = self
                .widen(&library, wanted)
                .await
                .ok_or_else(|| problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))?;
        }
    }

    /// A library that also has some of `types`, if reflection describes any.
    async fn widen(&self, library: &Library, types: Vec<String>) -> Option<Arc<Library>> {
        let engine = self
            .engine
            .as_ref()
            .filter(|_| !types.is_empty() && self.knowledge.catalog.state == crate::tools::State::Ready)?;
        let live = engine.resolve(&types).await.live.clone();
        let is_new = |name: &String| library.message(name).is_none() && live.message(name).is_some();
        types.iter().any(is_new).then(|| Arc::new(Library::new([library.files(), live.files()].concat())))
    }

    pub fn verdict(&self, request: Option<&Request>, is_allowed_in_chat: bool) -> Verdict {
        self.knowledge.workspace.permissions.decide(
            &self.knowledge.subject(&self.api, self.method()),
            request,
            is_allowed_in_chat,
        )
    }

    /// What a user is asked, with the whole request and nothing in it that could hide a part.
    pub fn question(&self, request: &Request) -> String {
        let arguments = inert::json(&format!("{:#}", request.arguments()));
        format!("Call {} on {}?\n{arguments}", inert::line(&self.label()), self.knowledge.client.label())
    }

    /// Sends the request, once. The caller has its verdict.
    pub async fn send(&self, request: &Request) -> Outcome {
        let Some(engine) = &self.engine else { return Outcome::refused(self.obstacle().unwrap_or_default()) };
        let reply = engine.call(&self.api.service.full_name, self.method(), request).await;
        let (mut outcome, mut unknown_types) = Outcome::of(self, &self.api.library, request, &reply);
        let mut library = self.api.library.clone();
        for _ in 0..TYPE_LOOKUPS {
            let Some(wider) = self.widen(&library, unknown_types).await else { break };
            (outcome, unknown_types) = Outcome::of(self, &wider, request, &reply);
            library = wider;
        }
        self.knowledge.workspace.keys.hide_in_json(&mut outcome.json);
        outcome
    }
}
