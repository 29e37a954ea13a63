//! The repository against its own rules.

use crate::conformance::cases;
use std::path::{Path, PathBuf};
use toolset::syntax::format::{self, CONFIGURATION, SETTINGS, TOOLSET};
use toolset::syntax::toolset::ToolSet;
use toolset::syntax::{Code, Findings, json};
use toolset::workspace::disk::entries;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(name: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(name)).unwrap()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    entries(folder)
        .into_iter()
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .collect()
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let lib = read("server/lib.rs");
    let layers: Vec<_> = lib.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    assert_eq!(
        layers,
        ["syntax", "tools", "workspace", "analysis", "engine", "review", "chat", "host", "demo", "lsp", "mcp", "cli"]
    );
    for (depth, layer) in layers.iter().enumerate() {
        let mut forbidden: Vec<_> =
            layers[depth + 1..].iter().map(|below| format!("crate::{below}")).chain(["crate::{".into()]).collect();
        let libraries = [
            ("tower_lsp_server", *layer != "lsp"),
            ("rmcp", *layer != "mcp"),
            ("genai", *layer != "chat"),
            ("tonic::", depth < 4),
            ("std::fs", depth < 2),
        ];
        forbidden.extend(libraries.into_iter().filter(|library| library.1).map(|library| library.0.into()));
        for path in sources(&root().join("server").join(layer)) {
            let text = read(&path);
            assert_eq!(forbidden.iter().find(|name| text.contains(*name)), None, "{path:?}");
        }
    }
}

#[test]
fn every_code_has_its_entry_in_the_docs() {
    let page = read("docs/diagnostics.md");
    assert_eq!(page.lines().filter_map(|line| line.strip_prefix("### ")).collect::<Vec<_>>(), Code::NAMES);
}

/// Run with `UPDATE_SCHEMAS=1` after a change to the table.
#[test]
fn the_schemas_are_the_table() {
    for (name, title, kind) in [
        ("toolset", "A .toolset file", &TOOLSET),
        ("configuration", "An evaluated .sgpt.json", &CONFIGURATION),
        ("settings", "toolset.toml", &SETTINGS),
    ] {
        let (path, text) =
            (root().join(format!("schemas/{name}.schema.json")), format!("{:#}\n", format::json_schema(title, kind)));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(read(path), text);
    }
}

#[test]
fn the_schemas_accept_what_the_decoder_accepts() {
    let validator = |name| {
        jsonschema::validator_for(&serde_json::from_str(&read(format!("schemas/{name}.schema.json"))).unwrap()).unwrap()
    };
    let (toolset, configuration) = (validator("toolset"), validator("configuration"));
    for case in cases("toolsets") {
        let text = case["text"].as_str().unwrap();
        // A JSON value has no repeated keys left to find, and the validator takes -0 for a fraction.
        if let Some(value) = serde_json::from_str(text)
            .ok()
            .filter(|_| !["key twice", "-0"].iter().any(|end| case["name"].as_str().unwrap().ends_with(end)))
        {
            assert_eq!(toolset.is_valid(&value), ToolSet::parse(text).findings.is_empty(), "{case}");
        }
    }
    let more = [
        r#"{"chat": {"permissions": [{"tool": "a", "mode": "allow"}]}}"#,
        r#"{"chat": {"permissions": [{"tool": "a", "mode": 3}]}}"#,
        r#"{"imports": [{}]}"#,
        r#"{"ignore": "a"}"#,
    ];
    for text in cases("configurations")
        .iter()
        .filter(|case| case["sgpt"].is_object())
        .map(|case| case["sgpt"].to_string())
        .chain(more.map(Into::into))
    {
        let mut findings = Findings::default();
        format::check(&text, &json::parse(&text).0, &CONFIGURATION, &mut findings);
        assert_eq!(configuration.is_valid(&serde_json::from_str(&text).unwrap()), findings.is_empty(), "{text}");
    }
}
