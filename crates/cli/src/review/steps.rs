//! Reviewing one step at a time.

use anyhow::Context;
use sayso_client::Client;
use sayso_core::{
    card::{Card, Glance, Sheet, Standing, Text},
    digest::Digest,
    ids::RequestId,
    limits::PAGE_ROWS,
    request::{Action, NewDecision, Request, RequestFilter, Status},
};

use super::card::Frame;
use crate::{
    input::now,
    output::{Output, joined, local},
};

#[derive(clap::Args)]
pub struct List {
    /// pending, approved, rejected, answered, proceeded, expired, withdrawn, denied or allowed
    #[arg(long, default_value = "pending")]
    status: Status,
    /// Every status but allowed
    #[arg(long, short, conflicts_with = "status")]
    all: bool,
    /// Only this agent's
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Words that must all appear
    #[arg(long, short = 'q', value_name = "WORDS")]
    search: Option<String>,
    /// The most to list
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    output: Output,
}

impl List {
    pub async fn run(self, client: &Client) -> anyhow::Result<()> {
        let limit = self.limit as usize;
        let status = Some(self.status).filter(|_| !self.all);
        let mut filter =
            RequestFilter { status, agent: self.agent, q: self.search, limit: Some(limit.min(PAGE_ROWS)), page: None };
        let mut listed = client.requests(&filter).await?;
        let mut rows: Vec<_> = listed.requests.iter().map(row).collect();
        while listed.next_page.is_some() && rows.len() < limit {
            // A table needs only its rows, which are far smaller than the requests can be.
            listed.requests.retain(|_| self.output.json);
            (filter.page, filter.limit) = (listed.next_page, Some((limit - rows.len()).min(PAGE_ROWS)));
            let page = client.requests(&filter).await?;
            rows.extend(page.requests.iter().map(row));
            listed.requests.extend(page.requests);
            listed.next_page = page.next_page;
        }
        self.output.show(&listed, |page| {
            let none = match (&filter.agent, &filter.q, status) {
                // The server does not tell a reviewer which agents there are, so this may be a misspelt one.
                (Some(agent), None, _) => &format!("None from an agent named {agent:?}."),
                (None, None, Some(Status::Pending)) => "Nothing is waiting. --all lists the past too.",
                (_, _, Some(Status::Pending)) => "Nothing that is waiting matches. --all searches the past too.",
                _ => "None.",
            };
            page.table(["id", "asked", "agent", "state", "request"], rows, none);
            if listed.next_page.is_some() {
                page.note("There may be more: raise --limit.");
            }
        })
    }
}

fn row(request: &Request) -> [String; 5] {
    let Glance { id, agent, preview, deadline, standing, created_at, .. } = Glance::of(request);
    let state =
        deadline.map_or(joined([standing.label].into_iter().chain(standing.run)), |deadline| deadline.sentence(now()));
    let heading = Text::clipped(request.sent.heading(), 50);
    let what = preview.map_or(heading.to_string(), |preview| format!("{heading}: {preview}"));
    [id.to_string(), local(created_at), agent.to_string(), state, Text::clipped(&what, 80).to_string()]
}

#[derive(clap::Args)]
pub struct Show {
    /// The request, as `sayso list` names it
    id: RequestId,
    /// Show the arguments as they were sent
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    output: Output,
}

impl Show {
    pub async fn run(self, client: &Client) -> anyhow::Result<()> {
        let request = client.request(self.id, 0).await?;
        if self.output.json {
            return self.output.show(&request, |_| ());
        }
        let sheet = if self.raw { Sheet::raw(&request) } else { Sheet::of(&request) };
        let (card, mut frame) = (Card::of(&request, &sheet), Frame::new());
        frame.head(&card);
        for row in sheet.iter() {
            frame.row(&row);
            if frame.lines.len() >= 1000 {
                frame.print()?;
            }
        }
        frame.foot(&card, 0, now());
        frame.print()?;
        let steps = card
            .timeline
            .iter()
            .map(|step| [local(step.at), step.event.to_string(), step.by.to_string(), joined(&step.note)]);
        self.output.show(&(), |page| {
            page.line("");
            page.table(["at", "event", "by", "note"], steps, "");
        })
    }
}

#[derive(clap::Args)]
pub struct Target {
    /// The request, as `sayso list` names it
    id: RequestId,
    /// Decide only if this is the request's digest, as `show --json` gave it
    #[arg(long)]
    digest: Option<Digest>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Approve {
    #[command(flatten)]
    target: Target,
    /// A note for the agent
    #[arg(long, alias = "reason")]
    note: Option<String>,
}

#[derive(clap::Args)]
pub struct Reject {
    #[command(flatten)]
    target: Target,
    /// Why; the agent is told
    #[arg(value_name = "REASON", required_unless_present = "reason", conflicts_with = "reason")]
    why: Vec<String>,
    /// The same, as an option
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<String>,
}

#[derive(clap::Args)]
pub struct Answer {
    #[command(flatten)]
    target: Target,
    /// One of the options, or your own words where the question allows them, or else an option's number
    #[arg(required = true)]
    answer: Vec<String>,
    /// A note for the agent
    #[arg(long, alias = "reason")]
    note: Option<String>,
}

impl Approve {
    pub async fn run(self, client: &Client) -> anyhow::Result<()> {
        self.target.decide(client, Action::Approve, self.note, None).await
    }
}

impl Reject {
    pub async fn run(self, client: &Client) -> anyhow::Result<()> {
        self.target.decide(client, Action::Reject, Some(self.reason.unwrap_or(self.why.join(" "))), None).await
    }
}

impl Answer {
    pub async fn run(self, client: &Client) -> anyhow::Result<()> {
        let typed = self.answer.join(" ");
        let answer = match &client.request(self.target.id, 0).await?.sent.question {
            Some(question) if !question.allows_text() => option(question.options(), &typed)?.clone(),
            _ => typed,
        };
        self.target.decide(client, Action::Answer, self.note, Some(answer)).await
    }
}

/// The option with this text, or else with this number on the card. Options that are numbers go only by their text.
fn option<'a>(options: &'a [String], typed: &str) -> anyhow::Result<&'a String> {
    let plain = |text: &str| text.trim().to_lowercase();
    let number = |text: &str| text.trim().parse::<usize>().ok();
    let numbered = options.iter().all(|option| number(option).is_none());
    (options.iter().find(|option| *option == typed))
        .or_else(|| options.iter().find(|option| plain(option) == plain(typed)))
        .or_else(|| options.get(number(typed).filter(|_| numbered)?.checked_sub(1)?))
        .with_context(|| {
            let quoted = options.iter().map(|option| format!("\"{}\"", Text::clipped(option, 60)));
            format!("this question takes only one of its options: {}", joined(quoted))
        })
}

impl Target {
    async fn decide(
        self,
        client: &Client,
        action: Action,
        reason: Option<String>,
        answer: Option<String>,
    ) -> anyhow::Result<()> {
        // A request never changes, so its id names what `show` showed.
        let digest = match self.digest {
            Some(digest) => digest,
            None => client.request(self.id, 0).await?.state.digest,
        };
        let request = client.decide(self.id, &NewDecision { digest, action, reason, answer, read_ms: None }).await?;
        self.output.show(&request, |page| page.line(format!("{}: {}", result(&request), Glance::of(&request).heading)))
    }
}

/// Where a decision has left a request.
pub fn result(request: &Request) -> String {
    let state = &request.state;
    match state.status {
        Status::Pending => {
            format!("{} of {} approvals, so it waits for more", state.approvals.len(), state.approvals_needed)
        }
        _ => Standing::of(request).sentence.to_string(),
    }
}
