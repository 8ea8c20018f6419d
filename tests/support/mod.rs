//! A small language client that drives the real binary, for the protocol tests and the benchmarks.

mod editor;

use std::collections::{HashMap, VecDeque};
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

pub use editor::Editor;
use serde_json::{Value, json};
use telomare_lsp::frame::{self, Packet};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A server process and the messages that it has sent.
pub struct Client {
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// Read while waiting for something else, oldest first.
    pub unread: VecDeque<Value>,
    /// The result that the server gets for a request, by method. The default is null.
    pub answers: HashMap<&'static str, Value>,
    last_id: u64,
}

impl Client {
    /// Starts a server that keeps its cache folder under `home`.
    pub fn start(home: &Path) -> Self {
        Self::start_with(home, &[])
    }

    pub fn start_with(home: &Path, variables: &[(&str, &Path)]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_telomare-analyzer"));
        command.envs(variables.iter().copied());
        command.env("HOME", home).env_remove("XDG_CACHE_HOME").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(frame) = frame::read(&mut stdout).unwrap() {
                let Packet::Body(body) = frame else { panic!("the server sent a malformed frame") };
                _ = sender.send(serde_json::from_slice(&body).unwrap());
            }
        });
        let input = server.stdin.take();
        Self { server, input, output, unread: VecDeque::new(), answers: HashMap::new(), last_id: 0 }
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        frame::write(self.input.as_mut().unwrap(), body.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Sends a request without waiting, and returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.send_body(&request.to_string());
        self.last_id.into()
    }

    /// The result of a request, or its error.
    pub fn reply(&mut self, id: &Value) -> Result<Value, Value> {
        let mut reply = self.wait_for(|message| message.get("method").is_none() && &message["id"] == id);
        if reply.get("error").is_some() { Err(reply["error"].take()) } else { Ok(reply["result"].take()) }
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.ask(method, params);
        self.reply(&id)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    /// The parameters of the next request or notification with this method.
    pub fn next(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)["params"].take()
    }

    /// Takes the first message that is wanted, and answers the server's requests meanwhile.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&wanted) {
            return self.unread.remove(index).unwrap();
        }
        loop {
            let message = self.output.recv_timeout(PATIENCE).expect("the server sends the awaited message");
            if let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) {
                let result = self.answers.get(method);
                self.send_body(&json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string());
            }
            if wanted(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end by itself.
    pub fn exit_code(&mut self) -> Option<i32> {
        let end = std::iter::repeat_with(|| self.output.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "the server is still running");
        self.server.wait().unwrap().code()
    }

    /// A figure from the server's `/proc/PID/status`, such as `VmRSS` in kB. None off Linux.
    pub fn process_status(&self, field: &str) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id())).ok()?;
        let line = status.lines().find(|line| line.starts_with(field))?;
        line.split_whitespace().nth(1)?.parse().ok()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
