//! A chat's calls, from the model's request or the user's to exactly one result.

use super::record::{Consent, Destination, Ending, Event};
use super::{Chat, Surroundings, model, store, view};
use crate::review::{self, Offered, Outcome, Target, Toolbox};
use crate::syntax::inert;
use crate::syntax::wording::{clipped, listed, quoted};
use crate::tools::message::{Numbers, Request, skeleton};
use crate::tools::schema::Purpose;
use crate::workspace::disk;
use crate::workspace::permissions::Decision;
use anyhow::{Context, anyhow, bail, ensure};
use serde_json::Value;
use std::path::Path;
use std::time::Instant;

pub const UNKNOWN_OUTCOME: &str = "The call was cut off after it was sent, so its outcome is unknown. Check whether it took effect before repeating it.";
pub const NOT_RUN: &str = "The user stopped the chat before this call ran.";

/// A call that may run now.
struct Due<'a> {
    number: usize,
    target: &'a Target,
    request: Request,
    shown: String,
}

impl Chat {
    /// Judges the calls of the reply that has just ended, in order, and runs those that need no review.
    pub(super) async fn handle_calls(&self, toolbox: &Toolbox) -> anyhow::Result<()> {
        let new: Vec<_> = self
            .record()
            .state
            .calls()
            .filter(|call| call.ending.is_none())
            .filter_map(|call| Some((call.number, call.asked.clone()?)))
            .collect();
        let discovered = self.record().state.discovered.clone();
        let mut due = Vec::new();
        for (number, call) in new {
            due.extend(self.judge(toolbox, &discovered, number, &call).await);
        }
        // Reads run side by side. Writes keep the model's order.
        let (reads, writes): (Vec<_>, Vec<_>) = due.into_iter().partition(|due| due.target.is_read_only());
        let in_order = async {
            for due in &writes {
                self.run(due, Consent::Unasked).await?;
            }
            anyhow::Ok(())
        };
        futures::try_join!(
            futures::future::try_join_all(reads.iter().map(|due| self.run(due, Consent::Unasked))),
            in_order
        )
        .map(drop)
    }

    async fn judge<'a>(
        &self,
        toolbox: &'a Toolbox,
        discovered: &[String],
        number: usize,
        call: &model::Call,
    ) -> Option<Due<'a>> {
        let invalid = |message: &str| self.refuse(number, Ending::Invalid, Some(as_written(&call.arguments)), message);
        let target = match toolbox.find(&call.name) {
            Some(Offered::Method(entry)) if !entry.target.is_discoverable || discovered.contains(&call.name) => {
                Ok(&entry.target)
            }
            Some(Offered::Method(_)) => {
                let gate =
                    toolbox.gates.iter().filter(|gate| gate.hidden.contains(&call.name)).map(|gate| &gate.tool.name);
                Err(format!("{} is not attached yet. Call {} with its name first.", quoted(&call.name), listed(gate)))
            }
            Some(Offered::Discovery(gate)) => match toolbox.discover(gate, &call.arguments) {
                Ok((tools, answer)) => {
                    self.finish(
                        number,
                        Ending::Discovered { service: gate.service.clone(), tools },
                        None,
                        &answer.into(),
                    );
                    return None;
                }
                Err(message) => Err(message),
            },
            None => Err(format!(
                "There is no tool {}. The tools are {}.",
                quoted(&call.name),
                listed(toolbox.attached(discovered).map(|tool| &tool.name))
            )),
        };
        let target = target.map_err(|message| invalid(&message)).ok()?;
        let present = |request: String, waits| {
            self.note(Event::Presented { call: number, destination: destination(target), request, waits })
        };
        let request = match target.parse(&call.arguments, Numbers::MayBeRounded).await {
            Ok(request) => request,
            Err(problems) => {
                present(as_written(&call.arguments), false);
                invalid(&format!("The arguments are not valid, so nothing was sent.\n{problems}"));
                return None;
            }
        };
        let verdict = target.verdict(Some(&request), self.allowed.lock().contains(&target.identity()));
        let shown = view::request_text(&request.arguments());
        present(shown.clone(), verdict.decision == Decision::Review);
        if verdict.decision == Decision::Deny {
            self.deny(number, None, &verdict.reason);
        }
        (verdict.decision == Decision::Run).then_some(Due { number, target, request, shown })
    }

    async fn run(&self, due: &Due<'_>, by: Consent) -> anyhow::Result<()> {
        self.commit(Event::Started { call: due.number, request: due.shown.clone(), by })?;
        let start = Instant::now();
        let Outcome { json, is_error } = due.target.send(&due.request).await;
        self.finish(
            due.number,
            Ending::Ran { milliseconds: start.elapsed().as_millis() as u64, failed: is_error },
            None,
            &json,
        );
        Ok(())
    }

    fn finish(&self, call: usize, ending: Ending, request: Option<String>, result: &Value) {
        let raw = serde_json::value::to_raw_value(result).unwrap_or_default();
        if raw.get().len() > view::MAX_SHOWN_BYTES {
            // The record has it in any case.
            let _ =
                disk::write(&store::beside(&self.path, &store::result_name(call)), format!("{result:#}\n").as_bytes());
        }
        self.note(Event::Finished { call, ending, request, result: raw });
    }

    pub(super) fn refuse(&self, call: usize, ending: Ending, request: Option<String>, message: &str) {
        self.finish(call, ending, request, &Outcome::refused(message).json);
    }

    fn deny(&self, call: usize, request: Option<String>, reason: &str) {
        self.refuse(call, Ending::Denied, request, &format!("The call is not permitted: {reason}."));
    }

    fn waiting_destination(&self, call: usize) -> anyhow::Result<Destination> {
        self.record()
            .state
            .call(call)
            .filter(|call| call.is_waiting())
            .and_then(|call| call.destination.clone())
            .context("That call is no longer waiting.")
    }

    /// What is approved is `shown`, to the address and method that it was presented for, once.
    pub(super) async fn approve(
        &self,
        around: &dyn Surroundings,
        number: usize,
        shown: String,
        always: bool,
    ) -> anyhow::Result<()> {
        let destination = self.waiting_destination(number)?;
        let target =
            find(around, &destination.toolset, &format!("{}/{}", destination.service, destination.method)).await?;
        ensure!(
            target.identity() == destination.identity,
            "The engine's address has changed since this call was shown, so it was not sent. Reject it, and ask again."
        );
        let request = target
            .parse(&shown, Numbers::AsWritten)
            .await
            .map_err(|problems| anyhow!("The request is not valid, so it was not sent.\n{problems}"))?;
        let (verdict, shown) = (target.verdict(Some(&request), true), inert::json(shown.trim()));
        if verdict.decision == Decision::Deny {
            self.deny(number, Some(shown), &verdict.reason);
            return Ok(());
        } else if always {
            self.allowed.lock().insert(destination.identity);
        }
        self.run(&Due { number, target: &target, request, shown }, Consent::Approved).await
    }

    pub(super) fn reject(&self, call: usize, shown: Option<String>, reason: &str) -> anyhow::Result<()> {
        self.waiting_destination(call)?;
        let message = if reason.trim().is_empty() {
            "The user rejected this call.".into()
        } else {
            format!("The user rejected this call: {}", reason.trim())
        };
        self.refuse(call, Ending::Rejected, shown.map(|shown| inert::json(shown.trim())), &message);
        Ok(())
    }

    pub(super) fn reject_waiting(&self, ending: Ending, message: &str) {
        let waiting: Vec<_> = self.record().state.waiting().map(|call| call.number).collect();
        waiting.into_iter().for_each(|call| self.refuse(call, ending.clone(), None, message));
    }

    /// Adds a waiting call with a request to fill in.
    pub(super) async fn propose(&self, around: &dyn Surroundings, toolset: &Path, method: &str) -> anyhow::Result<()> {
        let target = find(around, toolset, method).await?;
        let library = &target.api.library;
        let request = library.resolve_message(&target.method().input).map(|request| {
            skeleton(library, request, &Purpose::of(&target.api, target.method()), &target.options.mask)
        });
        let call = self.record().state.call_count();
        self.note(Event::Manual {});
        self.note(Event::Presented {
            call,
            destination: destination(&target),
            request: inert::json(&format!("{:#}", request.unwrap_or_default())),
            waits: true,
        });
        Ok(())
    }
}

async fn find(around: &dyn Surroundings, toolset: &Path, method: &str) -> anyhow::Result<Target> {
    let groups = review::enable(&around.snapshot().await, around.engines(), toolset).await?;
    let target = groups.into_iter().flat_map(|group| group.targets).find(|target| target.answers_to(method));
    let target = target.with_context(|| format!("The tool set does not list {}.", quoted(method)))?;
    match target.obstacle() {
        Some(obstacle) => bail!(obstacle),
        None => Ok(target),
    }
}

fn destination(target: &Target) -> Destination {
    Destination {
        toolset: target.toolset.clone(),
        client: target.knowledge.client.name.clone(),
        service: target.api.service.full_name.to_string(),
        method: target.method().name.clone(),
        identity: target.identity(),
    }
}

/// Arguments that may not be JSON, on one line, where they cannot start a section.
fn as_written(arguments: &str) -> String {
    crate::syntax::timeline::defuse(&inert::line(&clipped(&arguments.replace(['\n', '\r', '\t'], " "), 4000)))
}
