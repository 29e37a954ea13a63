//! Several files in one string, analysed in this process against the harbor's `.proto` files.
//!
//! `//- path` starts a file, and `$0` is the cursor. Text before any path is `.sgpt/t.toolset`, in which
//! `HARBOR` and `TYPES` stand for the opening of a file and its first entry, up to the next key.

use super::{Home, protos};
use toolset::analysis::diagnostics::diagnose;
use toolset::analysis::{Snapshot, actions, completion};
use toolset::host::{Freshness, Host};
use toolset::syntax::{Edit, Finding};
use toolset::workspace::Environment;

pub struct Fixture {
    pub home: Home,
    /// Of the file with the cursor, or else of the first.
    pub snapshot: Snapshot,
    pub cursor: usize,
}

fn opening(service: &str) -> String {
    format!(r#"{{"engine_service": "harbor", "tool_sets": [{{"service_full_name": "harbor.v1.{service}","#)
}

impl Fixture {
    pub fn new(text: &str) -> Self {
        let home = Home::with_client("http://127.0.0.1:1");
        let folder = protos::FOLDER;
        home.write(
            "~/.config/toolset/toolset.toml",
            format!("levels.no-ai-service = 'off'\nclients.harbor.protos = ['{folder}/imports', '{folder}']\n"),
        );
        let text = text.replace("HARBOR", &opening("Harbor")).replace("TYPES", &opening("Types"));
        let text =
            if text.starts_with("//- ") { format!("\n{text}") } else { format!("\n//- .sgpt/t.toolset\n{text}") };
        let mut subject = None;
        for (name, body) in text.split("\n//- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, ""))) {
            let path = home.write(name, body.replace("$0", ""));
            subject = body.find("$0").map(|cursor| (path.clone(), cursor)).or(subject).or(Some((path, 0)));
        }
        let (path, cursor) = subject.unwrap();
        let host = Host::new(Environment { offline: true, trusts_all: true, ..home.environment() });
        host.workspaces.folders.lock().push(home.path(""));
        let snapshot = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
            .block_on(host.snapshot(&path, None, Freshness::Exact));
        Self { home, snapshot, cursor }
    }

    pub fn findings(&self) -> Vec<Finding> {
        diagnose(&self.snapshot).findings
    }

    /// Each finding as `code: the text that it marks`.
    pub fn marks(&self) -> Vec<String> {
        self.findings()
            .iter()
            .map(|finding| format!("{}: {}", finding.code.name(), finding.span.slice(self.snapshot.text())))
            .collect()
    }

    pub fn after(&self, edits: &[Edit]) -> String {
        Edit::apply(self.snapshot.text(), edits)
            .replace(&opening("Harbor"), "HARBOR")
            .replace(&opening("Types"), "TYPES")
    }

    pub fn completions(&self) -> Vec<String> {
        completion::complete(&self.snapshot, self.cursor).into_iter().map(|item| item.label).collect()
    }

    #[track_caller]
    pub fn accept(&self, label: &str) -> String {
        let item = completion::complete(&self.snapshot, self.cursor)
            .into_iter()
            .find(|item| item.label == label)
            .expect("the item is offered");
        self.after(&[Edit::replace(item.span, format!("{}$0{}", item.text, item.closing))])
    }

    #[track_caller]
    pub fn refactor(&self, wanted: &str) -> String {
        let edit = |offer| {
            if let actions::Offer::Edit(title, edit) = offer { title.starts_with(wanted).then_some(edit) } else { None }
        };
        self.after(&[actions::actions(&self.snapshot, toolset::syntax::Span::at(self.cursor))
            .into_iter()
            .find_map(edit)
            .expect("the action is offered")])
    }
}
