//! `toolset demo`.

use super::terminal::{self, STRONG};
use super::{Context, Exit, call, check};
use crate::demo;
use crate::workspace::real;
use anyhow::ensure;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the workspace; by default a folder of its own under your state folder
    dir: Option<PathBuf>,
    /// Exit after the tour, instead of serving on
    #[arg(long)]
    once: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    let (host, environment) = (&context.host, &context.host.environment);
    let folder = real(&args.dir.unwrap_or_else(|| environment.state.join("demo")));
    let listener = demo::workspace::prepare(environment, &folder).await?;
    let heading = |text: &str| terminal::print(&format!("\n{STRONG}{text}{STRONG:#}\n"));
    terminal::print(&format!(
        "A sample Jira engine is serving on http://{}, for the workspace {}\n",
        listener.local_addr()?,
        folder.display()
    ))?;
    let engine = tokio::spawn(demo::serve(listener));
    let (context, toolset) = (Context::new(host.clone(), folder.clone()), folder.join(".sgpt/jira.toolset"));

    heading("$ toolset check .sgpt/jira.toolset    # with a method misspelt")?;
    host.documents.open("demo", toolset.clone(), 0, &demo::workspace::TOOLSET.replace("CloseSprint", "CloseSprnt"));
    check::run(&context, check::Args::of(toolset.clone())).await?;
    host.documents.close("demo");

    let (method, json) = ("GetIssue", r#"{"key": "PAY-2", "response_read_mask": "key,summary,status"}"#);
    heading(&format!("$ toolset call @onikisu//:jira {method} '{json}'"))?;
    let called = call::run(
        &context,
        call::Args { selector: "@onikisu//:jira".into(), method: method.into(), json: json.into(), yes: false },
    )
    .await?;
    ensure!(called == Exit::Fine, "The sample call failed.");

    if !args.once {
        heading("Serving until Ctrl-C. Meanwhile:")?;
        terminal::print(&format!(
            "  open {} in an editor, and misspell a method\n  cd {} && toolset tools jira\n",
            toolset.display(),
            folder.display()
        ))?;
        engine.await??;
    }
    Ok(Exit::Fine)
}
