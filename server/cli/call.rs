//! `toolset call`.

use super::{Context, Exit, completions, find, terminal};
use crate::review::{self, Refusal};
use crate::syntax::wording::{closest, listed, quoted};
use crate::tools::message::Numbers;
use crate::workspace::graph::Kind;
use crate::workspace::permissions::Decision;
use anyhow::{bail, ensure};

#[derive(clap::Args)]
pub struct Args {
    /// A tool set, such as `jira` or `@import//dir:title`
    #[arg(add = completions::toolsets())]
    pub selector: String,
    /// `Method`, or `Service/Method`
    pub method: String,
    /// The arguments that a model would send; `-` reads them from stdin
    #[arg(default_value = "{}")]
    pub json: String,
    /// Approve a call that is due review. A deny rule still holds
    #[arg(long, short)]
    pub yes: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    ensure!(!context.host.environment.offline, "No call is made offline.");
    let snapshot = context.sound_snapshot().await?;
    let groups =
        review::enable(&snapshot, &context.host.engines, &find(&snapshot, Kind::ToolSet, &args.selector)?.path).await?;
    let all = || {
        groups
            .iter()
            .flat_map(|group| group.targets.iter().enumerate().map(move |(index, target)| (group, index, target)))
    };
    let mut matching: Vec<_> = all().filter(|(.., target)| target.answers_to(&args.method)).collect();
    matching.dedup_by_key(|(.., target)| target.identity());
    let refused = Refusal::Broken;
    let (group, index, target) = match matching[..] {
        [only] => only,
        [] => {
            let names = || all().map(|(.., target)| &target.method().name);
            let help = closest(&args.method, names()).map_or_else(
                || format!("It lists {}.", listed(names())),
                |meant| format!("Did you mean {}?", quoted(meant)),
            );
            bail!(refused(format!("The tool set does not list {}. {help}", quoted(&args.method))))
        }
        _ => bail!(
            "Say which is meant: {}.",
            listed(matching.iter().map(|(.., target)| format!(
                "{}/{}",
                target.api.service.full_name,
                target.method().name
            )))
        ),
    };
    target.obstacle().map_or(Ok(()), |obstacle| Err(refused(obstacle)))?;
    if group.has_ai_engine() {
        group
            .tools()
            .await?
            .swap_remove(index)
            .map_err(|reason| refused(format!("{} is not a tool: {reason}.", target.label())))?;
    }
    let arguments = if args.json == "-" { std::io::read_to_string(std::io::stdin())? } else { args.json };
    let request = target.parse(arguments.trim_start_matches('\u{feff}'), Numbers::AsWritten).await.map_err(refused)?;
    let verdict = target.verdict(Some(&request), false);
    match verdict.decision {
        Decision::Deny => bail!(refused(format!("{} is not permitted: {}.", target.label(), verdict.reason))),
        Decision::Review if args.yes => {}
        Decision::Review if !terminal::is_interactive() => bail!(refused(format!(
            "{} needs review, because {}. Pass --yes to approve it.",
            target.label(),
            verdict.reason
        ))),
        Decision::Review => {
            ensure!(terminal::confirm(&target.question(&request)).await, refused("Nothing was sent.".into()))
        }
        Decision::Run => {}
    }
    let outcome = target.send(&request).await;
    terminal::print_json(&outcome.json)?;
    if let Some(error) = outcome.json.get("error").filter(|_| outcome.is_error) {
        terminal::error(&crate::syntax::inert::line(&format!(
            "{}: {}",
            error["status"].as_str().unwrap_or_default(),
            error["message"].as_str().unwrap_or_default()
        )));
    }
    Ok(if outcome.is_error { Exit::Failed } else { Exit::Fine })
}
