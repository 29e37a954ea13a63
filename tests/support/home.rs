use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use toolset::workspace::{Environment, real};

const BINARY: &str = env!("CARGO_BIN_EXE_toolset");

/// On Linux every run has 2 GiB of memory and 5 minutes of CPU, which only work that runs away can use up.
const CAPPED: &[&str] = match cfg!(target_os = "linux") {
    true => &["/bin/sh", "-c", r#"ulimit -Sd 2097152; ulimit -St 300; exec "$0" "$@""#],
    false => &[],
};

/// A user's home folder, with a repository in `repo`.
pub struct Home {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub variables: Vec<(String, String)>,
    /// The program that starts the binary, with its arguments.
    pub launcher: &'static [&'static str],
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:?}");
        self
    }
}

/// A tool set for the client `harbor`.
pub fn toolset(service: &str, methods: &[&str]) -> String {
    json!({ "engine_service": "harbor", "tool_sets": [{ "service_full_name": service, "method_names": methods }] })
        .to_string()
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("repo")).unwrap();
        Self { root: real(folder.path()), _folder: folder, variables: Vec::new(), launcher: &[] }
    }

    /// With an empty repository, and the client `harbor` in the user's own configuration.
    pub fn with_client(url: &str) -> Self {
        let home = Self::new();
        home.write(".sgpt.json", "{}");
        home.configure(json!({ "grpc_clients": [{ "name": "harbor", "base_url": url, "api_key": "s3cret-key", "api_key_header": "x-api-key" }], "ai_service": null }));
        home.write("~/.config/toolset/toolset.toml", "levels.no-ai-service = 'off'\n");
        home
    }

    /// Merges keys into the user's own configuration.
    pub fn configure(&self, more: Value) {
        let path = "~/.config/sgpt/.sgpt.json";
        let mut value =
            std::fs::read(self.path(path)).map_or(json!({}), |bytes| serde_json::from_slice(&bytes).unwrap());
        toolset::workspace::configuration::merge(&mut value, more);
        self.write(path, value.to_string());
    }

    /// Relative to the repository, or with `~/` to the home folder.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/")
            .map_or_else(|| self.root.join("repo").join(name), |rest| self.root.join(rest))
            .components()
            .collect()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        // In one step, so that a running server never reads half a file.
        toolset::workspace::disk::write(&path, bytes.as_ref()).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Windows lets only some users make one.
    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.into(), value.into()));
    }

    pub fn environment(&self) -> Environment {
        Environment::at_home(&self.root, BINARY.into())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let words = [CAPPED, self.launcher, &[BINARY], arguments].concat();
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .env_clear()
            // Windows has no sockets without it.
            .envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)))
            .env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, &self.root)
            .envs(self.variables.clone())
            .current_dir(self.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// The exit code of `check`, its findings' codes, and their messages.
    pub fn check(&self, arguments: &[&str]) -> (i32, Vec<String>, String) {
        let output = self.run(&[&["check", "--format", "json"], arguments].concat());
        let findings = output.json();
        (
            output.code,
            super::strings(&findings, "code").into_iter().map(Into::into).collect(),
            super::strings(&findings, "message").join("\n"),
        )
    }

    #[track_caller]
    pub fn expect(&self, arguments: &[&str], exit: i32, codes: &[&str]) -> String {
        let (code, found, messages) = self.check(arguments);
        assert_eq!((code, found.iter().map(String::as_str).collect::<Vec<_>>()), (exit, codes.to_vec()), "{messages}");
        messages
    }

    /// Everything that the product has stored.
    pub fn stored(&self) -> String {
        fn gather(path: &Path) -> String {
            let inside = toolset::workspace::disk::entries(path).iter().map(|entry| gather(entry)).collect::<String>();
            inside + &String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default())
        }
        gather(&self.path("~/.local")) + &gather(&self.path("~/.cache"))
    }
}
