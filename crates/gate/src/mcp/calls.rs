//! `tools/call`, the one method that the proxy does not simply pass on.

use std::{sync::Arc, time::Duration};

use axum::http::header::AUTHORIZATION;
use sayso_core::{
    digest::Digest,
    request::{Claimed, RunResult, Submission},
};
use serde_json::{Value, json};
use sse_stream::Sse;
use tokio::time::{interval, sleep};

use super::{
    Proxy, Upstream,
    exchange::{Exchange, event, text},
    holds::{Hold, PARKED_FOR, Parked},
    message::{INTERNAL_ERROR, Message, PROGRESS, Peek, notification, result_of, with_field},
    own, tasks,
};
use crate::{Error, Result, Ticket, json::Object};

const PROGRESS_EVERY: Duration = Duration::from_secs(2);

impl Proxy {
    pub(super) async fn call(self: &Arc<Self>, exchange: &Exchange) -> Option<Sse> {
        let call = &exchange.message;
        let (ticket, response) = match self.gate_call(exchange).await {
            Ok(Step::Ran(ticket, response)) => (ticket, response),
            Ok(Step::Answered(response)) => return Some(event(response)),
            Ok(Step::Stopped(why)) => return Some(event(not_run(call, &why))),
            Err(error) => return Some(event(not_run(call, &error.refusal()))),
        };
        let result = result_of(text(response.as_ref()?));
        if needs_input(&result) {
            self.parking.park(same_call(exchange), Parked::Unfinished { ticket, state: result.get("requestState") });
        } else if tasks::started_in(&result).is_none() {
            self.report(ticket, &result, text(response.as_ref()?));
        }
        response
    }

    async fn gate_call(self: &Arc<Self>, exchange: &Exchange) -> Result<Step> {
        let call = &exchange.message;
        let goes_on = call.params.raw("inputResponses").or(call.params.raw("requestState")).is_some();
        let wanted = |parked: &Parked| match parked {
            Parked::Held(_) => true,
            Parked::Unfinished { state, .. } => goes_on && *state == call.params.get("requestState"),
        };
        let parked = if self.parking.is_empty() { None } else { self.parking.take(same_call(exchange), wanted) };
        let mut hold = match parked {
            Some(Parked::Unfinished { ticket, .. }) => {
                self.check_still_permitted().await?;
                return Ok(Step::Ran(ticket, self.forward(exchange).await));
            }
            Some(Parked::Held(hold)) => {
                if hold.is_decided() {
                    self.check_still_permitted().await?;
                }
                hold
            }
            None => {
                let submitted = self.gate.submit(self.submission(call)?).await?;
                if !submitted.is_pending() {
                    let ruling = self.gate.ruling(&submitted, std::future::pending()).await?;
                    return Ok(self.obey(exchange, submitted.ticket, ruling).await);
                }
                Hold::new(&self.gate, submitted, &self.background)
            }
        };
        if tasks::are_wanted_by(call) {
            return Ok(Step::Answered(self.start_task(exchange, hold)));
        }
        let ruling = tokio::select! {
            biased;
            () = self.closing.cancelled() => return Err(Error::Cancelled),
            ruling = hold.ruling() => ruling?,
            () = show_progress(exchange) => return Err(Error::Cancelled),
            () = sleep(self.hold_for()) => {
                let (id, minutes) = (hold.ticket.id, PARKED_FOR.as_secs() / 60);
                self.parking.park(same_call(exchange), Parked::Held(hold));
                return Ok(Step::Stopped(format!(
                    "Pending: a person has not decided on this yet (Sayso request {id}), and it has not run. Call this \
                     tool again with exactly the same arguments within {minutes} minutes to go on waiting. It will run \
                     at most once."
                )));
            }
        };
        Ok(self.obey(exchange, hold.ticket, ruling).await)
    }

    /// The policy was consulted at the claim, which may be a while ago. The agent can have been stopped since.
    async fn check_still_permitted(&self) -> Result<()> {
        match self.gate.client().own_agent().await?.paused {
            true => Err(Error::Unusable("the agent is paused".into())),
            false => Ok(()),
        }
    }

    fn submission(&self, call: &Message) -> Result<Submission> {
        let (tool, arguments) =
            (call.params.get::<String>("name").unwrap_or_default(), call.params.arguments("arguments"));
        self.place.locate(match (&self.upstream, &self.name) {
            (Upstream::Own, _) => own::submission(&tool, arguments.text())?,
            (_, name) => Submission {
                tool: Some(name.as_ref().map_or(tool.clone(), |name| format!("{name}/{tool}"))),
                arguments: Some(arguments),
                ..Submission::default()
            },
        })
    }

    /// Makes the call if the ruling permits it, with the arguments in the ruling.
    pub(super) async fn obey(&self, exchange: &Exchange, ticket: Ticket, ruling: Claimed) -> Step {
        let call = &exchange.message;
        if matches!(self.upstream, Upstream::Own) {
            return Step::Answered(own::result(call, &ruling));
        }
        let Some(approved) = ruling.arguments.filter(|_| ruling.run) else { return Step::Stopped(ruling.message) };
        let response = if call.params.raw("arguments").map_or("{}", |sent| sent.get()) == approved.text() {
            self.forward(exchange).await
        } else {
            let message = call.with_params(call.params.clone().with("arguments", &approved));
            self.forward(&Exchange { message, ..exchange.clone() }).await
        };
        let note = ruling.reason.map(|_| ruling.message);
        Step::Ran(ticket, response.map(|response| with_note(response, note)))
    }

    /// Records the outcome without keeping the client waiting. A result may hold anything, so only a failure's text goes.
    pub(super) fn report(&self, ticket: Ticket, result: &Object, response: &str) {
        let failure = match Peek::of(response).and_then(|peek| peek.error) {
            Some(error) => Some(error["message"].clone()),
            None if result.keys().next().is_none() => return,
            None if result.get("isError") == Some(true) => {
                Some(result.get::<Value>("content").unwrap_or_default()[0]["text"].clone())
            }
            None => None,
        };
        let gate = self.gate.clone();
        self.background.spawn(async move {
            let result = if failure.is_some() { RunResult::Failed } else { RunResult::Succeeded };
            if let Err(error) =
                gate.report(&ticket, result, failure.as_ref().and_then(Value::as_str).unwrap_or_default()).await
            {
                eprintln!("sayso: the outcome of {} is not on the record: {error}", ticket.id);
            }
        });
    }
}

/// How far a call got.
pub(super) enum Step {
    /// It was made. There is no response if the stream broke, for the client to resume.
    Ran(Ticket, Option<Sse>),
    /// The proxy has the response itself.
    Answered(String),
    /// It was not made, for this reason.
    Stopped(String),
}

fn not_run(call: &Message, why: &str) -> String {
    // A client that asked for a task can read only a task or an error.
    if call.params.raw("task").is_some() { call.error(INTERNAL_ERROR, why) } else { call.tool_error(why) }
}

pub(super) fn needs_input(result: &Object) -> bool {
    result.get::<String>("resultType").as_deref() == Some("input_required")
}

/// Tells calls apart, and clients too: one must not collect what was approved for another.
fn same_call(exchange: &Exchange) -> Digest {
    let params = &exchange.message.params;
    let caller = exchange.headers.as_ref().and_then(|headers| headers.get(AUTHORIZATION)?.to_str().ok());
    let arguments = params.arguments("arguments").canonical_hash().to_string();
    Digest::of(&[&json!([exchange.session(), caller, params.get::<String>("name"), arguments]).to_string()])
}

/// Adds the reviewer's note to a tool's result, where the model will read it.
fn with_note(response: Sse, note: Option<String>) -> Sse {
    let Some(note) = note else { return response };
    let result = result_of(text(&response));
    let Some(mut content) = result.get::<Vec<Object>>("content") else { return response };
    content.push(Object::default().with("type", "text").with("text", &note));
    let data = with_field(text(&response), "result", &result.with("content", &content));
    response.data(data)
}

/// Keeps alive a client that restarts its timeout on progress. It never ends.
async fn show_progress(exchange: &Exchange) {
    let token = &exchange.message.meta["progressToken"];
    if token.is_null() {
        return std::future::pending().await;
    }
    let mut ticks = interval(PROGRESS_EVERY);
    for tick in 0u32.. {
        ticks.tick().await;
        // Progress must rise, and the tool's own comes after ours.
        let params = json!({"progressToken": token, "progress": f64::from(tick) / 1e6, "message": tasks::WAITING});
        exchange.sink.message(notification(PROGRESS, &params));
    }
}
