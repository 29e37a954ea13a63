//! The command line. Results go to stdout, and everything else to stderr.

mod call;
mod chat;
mod check;
mod completions;
mod demo;
mod doctor;
mod files;
mod fmt;
mod init;
mod list;
mod mcp;
mod report;
mod terminal;
mod tools;
mod trust;

use crate::analysis::Snapshot;
use crate::host::{Freshness, Host};
use crate::review::Refusal;
use crate::syntax::inert;
use crate::syntax::wording::{closest, quoted};
use crate::workspace::graph::{Artifact, Graph, Kind};
use crate::workspace::{Environment, jsonnet, normalise, real, relative};
use anyhow::{Context as _, bail, ensure};
use clap::{CommandFactory, Parser, Subcommand};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// Turns any gRPC service into reviewed tools for a model.
#[derive(Parser)]
#[command(
    name = "toolset",
    version,
    after_help = "Exit codes: 0 fine; 1 errors, or a call that failed or was refused; 2 could not do the job."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The user's configuration, in place of ~/.config/sgpt/.sgpt.json
    #[arg(long, global = true, value_name = "PATH")]
    config: Option<PathBuf>,
    /// Dial nothing; use local and cached descriptors
    #[arg(long, global = true)]
    offline: bool,
    /// Trust the repository for this run. On a stranger's branch, that hands it your secrets
    #[arg(long, global = true)]
    trust: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Serve a sample engine and workspace to try things on
    Demo(demo::Args),
    /// Reflect a server, and write a first tool set
    Init(init::Args),
    /// Report the editor's diagnostics
    Check(check::Args),
    /// Format tool sets, changing white space only
    Fmt(fmt::Args),
    /// List tool sets and roles, dialling nothing
    List(list::Args),
    /// Show the tools that a model gets, and their cost
    Tools(tools::Args),
    /// Make one call
    Call(call::Args),
    /// Chat with a model that calls tools
    Chat(chat::Args),
    /// Serve tool sets to an MCP client on stdio
    Mcp(mcp::Args),
    /// Run the language server on stdio
    Lsp {
        /// Accepted for editors that always pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Show what this repository's configuration asks for, and grant it
    Trust(trust::Args),
    /// Explain the configuration, the engines and the model
    Doctor,
    /// Print the script that sets up a shell's completion
    Completions(completions::Args),
    #[command(name = jsonnet::COMMAND, hide = true)]
    Jsonnet,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Exit {
    Fine = 0,
    Failed = 1,
    Unable = 2,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn main() -> ExitCode {
    clap_complete::CompleteEnv::with_factory(Cli::command).var(completions::VARIABLE).complete();
    let exit = run(Cli::parse()).unwrap_or_else(|error| match error.downcast_ref::<std::io::Error>() {
        Some(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Exit::Unable,
        _ => {
            terminal::error(&inert::prose(&format!("{error:#}")));
            if matches!(error.downcast_ref(), Some(Refusal::Broken(_))) { Exit::Failed } else { Exit::Unable }
        }
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> anyhow::Result<Exit> {
    if matches!(cli.command, Command::Jsonnet) {
        return jsonnet::serve().map(|()| Exit::Fine);
    }
    let mut environment = Environment { offline: cli.offline, trusts_all: cli.trust, ..Environment::detect()? };
    if let Some(path) = cli.config {
        ensure!(path.is_file(), "--config names {}, which is not a file.", path.display());
        environment.user_configuration = normalise(&path);
    }
    let host = Host::new(environment);
    if matches!(cli.command, Command::Lsp { .. }) {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let _context = runtime.enter();
        std::process::exit(crate::lsp::serve(host));
    }
    let context = Context::new(host, real(&std::env::current_dir().context("The working directory is gone")?));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = runtime.block_on(async {
        match cli.command {
            Command::Demo(args) => demo::run(&context, args).await,
            Command::Init(args) => init::run(&context, args).await,
            Command::Check(args) => check::run(&context, args).await,
            Command::Fmt(args) => fmt::run(&context, args).await,
            Command::List(args) => list::run(&context, args).await,
            Command::Tools(args) => tools::run(&context, args).await,
            Command::Call(args) => call::run(&context, args).await,
            Command::Chat(args) => chat::run(&context, args).await,
            Command::Mcp(args) => mcp::run(&context, args).await,
            Command::Trust(args) => trust::run(&context, args).await,
            Command::Doctor => doctor::run(&context).await,
            Command::Completions(args) => completions::run(args),
            Command::Lsp { .. } | Command::Jsonnet => unreachable!("both have been run above"),
        }
    });
    // Waiting for a blocked read of stdin, or freeing descriptors one by one, would only delay the exit.
    std::mem::forget((runtime, context));
    exit
}

struct Context {
    host: Arc<Host>,
    directory: PathBuf,
}

impl Context {
    fn new(host: Arc<Host>, directory: PathBuf) -> Self {
        *host.workspaces.folders.lock() = vec![directory.clone()];
        Self { host, directory }
    }

    async fn snapshot(&self) -> Snapshot {
        self.host.snapshot_at(&self.directory, Freshness::Unneeded).await
    }

    /// For commands that a broken configuration stops.
    async fn sound_snapshot(&self) -> anyhow::Result<Snapshot> {
        let snapshot = self.snapshot().await;
        snapshot.workspace.fault().map_or(Ok(snapshot), |fault| bail!(fault))
    }

    /// A path as the user would type it here.
    fn show(&self, path: &std::path::Path) -> String {
        relative(path, &self.directory)
    }
}

fn find(snapshot: &Snapshot, kind: Kind, selector: &str) -> anyhow::Result<Artifact> {
    if let Some(artifact) = snapshot.resolve(kind, selector).ok().and_then(|found| found.artifact()) {
        return Ok(artifact);
    }
    let graph = Graph::scan(&snapshot.workspace);
    let help = closest(selector, graph.of(kind).map(Artifact::selector))
        .map_or("`toolset list` shows those that exist.".into(), |meant| format!("Did you mean {}?", quoted(&meant)));
    bail!("There is no {} {}. {help}", kind.noun(), quoted(selector))
}
