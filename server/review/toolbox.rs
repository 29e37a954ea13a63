//! The tools of some enabled tool sets, under names that are unique and that every provider takes.

use super::{Group, Refusal, Target, enable};
use crate::analysis::Snapshot;
use crate::engine::Engines;
use crate::tools::schema::prose;
use crate::tools::{MAX_NAME_LENGTH, Tool, discovery};
use crate::workspace::disk::digest;
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Default)]
pub struct Toolbox {
    pub entries: Vec<Entry>,
    pub gates: Vec<Gate>,
    /// Methods that are listed and have no tool, each with the reason.
    pub left_out: Vec<(Target, String)>,
    /// Tool sets that could not be enabled. They hide no other.
    pub refusals: Vec<Refusal>,
}

pub struct Entry {
    pub tool: Tool,
    pub target: Target,
}

/// A discovery tool.
pub struct Gate {
    pub tool: Tool,
    /// The service's short name.
    pub service: String,
    /// The names of the tools behind it.
    pub hidden: Vec<String>,
}

pub enum Offered<'a> {
    Method(&'a Entry),
    Discovery(&'a Gate),
}

impl Toolbox {
    /// Dials the engines side by side.
    pub async fn open(
        snapshot: &Snapshot,
        engines: &Engines,
        toolsets: &[PathBuf],
        keep: impl Fn(&Target) -> bool,
    ) -> Self {
        let describe = async |path: &PathBuf| {
            let groups = enable(snapshot, engines, path).await?;
            let tools = futures::future::try_join_all(groups.iter().map(Group::tools)).await?;
            Ok(groups.into_iter().zip(tools))
        };
        let (mut toolbox, mut names, mut identities) = (Self::default(), HashSet::new(), HashSet::new());
        for described in futures::future::join_all(toolsets.iter().map(describe)).await {
            for (group, tools) in described.map_err(|refusal| toolbox.refusals.push(refusal)).into_iter().flatten() {
                // A method that two tool sets list is one tool, as the first configures it.
                for (target, tool) in group
                    .targets
                    .into_iter()
                    .zip(tools)
                    .filter(|(target, _)| keep(target) && identities.insert(target.identity()))
                {
                    match tool {
                        Ok(tool) => toolbox.entries.push(Entry {
                            tool: Tool { name: claim(&mut names, &tool.name, &target.identity()), ..tool },
                            target,
                        }),
                        Err(reason) => toolbox.left_out.push((target, reason)),
                    }
                }
            }
        }
        toolbox.add_gates(&mut names);
        toolbox
    }

    fn add_gates(&mut self, names: &mut HashSet<String>) {
        let owner =
            |entry: &Entry| format!("{}/{}", entry.target.knowledge.client.name, entry.target.api.service.full_name);
        let mut groups: Vec<(String, Vec<&Entry>)> = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.target.is_discoverable) {
            let owner = owner(entry);
            match groups.iter_mut().rfind(|(known, _)| *known == owner) {
                Some((_, members)) => members.push(entry),
                None => groups.push((owner, vec![entry])),
            }
        }
        for (owner, members) in groups {
            let api = &members[0].target.api;
            let name = claim(names, &discovery::name(api.service.name()), &digest(owner));
            let tool = discovery::tool(
                name,
                &prose::comment(&api.library, &api.service.full_name),
                members.iter().map(|entry| &entry.tool),
            );
            self.gates.push(Gate {
                tool,
                service: api.service.name().into(),
                hidden: members.iter().map(|entry| entry.tool.name.clone()).collect(),
            });
        }
    }

    /// Names map back by this table, never by being parsed.
    pub fn find(&self, name: &str) -> Option<Offered<'_>> {
        let gate = || self.gates.iter().find(|gate| gate.tool.name == name).map(Offered::Discovery);
        self.entries.iter().find(|entry| entry.tool.name == name).map(Offered::Method).or_else(gate)
    }

    /// What a model is offered once it has discovered `discovered`. Those come last, so the list only ever grows at its end.
    pub fn attached<'a>(&'a self, discovered: &'a [String]) -> impl Iterator<Item = &'a Tool> {
        let at_once = self.entries.iter().filter(|entry| !entry.target.is_discoverable);
        let found = discovered.iter().filter_map(|name| {
            self.entries.iter().find(|entry| entry.target.is_discoverable && entry.tool.name == *name)
        });
        self.gates.iter().map(|gate| &gate.tool).chain(at_once.chain(found).map(|entry| &entry.tool))
    }

    /// The names that a discovery call attaches, and what the model is told.
    pub fn discover(&self, gate: &Gate, arguments: &str) -> Result<(Vec<String>, String), String> {
        let requested = discovery::requested(arguments).map_err(|problem| problem.to_string())?;
        let (mut found, mut unknown) = (Vec::new(), Vec::new());
        for name in &requested {
            let is_meant = |entry: &&Entry| {
                entry.tool.name == *name || (entry.target.answers_to(name) && gate.hidden.contains(&entry.tool.name))
            };
            match self.entries.iter().find(is_meant) {
                Some(entry) if found.contains(&entry.tool.name.as_str()) => {}
                Some(entry) => found.push(entry.tool.name.as_str()),
                None => unknown.push(name.as_str()),
            }
        }
        let answer = discovery::answer(&found, &unknown, &gate.hidden.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok((found.into_iter().map(Into::into).collect(), answer))
    }
}

/// `wanted` if it is free and fits, else a name that ends in part of `digest`, which stays the same from run to run.
fn claim(taken: &mut HashSet<String>, wanted: &str, digest: &str) -> String {
    let mut name: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.insert(0, 'T');
    }
    if name.len() > MAX_NAME_LENGTH || taken.contains(&name) {
        // The end names the method, which tells a model more than the service does.
        let kept = name[name.len().saturating_sub(MAX_NAME_LENGTH - 10)..]
            .trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        name = format!("{}_{}", if kept.is_empty() { "T" } else { kept }, &digest[..8]);
    }
    taken.insert(name.clone());
    name
}
