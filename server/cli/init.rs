//! `toolset init`.

use super::{Context, Exit, terminal};
use crate::syntax::json::{self, quote};
use crate::syntax::toolset::{DEFAULT_DEPTH, SchemaOptions};
use crate::syntax::wording::{counted, quoted};
use crate::tools::descriptors::Method;
use crate::tools::schema::Deriver;
use crate::tools::{Api, State, ai_engine};
use crate::workspace::configuration::GrpcClient;
use crate::workspace::graph::FOLDER;
use crate::workspace::{Barrier, CONFIGURATION_FILE, Endpoint, USUAL_READS, disk};
use anyhow::{Context as _, bail, ensure};
use serde_json::{Map, Value, json};

#[derive(clap::Args)]
pub struct Args {
    /// What to call the tool set and its client
    name: String,
    /// http://host:port or unix:path for plaintext; https://host:port or host:port for TLS
    url: String,
    /// The header that carries the key
    #[arg(long, default_value = "x-api-key", requires = "key_env")]
    header: String,
    /// The environment variable that holds the key
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    let (workspace, name) = (context.sound_snapshot().await?.workspace, &args.name);
    ensure!(
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)),
        "NAME may hold only letters, digits, `-`, `_` and `.`."
    );
    ensure!(!workspace.environment.offline, "Nothing can be reflected offline.");
    let path = workspace.directory.join(FOLDER).join(format!("{name}.toolset"));
    ensure!(path.symlink_metadata().is_err(), "{} already exists.", context.show(&path));
    let key = args.key_env.as_ref().map(|variable| {
        std::env::var(variable).ok().filter(|key| !key.is_empty()).with_context(|| format!("${variable} is not set"))
    });
    let client = GrpcClient {
        name: name.clone(),
        base_url: args.url.clone(),
        api_key: key.transpose()?.unwrap_or_default(),
        api_key_header: args.header.clone(),
    };
    let endpoint = match Endpoint::new(
        &client,
        &workspace.settings.clients.get(name).cloned().unwrap_or_default(),
        &workspace.directory,
    ) {
        Err(Barrier::Invalid { cause, .. }) => bail!("{cause}."),
        endpoint => endpoint.ok().context("The client cannot be dialled")?,
    };
    let apis = reflect(context, &endpoint, &args.url).await?;
    let entries: Vec<_> = apis.iter().filter_map(|api| entry(api, workspace.settings.token_budget())).collect();
    ensure!(!entries.is_empty(), "{} has no method that could be a tool.", args.url);
    let methods = entries.iter().filter_map(|entry| entry["method_names"].as_array()).map(Vec::len).sum();
    let text = format!("{:#}", json!({ "engine_service": name, "tool_sets": entries }));
    disk::create(&path, &json::layout(&text).unwrap_or(text))?;
    eprintln!(
        "Wrote {}: {} of {}.",
        context.show(&path),
        counted(methods, "method"),
        counted(entries.len(), "service")
    );

    let key = args.key_env.map(|variable| {
        format!(", api_key: std.native(\"env\")({}), api_key_header: {}", quote(&variable), quote(&args.header))
    });
    let declaration =
        format!("{{ name: {}, base_url: {}{} }},", quote(name), quote(&args.url), key.unwrap_or_default());
    let configuration = workspace.directory.join(CONFIGURATION_FILE);
    if workspace.root.is_none() {
        disk::create(&configuration, &format!("{{\n  grpc_clients: [\n    {declaration}\n  ],\n}}\n"))?;
        let petitions = context.snapshot().await.workspace.petitions();
        petitions
            .iter()
            .filter(|petition| petition.file == configuration)
            .try_for_each(|petition| petition.grant(&workspace.environment))?;
        eprintln!("Wrote and trusted {}.", context.show(&configuration));
    } else if workspace.clients.get(name).is_none_or(|known| known.endpoint.as_ref() != Ok(&endpoint)) {
        eprintln!("Add this to `grpc_clients` in {}, and then run `toolset trust`:", context.show(&configuration));
        terminal::print(&format!("{declaration}\n"))?;
    }
    if !apis.iter().flat_map(|api| &api.service.methods).any(Method::has_no_side_effects) {
        eprintln!(
            "The server marks no method as read-only, so every call waits for review. To let reads run unasked, put this in toolset.toml:"
        );
        eprintln!("  [clients.{}]\n  {USUAL_READS}", quote(name));
    }
    eprintln!(
        "Next: open the tool set in an editor, and delete the methods that you do not need. `toolset tools {name}` shows what each costs."
    );
    Ok(Exit::Fine)
}

async fn reflect(context: &Context, endpoint: &Endpoint, url: &str) -> anyhow::Result<Vec<Api>> {
    let engine = context.host.engines.get(endpoint);
    let mut services = engine.resolve(&[]).await.listing.clone();
    services.retain(|name| !name.starts_with("grpc.reflection.") && name != ai_engine::SERVICE);
    // Health and its like are worth a tool only where there is nothing else.
    if services.iter().any(|name| !name.starts_with("grpc.")) {
        services.retain(|name| !name.starts_with("grpc."));
    }
    services.sort();
    let catalog = if services.is_empty() { engine.fetched() } else { engine.resolve(&services).await };
    if let State::Failed(failure) = &catalog.state {
        bail!(failure.explain(&quoted(url)));
    }
    Ok(services.iter().filter_map(|name| Api::find(&catalog.live, name)).collect())
}

/// Every unary method by name, so that each can be weighed and deleted. One that is over budget gets a lower depth.
fn entry(api: &Api, budget: u64) -> Option<Value> {
    let derivers: Vec<_> = (1..=DEFAULT_DEPTH)
        .rev()
        .map(|depth| Deriver::new(api, SchemaOptions { depth, ..SchemaOptions::default() }))
        .collect();
    let (mut names, mut own) = (Vec::new(), Map::new());
    for method in api.service.methods.iter().filter(|method| !method.server_streaming) {
        let Some(fitting) = derivers
            .iter()
            .find(|deriver| deriver.refusal(method).is_none() && deriver.measure(method).cost.tokens() <= budget)
        else {
            continue;
        };
        names.push(&method.name);
        own.extend(
            (fitting.options.depth < DEFAULT_DEPTH)
                .then(|| (method.name.clone(), json!({ "with_max_depth": fitting.options.depth }))),
        );
    }
    let mut entry = json!({ "service_full_name": &*api.service.full_name, "schema_configuration": { "with_max_depth": DEFAULT_DEPTH }, "method_names": names });
    if !own.is_empty() {
        entry["method_name_to_schema_configuration"] = own.into();
    }
    (!names.is_empty()).then_some(entry)
}
