//! Compiles the `.proto` files with `protox`, so that no `protoc` is needed.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let compile = |files: &[&str], comments| -> Result<_, protox::Error> {
        let mut compiler = protox::Compiler::new(["schemas/proto", "server/demo/proto"])?;
        compiler.include_imports(true).include_source_info(comments).open_files(files)?;
        Ok(compiler)
    };

    let wire = [
        "toolset/descriptor.proto",
        "toolset/options.proto",
        "toolset/cache.proto",
        "malonaz/ai_engine.proto",
        "malonaz/ai_service.proto",
    ];
    prost_build::Config::new()
        .bytes(["."])
        .btree_map(["."])
        .disable_comments(["."])
        .include_file("wire.rs")
        .compile_fds(compile(&wire, false)?.file_descriptor_set())?;

    let bundled = compile(&["toolset/bundled.proto"], false)?;
    std::fs::write(out.join("bundled.binpb"), bundled.encode_file_descriptor_set())?;
    let demo = compile(&["gateway/integration/jira/v1/jira.proto", "malonaz/ai_engine.proto"], true)?;
    std::fs::write(out.join("demo.binpb"), demo.encode_file_descriptor_set())?;

    println!("cargo::rerun-if-changed=schemas/proto");
    println!("cargo::rerun-if-changed=server/demo/proto");
    Ok(())
}
