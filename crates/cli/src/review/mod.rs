//! Reviewing in a terminal: each request as it arrives. It prints and never redraws, so what was approved stays in
//! the scrollback, and it suits a screen reader or a slow link.

mod card;
mod feed;
mod keyboard;
mod open;
pub mod steps;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::ensure;
use console::Style;
use feed::News;
use keyboard::{Choice, Keyboard};
use open::{Open, Step};
use sayso_client::Client;
use sayso_core::{
    card::{Deadline, Standing, Text, safe_line},
    ids::RequestId,
    members::Me,
    permissions::Permission,
    problem::Code,
    request::{NewDecision, Request, RunPermission, Status},
    time::Time,
};

use crate::output::print;

/// Reviews until the member quits.
pub async fn run(client: &Client) -> anyhow::Result<()> {
    let me = client.me().await?;
    say(&Style::new().dim(), &format!("Reviewing for {} as {}. q and Enter quits.", me.organization, me.member.email))?;
    Desk::new(client, me, true)?.work(std::future::pending()).await
}

/// Reviews until `done`, or until the member quits, for a caller that says for itself what the agent is doing.
pub async fn until(client: &Client, done: impl Future<Output = ()>) -> anyhow::Result<()> {
    Desk::new(client, client.me().await?, false)?.work(done).await
}

struct Desk<'a> {
    client: &'a Client,
    me: Me,
    /// Whether to report outcomes, and that nothing is waiting.
    narrates: bool,
    queue: BTreeMap<RequestId, Request>,
    open: Option<Open>,
    /// The version that each decision made here led to. The feed may still bring older ones.
    decided: HashMap<RequestId, u64>,
    skipped: HashSet<RequestId>,
    /// Outcomes that came while a card was open, and wait so as not to break into its prompt.
    held_back: Vec<(Style, String)>,
    said_idle: bool,
}

impl<'a> Desk<'a> {
    fn new(client: &'a Client, me: Me, narrates: bool) -> anyhow::Result<Self> {
        ensure!(me.permissions.contains(&Permission::Resolve), "the role {} may not decide requests", me.member.role);
        let (queue, decided, skipped, held_back) = Default::default();
        Ok(Self { client, me, narrates, queue, open: None, decided, skipped, held_back, said_idle: false })
    }

    async fn work(mut self, done: impl Future<Output = ()>) -> anyhow::Result<()> {
        let (sender, mut news) = tokio::sync::mpsc::unbounded_channel();
        let mut following = tokio::task::JoinSet::new();
        following.spawn(feed::follow(self.client.clone(), sender));
        let mut keyboard = Keyboard::open();
        let mut done = std::pin::pin!(done);
        loop {
            tokio::select! {
                () = &mut done => return Ok(()),
                Some(news) = news.recv() => self.hear(news)?,
                line = keyboard.line(), if keyboard.is_terminal || self.open.is_some() => {
                    let Some(line) = line else { return print("\nThe input ended, so the rest is left waiting.\n") };
                    if !keyboard.is_terminal {
                        say(&Style::new(), &line)?;
                    }
                    if !self.obey(line).await? {
                        return Ok(());
                    }
                }
            }
            if self.open.is_none() {
                self.open_next(&keyboard)?;
            }
        }
    }

    fn hear(&mut self, news: News) -> anyhow::Result<()> {
        match news {
            News::Queue(pending) => {
                self.queue.clear();
                self.decided.clear();
                pending.into_iter().try_for_each(|request| self.note(request))?;
                if self.open.take_if(|open| !self.queue.contains_key(&open.card.id)).is_some() {
                    print("\nThis request is no longer in your queue.\n")?;
                }
            }
            News::Changed(requests) => requests.into_iter().try_for_each(|request| self.note(request))?,
            News::Offline(error) => {
                self.interrupt(&Style::new().yellow(), &format!("Offline, and trying again: {error}"))?
            }
            News::Online => self.interrupt(&Style::new().green(), "Back online.")?,
            News::Ended(error) => return print("\n").and(Err(error.into())),
        }
        Ok(())
    }

    fn note(&mut self, request: Request) -> anyhow::Result<()> {
        let (id, state) = (request.state.id, &request.state);
        if self.decided.get(&id).is_some_and(|version| state.version <= *version) {
            return Ok(());
        }
        let is_mine = state.approvals.iter().any(|approval| approval.member_id == Some(self.me.member.id));
        if state.status == Status::Pending && !is_mine {
            let is_open = self.open.as_ref().is_some_and(|open| open.card.id == id);
            let stakes = |request: &Request| (request.state.approvals.len(), Deadline::of(request));
            if is_open && self.queue.get(&id).is_some_and(|known| stakes(known) != stakes(&request)) {
                self.open = None;
                print("\nIts approvals or its deadline changed.\n")?;
            }
            self.queue.insert(id, request);
            return Ok(());
        }
        self.queue.remove(&id);
        self.skipped.remove(&id);
        let standing = Standing::of(&request);
        if self.open.take_if(|open| open.card.id == id).is_some() {
            print("\n")?;
            say(&card::mood(standing.mood), &format!("Meanwhile: {}", steps::result(&request)))?;
        }
        let is_over = state.outcome.is_some() || state.permission == Some(RunPermission::Void);
        if is_over && self.decided.remove(&id).is_some() && self.narrates {
            let heading = Text::clipped(request.sent.heading(), 60);
            self.held_back.push((
                card::mood(standing.run_mood),
                format!("{}: {heading} ({id})", standing.run.unwrap_or_default()),
            ));
        }
        Ok(())
    }

    fn interrupt(&self, look: &Style, text: &str) -> anyhow::Result<()> {
        self.open.iter().try_for_each(|_| print("\n"))?;
        say(look, text)?;
        self.open.iter().try_for_each(Open::prompt)
    }

    /// Opens what will go ahead by itself soonest, or else the oldest.
    fn open_next(&mut self, keyboard: &Keyboard) -> anyhow::Result<()> {
        self.held_back.drain(..).try_for_each(|(look, text)| say(&look, &text))?;
        let proceeds_at = |request: &&Request| {
            Deadline::of(request)
                .filter(|deadline| deadline.proceeds)
                .and_then(|deadline| deadline.at)
                .unwrap_or(Time(i64::MAX))
        };
        let Some(next) = self.queue.values().filter(|it| !self.skipped.contains(&it.state.id)).min_by_key(proceeds_at)
        else {
            if !std::mem::replace(&mut self.said_idle, true) && (self.narrates || !self.skipped.is_empty()) {
                let skipped =
                    format!("Only what you skipped is waiting ({}). Enter shows it again.", self.skipped.len());
                say(&Style::new().dim(), if self.skipped.is_empty() { "Nothing is waiting." } else { &skipped })?;
            }
            return Ok(());
        };
        let rings = std::mem::take(&mut self.said_idle) && keyboard.is_terminal;
        print(if rings { "\x07\n" } else { "\n" })?;
        if self.queue.len() > 1 {
            say(&Style::new().dim(), &format!("{} are waiting.", self.queue.len()))?;
        }
        let open = Open::show(next.clone(), keyboard.is_terminal)?;
        keyboard.forget_typing();
        self.open.insert(open).prompt()
    }

    /// Says whether to go on.
    async fn obey(&mut self, line: String) -> anyhow::Result<bool> {
        let Some(open) = &mut self.open else {
            self.skipped.clear();
            return Ok(Choice::read(&line, None) != Choice::Quit);
        };
        let id = open.card.id;
        match open.read(line)? {
            Step::Quit => return Ok(false),
            Step::Stay => {}
            Step::Skip => {
                self.skipped.insert(id);
                self.open = None;
            }
            Step::Decide(decision) => self.decide(id, &decision).await?,
        }
        self.open.iter().try_for_each(Open::prompt)?;
        Ok(true)
    }

    async fn decide(&mut self, id: RequestId, decision: &NewDecision) -> anyhow::Result<()> {
        match self.client.decide(id, decision).await {
            Ok(request) => {
                self.decided.insert(id, request.state.version);
                say(&card::mood(Standing::of(&request).mood), &steps::result(&request))?;
            }
            Err(error) if error.code() == Some(Code::AlreadyResolved) => {
                say(&Style::new().yellow(), &format!("Too late: {error}"))?
            }
            Err(error) if error.is_transient() => {
                return say(&Style::new().red(), &format!("Not confirmed, so try again: {error}"));
            }
            Err(error) => return say(&Style::new().red(), &format!("Refused: {error}")),
        }
        self.queue.remove(&id);
        self.open = None;
        Ok(())
    }
}

fn say(look: &Style, text: &str) -> anyhow::Result<()> {
    print(&format!("{}\n", look.apply_to(safe_line(text))))
}
