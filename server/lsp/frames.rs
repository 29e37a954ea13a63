//! Messages on stdio. One that is damaged costs only itself.

use parking_lot::Mutex;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;
use std::collections::HashMap;
use std::io::{BufRead, Read, Write};

const MAX_BYTES: u64 = 1 << 30;
const NEVER_IN_URIS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub fn strict_uri(uri: &str) -> String {
    utf8_percent_encode(uri, NEVER_IN_URIS).to_string()
}

/// Some editors send URIs that the strict parser refuses. They are encoded on the way in, and restored on the way out.
#[derive(Default)]
pub struct Frames {
    originals: Mutex<HashMap<String, String>>,
}

impl Frames {
    /// `None` at the end of the input.
    pub fn read(&self, input: &mut impl BufRead) -> Option<Result<Value, serde_json::Error>> {
        let (mut length, mut line) = (None, Vec::new());
        loop {
            line.clear();
            input.take(1 << 16).read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
            let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
            // After a bad header, the next good one follows the lost body on the same line.
            match header.rsplit_once("content-length:") {
                Some((_, digits)) => length = digits.trim().parse().ok().filter(|length| *length <= MAX_BYTES),
                None if header.trim().is_empty() && length.is_some() => break,
                None => {}
            }
        }
        let mut body = Vec::with_capacity(length? as usize);
        input.take(length?).read_to_end(&mut body).ok()?;
        let mut message = serde_json::from_slice(&body)
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&body))));
        message.iter_mut().for_each(|message| self.encode_uris(message));
        Some(message)
    }

    fn encode_uris(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.encode_uris(item)),
            Value::Object(members) => members.iter_mut().for_each(|(key, value)| match value {
                Value::String(uri) if key == "uri" || key.ends_with("Uri") => {
                    let encoded = strict_uri(uri);
                    if encoded != *uri {
                        self.originals.lock().insert(
                            Value::from(&*encoded).to_string(),
                            Value::from(std::mem::replace(uri, encoded.clone())).to_string(),
                        );
                    }
                }
                _ => self.encode_uris(value),
            }),
            _ => {}
        }
    }

    pub fn write(&self, message: &impl serde::Serialize) {
        self.write_text(serde_json::to_string(message).unwrap_or_default());
    }

    pub fn write_text(&self, body: String) {
        let body = self.originals.lock().iter().fold(body, |body, (encoded, original)| body.replace(encoded, original));
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let mut output = std::io::stdout().lock();
        if output.write_all(frame.as_bytes()).and_then(|()| output.flush()).is_err() {
            std::process::exit(1);
        }
    }
}

/// JavaScript editors can hold half a character. Its replacement is just as long in UTF-16, so positions still agree.
fn without_lone_surrogates(json: &str) -> String {
    let escapes = Regex::new(r"(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.")
        .expect("the pattern is valid");
    escapes
        .replace_all(
            json,
            |found: &Captures| if found.get(1).is_some() { r"\ufffd".into() } else { found[0].to_owned() },
        )
        .into()
}
