//! Every key of `.toolset`, `.sgpt.json` and `toolset.toml`.

use super::Type::{Bool, Choice, Depth, Enum, Integer, List, Map, Mask};
use super::{Field, Message, Names, Type};

const TEXT: Type = Type::String(Names::Nothing);
const CLIENT: Type = Type::String(Names::Client);
const METHOD: Type = Type::String(Names::Method);
const MODEL: Type = Type::String(Names::Model);

const fn optional(name: &'static str, kind: Type, doc: &'static str) -> Field {
    Field { name, kind, required: false, doc }
}

const fn required(name: &'static str, kind: Type, doc: &'static str) -> Field {
    Field { name, kind, required: true, doc }
}

pub const TOOLSET: Type = Type::Message(&Message {
    name: "a tool set",
    fields: &[
        required(
            "engine_service",
            CLIENT,
            "The server to call: the name of an entry in the configuration's `grpc_clients`.",
        ),
        optional("tool_sets", List(&ENTRY), "The services whose methods become tools, one entry each."),
        optional("name", TEXT, "Ignored: a tool set is named after its file."),
    ],
});

const ENTRY: Type = Type::Message(&Message {
    name: "a `tool_sets` entry",
    fields: &[
        required("service_full_name", Type::String(Names::Service), "The gRPC service, as `package.Service`."),
        optional(
            "method_names",
            List(&METHOD),
            "The methods that a model may call. Left out or empty, it means all of them.",
        ),
        optional(
            "discovered_method_names",
            List(&METHOD),
            "Methods that the model is offered at once. It must discover the others first, which saves tokens until they are needed.",
        ),
        optional(
            "schema_configuration",
            SCHEMA,
            "How requests are shown to the model, for every method without a configuration of its own.",
        ),
        optional(
            "method_name_to_schema_configuration",
            Map(Names::Method, &SCHEMA),
            "A configuration per method. It replaces `schema_configuration` whole; nothing is merged.",
        ),
    ],
});

const SCHEMA: Type = Type::Message(&Message {
    name: "a schema configuration",
    fields: &[
        optional("with_max_depth", Depth, "How many levels of request fields the model sees. 0 means 5."),
        optional(
            "field_mask",
            Mask,
            "The only request fields that the model sees and may send, in lowerCamelCase: `issue.displayName,parent`.",
        ),
        optional(
            "with_response_read_mask",
            Bool,
            "Makes the model name the response fields that it wants, which keeps results small.",
        ),
        optional(
            "with_response_schema_max_depth",
            Depth,
            "How many levels of the response's fields are described to the model. 0 describes none.",
        ),
        optional("with_title", TEXT, "Makes the model give each call a title. The text tells it what to write."),
        optional("with_summary", TEXT, "Has no effect in any known engine."),
    ],
});

pub const CONFIGURATION: Type = Type::Message(&Message {
    name: "the configuration",
    fields: &[
        optional(
            "grpc_clients",
            List(&GRPC_CLIENT),
            "The servers that tool sets and `ai_service` can name. The last entry of a name wins.",
        ),
        optional(
            "ai_service",
            CLIENT,
            "The client that serves SGPT's `AiService`. Without one, chats go straight to the model's provider.",
        ),
        optional("models", List(&MODEL_ALIAS), "Short names for models. The first entry of an alias wins."),
        optional("chat", CHAT, "Defaults and permissions for chats."),
        optional(
            "imports",
            List(&IMPORT),
            "Other repositories, whose tool sets and roles are then named `@name//title`.",
        ),
        optional(
            "ignore",
            List(&TEXT),
            "Folders that are not searched for tool sets and roles, as `.gitignore` patterns.",
        ),
        optional("title", TEXT, "Free text."),
    ],
});

const GRPC_CLIENT: Type = Type::Message(&Message {
    name: "a client",
    fields: &[
        required("name", TEXT, "What `engine_service` and `ai_service` call this server."),
        required(
            "base_url",
            TEXT,
            "`http://host:port` or `unix:path` for plaintext; `https://host:port` or `host:port` for TLS.",
        ),
        optional(
            "api_key",
            TEXT,
            "Sent on every call, exactly as it is. Read it from the environment: `std.native(\"env\")(\"NAME\")`.",
        ),
        optional("api_key_header", TEXT, "The header that carries `api_key`, such as `x-api-key` or `authorization`."),
    ],
});

const MODEL_ALIAS: Type = Type::Message(&Message {
    name: "a model",
    fields: &[
        required("name", TEXT, "`providers/P/models/M`."),
        optional("alias", TEXT, "A short name to use in its place."),
    ],
});

const IMPORT: Type = Type::Message(&Message {
    name: "an import",
    fields: &[
        required("name", TEXT, "What selectors call it, after `@`."),
        required(
            "path",
            TEXT,
            "A folder that holds a `.sgpt.json`. It may start with `~/`; a relative one starts at the repository's root.",
        ),
    ],
});

const CHAT: Type = Type::Message(&Message {
    name: "`chat`",
    fields: &[
        optional("default_model", MODEL, "The model of a chat whose header and roles name none."),
        optional("default_role", Type::String(Names::Role), "The role of a chat that names none."),
        optional("default_tools", List(&Type::String(Names::Tool)), "Tool sets that every chat has."),
        optional(
            "default_lores",
            List(&Type::String(Names::Lore)),
            "Notes sent with every chat: `lores/ID` is `.sgpt/lores/ID.md`.",
        ),
        optional(
            "permissions",
            List(&RULE),
            "Which calls run unasked, wait for review, or are denied. A deny always wins; otherwise the first rule that matches.",
        ),
        optional("user", TEXT, "Who owns the chats on `ai_service`: `organizations/O/users/U`."),
        optional("summary_model", MODEL, "The model that SGPT writes chat titles with."),
        optional("agent", AGENT, "Limits for SGPT's sub-agents."),
    ],
});

const RULE: Type = Type::Message(&Message {
    name: "a permission rule",
    fields: &[
        required(
            "tool",
            Type::String(Names::CalledTool),
            "The tool that is called, as `Service_Method`. There are no wildcards.",
        ),
        required(
            "mode",
            Enum(&[
                "PERMISSION_MODE_UNSPECIFIED",
                "PERMISSION_MODE_ALLOW",
                "PERMISSION_MODE_REVIEW",
                "PERMISSION_MODE_DENY",
            ]),
            "What happens to a call that matches.",
        ),
        optional("argument", TEXT, "A dotted path into the request, by proto names. It goes with `pattern`."),
        optional("pattern", TEXT, "A regular expression, sought anywhere in the values at `argument`."),
    ],
});

const AGENT: Type = Type::Message(&Message {
    name: "`agent`",
    fields: &[
        optional("max_concurrent", Integer, "Sub-agents that run at once. 0 means 4."),
        optional("max_depth", Integer, "Levels of sub-agents. 0 means 2."),
        optional("max_agent_turns", Integer, "Turns per sub-agent. 0 means 25."),
        optional("model", MODEL, "The sub-agents' default model."),
        optional("models", List(&MODEL), "The models that sub-agents may use. Empty allows any."),
    ],
});

pub const SETTINGS: Type = Type::Message(&Message {
    name: "`toolset.toml`",
    fields: &[
        optional(
            "token_budget",
            Integer,
            "The most tokens that one tool may cost before `schema-too-large` is reported. The default is 10,000.",
        ),
        optional(
            "levels",
            Map(Names::Code, &Choice(&["error", "warning", "info", "off"])),
            "The severity of each diagnostic code.",
        ),
        optional("clients", Map(Names::Client, &CLIENT_SETTINGS), "Settings per entry of `grpc_clients`."),
    ],
});

const CLIENT_SETTINGS: Type = Type::Message(&Message {
    name: "a client's settings",
    fields: &[
        optional(
            "ca",
            TEXT,
            "A PEM file of certificate authorities, trusted for this client in place of the system's.",
        ),
        optional(
            "authority",
            TEXT,
            "The name to send as `:authority` and to expect in the certificate, in place of the host.",
        ),
        optional("max_message_bytes", Integer, "The largest message to accept. The default is 64 MiB."),
        optional("timeout_seconds", Integer, "The deadline of one call. The default is 60."),
        optional(
            "read_only",
            List(&TEXT),
            "Methods without side effects, as `Method` or `Service/Method`; `*` stands for any letters. They run unasked.",
        ),
        optional(
            "review_all",
            Bool,
            "Makes every call wait for review, whatever the server declares and the rules allow.",
        ),
        optional("protos", List(&TEXT), "Folders of `.proto` files, each an import root."),
        optional("descriptor_sets", List(&TEXT), "Files written by `protoc --descriptor_set_out` or `buf build`."),
    ],
});
