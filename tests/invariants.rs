//! What must hold for any input. The property tests and the targets in `fuzz/` both call these.

use std::sync::{Arc, LazyLock};
use toolset::chat::state::{Consent, Destination, Ending, State};
use toolset::chat::view::{self, Mirror};
use toolset::chat::{Event, model};
use toolset::syntax::address::Address;
use toolset::syntax::directives::Directives;
use toolset::syntax::json::{self, Cursor};
use toolset::syntax::mask::Mask;
use toolset::syntax::selector::{self, Selector};
use toolset::syntax::timeline::{self, Kind};
use toolset::syntax::toolset::{SchemaOptions, ToolSet};
use toolset::syntax::{Edit, Finding, Severity};
use toolset::tools::Api;
use toolset::tools::descriptors::{self, File, Library};
use toolset::tools::message::{self, Numbers, Renderer, Request, read_mask};
use toolset::tools::schema::{Deriver, Purpose};

pub static HARBOR: LazyLock<Arc<Library>> = LazyLock::new(|| {
    Arc::new(Library::new(File::decode_set(include_bytes!("descriptors/harbor.binpb")[..].into()).unwrap()))
});

fn spans_and_fixes_fit<'a>(text: &str, findings: impl IntoIterator<Item = &'a Finding>) {
    for finding in findings.into_iter().take(20) {
        assert!(
            text.get(finding.span.start..finding.span.end).is_some() && !finding.message.contains(char::is_control),
            "{finding:?}"
        );
        finding.fixes.iter().for_each(|fix| drop(Edit::apply(text, &fix.edits)));
    }
}

pub fn json(text: &str) {
    let (root, findings) = json::parse(text);
    let oracle = serde_json::from_str::<serde_json::Value>(text);
    let is_past_a_limit = oracle.as_ref().is_err_and(|error| error.to_string().contains("out of range"))
        || text.matches(['[', '{']).count() > json::MAX_DEPTH;
    assert!(is_past_a_limit || findings.is_empty() == oracle.is_ok(), "{findings:?}");
    if let (Ok(value), Ok(laid_out)) = (oracle, json::layout(text)) {
        assert_eq!(serde_json::from_str::<serde_json::Value>(&laid_out).unwrap(), value);
        assert_eq!(json::layout(&laid_out).unwrap(), laid_out);
        assert_eq!(
            laid_out.split_ascii_whitespace().collect::<String>(),
            text.split_ascii_whitespace().collect::<String>()
        );
    }
    spans_and_fixes_fit(text, &*ToolSet::parse(text).findings);
    spans_and_fixes_fit(text, &*json::parse_toml(text).1);
    for tree in [root, json::outline(text)] {
        text.char_indices()
            .map(|(at, _)| at)
            .chain([text.len()])
            .take(300)
            .for_each(|offset| drop(Cursor::at(text, &tree, offset)));
    }
}

/// SGPT's grammar, with no recovery: whether a role loads.
fn loads_in_sgpt(text: &str) -> bool {
    let mut set = Vec::new();
    text.split('\n').all(|line| {
        let opening = line.strip_prefix('@').and_then(|rest| rest.split_once('('));
        let Some((name, rest)) =
            opening.filter(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
        else {
            return true;
        };
        let pieces: Vec<_> = rest.strip_suffix(')').unwrap_or_default().trim().split('"').collect();
        let is_repeated = ["model", "alias"].contains(&name) && set.contains(&name);
        set.extend(pieces.get(1).is_some_and(|value| !value.is_empty()).then_some(name));
        ["tool", "role", "file", "model", "alias"].contains(&name) && matches!(pieces[..], ["", _, ""]) && !is_repeated
    })
}

pub fn directives(text: &str) {
    let parsed = Directives::parse(text);
    spans_and_fixes_fit(text, parsed.findings.iter().chain(&*parsed.slips));
    assert!(parsed.list.iter().all(|directive| directive.value.span.slice(text) == &*directive.value));
    // Behind a BOM, or with CR alone for line ends, more is read here than in SGPT.
    if !text.starts_with('\u{feff}') && (text.contains('\n') || !text.contains('\r')) {
        assert_eq!(
            parsed.findings.iter().chain(&*parsed.slips).all(|finding| finding.severity != Severity::Error),
            loads_in_sgpt(text)
        );
    }
}

pub fn selectors(text: &str) {
    let parsed = Selector::parse(text);
    for (directory, title) in
        parsed.readings().filter(|(directory, _)| directory.is_empty() || parsed.spelling != selector::Spelling::Bare)
    {
        assert_eq!(selector::spell(parsed.import, directory, title, parsed.spelling), text);
        assert!(!title.contains('/') && directory.split('/').all(|segment| segment != ".."));
    }
    if let Ok(address @ Address::Tcp { .. }) = Address::parse(text) {
        assert_eq!(Address::parse(&address.to_string()), Ok(address));
    }
}

fn settle(mirror: &mut Mirror, state: &State, mut buffer: String) -> String {
    let view = view::pieces(state, "a.chat.md".as_ref());
    for _ in 0..4 {
        let edits = mirror.plan(&buffer, &view, false);
        if edits.is_empty() {
            return buffer;
        }
        buffer = Edit::apply(&buffer, &edits);
    }
    panic!("the buffer never settles: {buffer:?}");
}

/// A message, a call that is approved, and an answer.
fn turn(message: String, call: usize) -> [Event; 11] {
    let replying = || Event::Replying { model: "m".into() };
    let replied = |calls| Event::Replied { calls, usage: model::Usage::default(), native: None };
    let [client, service, method, identity] = ["c", "S", "M", "i"].map(String::from);
    let destination = Destination { toolset: "t".into(), client, service, method, identity };
    let ending = Ending::Ran { milliseconds: 1, failed: false };
    [
        Event::User { text: message },
        replying(),
        Event::Text { text: "a".into() },
        replied(vec![model::Call::default()]),
        Event::Presented { call, destination, request: "{}".into(), waits: true },
        Event::Started { call, request: "{}".into(), by: Consent::Approved },
        Event::Finished { call, ending, request: None, result: Default::default() },
        replying(),
        Event::Text { text: "a".into() },
        replied(Vec::new()),
        Event::TurnEnded {},
    ]
}

/// The text is typed and sent twice, and the buffer ends the same however it follows the record.
/// A digit of `schedule` says for each event whether the buffer misses it, loses an edit, takes one, or catches up;
/// or, as Neovim can, reports an edit in two parts, so that a plan is made and lost in between.
pub fn lagging_buffer(text: &str, schedule: u64) {
    let play = |mut schedule: u64, typed_on: &str| {
        let (mut state, mut mirror, mut buffer) = (State::default(), Mirror::default(), "## You\n\n".to_owned());
        let view = |state: &State| view::pieces(state, "a.chat.md".as_ref());
        for call in 0..2 {
            buffer += text;
            let events = turn(mirror.draft(&buffer, &view(&state)), call);
            buffer += typed_on;
            let mut late = None;
            for event in events {
                state.apply(event);
                if let Some(whole) = late.take() {
                    mirror.plan(&std::mem::replace(&mut buffer, whole), &view(&state), false);
                }
                match schedule % 5 {
                    0 => {}
                    1 => drop(mirror.plan(&buffer, &view(&state), false)),
                    2 => buffer = Edit::apply(&buffer, &mirror.plan(&buffer, &view(&state), false)),
                    3 => {
                        let edits = mirror.plan(&buffer, &view(&state), false);
                        late = Some(Edit::apply(&buffer, &edits));
                        buffer = Edit::apply(&buffer, edits.iter().skip(1));
                    }
                    _ => buffer = settle(&mut mirror, &state, buffer),
                }
                schedule /= 5;
            }
            buffer = settle(&mut mirror, &state, late.unwrap_or(buffer));
            let left = (mirror.draft(&buffer, &view(&state)), mirror.facts(&buffer, &view(&state)).edited.len());
            assert_eq!(left, (typed_on.to_owned(), 0), "{buffer:?}");
        }
        buffer.split_whitespace().collect::<String>()
    };
    for typed_on in ["", "\u{10ffff}"].into_iter().filter(|_| !text.trim().is_empty()) {
        assert_eq!(play(schedule, typed_on), play(5u64.pow(27) - 1, typed_on));
    }
}

/// The text is a message, a reply, a thought and a note; and, apart from that, a whole buffer.
pub fn timeline(text: &str) {
    let mut state = State::default();
    let (half, rest) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let events = [
        Event::User { text: format!("a{text}") },
        Event::Replying { model: "m".into() },
        Event::Thought { text: text.into() },
        Event::Text { text: half.into() },
        Event::Text { text: rest.into() },
        Event::Replied { calls: Vec::new(), usage: model::Usage::default(), native: None },
        Event::Failed { reason: text.into() },
    ];

    let (mut mirror, mut buffer) = (Mirror::default(), "## You\n\n\u{10ffff}draft".to_owned());
    for event in events {
        state.apply(event);
        buffer = settle(&mut mirror, &state, buffer);
    }
    let view = view::pieces(&state, "a.chat.md".as_ref());
    assert_eq!(
        timeline::sections(&buffer).iter().map(|section| section.kind).collect::<Vec<_>>(),
        [Kind::You, Kind::Assistant, Kind::Note, Kind::You],
        "{buffer:?}"
    );
    assert_eq!(
        (mirror.draft(&buffer, &view).as_str(), mirror.facts(&buffer, &view).edited.len()),
        ("\u{10ffff}draft", 0),
        "{buffer:?}"
    );
    use pulldown_cmark::{Event as Markdown, Tag};
    let events: Vec<_> = pulldown_cmark::Parser::new(&buffer).collect();
    assert!(
        !events.iter().any(|event| matches!(
            event,
            Markdown::Html(_) | Markdown::InlineHtml(_) | Markdown::Start(Tag::Image { .. })
        )),
        "{buffer:?}"
    );
    assert!(
        matches!(events[events.len() - 4], Markdown::End(pulldown_cmark::TagEnd::Heading(_))),
        "something hides the last heading: {buffer:?}"
    );
    assert!(settle(&mut Mirror::default(), &state, format!("{text}\n## You\n\n\u{10ffff}")).contains('\u{10ffff}'));
}

pub fn read_masks(text: &str) {
    let boat = HARBOR.message("harbor.v1.Boat").unwrap();
    if let Ok(mask) = read_mask::parse(&HARBOR, boat, text) {
        assert_eq!(read_mask::parse(&HARBOR, boat, &mask.paths().join(",")), Ok(mask));
    }
    drop(Mask::parse(text).paths());
}

/// What is shown for review must parse to the same request, and that to what the bytes hold.
pub fn arguments(text: &str) {
    let options = SchemaOptions { read_mask: true, ..SchemaOptions::default() };
    for method in &HARBOR.service("harbor.v1.Types").unwrap().methods {
        let parse = |text: &str| Request::parse(&HARBOR, method, &options, text, Numbers::AsWritten);
        match parse(text) {
            Err(problems) => {
                assert!(!problems.is_empty() && problems.iter().all(|problem| problem.span.end <= text.len().max(2)))
            }
            Ok(request) => {
                let again = parse(&view::request_text(&request.arguments())).unwrap();
                assert_eq!((again.arguments(), again.bytes.len()), (request.arguments(), request.bytes.len()));
                let message = HARBOR.resolve_message(&method.input).unwrap();
                assert_eq!(
                    Renderer::new(&HARBOR).request(message, &HARBOR.decode(message, request.bytes).unwrap()),
                    request.json
                );
            }
        }
    }
}

/// The bytes are a file that a server sent, and also a response.
pub fn descriptors(bytes: &[u8]) {
    let bytes = bytes::Bytes::copy_from_slice(bytes);
    let Ok(file) = File::decode(bytes.clone()) else { return };
    let library = Arc::new(Library::new(vec![file.clone()]));
    drop(descriptors::print(&library, &file));
    for api in library.services().filter_map(|service| Api::find(&library, &service.full_name)) {
        let deriver = Deriver::new(
            &api,
            SchemaOptions { depth: 3, response_depth: 2, read_mask: true, ..SchemaOptions::default() },
        );
        for method in &api.service.methods {
            if let Ok(tool) = deriver.tool(method) {
                assert_eq!(tool.schema_json()["type"], "object");
                assert_eq!(tool.cost(), deriver.measure(method).cost);
            }
            let Some(request) = library.resolve_message(&method.input) else { continue };
            let skeleton = message::skeleton(&library, request, &Purpose::of(&api, method), Mask::ALL).to_string();
            drop(Request::parse(&library, method, &deriver.options, &skeleton, Numbers::AsWritten));
            [bytes.clone(), bytes::Bytes::new()]
                .into_iter()
                .filter_map(|bytes| library.decode(request, bytes).ok())
                .for_each(|value| drop(Renderer::explicit(&library).message(request, &value, Mask::ALL)));
        }
    }
}
