//! The commands that code actions and lenses carry. Each takes one object, to which the front end adds the file's `uri`.

use serde_json::{Value, json};

pub const TRUST: &str = "toolset.trust";
pub const REFRESH: &str = "toolset.engine.refresh";
pub const SHOW_TOOLS: &str = "toolset.tools.show";
pub const RESAVE: &str = "toolset.file.resave";
pub const CREATE: &str = "toolset.file.create";
pub const NEW_CHAT: &str = "toolset.chat.new";
pub const OPEN_CHAT: &str = "toolset.chat.open";
pub const DELETE_CHAT: &str = "toolset.chat.delete";
pub const SEND: &str = "toolset.chat.send";
pub const STOP: &str = "toolset.chat.stop";
pub const RETRY: &str = "toolset.chat.retry";
pub const PICK_TOOLS: &str = "toolset.chat.pickTools";
pub const RESTORE: &str = "toolset.chat.restore";
pub const NEW_CALL: &str = "toolset.call.new";
pub const APPROVE: &str = "toolset.call.approve";
pub const REJECT: &str = "toolset.call.reject";
pub const ALLOW: &str = "toolset.call.allow";

pub const ALL: [&str; 17] = [
    TRUST,
    REFRESH,
    SHOW_TOOLS,
    RESAVE,
    CREATE,
    NEW_CHAT,
    OPEN_CHAT,
    DELETE_CHAT,
    SEND,
    STOP,
    RETRY,
    PICK_TOOLS,
    RESTORE,
    NEW_CALL,
    APPROVE,
    REJECT,
    ALLOW,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub name: &'static str,
    pub title: String,
    pub arguments: Value,
}

impl Command {
    pub fn new(name: &'static str, title: impl Into<String>) -> Self {
        Self { name, title: title.into(), arguments: json!({}) }
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.arguments[key] = value.into();
        self
    }
}
