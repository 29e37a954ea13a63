//! The stable names of findings. `docs/diagnostics.md` explains each.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// SGPT would fail to load or enable the file.
    Error,
    /// It loads, but not as meant.
    Warning,
    /// It works here, and SGPT differs.
    Info,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];
            pub const NAMES: &[&str] = &[$($name,)*];

            pub fn severity(self) -> Severity {
                match self { $(Code::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    Syntax "syntax" Error,
    Unreadable "unreadable" Error,
    UnknownField "unknown-field" Error,
    DuplicateField "duplicate-field" Error,
    WrongType "wrong-type" Error,
    MissingField "missing-field" Error,
    UnknownEngine "unknown-engine" Error,
    UnknownService "unknown-service" Error,
    UnknownMethod "unknown-method" Error,
    DepthRange "depth-range" Error,
    FieldMask "field-mask" Error,
    TitleClash "title-clash" Error,
    Directive "directive" Error,
    UnknownTool "unknown-tool" Error,
    UnknownRole "unknown-role" Error,
    UnknownModel "unknown-model" Error,
    MissingFile "missing-file" Error,
    UnknownImport "unknown-import" Error,
    Jsonnet "jsonnet" Error,
    BaseUrl "base-url" Error,
    ApiKey "api-key" Error,
    PermissionRule "permission-rule" Error,
    LocalDescriptors "local-descriptors" Error,
    BadRequest "bad-request" Error,
    EngineUnreachable "engine-unreachable" Warning,
    EngineUnauthenticated "engine-unauthenticated" Warning,
    NoReflection "no-reflection" Warning,
    IncompleteDescriptors "incomplete-descriptors" Warning,
    Unverified "unverified" Warning,
    Untrusted "untrusted" Warning,
    DuplicateMethod "duplicate-method" Warning,
    StreamingMethod "streaming-method" Warning,
    UnusedSetting "unused-setting" Warning,
    RequiredFieldHidden "required-field-hidden" Warning,
    ToolName "tool-name" Warning,
    SchemaTooLarge "schema-too-large" Warning,
    MisplacedFile "misplaced-file" Warning,
    NotADirective "not-a-directive" Warning,
    AliasTaken "alias-taken" Warning,
    BrokenSelector "broken-selector" Warning,
    UnmatchedRule "unmatched-rule" Warning,
    EditedTurn "edited-turn" Warning,
    SelectorSpelling "selector-spelling" Info,
    NoAiService "no-ai-service" Info,
    NoKey "no-key" Info,
}

impl Code {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
