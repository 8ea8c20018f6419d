//! Mends what the JSON and protocol crates would refuse or change in a client's messages.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

/// Reads a body as JSON. A character that is no Unicode becomes another of the same length in the client's
/// encoding, since dropping the message or moving its columns would part our text from the editor's.
pub fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(&as_text(body))))
}

fn as_text(body: &[u8]) -> String {
    let chunks =
        body.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()));
    chunks.collect()
}

fn without_lone_surrogates(mut rest: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::new();
    while let Some(start) = rest.find('\\') {
        mended += &rest[..start];
        rest = &rest[start..];
        let length = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => 12,
            (Some(0xD800..0xE000), _) => {
                mended.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[6..];
                continue;
            }
            _ => 1 + usize::from(rest.starts_with("\\\\")),
        };
        mended += &rest[..length];
        rest = &rest[length..];
    }
    mended + rest
}

/// The protocol crate refuses a whole request for one value that it does not know, where the protocol says to
/// ignore the value. So it is shown only what it has to read.
pub fn lenient_params(method: &str, mut params: Value) -> Option<Value> {
    match method {
        // Clients send null or empty parameters here.
        "shutdown" => return None,
        // `Greeting` reads them.
        "initialize" => params = json!({"capabilities": {}, "initializationOptions": params}),
        "textDocument/codeAction" if params["context"].is_object() => {
            params["context"]["diagnostics"] = json!([])
        }
        "textDocument/signatureHelp" | "textDocument/completion" => {
            params.as_object_mut().and_then(|params| params.remove("context"));
        }
        _ => {}
    }
    Some(params).filter(|params| !params.is_null())
}

/// The client's own spellings of the URIs that parsing changes, as it does with a raw space or accent.
#[derive(Clone, Default)]
pub struct Spellings(Arc<Mutex<HashMap<String, String>>>);

impl Spellings {
    pub fn learn(&self, message: &Value) {
        let opened = message["params"]["textDocument"]["uri"].as_str();
        let Some(spelt) = opened.filter(|_| message["method"] == "textDocument/didOpen") else { return };
        match Url::parse(spelt) {
            Ok(parsed) if parsed.as_str() != spelt => {
                self.by_parsed().insert(parsed.into(), spelt.to_owned())
            }
            _ => self.by_parsed().remove(spelt),
        };
    }

    /// Puts them back into a message for the client.
    pub fn restore(&self, body: Vec<u8>) -> Vec<u8> {
        let spellings = self.by_parsed();
        if spellings.is_empty() {
            return body;
        }
        let Ok(mut message) = serde_json::from_slice::<Value>(&body) else { return body };
        respell(&mut message, &spellings);
        message.to_string().into_bytes()
    }

    fn by_parsed(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn respell(value: &mut Value, spellings: &HashMap<String, String>) {
    let spelt = |text: String| spellings.get(&text).cloned().unwrap_or(text);
    match value {
        Value::String(text) => *text = spelt(std::mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| respell(item, spellings)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| respell(field, spellings));
            *fields = std::mem::take(fields).into_iter().map(|(key, field)| (spelt(key), field)).collect();
        }
        _ => {}
    }
}
