//! `toolset chat`: the editor's chat in a terminal. The model's words go to stdout, and the rest to stderr.

use super::terminal::{self, FAINT, STRONG};
use super::{Context, Exit, completions, find};
use crate::analysis::expansion;
use crate::chat::state::{Item, State};
use crate::chat::{Chat, Intent, model};
use crate::host::{Freshness, NewChat};
use crate::syntax::inert;
use crate::syntax::wording::clipped;
use crate::workspace::graph::{BUILT_IN_TOOLS, Kind};
use std::collections::HashMap;

#[derive(clap::Args)]
pub struct Args {
    /// Send this, and exit after the answer. Without it, chat until the end of input
    prompt: Option<String>,
    /// Enable a tool set; repeat it for more
    #[arg(long, value_name = "SELECTOR", value_delimiter = ',', add = completions::toolsets())]
    tool: Vec<String>,
    #[arg(long, value_name = "SELECTOR", add = completions::roles())]
    role: Option<String>,
    /// An alias, or providers/P/models/M
    #[arg(long)]
    model: Option<String>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<Exit> {
    context.sound_snapshot().await?;
    let snapshot = context.host.snapshot_at(&context.directory, Freshness::Recent).await;
    let tools = args
        .tool
        .iter()
        .filter(|tool| BUILT_IN_TOOLS.iter().all(|(name, _)| name != tool))
        .map(|tool| find(&snapshot, Kind::ToolSet, tool));
    let named: Vec<_> =
        args.role.iter().map(|role| find(&snapshot, Kind::Role, role)).chain(tools).collect::<Result<_, _>>()?;
    let prompt = if args.prompt.is_some() || terminal::is_interactive() {
        args.prompt
    } else {
        Some(std::io::read_to_string(std::io::stdin())?)
    };
    let new = NewChat {
        topic: named.first().map(|artifact| artifact.title.clone()).unwrap_or_default(),
        tools: args.tool,
        role: args.role,
        model: args.model,
        draft: String::new(),
    };
    let chat = context.host.new_chat(&snapshot.workspace.directory, new).await?;
    let mut console = Console { context, chat: &chat, printed: HashMap::new() };
    console.print()?;
    let exit = match prompt {
        Some(prompt) => console.turn(Intent::Send(prompt.trim().into())).await,
        None => console.converse().await,
    };
    if chat.record().state.items.iter().any(|item| matches!(item, Item::User(_))) {
        anstream::eprintln!("{FAINT}Saved as {}{FAINT:#}", chat.path.display());
    } else {
        context.host.delete_chat(&chat).await?;
    }
    exit
}

struct Console<'a> {
    context: &'a Context,
    chat: &'a Chat,
    /// By item: how much of a reply is out, or how far a call had got. `usize::MAX` once it is all out.
    printed: HashMap<usize, usize>,
}

/// Ctrl-C counts as the end of input.
async fn read_line(prompt: &str) -> Option<String> {
    let line = tokio::select! {
        line = terminal::read_line(prompt) => line,
        _ = tokio::signal::ctrl_c() => None,
    };
    if line.is_none() {
        anstream::eprintln!();
    }
    line
}

impl Console<'_> {
    async fn converse(&mut self) -> anyhow::Result<Exit> {
        // The model cannot be changed from here, so a missing one is said before anything is typed.
        let snapshot = self.context.host.snapshot(&self.chat.path, None, Freshness::Recent).await;
        let header = expansion::expand(&snapshot, false);
        if header.errors.is_empty() {
            model::choose(&snapshot.workspace, &self.context.host.engines, header.model.as_deref())?;
        }
        anstream::eprintln!(
            "{FAINT}Ctrl-C stops a reply, /retry repeats one that failed, and Ctrl-D ends the chat.{FAINT:#}"
        );
        while let Some(line) = read_line("\nYou:").await {
            let intent = match line.as_str() {
                "" => continue,
                "/retry" => Intent::Retry,
                _ => Intent::Send(line),
            };
            match self.turn(intent).await {
                Ok(Exit::Unable) => break,
                Ok(_) => {}
                Err(error) => terminal::error(&inert::prose(&format!("{error:#}"))),
            }
        }
        Ok(Exit::Fine)
    }

    /// Acts, and then has each waiting call reviewed.
    async fn turn(&mut self, intent: Intent) -> anyhow::Result<Exit> {
        self.act(intent).await?;
        loop {
            let waiting = self
                .chat
                .record()
                .state
                .waiting()
                .next()
                .map(|call| (call.number, call.request.clone(), call.destination.clone()));
            let Some((call, request, Some(to))) = waiting else { break };
            if !terminal::is_interactive() {
                terminal::error(
                    "A call needs review, and there is no terminal to ask on. It is waiting in the saved chat.",
                );
                return Ok(Exit::Failed);
            }
            anstream::eprintln!(
                "\n{STRONG}{}{STRONG:#}\n{request}",
                inert::line(&format!(
                    "Call {}/{} on {}?",
                    crate::tools::descriptors::short_name(&to.service),
                    to.method,
                    to.client
                ))
            );
            let Some(answer) = read_line("[y]es, [a]lways in this chat, [N]o, or type a reason to reject:").await
            else {
                return Ok(Exit::Unable);
            };
            self.act(match answer.to_lowercase().as_str() {
                word @ ("y" | "yes" | "a" | "always") => {
                    Intent::Approve { call, request, always: word.starts_with('a') }
                }
                "n" | "no" => Intent::Reject { call, request: None, reason: String::new() },
                _ => Intent::Reject { call, request: None, reason: answer },
            })
            .await?;
        }
        Ok(if self.chat.record().state.is_owed_a_reply() { Exit::Failed } else { Exit::Fine })
    }

    async fn act(&mut self, intent: Intent) -> anyhow::Result<()> {
        let (chat, mut changes) = (self.chat, self.chat.changes.subscribe());
        let mut acting = std::pin::pin!(
            self.context
                .host
                .act(chat, chat.order(intent), |question| Box::pin(async move { terminal::confirm(&question).await }))
        );
        loop {
            tokio::select! {
                acted = &mut acting => return self.print().map_err(Into::into).and(acted),
                _ = changes.changed() => self.print()?,
                _ = tokio::signal::ctrl_c() => chat.interrupt(),
            }
        }
    }

    fn print(&mut self) -> std::io::Result<()> {
        let view = self.chat.view();
        let State { items, .. } = &self.chat.record().state;
        for piece in view {
            let printed = self.printed.entry(piece.item).or_default();
            match &items[piece.item] {
                _ if *printed == usize::MAX => continue,
                Item::User(_) => {}
                Item::Reply(reply) => {
                    terminal::print(&inert::prose(&reply.text[*printed..]))?;
                    *printed = reply.text.len();
                    if reply.is_open {
                        continue;
                    } else if !reply.text.is_empty() && !reply.text.ends_with('\n') {
                        terminal::print("\n")?;
                    }
                }
                Item::Call(call) => {
                    let Some((ending, result)) = &call.ending else { continue };
                    anstream::eprintln!("{STRONG}{}{STRONG:#}", piece.heading.trim_start_matches("### "));
                    if !matches!(ending, crate::chat::state::Ending::Discovered { .. }) {
                        let line = |json: &str| {
                            inert::line(&clipped(&json.split_whitespace().collect::<Vec<_>>().join(" "), 300))
                        };
                        anstream::eprintln!(
                            "{FAINT}  > {}\n  < {}{FAINT:#}",
                            line(&call.request),
                            line(&clipped(result.get(), 400))
                        );
                    }
                }
                Item::Failure(reason) => terminal::error(&inert::prose(reason)),
                Item::Note(_) | Item::Used(..) => anstream::eprintln!(
                    "{FAINT}{}{FAINT:#}",
                    piece.heading.trim_start_matches("> ").replacen("**", "", 2)
                ),
            }
            *printed = usize::MAX;
        }
        Ok(())
    }
}
