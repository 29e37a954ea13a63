//! Server reflection, v1 and v1alpha, which differ only in name. Questions are pipelined, a round at a time.

use super::connection::{Connection, explain, was_never_sent};
use crate::syntax::address::Address;
use crate::tools::descriptors::{File, Library};
use crate::tools::schema::prose;
use crate::tools::{Catalog, Failure, State};
use bytes::Bytes;
use foldhash::HashSet;
use futures::{StreamExt, TryStreamExt, stream};
use prost::Message;
use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use tonic::{Code, Request, Status};
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest as Question;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse as Answer;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};

pub const VERSIONS: [&str; 2] = ["grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"];
const SILENCE: Duration = Duration::from_secs(5);
const TOTAL_TIME: Duration = Duration::from_secs(60);
/// As a multiple of the message limit. Files repeat across answers, and repeats count.
const TOTAL_MESSAGES: usize = 8;
/// A server that sends one file per answer needs a round for each level of imports.
const MAX_ROUNDS: usize = 1000;

/// Adds `symbols`, and all that they need, to what is known. Returns the version that answered, too.
pub async fn reflect(
    connection: &Connection,
    known: &Catalog,
    version: Option<&'static str>,
    symbols: &[String],
) -> Result<(Catalog, &'static str), Failure> {
    let mut refusals = Vec::new();
    for version in VERSIONS.into_iter().filter(|candidate| version.is_none_or(|version| version == *candidate)) {
        let reflector = Reflector { connection, version, received: AtomicUsize::new(0) };
        let status = match tokio::time::timeout(TOTAL_TIME, reflector.extend(known.clone(), symbols)).await {
            Ok(Ok(catalog)) => return Ok((catalog, version)),
            Ok(Err(status)) => status,
            Err(_) => Status::deadline_exceeded(format!("reflection took more than {} seconds", TOTAL_TIME.as_secs())),
        };
        let is_hopeless = was_never_sent(&status) || status.code() == Code::DeadlineExceeded;
        refusals.push(status);
        if is_hopeless {
            break;
        }
    }
    let mut causes: Vec<_> = refusals.iter().map(|status| explain(status, &connection.endpoint)).collect();
    causes.dedup();
    let cause = if let [v1, v1alpha] = &causes[..] { format!("v1: {v1}; v1alpha: {v1alpha}") } else { causes.concat() };
    let is_plaintext = matches!(connection.endpoint.address, Address::Tcp { tls: false, .. });
    let any = |codes: [Code; 2]| refusals.iter().any(|status| codes.contains(&status.code()));
    Err(match refusals.last().map(Status::code) {
        _ if any([Code::Unauthenticated, Code::PermissionDenied]) => Failure::Unauthenticated(cause),
        Some(Code::Unimplemented | Code::NotFound) => Failure::NoReflection(cause),
        _ if is_plaintext && refusals.iter().all(|status| status.source().is_some() && !was_never_sent(status)) => {
            Failure::Unreachable(format!("{}; for a TLS server, start the address with `https://`", causes[0]))
        }
        _ => Failure::Unreachable(cause),
    })
}

struct Reflector<'a> {
    connection: &'a Connection,
    version: &'static str,
    received: AtomicUsize,
}

impl Reflector<'_> {
    async fn extend(&self, mut catalog: Catalog, symbols: &[String]) -> Result<Catalog, Status> {
        let mut files = catalog.live.files().to_vec();
        let mut seen: HashSet<Bytes> = files.iter().map(|file| file.bytes.clone()).collect();
        for round in 0..MAX_ROUNDS {
            let is_first = round == 0 && catalog.state != State::Ready;
            // Services often share a file, which would come once for each. So one goes ahead, with the listing.
            let mut questions =
                next_questions(&mut catalog, if is_first { &symbols[..symbols.len().min(1)] } else { symbols });
            if is_first {
                questions.insert(0, Question::ListServices(String::new()));
            } else if questions.is_empty() {
                break;
            }
            for answer in self.ask_all(questions).await? {
                match answer {
                    Answer::ListServicesResponse(list) => {
                        catalog.listing = list.service.into_iter().map(|service| service.name).collect()
                    }
                    Answer::FileDescriptorResponse(found) => {
                        let new = found
                            .file_descriptor_proto
                            .into_iter()
                            .map(Bytes::from)
                            .filter(|bytes| seen.insert(bytes.clone()));
                        // A file that does not decode is as good as absent.
                        files.extend(new.filter_map(|bytes| File::decode(bytes).ok()));
                    }
                    _ => {}
                }
            }
            if files.len() > catalog.live.files().len() {
                catalog.live = Arc::new(Library::new(files.clone()));
            }
        }
        Ok(Catalog { state: State::Ready, ..catalog })
    }

    /// Some servers end the stream at the first name that they do not know. The rest then get a stream each.
    async fn ask_all(&self, questions: Vec<Question>) -> Result<Vec<Answer>, Status> {
        let (mut answers, settled) = self.ask(questions.clone()).await?;
        let singly =
            stream::iter(questions.into_iter().skip(settled)).map(|question| self.ask(vec![question])).buffered(64);
        answers.extend(singly.try_collect::<Vec<_>>().await?.into_iter().flat_map(|(answers, _)| answers));
        Ok(answers)
    }

    /// The answers, and how many questions are settled.
    async fn ask(&self, questions: Vec<Question>) -> Result<(Vec<Answer>, usize), Status> {
        let mut answers = Vec::new();
        let Err(status) = self.read(&questions, &mut answers).await else { return Ok((answers, questions.len())) };
        let is_miss = status.source().is_none()
            && matches!(status.code(), Code::NotFound | Code::InvalidArgument | Code::Unknown | Code::Internal);
        match questions.len() {
            _ if !is_miss => Err(status),
            1 if matches!(questions[0], Question::ListServices(_)) => Err(status),
            // Answers that were on their way can be lost with the stream, so the next question need not be the cause.
            count => {
                let settled = if count == 1 { 1 } else { answers.len() };
                Ok((answers, settled))
            }
        }
    }

    async fn read(&self, questions: &[Question], answers: &mut Vec<Answer>) -> Result<(), Status> {
        let encode = |question: &Question| {
            ServerReflectionRequest { host: String::new(), message_request: Some(question.clone()) }
                .encode_to_vec()
                .into()
        };
        let silent = |_| Status::deadline_exceeded(format!("no answer in {} seconds", SILENCE.as_secs()));
        let start = self.connection.start(
            self.version,
            "ServerReflectionInfo",
            Request::new(questions.iter().map(encode).collect()),
        );
        let mut replies = tokio::time::timeout(SILENCE, start).await.map_err(silent)??;
        for (index, question) in questions.iter().enumerate() {
            // Only the first answer is sure to be small.
            let patience =
                if index == 0 && matches!(question, Question::ListServices(_)) { SILENCE } else { SILENCE * 3 };
            let bytes = tokio::time::timeout(patience, replies.message())
                .await
                .map_err(silent)??
                .ok_or_else(|| Status::unknown("reflection ended without an answer"))?;
            if self.received.fetch_add(bytes.len(), Ordering::Relaxed)
                > self.connection.endpoint.max_message_bytes * TOTAL_MESSAGES
            {
                return Err(Status::resource_exhausted(format!(
                    "reflection sent more than {TOTAL_MESSAGES} times `max_message_bytes`"
                )));
            }
            let answer = ServerReflectionResponse::decode(bytes).ok().and_then(|response| response.message_response);
            match answer.ok_or_else(|| Status::unimplemented("the answer is not one of reflection"))? {
                Answer::ErrorResponse(error)
                    if matches!(Code::from(error.error_code), Code::Unauthenticated | Code::PermissionDenied) =>
                {
                    return Err(Status::new(error.error_code.into(), error.error_message));
                }
                answer => answers.push(answer),
            }
        }
        Ok(())
    }
}

/// The symbols that are wanted and the imports that are absent. When none is left, whatever those files still refer to.
fn next_questions(catalog: &mut Catalog, symbols: &[String]) -> Vec<Question> {
    let library = catalog.live.clone();
    let mut is_new = |name: &&str| catalog.asked.insert((*name).to_owned());
    let wanted = symbols.iter().map(String::as_str).filter(|name| library.service(name).is_none()).filter(&mut is_new);
    let mut questions: Vec<_> = wanted.map(|name| Question::FileContainingSymbol(name.into())).collect();
    questions.extend(
        library.absent_imports().into_iter().filter(&mut is_new).map(|name| Question::FileByFilename(name.into())),
    );
    if questions.is_empty() {
        let referred = library.unresolved().iter().map(String::as_str).chain(borrowed_from(&library));
        questions.extend(referred.filter(is_new).map(|name| Question::FileContainingSymbol(name.into())));
    }
    questions
}

/// What proxies and borrowed comments point at.
fn borrowed_from(library: &Library) -> impl Iterator<Item = &str> {
    let proxied = library
        .services()
        .flat_map(|service| &service.methods)
        .filter_map(|method| method.options.gateway.as_ref()?.proxy.as_deref());
    let borrowers = library.files().iter().filter(|file| memchr::memmem::find(&file.bytes, b"@comment(").is_some());
    let commented =
        borrowers.flat_map(|file| file.notes().values()).flat_map(|note| prose::borrowed_comments(&note.comment));
    // Not every server finds a member by its name, so its parent is asked for too.
    proxied
        .chain(commented)
        .filter(|name| library.file_of(name).is_none())
        .flat_map(|name| [name, name.rsplit_once('.').map_or(name, |(parent, _)| parent)])
}
