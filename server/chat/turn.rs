//! What the user can ask of a chat, and the loop of rounds that follows.

use super::model::{Delta, Prompt};
use super::record::{Ending, Event};
use super::setup::Setup;
use super::{Chat, Surroundings, calls, history, model};
use crate::analysis::expansion;
use anyhow::{Context, bail, ensure};
use std::path::PathBuf;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// How many replies in a row the model gets before the user must say to go on.
pub const MAX_ROUNDS: usize = 25;
/// The most tools that every provider takes in one request.
const MAX_TOOLS: usize = 128;
/// How long a message waits for a turn that is ending.
const WINDING_UP: Duration = Duration::from_secs(2);
const ATTEMPTS: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub enum Intent {
    /// Lists what a new chat will send.
    Announce,
    /// Also rejects any waiting call, with this message as the reason.
    Send(String),
    Retry,
    Stop,
    /// `request` is the text that the user was shown.
    Approve {
        call: usize,
        request: String,
        always: bool,
    },
    Reject {
        call: usize,
        request: Option<String>,
        reason: String,
    },
    Propose {
        toolset: PathBuf,
        method: String,
    },
}

/// An intent, bound to the chat as it stood when the user gave it, since the task that acts on it may start much later.
pub struct Order {
    intent: Intent,
    milestone: usize,
    stop: CancellationToken,
}

impl Chat {
    pub fn order(&self, intent: Intent) -> Order {
        if matches!(intent, Intent::Stop) {
            self.interrupt();
        }
        let stop = self.stop.lock().clone();
        Order { intent, milestone: self.record().state.milestone(), stop }
    }

    /// To send what `buffer` holds unsent.
    pub fn order_draft(&self, buffer: &str) -> Order {
        // Read before the draft, which an earlier click may be sending at this moment.
        let milestone = self.record().state.milestone();
        let draft = self.mirror.lock().draft(buffer, &self.view());
        Order { milestone, ..self.order(Intent::Send(draft)) }
    }

    /// Does one thing and all that follows from it. An error is for the user, and leaves the chat as it was.
    pub async fn act(&self, around: &dyn Surroundings, order: Order) -> anyhow::Result<()> {
        let Order { intent, milestone, stop } = order;
        let starts_turn = matches!(intent, Intent::Send(_) | Intent::Retry);

        let claim = self.claim(if starts_turn { WINDING_UP } else { Duration::MAX }).await?;
        if starts_turn && self.record().state.milestone() != milestone {
            // A double click, or a message written before the model's newest call.
            return Ok(());
        }
        self.changes.send_replace(());
        let is_stop = matches!(intent, Intent::Stop);
        let outcome = stop.run_until_cancelled(self.perform(around, intent)).await;
        self.close_open_work("Stopped.");
        if outcome.is_none() || is_stop {
            self.reject_waiting(Ending::Stopped, calls::NOT_RUN);
        }
        if self.record().state.unbilled.is_some() && self.record().state.waiting().next().is_none() {
            self.note(Event::TurnEnded {});
        }
        let flushed = self
            .record()
            .flush(true)
            .context("The chat's record cannot be written, so its newest part is only in memory");
        drop(claim);
        self.changes.send_replace(());
        outcome.unwrap_or(Ok(())).and(flushed)
    }

    async fn perform(&self, around: &dyn Surroundings, intent: Intent) -> anyhow::Result<()> {
        let is_for_model = |call| self.record().state.call(call).is_some_and(|call| call.asked.is_some());
        let goes_on = match intent {
            Intent::Stop => false,
            Intent::Announce => {
                let snapshot = around.snapshot().await;
                self.announce(&snapshot, &expansion::expand(&snapshot, true));
                false
            }
            Intent::Send(text) => {
                ensure!(!text.trim().is_empty(), "Write a message under the last `## You` first.");
                ensure!(
                    !model::secrets(&around.snapshot().await.workspace).occur_in(&text),
                    "The message contains an API key, so it was not sent."
                );
                self.reject_waiting(
                    Ending::Rejected,
                    "The user rejected this call; the reason is in their next message.",
                );
                self.commit(Event::User { text })?;
                true
            }
            Intent::Retry => {
                ensure!(self.record().state.is_owed_a_reply(), "There is nothing to retry.");
                true
            }
            Intent::Approve { call, request, always } => {
                self.approve(around, call, request, always).await.map(|()| is_for_model(call))?
            }
            Intent::Reject { call, request, reason } => {
                self.reject(call, request, &reason).map(|()| is_for_model(call))?
            }
            Intent::Propose { toolset, method } => self.propose(around, &toolset, &method).await.map(|()| false)?,
        };
        if goes_on && let Err(error) = self.converse(around).await {
            self.note(Event::Failed { reason: format!("{error:#}") });
        }
        Ok(())
    }

    async fn converse(&self, around: &dyn Surroundings) -> anyhow::Result<()> {
        for round in 0.. {
            if !self.record().state.is_owed_a_reply() {
                break;
            }
            ensure!(round < MAX_ROUNDS, "Stopped after {MAX_ROUNDS} rounds of calls. Retry to let the model go on.");
            let setup = self.set_up(around).await?;
            self.reply(&setup).await?;
            self.handle_calls(&setup.toolbox).await?;
        }
        Ok(())
    }

    /// Asks the model, again after a passing fault. No call is handled until a reply has ended normally.
    async fn reply(&self, setup: &Setup) -> anyhow::Result<()> {
        for attempt in 1.. {
            let prompt = {
                let state = &self.record().state;
                let tools = setup.toolbox.attached(&state.discovered).cloned().collect();
                Prompt {
                    system: setup.system.clone(),
                    messages: history::messages(state),
                    tools,
                    ended_cleanly: history::ended_cleanly(state),
                }
            };
            let count = prompt.tools.len();
            ensure!(
                count <= MAX_TOOLS,
                "{count} tools are attached, and providers take {MAX_TOOLS}. Put more behind discovery: shorten `discovered_method_names`."
            );
            self.note(Event::Replying { model: setup.model.clone() });
            let mut stream = Stream { chat: self, setup, held: Default::default(), has_shown: false };
            let generated = setup.backend.generate(&prompt, &mut |delta| stream.push(delta)).await;
            stream.release(0, true);
            stream.release(1, true);
            let fault = match generated {
                Ok(completion) if completion.calls.is_empty() && !stream.has_shown => {
                    bail!("The model's reply was empty.")
                }
                Ok(mut completion) => {
                    for text in
                        completion.calls.iter_mut().flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments])
                    {
                        *text = setup.secrets.hide_in_data(std::mem::take(text));
                    }
                    completion.native.take_if(|native| setup.secrets.occur_in(&native.blocks.to_string()));
                    self.note(Event::Replied {
                        calls: completion.calls,
                        usage: completion.usage,
                        native: completion.native,
                    });
                    completion.remark.into_iter().for_each(|text| self.note(Event::Note { text }));
                    break;
                }
                Err(fault) => fault,
            };
            let reason = crate::syntax::wording::clipped(&setup.secrets.hide(&fault.message), 600);
            let wait = fault.retry_after.map(|asked| asked.max(Duration::from_secs(attempt.into())));
            // Text that was shown is not written a second time unasked.
            let Some(wait) = wait.filter(|wait| attempt < ATTEMPTS && *wait <= LONGEST_WAIT && !stream.has_shown)
            else {
                bail!(reason)
            };
            self.note(Event::Failed { reason: format!("{reason} Trying again in {} s.", wait.as_secs()) });
            tokio::time::sleep(wait).await;
        }
        Ok(())
    }
}

/// Records a reply as it arrives, holding back only what could be the start of a key.
struct Stream<'a> {
    chat: &'a Chat,
    setup: &'a Setup,
    /// Text, then thought.
    held: [String; 2],
    has_shown: bool,
}

impl Stream<'_> {
    fn push(&mut self, delta: Delta) {
        let (Delta::Text(text) | Delta::Thought(text)) = &delta;
        let kind = usize::from(matches!(delta, Delta::Thought(_)));
        self.held[kind] += text;
        self.release(kind, false);
    }

    fn release(&mut self, kind: usize, is_end: bool) {
        let mut text = self.setup.secrets.hide_in_data(std::mem::take(&mut self.held[kind]));
        self.held[kind] = text.split_off(text.len() - if is_end { 0 } else { self.setup.secrets.pending(&text) });
        if !text.is_empty() {
            self.has_shown = true;
            self.chat.note(if kind == 0 { Event::Text { text } } else { Event::Thought { text } });
        }
    }
}
