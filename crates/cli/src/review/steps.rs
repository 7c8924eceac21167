//! Reviewing one step at a time.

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
    output::{Output, joined, local, print},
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
        while listed.next_page.is_some() && listed.requests.len() < limit {
            (filter.page, filter.limit) = (listed.next_page, Some((limit - listed.requests.len()).min(PAGE_ROWS)));
            let page = client.requests(&filter).await?;
            listed.requests.extend(page.requests);
            listed.next_page = page.next_page;
        }
        let row = |request: &Request| {
            let Glance { id, agent, preview, deadline, standing, created_at, .. } = Glance::of(request);
            let state = deadline
                .map_or(joined([standing.label].into_iter().chain(standing.run)), |deadline| deadline.sentence(now()));
            let heading = Text::clipped(request.sent.heading(), 50);
            let what = preview.map_or(heading.to_string(), |preview| format!("{heading}: {preview}"));
            [id.to_string(), local(created_at), agent.to_string(), state, Text::clipped(&what, 80).to_string()]
        };
        self.output.show(&listed, |page| {
            let none =
                if status == Some(Status::Pending) { "Nothing is waiting. --all lists the past too." } else { "None." };
            page.table(["id", "asked", "agent", "state", "request"], listed.requests.iter().map(row), none);
            if listed.next_page.is_some() {
                page.note("There may be more: raise --limit.");
            }
        })
    }
}

#[derive(clap::Args)]
pub struct Show {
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
        sheet.iter().for_each(|row| frame.row(&row));
        frame.foot(&card, 0, now());
        print(&frame.text())?;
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
    why: Option<String>,
    /// The same, as an option
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<String>,
}

#[derive(clap::Args)]
pub struct Answer {
    #[command(flatten)]
    target: Target,
    /// One of the options, or your own words where the question allows them
    answer: String,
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
        self.target.decide(client, Action::Reject, self.why.or(self.reason), None).await
    }
}

impl Answer {
    pub async fn run(self, client: &Client) -> anyhow::Result<()> {
        self.target.decide(client, Action::Answer, self.note, Some(self.answer)).await
    }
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
