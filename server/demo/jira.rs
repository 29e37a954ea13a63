//! One board's issues and sprints, in memory. Messages are JSON with proto names.

use crate::syntax::wording::snake_case;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tonic::Status;

const BOARD: &str = "PAY";
const WRITABLE: [&str; 6] = ["summary", "description", "status", "labels", "story_points", "sprint"];

pub struct Jira {
    issues: Vec<Value>,
    sprints: Vec<Value>,
}

fn days_from_now(days: i64) -> String {
    (Timestamp::now() + SignedDuration::from_hours(24 * days)).strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

fn sprint_name(number: u32) -> String {
    format!("boards/{BOARD}/sprints/{number}")
}

fn find<'a>(items: &'a mut [Value], field: &str, request: &Value) -> Result<&'a mut Value, Status> {
    let wanted = request[field].as_str().ok_or_else(|| Status::invalid_argument(format!("{field} is required")))?;
    items
        .iter_mut()
        .find(|item| item[field] == wanted)
        .ok_or_else(|| Status::not_found(format!("{wanted} does not exist")))
}

impl Jira {
    pub fn new() -> Self {
        let sprint = |number, goal, state, start| json!({ "name": sprint_name(number), "goal": goal, "state": state, "start_time": days_from_now(start), "end_time": days_from_now(start + 14) });
        let issue = |number: u32, summary, status, points: u32, sprint| json!({ "key": format!("{BOARD}-{number}"), "summary": summary, "status": status, "story_points": points, "sprint": sprint_name(sprint), "create_time": days_from_now(-20) });
        Self {
            sprints: vec![
                sprint(40, "Take card payments", "CLOSED", -29),
                sprint(41, "Ship refunds", "ACTIVE", -15),
                sprint(42, "Pay out in euros", "PLANNED", 1),
            ],
            issues: vec![
                issue(1, "Refund a payment in part", "DONE", 5, 41),
                issue(2, "A retried webhook charges the card twice", "IN_PROGRESS", 3, 41),
                issue(3, "Show the exchange rate on payouts", "TO_DO", 2, 42),
            ],
        }
    }

    pub fn answer(&mut self, method: &str, request: &Value) -> Result<Value, Status> {
        if matches!(method, "ListIssues" | "ListSprints" | "CreateIssue") && request["board"] != BOARD {
            return Err(Status::not_found(format!("the only board is {BOARD}")));
        }
        match method {
            "GetIssue" => find(&mut self.issues, "key", request).cloned(),
            "ListIssues" => Ok(
                json!({ "issues": self.issues.iter().filter(|issue| request.get("status").is_none_or(|status| issue["status"] == *status)).collect::<Vec<_>>() }),
            ),
            "CreateIssue" => self.create(&request["issue"]),
            "UpdateIssue" => {
                update(find(&mut self.issues, "key", request)?, &request["issue"], request["update_mask"].as_str())
            }
            "ListSprints" => Ok(json!({ "sprints": self.sprints })),
            "StartSprint" if self.sprints.iter().any(|sprint| sprint["state"] == "ACTIVE") => {
                Err(Status::failed_precondition("close the active sprint first"))
            }
            "StartSprint" => self.advance(request, "PLANNED", "ACTIVE"),
            _ => {
                let sprint = self.advance(request, "ACTIVE", "CLOSED")?;
                self.issues
                    .iter_mut()
                    .filter(|issue| issue["sprint"] == sprint["name"] && issue["status"] != "DONE")
                    .for_each(|issue| issue["sprint"] = "".into());
                Ok(sprint)
            }
        }
    }

    fn create(&mut self, fields: &Value) -> Result<Value, Status> {
        fields.get("summary").ok_or_else(|| Status::invalid_argument("issue.summary is required"))?;
        let mut issue = json!({ "key": format!("{BOARD}-{}", self.issues.len() + 1), "status": "TO_DO", "create_time": days_from_now(0) });
        self.issues.push(update(&mut issue, fields, None)?);
        Ok(issue)
    }

    fn advance(&mut self, request: &Value, from: &str, to: &str) -> Result<Value, Status> {
        let sprint = find(&mut self.sprints, "name", request)?;
        if sprint["state"] != from {
            return Err(Status::failed_precondition(format!("the sprint is not {from}")));
        }
        sprint["state"] = to.into();
        Ok(sprint.clone())
    }
}

fn update(issue: &mut Value, fields: &Value, mask: Option<&str>) -> Result<Value, Status> {
    let names: Vec<_> = match mask.filter(|mask| !mask.is_empty()) {
        Some(mask) => mask.split(',').map(snake_case).collect(),
        None => WRITABLE.iter().filter(|name| fields.get(name).is_some()).map(|name| (*name).to_owned()).collect(),
    };
    if let Some(name) = names.iter().find(|name| !WRITABLE.contains(&name.as_str())) {
        return Err(Status::invalid_argument(format!("{name} cannot be changed")));
    }
    names.iter().for_each(|name| issue[name] = fields[name].clone());
    Ok(issue.clone())
}
