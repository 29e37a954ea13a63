//! Words for the evaluator's errors, which have none of their own.

use crate::syntax::wording::{capitalised, clipped, quoted, spelled_out};
use rsjsonnet_lang::lexer::LexError as Lex;
use rsjsonnet_lang::parser::{ActualToken, ParseError};
use rsjsonnet_lang::program::{
    AnalyzeError as Analyze, EvalError, EvalErrorKind as Eval, EvalStackTraceItem as Frame, LoadError,
};
use rsjsonnet_lang::span::SpanId;

/// A message, and the places that it could be shown at, best first.
pub type Error = (String, Vec<SpanId>);

/// The variant's name as a sentence: `DivByZero` as "Div by zero."
fn named(error: &impl std::fmt::Debug) -> String {
    let name: String = format!("{error:?}").chars().take_while(char::is_ascii_alphanumeric).collect();
    format!("{}.", capitalised(&spelled_out(&name)))
}

pub fn loading(error: LoadError) -> Error {
    let (message, span) = match error {
        LoadError::Lex(Lex::InvalidChar { span, chr: '`' }) => {
            ("A backtick is not Jsonnet. Was a Markdown code fence pasted?".into(), span)
        }
        LoadError::Lex(Lex::InvalidChar { span, chr }) => {
            (format!("Unexpected character {} (U+{:04X}).", quoted(&chr.to_string()), chr as u32), span)
        }
        LoadError::Lex(
            ref error @ (Lex::InvalidUtf8 { span, .. }
            | Lex::UnfinishedMultilineComment { span }
            | Lex::LeadingZeroInNumber { span }
            | Lex::MissingFracDigits { span }
            | Lex::MissingExpDigits { span }
            | Lex::MissingDigitAfterUnderscore { span }
            | Lex::ExpOverflow { span }
            | Lex::InvalidEscapeInString { span, .. }
            | Lex::IncompleteUnicodeEscape { span }
            | Lex::InvalidUtf16EscapeSequence { span, .. }
            | Lex::UnfinishedString { span }
            | Lex::MissingLineBreakAfterTextBlockStart { span }
            | Lex::MissingWhitespaceTextBlockStart { span }
            | Lex::InvalidTextBlockTermination { span }),
        ) => (named(error), span),
        LoadError::Parse(ParseError::Expected { span, instead: ActualToken::EndOfFile, .. }) => {
            ("The file ends too soon: it must hold one whole object, such as `{}`.".into(), span)
        }
        LoadError::Parse(ParseError::Expected { span, .. }) => {
            ("This is not valid Jsonnet here. Is a comma, a colon or a bracket missing before it?".into(), span)
        }
        LoadError::Analyze(Analyze::UnknownVariable { span, name }) if name == "env" => {
            ("There is no global `env`: write `std.native(\"env\")`.".into(), span)
        }
        LoadError::Analyze(Analyze::UnknownVariable { span, name }) => {
            (format!("Unknown variable {}. Text needs quotes.", quoted(&name)), span)
        }
        LoadError::Analyze(
            Analyze::RepeatedLocalName { repeated_span, name, .. }
            | Analyze::RepeatedFieldName { repeated_span, name, .. }
            | Analyze::RepeatedParamName { repeated_span, name, .. },
        ) => (format!("{} is defined twice.", quoted(&name)), repeated_span),
        LoadError::Analyze(
            ref error @ (Analyze::SelfOutsideObject { self_span: span }
            | Analyze::SuperOutsideObject { super_span: span }
            | Analyze::DollarOutsideObject { dollar_span: span }
            | Analyze::PositionalArgAfterNamed { arg_span: span }
            | Analyze::TextBlockAsImportPath { span }
            | Analyze::ComputedImportPath { span }),
        ) => (named(error), span),
    };
    (message, vec![span])
}

pub fn evaluating(error: EvalError) -> Error {
    let (message, span) = match error.kind {
        Eval::ExplicitError { span, message } | Eval::AssertFailed { span, message: Some(message) } => {
            (format!("The configuration stops with: {}", clipped(&message, 4000)), Some(span))
        }
        Eval::UnknownObjectField { span, field_name } => {
            (format!("The object has no field {}.", quoted(&field_name)), Some(span))
        }
        Eval::ImportFailed { span, path } => (format!("Cannot import {}.", quoted(&path)), Some(span)),
        Eval::UnknownExtVar { .. } => {
            ("SGPT sets no external variables: read the environment with `std.native(\"env\")`.".into(), None)
        }
        Eval::NativeCallFailed => ("`env` takes a variable's name as a string.".into(), None),
        Eval::StackOverflow | Eval::InfiniteRecursion => ("The recursion does not end.".into(), None),
        Eval::Other { span, message } => (format!("{}.", capitalised(&message)), span),
        ref kind @ (Eval::InvalidBinaryOpTypes { span, .. }
        | Eval::CalleeIsNotFunction { span, .. }
        | Eval::DivByZero { span }) => (named(kind), span),
        kind => (named(&kind), None),
    };
    let frames = error.stack_trace.iter().rev().filter_map(|frame| match frame {
        Frame::Expr { span } | Frame::Variable { span, .. } | Frame::Import { span } => Some(*span),
        Frame::Call { span, .. } | Frame::ArrayItem { span, .. } | Frame::ObjectField { span, .. } => *span,
        _ => None,
    });
    (message, span.into_iter().chain(frames).collect())
}
