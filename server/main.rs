fn main() -> std::process::ExitCode {
    toolset::cli::main()
}
