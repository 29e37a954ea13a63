//! Input at and past the limits of `docs/limits.md`. Like every run of the binary here, each is under `Home`'s caps.

use crate::support::{Editor, Engine, Home, Quirks, assert_has, protos, toolset};
use serde_json::{Value, json};

const TOOLSET: &str = ".sgpt/t.toolset";
const MIB: usize = 1 << 20;

fn harbor() -> (Engine, Home) {
    let engine = Engine::harbor();
    let home = Home::with_client(&engine.url());
    home.write(TOOLSET, toolset("harbor.v1.Types", &["Nested"]));
    (engine, home)
}

#[test]
fn the_size_of_a_file() {
    let (_engine, home) = harbor();
    let text = home.read(TOOLSET);
    let padded = |size: usize| text.clone() + &" ".repeat(size - text.len());
    home.write(TOOLSET, padded(8 * MIB));
    home.expect(&[], 0, &[]);
    home.write(TOOLSET, padded(8 * MIB + 1));
    assert_has(&home.expect(&[], 1, &["unreadable"]), "the limit is 8 MiB");
}

#[test]
fn fmt_never_makes_a_file_too_large_to_read() {
    let (_engine, home) = harbor();
    let text = format!("{}{}1{}", "[".repeat(99), "1,".repeat(50_000), "]".repeat(99));
    home.write(TOOLSET, &text);
    assert_has(&home.run(&["fmt"]).exits(1).err, "the limit is 8 MiB");
    assert!(home.read(TOOLSET) == text);
}

#[test]
fn the_number_of_findings() {
    let (_engine, home) = harbor();
    let unknown: Vec<_> = (0..20_000).map(|index| format!("M{index}")).collect();
    let methods: Vec<_> = ["Plain"; 2000].into_iter().chain(unknown.iter().map(String::as_str)).collect();
    home.write(TOOLSET, toolset("harbor.v1.Types", &methods));
    let (_, codes, _) = home.check(&[]);
    let count = |code| codes.iter().filter(|found| *found == code).count();
    assert_eq!((count("unknown-method"), count("duplicate-method")), (1000, 1000));
}

#[test]
fn long_lists_cost_no_more_than_their_length() {
    let (_engine, home) = harbor();
    home.write(".sgpt/long.role.md", "x\n".repeat(MIB));
    home.write(".sgpt/r.role.md", "@role(\"//long\")\n".repeat(50_000));
    let client = |index| json!({ "name": format!("c{index}"), "base_url": "localhost:1" });
    let with_key = |index| {
        let mut client = client(index);
        (client["api_key"], client["api_key_header"]) = (format!("secret-{index}").into(), "k".into());
        client
    };
    home.configure(
        json!({ "grpc_clients": (0..3000).map(client).chain((3000..6000).map(with_key)).collect::<Value>() }),
    );
    assert_eq!(home.check(&["--offline", ".sgpt/r.role.md"]).1, [""; 0]);
    assert_eq!(home.check(&[home.path("~/.config/sgpt/.sgpt.json").to_str().unwrap()]).1, ["no-key"; 1000]);
}

#[test]
fn the_nesting_of_arguments_and_the_parts_of_a_mask_path() {
    let (engine, home) = harbor();
    let knots = |levels| (0..levels).fold(json!({}), |inner, _| json!({ "next": inner }));
    let call = |arguments: Value| home.run(&["call", "t", "Nested", &arguments.to_string(), "--yes"]);
    assert_eq!(call(knots(96)).exits(0).json(), knots(96));
    assert_has(&call(knots(97)).exits(1).err, "nested more than 96 messages deep");
    assert_eq!(engine.calls().len(), 1);

    let with_path = |parts| {
        let mut file: Value = serde_json::from_str(&home.read(TOOLSET)).unwrap();
        file["tool_sets"][0]["schema_configuration"] = json!({ "field_mask": vec!["next"; parts].join(".") });
        home.write(TOOLSET, file.to_string());
        home.check(&[])
    };
    assert_eq!(with_path(64).0, 0);
    assert_has(&with_path(65).2, "64 parts at most");
}

#[test]
fn the_nesting_of_a_local_proto() {
    let home = Home::with_client("http://127.0.0.1:1");
    home.write(TOOLSET, toolset("S", &["M"]));
    home.write("toolset.toml", "clients.harbor.protos = ['protos']");
    let check = |levels| {
        let messages = "message A {".repeat(levels) + &"}".repeat(levels);
        home.write("protos/a.proto", format!("syntax = 'proto3'; {messages} service S {{ rpc M(A) returns (A); }}"));
        home.check(&["--offline", "--trust"])
    };
    assert_eq!(check(31).2, "");
    assert_has(&check(32).2, "recursion limit for nested messages");
    assert_has(&check(100_000).2, "nested more than 64 levels deep");
}

#[test]
fn all_that_reflection_sends() {
    let comment = "x".repeat(9000);
    let file = |index: usize| {
        let rest = match index {
            0 => "message A {} service S { rpc M(A) returns (A); }".into(),
            _ => format!("message A{index} {{}}"),
        };
        let import = if index < 9 { format!("import '{}.proto';", index + 1) } else { String::new() };
        (format!("{index}.proto"), format!("syntax = 'proto3'; {import}\n// {comment}\n{rest}"))
    };
    let files: Vec<_> = (0..10).map(file).collect();
    let set = protos::compile(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    let engine = Engine::start(&set, Quirks { is_terse: true, ..Quirks::default() });
    let home = Home::with_client(&engine.url());
    home.write(TOOLSET, toolset("S", &["M"]));
    home.write("toolset.toml", "clients.harbor.max_message_bytes = 10000");
    assert_has(&home.expect(&["--trust"], 2, &["engine-unreachable"]), "more than 8 times `max_message_bytes`");
    home.write("toolset.toml", "clients.harbor.max_message_bytes = 12000");
    home.expect(&["--trust"], 0, &[]);
}

#[test]
fn what_a_role_brings_into_a_chat() {
    let (_engine, model, home) = crate::chat::stage();
    let chat = |role: &str| {
        home.write(".sgpt/r.role.md", role);
        home.run(&["chat", "--role", "r", "Hi."])
    };
    let is_sent = |role: &str| {
        model.say([crate::support::Reply::text("Hello.")]);
        chat(role).exits(0);
    };

    // Each level includes the next twice, which must not double the work.
    (1..=64).for_each(|level| {
        _ = home.write(&format!(".sgpt/{level}.role.md"), format!("@role(\"//{}\")\n", level + 1).repeat(2))
    });
    home.write(".sgpt/64.role.md", "Last.");
    is_sent("@role(\"//2\")");
    assert_has(&chat("@role(\"//1\")").exits(1).err, "64 levels deep");

    std::fs::create_dir(home.path("many")).unwrap();
    (0..2000).for_each(|index| std::fs::write(home.path(&format!("many/{index}")), "x").unwrap());
    is_sent("@file(\"many/...\")");
    home.write("many/more", "x");
    assert_has(&chat("@file(\"many/...\")").exits(1).err, "more than 2000 files");

    ["a", "b"].iter().for_each(|name| _ = home.write(&format!("big/{name}"), "x".repeat(2 * MIB)));
    is_sent("@file(\"big/...\")");
    home.write("big/c", "x");
    assert_has(&chat("@file(\"big/...\")").exits(1).err, "more than 4 MiB together");
    assert_eq!(model.count(), 3);
}

#[test]
fn the_size_of_a_chat() {
    let (_engine, home) = harbor();
    let path = home.write("a.chat.md", "");
    std::fs::File::options().write(true).open(&path).unwrap().set_len(128 * MIB as u64 + 1).unwrap();
    assert_has(&home.expect(&["a.chat.md"], 1, &["unreadable"]), "the limit is 128 MiB");
    let editor = Editor::start(&home);
    editor.expect(&editor.open_as(&editor.uri(path), &format!("## You\n\n{}", "x".repeat(9 * MIB))), &[]);
}
