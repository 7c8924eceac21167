//! MCP Tasks, for a client that declares them: a held call answers at once with a task, which the client polls.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use sayso_client::random_text;
use sayso_core::time::Time;
use serde_json::{Value, json};
use sse_stream::Sse;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::{
    Proxy,
    calls::{Step, needs_input},
    exchange::{Exchange, Sink, event, text},
    holds::Hold,
    message::{INTERNAL_ERROR, INVALID_PARAMS, Message, Peek, TASKS_EXTENSION, result_of, with_field},
    mirror,
};
use crate::{Ticket, gate::now, json::Object};

pub(super) const WAITING: &str = "Waiting for a person's decision in Sayso";
/// Tells the proxy's tasks from those of the server behind it.
const PREFIX: &str = "sayso-";
const POLL_MILLISECONDS: u32 = 1000;
/// A task that nobody asks about for this long is cancelled and forgotten.
const UNPOLLED_FOR: Duration = super::holds::PARKED_FOR;

#[derive(Default)]
pub(super) struct Tasks(Mutex<HashMap<String, Arc<Task>>>);

struct Task {
    id: String,
    created_at: Time,
    state: watch::Sender<(State, Time)>,
    /// The client's answers to what the server asked.
    inputs: mpsc::UnboundedSender<Object>,
    cancelled: CancellationToken,
    polled: tokio::sync::Notify,
}

#[derive(Clone)]
enum State {
    Working,
    /// With the server's `inputRequests`.
    NeedsInput(Object),
    /// With the response to the call.
    Ended(String),
    Cancelled,
    /// The server made a task of its own for the call, and this one stands for it.
    Delegated(String, Ticket),
}

/// In the handshake generation a call asks for a task. In the stateless one the client says that it can take one.
pub(super) fn are_wanted_by(call: &Message) -> bool {
    if call.version().is_some() { call.declares_tasks() } else { call.params.raw("task").is_some() }
}

/// The id of the task that a server's result starts.
pub(super) fn started_in(result: &Object) -> Option<String> {
    match result.get::<String>("resultType").as_deref() {
        Some("task") => result.get("taskId"),
        _ => result.get::<Object>("task")?.get("taskId"),
    }
}

pub(super) fn is_ours(request: &Message) -> bool {
    request.method.starts_with("tasks/")
        && request.params.get::<String>("taskId").is_some_and(|id| id.starts_with(PREFIX))
}

/// Adds the extension to what a server says of itself in `server/discover`.
pub(super) fn advertise(response: Sse) -> Sse {
    let result = result_of(text(&response));
    let Some(capabilities) = result.get::<Object>("capabilities") else { return response };
    let extensions: Object = capabilities.get("extensions").unwrap_or_default();
    if extensions.raw(TASKS_EXTENSION).is_some() {
        return response;
    }
    let capabilities = capabilities.with("extensions", &extensions.with(TASKS_EXTENSION, &json!({})));
    let data = with_field(text(&response), "result", &result.with("capabilities", &capabilities));
    response.data(data)
}

impl Proxy {
    /// Gives the response that hands the task to the client.
    pub(super) fn start_task(self: &Arc<Self>, exchange: &Exchange, hold: Hold) -> String {
        let (inputs, answers) = mpsc::unbounded_channel();
        let task = Arc::new(Task {
            id: format!("{PREFIX}{}", random_text()),
            created_at: now(),
            state: watch::Sender::new((State::Working, now())),
            inputs,
            cancelled: self.closing.child_token(),
            polled: tokio::sync::Notify::new(),
        });
        self.tasks.0.lock().insert(task.id.clone(), task.clone());
        let call = &exchange.message;
        let response = match call.version() {
            Some(_) => call.result(&task.describe(call).with("resultType", "task")),
            None => call.result(&Object::default().with("task", &task.describe(call))),
        };
        // The call's own stream ends with this response, and its id is free for the client to use again.
        let message = call.with_id(&task.id);
        let (proxy, exchange) =
            (self.clone(), Exchange { message, headers: exchange.headers.clone(), sink: Sink::new().0 });
        tokio::spawn(async move {
            let work = async {
                let ended = task.cancelled.run_until_cancelled(proxy.work(&task, exchange, hold, answers)).await;
                task.set(ended.unwrap_or(State::Cancelled));
            };
            let forget = async {
                while tokio::time::timeout(UNPOLLED_FOR, task.polled.notified()).await.is_ok() {}
                task.cancelled.cancel();
                proxy.tasks.0.lock().remove(&task.id);
            };
            tokio::join!(work, forget);
        });
        response
    }

    async fn work(
        &self,
        task: &Task,
        mut exchange: Exchange,
        mut hold: Hold,
        mut answers: mpsc::UnboundedReceiver<Object>,
    ) -> State {
        let step = match hold.ruling().await {
            Ok(ruling) => self.obey(&exchange, hold.ticket, ruling).await,
            Err(error) => Step::Stopped(error.refusal()),
        };
        let (ticket, mut response) = match step {
            Step::Ran(ticket, response) => (ticket, response),
            Step::Answered(response) => return State::Ended(response),
            Step::Stopped(why) => return State::Ended(exchange.message.tool_error(&why)),
        };
        loop {
            let Some(ended) = response.and_then(|response| response.data) else {
                return State::Ended(exchange.message.error(INTERNAL_ERROR, "The MCP server's stream broke."));
            };
            let result = result_of(&ended);
            if let Some(id) = started_in(&result) {
                return State::Delegated(id, ticket);
            }
            if !needs_input(&result) {
                self.report(ticket, &result, &ended);
                return State::Ended(ended);
            }
            let (mut asked, mut given) = (result.get::<Object>("inputRequests").unwrap_or_default(), Object::default());
            while asked.keys().next().is_some() {
                task.set(State::NeedsInput(asked.clone()));
                let Some(answered) = answers.recv().await else { return State::Cancelled };
                for key in answered.keys() {
                    (asked, given) = (asked.without(key), given.with(key, &answered.raw(key)));
                }
            }
            task.set(State::Working);
            let params = exchange.message.params.clone().without("requestState").with("inputResponses", &given);
            let params =
                result.raw("requestState").into_iter().fold(params, |params, it| params.with("requestState", it));
            exchange.message = exchange.message.with_params(params);
            response = self.forward(&exchange).await;
        }
    }

    /// Answers `tasks/get`, `tasks/result`, `tasks/update` or `tasks/cancel` for one of the proxy's tasks.
    pub(super) async fn about_task(&self, exchange: &Exchange) -> Option<Sse> {
        let request = &exchange.message;
        let found = request.params.get::<String>("taskId").and_then(|id| self.tasks.0.lock().get(&id).cloned());
        let Some(task) = found else { return Some(event(request.error(INVALID_PARAMS, "There is no such task."))) };
        task.polled.notify_one();
        let mut states = task.state.subscribe();
        if request.method == "tasks/cancel" {
            task.cancelled.cancel();
        }
        if matches!(request.method.as_str(), "tasks/cancel" | "tasks/result") {
            let is_settled = |(state, _): &(State, Time)| !matches!(state, State::Working | State::NeedsInput(_));
            while tokio::time::timeout(UNPOLLED_FOR / 2, states.wait_for(is_settled)).await.is_err() {
                task.polled.notify_one();
            }
        }
        let state = states.borrow().0.clone();
        let response = match (request.method.as_str(), state) {
            (_, State::Delegated(id, ticket)) => return self.delegate(exchange, &task.id, &id, ticket).await,
            ("tasks/result", State::Ended(response)) => {
                let related = json!({"io.modelcontextprotocol/related-task": {"taskId": task.id}});
                match Peek::of(&response).and_then(|peek| peek.error) {
                    Some(error) => request.error_from(&error),
                    None => request.result(&result_of(&response).with("_meta", &related)),
                }
            }
            ("tasks/result", _) => request.error(INVALID_PARAMS, "The task was cancelled."),
            ("tasks/update", _) => {
                let _ = task.inputs.send(request.params.get("inputResponses").unwrap_or_default());
                request.result(&json!({}))
            }
            ("tasks/cancel", _) if request.version().is_some() => request.result(&json!({})),
            _ => request.result(&task.describe(request)),
        };
        Some(event(response))
    }

    async fn delegate(&self, exchange: &Exchange, ours: &str, theirs: &str, ticket: Ticket) -> Option<Sse> {
        let mut exchange = exchange.clone();
        exchange.message = exchange.message.with_params(exchange.message.params.clone().with("taskId", theirs));
        if let (Some(headers), Some(_)) = (&mut exchange.headers, exchange.message.version()) {
            headers.extend(mirror::standard(&exchange.message));
        }
        let response = self.forward(&exchange).await?;
        let result = result_of(text(&response));
        if exchange.message.method == "tasks/result" {
            self.report(ticket, &result, text(&response));
        } else if result.raw("result").or(result.raw("error")).is_some() {
            self.report(ticket, &result.get("result").unwrap_or_default(), &result.text());
        }
        let named = |id: &str| Value::from(id).to_string();
        let result = result.get::<Object>("_meta").into_iter().fold(result, |result, meta| {
            result.with("_meta", &Object::parse(&meta.text().replace(&named(theirs), &named(ours))))
        });
        let result = if result.raw("taskId").is_some() { result.with("taskId", ours) } else { result };
        let data = if result.keys().next().is_some() {
            with_field(text(&response), "result", &result)
        } else {
            return Some(response);
        };
        Some(response.data(data))
    }
}

impl Task {
    fn set(&self, state: State) {
        self.state.send_replace((state, now()));
    }

    /// The task in the words of the generation that `request` belongs to.
    fn describe(&self, request: &Message) -> Object {
        let (state, updated_at) = self.state.borrow().clone();
        let is_stateless = request.version().is_some();
        let (ttl, poll) = if is_stateless { ("ttlMs", "pollIntervalMs") } else { ("ttl", "pollInterval") };
        let task = Object::default().with("taskId", &self.id).with(ttl, &Value::Null).with(poll, &POLL_MILLISECONDS);
        let task = task.with("createdAt", &self.created_at).with("lastUpdatedAt", &updated_at);
        match state {
            State::Working | State::Delegated(..) => task.with("status", "working").with("statusMessage", WAITING),
            State::NeedsInput(requests) => task.with("status", "input_required").with("inputRequests", &requests),
            State::Cancelled => task.with("status", "cancelled"),
            State::Ended(response) => match (Peek::of(&response).and_then(|peek| peek.error), is_stateless) {
                (Some(error), true) => task.with("status", "failed").with("error", &error),
                (Some(error), false) => task.with("status", "failed").with("statusMessage", &error["message"]),
                (None, true) => task.with("status", "completed").with("result", &result_of(&response)),
                (None, false) => task.with("status", "completed"),
            },
        }
    }
}
