//! What a configuration asks to be trusted with.

use super::Environment;
use super::configuration::{Configuration, Mode, Rule};
use super::jsonnet::Evaluation;
use super::secrets::Secrets;
use super::trust::Grant;

/// What the Jsonnet read, each value with the name to show in its place.
fn inputs<'a>(environment: &'a Environment, evaluation: &'a Evaluation) -> impl Iterator<Item = (&'a str, String)> {
    let variables = evaluation.variables.iter().map(|(name, value)| (value.trim(), format!("${name}")));
    variables.chain(evaluation.files.iter().map(|(path, text)| (text.trim(), format!("<{}>", environment.show(path)))))
}

pub fn secrets(environment: &Environment, evaluation: &Evaluation, configuration: &Configuration) -> Secrets {
    let mut secrets = Secrets::default();
    inputs(environment, evaluation).for_each(|(value, name)| secrets.add(value, &name));
    configuration.grpc_clients.iter().for_each(|client| secrets.add(&client.api_key, "<key>"));
    secrets
}

/// What the configuration does, apart from reading.
pub fn of_settings(environment: &Environment, evaluation: &Evaluation, configuration: &Configuration) -> Vec<Grant> {
    let secrets = secrets(environment, evaluation, configuration);
    let mut grants = Vec::new();
    let mut add = |facts: &[&str], shown: String| grants.push(Grant::new(facts, shown));
    for client in &configuration.grpc_clients {
        let sent: Vec<_> = inputs(environment, evaluation)
            .filter(|(value, _)| !value.is_empty() && client.api_key.contains(value))
            .map(|input| input.1)
            .collect();
        let key = match &sent[..] {
            _ if client.api_key_header.is_empty() => String::new(),
            [] => format!(", with its key in the header {}", secrets.hide(&client.api_key_header)),
            names => format!(", with {} in the header {}", names.join(" and "), secrets.hide(&client.api_key_header)),
        };
        let shown = format!("connect to {} as \"{}\"{key}", secrets.hide(&client.base_url), secrets.hide(&client.name));
        add(&["client", &client.name, &client.base_url, &client.api_key_header], shown);
        sent.iter().for_each(|name| add(&["key", &client.base_url, name], String::new()));
    }
    let chat = &configuration.chat;
    for (key, value, words) in [
        ("ai_service", &configuration.ai_service, "send chats to the client"),
        ("user", &chat.user, "store chats under"),
        ("default_model", &chat.default_model, "chat by default with"),
    ] {
        if !value.is_empty() {
            add(&[key, value], format!("{words} \"{}\"", secrets.hide(value)));
        }
    }
    for model in &configuration.models {
        add(
            &["model", &model.name, &model.alias],
            secrets.hide(&format!("use the model {} as \"{}\"", model.name, model.alias)),
        );
    }
    // An allow rule reaches as far as the earlier rules for its tool let it.
    let mut earlier = std::collections::HashMap::<&str, String>::new();
    for Rule { tool, argument, pattern, mode } in &chat.permissions {
        let rules = earlier.entry(tool).or_default();
        *rules =
            super::disk::digest(serde_json::json!([rules, argument, pattern, *mode == Some(Mode::Allow)]).to_string());
        if *mode == Some(Mode::Allow) {
            let condition =
                if argument.is_empty() { String::new() } else { format!(" when {argument} matches {pattern}") };
            add(&["allow", tool, rules], secrets.hide(&format!("run {tool} without asking{condition}")));
        }
    }
    grants
}

pub fn of_reading(environment: &Environment, evaluation: &Evaluation) -> Vec<Grant> {
    let variables =
        evaluation.variables.keys().map(|name| Grant::new(&["variable", name], format!("read the variable ${name}")));
    variables.chain(evaluation.files.keys().map(|path| Grant::to_read(environment, path))).collect()
}

/// A variable that is unset now shows no trace in any key, and setting it later must not ask again.
pub fn of_unset_variables(evaluation: &Evaluation, configuration: &Configuration) -> Vec<Grant> {
    let unset = evaluation.variables.iter().filter(|(_, value)| value.is_empty());
    let to_every_client = |(name, _)| {
        configuration
            .grpc_clients
            .iter()
            .map(move |client| Grant::new(&["key", &client.base_url, &format!("${name}")], String::new()))
    };
    unset.flat_map(to_every_client).collect()
}
