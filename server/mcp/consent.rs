//! Review through elicitation. An approval covers one target and one request, once.

use crate::review::Target;
use crate::tools::message::Request;
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::*;
use rmcp::service::RequestContext;
use std::collections::VecDeque;

/// Questions that were never answered are forgotten beyond this many.
const MAX_OPEN: usize = 256;
const KEY: &str = "review";

pub enum Answer {
    Approved,
    Rejected,
    /// The client is to ask this, and call again.
    Pending(InputRequiredResult),
}

/// Open questions: each a token, with the target and the request that it was about.
#[derive(Default)]
pub struct Consents(Mutex<VecDeque<(String, String, serde_json::Value)>>);

impl Consents {
    pub async fn ask(
        &self,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
        target: &Target,
        request: &Request,
    ) -> Result<Answer, String> {
        if !context
            .client_capabilities()
            .and_then(|capabilities| capabilities.elicitation)
            .is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
        {
            return Err("This call needs the user's review, and this client cannot ask for it (it has no elicitation). If the client asks by itself, start `toolset mcp` with `--yes`.".into());
        }
        let question = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: target.question(request),
            requested_schema: ElicitationSchema::new(Default::default()),
        };
        let verdict = |result: ElicitResult| {
            if result.action == ElicitationAction::Accept { Answer::Approved } else { Answer::Rejected }
        };
        if !super::is_stateless(context) {
            return context
                .peer
                .create_elicitation(question)
                .await
                .map(verdict)
                .map_err(|error| format!("The user could not be asked: {error}."));
        }
        let mut open = self.0.lock();
        let asked = open.iter().position(|(token, identity, json)| {
            Some(token) == call.request_state.as_ref() && *identity == target.identity() && *json == request.json
        });
        let answer = call
            .input_responses
            .as_ref()
            .and_then(|responses| serde_json::from_value(responses.get(KEY)?.clone()).ok());
        if let Some((_, answer)) = asked.and_then(|index| open.remove(index)).zip(answer) {
            return Ok(verdict(answer));
        }
        let token = uuid::Uuid::new_v4().to_string();
        open.push_front((token.clone(), target.identity(), request.json.clone()));
        open.truncate(MAX_OPEN);
        Ok(Answer::Pending(InputRequiredResult::new(
            Some([(KEY.into(), InputRequest::Elicitation(ElicitRequest::new(question)))].into()),
            Some(token),
        )))
    }
}
