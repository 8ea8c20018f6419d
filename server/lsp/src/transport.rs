//! The message loop, in place of tower-lsp's own, which dies on a bad message or a panic, lets few
//! requests wait at once, and does not end on `exit`.
//!
//! The loop runs each handler up to its first wait, in order of arrival, and then spawns the rest. So
//! what handlers do before they wait is one strand of work, and that strand owns all mutable state.

use std::io::{self, BufRead};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::mpsc as std_mpsc;
use std::time::{Duration, Instant};

use futures::{FutureExt, SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use crate::frame::{self, Packet};
use crate::task;
use crate::wire::{self, Spellings};
use crate::worker::Panicked;

/// How long the last replies may take to leave, in case the client has stopped reading.
const FLUSH_LIMIT: Duration = Duration::from_secs(1);

/// What the loop reads: the client's messages, and those that tasks post to change state.
pub enum Incoming {
    Message(Value),
    Malformed(String),
    End,
}

pub type Inbox = mpsc::Sender<Incoming>;

/// Carries bodies to the client.
pub type Outbox = std_mpsc::Sender<Option<Vec<u8>>>;

/// Serves the client on standard input and output until it says `exit` or goes away.
pub async fn serve_stdio<S: LanguageServer>(
    build: impl FnOnce(Inbox) -> (LspService<S>, ClientSocket),
) -> ExitCode {
    let (inbox, incoming) = mpsc::channel(4);
    let (outbox, outgoing) = std_mpsc::channel();
    let (flushed, has_flushed) = std_mpsc::channel();
    let (reader_inbox, writer_inbox) = (inbox.clone(), inbox.clone());
    let spellings = Spellings::default();
    let learnt = spellings.clone();
    std::thread::spawn(move || read_messages(io::stdin().lock(), &reader_inbox, &spellings));
    std::thread::spawn(move || {
        let mut bodies = outgoing.iter().map_while(|body| Some(learnt.restore(body?)));
        if bodies.try_for_each(|body| frame::write(&mut io::stdout().lock(), &body)).is_err() {
            _ = writer_inbox.blocking_send(Incoming::End);
        }
        _ = flushed.send(());
    });

    let (service, socket) = build(inbox);
    let code = run(service, socket, incoming, outbox.clone()).await;
    _ = outbox.send(None);
    _ = has_flushed.recv_timeout(FLUSH_LIMIT);
    code
}

pub async fn run<S: LanguageServer>(
    mut service: LspService<S>,
    socket: ClientSocket,
    mut incoming: mpsc::Receiver<Incoming>,
    outbox: Outbox,
) -> ExitCode {
    let (mut to_client, mut replies) = socket.split();
    let forwarding = outbox.clone();
    task::spawn(async move {
        while let Some(request) = to_client.next().await {
            // The crate writes `"params": null` for a request that has none, which JSON-RPC forbids.
            send(&forwarding, &lenient(request));
        }
    });

    let mut shut_down = false;
    loop {
        let message = match incoming.recv().await {
            Some(Incoming::Message(message)) => message,
            Some(Incoming::Malformed(why)) => {
                tracing::warn!(why, "malformed message");
                let error = Error { message: why.into(), ..Error::parse_error() };
                send(&outbox, &Response::from_error(Id::Null, error));
                continue;
            }
            Some(Incoming::End) | None => break,
        };
        match classify(message) {
            Ok(Message::Request(request)) if request.method() == "exit" => break,
            Ok(Message::Request(request)) => {
                let is_shutdown = request.method() == "shutdown";
                shut_down |= dispatch(&mut service, request, &outbox) && is_shutdown;
            }
            // The crate panics on a reply whose handler has been cancelled.
            Ok(Message::Reply(reply)) => {
                _ = catch_unwind(AssertUnwindSafe(|| replies.start_send_unpin(reply)))
            }
            Err(id) => send(&outbox, &Response::from_error(id, Error::invalid_request())),
        }
        // Tasks must get their turn in a flood of messages, or they pile up.
        tokio::task::yield_now().await;
    }
    if shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

enum Message {
    Request(Request),
    Reply(Response),
}

/// Tells a request from a reply; gives the id to complain under when it is neither.
fn classify(message: Value) -> Result<Message, Id> {
    let id = Id::deserialize(&message["id"]).unwrap_or(Id::Null);
    if message.get("method").is_some() {
        serde_json::from_value(message).map(lenient).map(Message::Request).map_err(|_| id)
    } else {
        serde_json::from_value(message).map(Message::Reply).map_err(|_| id)
    }
}

fn lenient(request: Request) -> Request {
    let (method, id, params) = request.into_parts();
    let params = params.and_then(|params| wire::lenient_params(&method, params));
    let mut request = Request::build(method);
    if let Some(params) = params {
        request = request.params(params);
    }
    if let Some(id) = id {
        request = request.id(id);
    }
    request.finish()
}

/// Starts a handler, and says whether it has already answered with success.
fn dispatch<S: LanguageServer>(service: &mut LspService<S>, request: Request, outbox: &Outbox) -> bool {
    let (id, outbox) = (request.id().cloned(), outbox.clone());
    let (method, started) = (request.method().to_owned(), Instant::now());
    // The server posts this one to itself every second.
    if method != "workspace/didChangeWatchedFiles" {
        tracing::info!(method, id = id.as_ref().map(tracing::field::display), "received");
    }
    let handler = AssertUnwindSafe(service.call(request)).catch_unwind();
    let mut answer = Box::pin(async move {
        let outcome = handler.await;
        let Some(id) = id else { return false };
        let response = match outcome {
            Ok(Ok(Some(response))) => response,
            // The crate leaves an unknown `$/` request unanswered.
            Ok(_) => Response::from_error(id, Error::method_not_found()),
            Err(payload) => Response::from_error(id, Panicked::new(&*payload).into()),
        };
        let error = response.error().map(|error| error.code.code());
        tracing::info!(method, id = %response.id(), took = ?started.elapsed(), error, "answered");
        send(&outbox, &response);
        response.is_ok()
    });
    answer.as_mut().now_or_never().unwrap_or_else(|| {
        task::spawn(answer);
        false
    })
}

impl From<Panicked> for Error {
    fn from(panicked: Panicked) -> Self {
        Self { message: panicked.to_string().into(), ..Self::internal_error() }
    }
}

fn send(outbox: &Outbox, message: &impl Serialize) {
    // If the writer has gone, it has also told the loop to end.
    _ = outbox.send(Some(serde_json::to_vec(message).expect("protocol messages are JSON")));
}

fn read_messages(mut input: impl BufRead, inbox: &Inbox, spellings: &Spellings) {
    while let Ok(Some(frame)) = frame::read(&mut input) {
        let incoming = match frame {
            Packet::Body(body) => wire::parse(&body)
                .inspect(|message| spellings.learn(message))
                .map_or_else(|error| Incoming::Malformed(error.to_string()), Incoming::Message),
            Packet::Malformed => Incoming::Malformed(format!(
                "a message needs a Content-Length of at most {}",
                frame::MAX_BODY
            )),
        };
        _ = inbox.blocking_send(incoming);
    }
    _ = inbox.blocking_send(Incoming::End);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use serde_json::json;
    use tower_lsp::Client;
    use tower_lsp::jsonrpc::Result;
    use tower_lsp::lsp_types::{InitializeParams, InitializeResult};

    use super::*;

    struct Faulty(Client);

    #[tower_lsp::async_trait]
    impl LanguageServer for Faulty {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    impl Faulty {
        async fn panic_at_once(&self) -> Result<()> {
            panic!("at once")
        }

        async fn panic_after_asking(&self) -> Result<()> {
            self.0.inlay_hint_refresh().await?;
            panic!("after a wait")
        }
    }

    #[tokio::test]
    async fn a_panic_or_a_late_reply_harms_one_request() {
        let (service, socket) = LspService::build(Faulty)
            .custom_method("now", Faulty::panic_at_once)
            .custom_method("later", Faulty::panic_after_asking)
            .finish();
        let ((inbox, incoming), (outbox, outgoing)) = (mpsc::channel(1), std_mpsc::channel());
        let server = tokio::spawn(run(service, socket, incoming, outbox));
        let mut transcript = String::new();
        for mut message in [
            json!({"id": "a", "method": "initialize", "params": {"capabilities": {}}}),
            json!({"id": "b", "method": "now"}),
            json!({"id": "c", "method": "later"}),
            json!({"id": 0, "result": null}),
            json!({"id": "d", "method": "later"}),
            json!({"method": "$/cancelRequest", "params": {"id": "d"}}),
            json!([{"id": 1, "result": null}, {"id": "e", "method": "shutdown"}]),
        ] {
            let batch = message.as_array_mut().map(std::mem::take).unwrap_or(vec![message]);
            for mut message in batch {
                message["jsonrpc"] = "2.0".into();
                assert!(inbox.send(Incoming::Message(message)).await.is_ok());
            }
            let body = loop {
                match outgoing.try_recv() {
                    Ok(body) => break body.unwrap(),
                    Err(_) => tokio::task::yield_now().await,
                }
            };
            transcript += &format!("{}\n", String::from_utf8(body).unwrap());
        }
        drop(inbox);
        assert_eq!(server.await.unwrap(), ExitCode::SUCCESS);
        expect![[r#"
            {"jsonrpc":"2.0","result":{"capabilities":{}},"id":"a"}
            {"jsonrpc":"2.0","error":{"code":-32603,"message":"telomare-analyzer met a fault of its own (at once); please report it"},"id":"b"}
            {"jsonrpc":"2.0","method":"workspace/inlayHint/refresh","id":0}
            {"jsonrpc":"2.0","error":{"code":-32603,"message":"telomare-analyzer met a fault of its own (after a wait); please report it"},"id":"c"}
            {"jsonrpc":"2.0","method":"workspace/inlayHint/refresh","id":1}
            {"jsonrpc":"2.0","error":{"code":-32800,"message":"Canceled"},"id":"d"}
            {"jsonrpc":"2.0","result":null,"id":"e"}
        "#]].assert_eq(&transcript);
    }
}
