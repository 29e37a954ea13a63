//! A file's descriptors as `.proto` text, for reading where there is no source.

use super::{Field, File, Library, Message, Presence, Shape, short_name};
use crate::syntax::inert;
use crate::syntax::json::quote;
use crate::syntax::position::Position;
use crate::tools::wire::toolset::options::Behavior;
use foldhash::HashMap;

/// The text, and where each element's name stands in it.
pub fn print(library: &Library, file: &File) -> (String, HashMap<String, Position>) {
    let mut children = HashMap::<_, Vec<&str>>::default();
    for name in file.messages.iter().map(|it| &*it.full_name).chain(file.enums.iter().map(|it| &*it.full_name)) {
        children.entry(name.rsplit_once('.').map_or("", |(scope, _)| scope)).or_default().push(name);
    }
    let mut printer =
        Printer { library, package: &file.package, children, lines: Vec::new(), places: HashMap::default(), depth: 0 };
    printer.line("// Printed from the server's descriptors. Only the options that shape a tool are shown.");
    printer.line("syntax = \"proto3\";");
    if !file.package.is_empty() {
        printer.line("");
        printer.line(&format!("package {};", file.package));
    }
    file.imports.iter().for_each(|import| printer.line(&format!("import {};", quote(import))));
    for service in &file.services {
        printer.open("service ", &service.full_name);
        for method in &service.methods {
            let end =
                if method.has_no_side_effects() { " { option idempotency_level = NO_SIDE_EFFECTS; }" } else { ";" };
            printer.declare("rpc ", &format!("{}.{}", service.full_name, method.name), &(method.signature() + end));
        }
        printer.close();
    }
    printer.types(&file.package);
    (printer.lines.join("\n") + "\n", printer.places)
}

struct Printer<'a> {
    library: &'a Library,
    package: &'a str,
    children: HashMap<&'a str, Vec<&'a str>>,
    lines: Vec<String>,
    places: HashMap<String, Position>,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, text: &str) {
        self.lines.push(format!("{}{}", "  ".repeat(self.depth), inert::line(text)).trim_end().to_owned());
    }

    fn declare(&mut self, before: &str, full_name: &str, after: &str) {
        self.library.comment(full_name).lines().for_each(|line| self.line(&format!("// {line}")));
        self.places
            .insert(full_name.to_owned(), Position { line: self.lines.len(), column: self.depth * 2 + before.len() });
        self.line(&format!("{before}{}{after}", short_name(full_name)));
    }

    fn open(&mut self, keyword: &str, full_name: &str) {
        self.line("");
        self.declare(keyword, full_name, " {");
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    fn types(&mut self, scope: &str) {
        for name in self.children.remove(scope).unwrap_or_default() {
            match self.library.symbol(name) {
                Some(super::Symbol::Message(message)) => self.message(message),
                Some(super::Symbol::Enum(values)) => {
                    self.open("enum ", name);
                    values.values.iter().for_each(|(name, number)| self.line(&format!("{name} = {number};")));
                    self.close();
                }
                _ => {}
            }
        }
    }

    fn message(&mut self, message: &Message) {
        self.open("message ", &message.full_name);
        for run in message.fields.chunk_by(|a, b| a.oneof == b.oneof) {
            let oneof = run[0].oneof.map(|index| &message.oneofs[index]);
            if let Some(oneof) = oneof {
                self.open("oneof ", &format!("{}.{}", message.full_name, oneof.name));
            }
            run.iter().for_each(|field| self.field(message, field));
            if oneof.is_some() {
                self.close();
            }
        }
        self.types(&message.full_name);
        self.close();
    }

    fn field(&mut self, message: &Message, field: &Field) {
        let is_optional = field.presence != Presence::Implicit && field.shape == Shape::Single && field.oneof.is_none();
        let kind =
            field.type_text().replace(&format!("{}.", self.package), if self.package.is_empty() { "." } else { "" });
        let behaviors: Vec<_> = field
            .options()
            .field_behavior()
            .map(|behavior: Behavior| format!("(google.api.field_behavior) = {}", behavior.as_str_name()))
            .collect();
        let options = if behaviors.is_empty() { String::new() } else { format!(" [{}]", behaviors.join(", ")) };
        let before = format!("{}{kind} ", if is_optional { "optional " } else { "" });
        self.declare(
            &before,
            &format!("{}.{}", message.full_name, field.name),
            &format!(" = {}{options};", field.number),
        );
    }
}
