//! The commands, through the binary.

mod baseline;
mod budgets;
mod build;
mod caps;
mod check;
mod corpus;
mod directives;
mod examples;
mod files;
mod fmt;
mod limits;
mod manual;
mod output;
mod run;
mod session_files;
mod sessions;
mod tutorial;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Draws a bar as long as a digit.
const BAR: &str = r#"digit = \c -> if $57 left c then (1, "no") else 0

bar = {\n -> n, \recur n -> (left "=", recur (left n)), \n -> 0}

main = \input -> let c : digit = left (left input)
                 in if input then (bar ($48 left c), 0) else ("?", 1)
"#;

struct Finished {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Finished {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    /// The code and the message of each diagnostic.
    fn diagnostics(&self) -> String {
        let line = |it: &Value| {
            let [module, code, message] = ["module", "code", "message"].map(|key| it[key].as_str().unwrap());
            format!("{module}:{} {code}: {message}\n", it["line"])
        };
        self.json()["diagnostics"].as_array().unwrap().iter().map(line).collect()
    }
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn call(folder: impl AsRef<Path>, arguments: &str, typed: &str) -> Finished {
    call_with(folder, &Vec::from_iter(arguments.split(' ')), typed)
}

fn call_with(folder: impl AsRef<Path>, arguments: &[&str], typed: &str) -> Finished {
    let mut command = Command::new(env!("CARGO_BIN_EXE_telomare-analyzer"));
    command.current_dir(&folder).args(arguments).env("NO_COLOR", "1");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A program may end before it has read its input.
    _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Calls the binary beside one file, `app.tel`.
fn on(source: &str, arguments: &str, typed: &str) -> Finished {
    call(folder(&[("app.tel", source)]), arguments, typed)
}

fn in_project(arguments: &str, typed: &str) -> Finished {
    call(env!("CARGO_MANIFEST_DIR"), arguments, typed)
}
