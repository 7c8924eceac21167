//! Reviewing in a terminal: each request as it arrives. It prints and never redraws, so what was approved stays in
//! the scrollback, and it suits a screen reader or a slow link.

mod card;
mod feed;
mod keyboard;
mod open;
mod queue;
pub mod steps;

use std::collections::HashMap;

use anyhow::ensure;
use console::Style;
use feed::News;
use keyboard::{Choice, Keyboard};
use open::{Open, Step};
use queue::{Queue, Stakes};
use sayso_client::Client;
use sayso_core::{
    card::{Standing, Text, safe_line},
    ids::RequestId,
    members::Me,
    permissions::Permission,
    problem::Code,
    request::{NewDecision, Request, RunPermission},
};

use crate::output::print;

/// Reviews until the member quits.
pub async fn run(client: &Client) -> anyhow::Result<()> {
    let me = client.me().await?;
    say(&Style::new().dim(), &format!("Reviewing for {} as {}. q and Enter quits.", me.organization, me.member.email))?;
    Desk::new(client, &me, true)?.work(std::future::pending()).await
}

/// Reviews until `done`, or until the member quits, for a caller that says for itself what the agent is doing.
pub async fn until(client: &Client, done: impl Future<Output = ()>) -> anyhow::Result<()> {
    Desk::new(client, &client.me().await?, false)?.work(done).await
}

struct Desk<'a> {
    client: &'a Client,
    /// Whether to report outcomes, and that nothing is waiting.
    narrates: bool,
    queue: Queue,
    open: Option<Open>,
    /// The version that each decision made here led to. The feed may still bring older ones.
    decided: HashMap<RequestId, u64>,
    /// Outcomes that came while a card was open, and wait so as not to break into its prompt.
    held_back: Vec<(Style, String)>,
    said_idle: bool,
}

impl<'a> Desk<'a> {
    fn new(client: &'a Client, me: &Me, narrates: bool) -> anyhow::Result<Self> {
        ensure!(me.permissions.contains(&Permission::Resolve), "the role {} may not decide requests", me.member.role);
        let (queue, decided, held_back) = (Queue::new(me.member.id), HashMap::new(), Vec::new());
        Ok(Self { client, narrates, queue, open: None, decided, held_back, said_idle: false })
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
                self.open_next(&keyboard).await?;
            }
        }
    }

    fn hear(&mut self, news: News) -> anyhow::Result<()> {
        match news {
            News::Queue(queue) => {
                let shown = self.open_stakes();
                self.queue = queue;
                self.decided.clear();
                self.close_unless(shown)?;
            }
            News::Changed(requests) => requests.iter().try_for_each(|request| self.note(request))?,
            News::Offline(error) => {
                self.interrupt(&Style::new().yellow(), &format!("Offline, and trying again: {error}"))?
            }
            News::Online => self.interrupt(&Style::new().green(), "Back online.")?,
            News::Ended(error) => return print("\n").and(Err(error.into())),
        }
        Ok(())
    }

    fn note(&mut self, request: &Request) -> anyhow::Result<()> {
        let (id, state) = (request.state.id, &request.state);
        if self.decided.get(&id).is_some_and(|version| state.version <= *version) {
            return Ok(());
        }
        let shown = self.open_stakes();
        if self.queue.note(request) {
            return self.close_unless(shown);
        }
        let standing = Standing::of(request);
        if self.open.take_if(|open| open.card.id == id).is_some() {
            print("\n")?;
            say(&card::mood(standing.mood), &format!("Meanwhile: {}", steps::result(request)))?;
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

    fn open_stakes(&self) -> Option<Stakes> {
        self.queue.stakes(self.open.as_ref()?.card.id)
    }

    /// Closes the open card unless it still has the stakes that it shows.
    fn close_unless(&mut self, shown: Option<Stakes>) -> anyhow::Result<()> {
        let why = match self.open_stakes() {
            now if now == shown => return Ok(()),
            Some(_) => "Its approvals or its deadline changed.",
            None => "This request is no longer in your queue.",
        };
        self.open = None;
        print(&format!("\n{why}\n"))
    }

    fn interrupt(&self, look: &Style, text: &str) -> anyhow::Result<()> {
        self.open.iter().try_for_each(|_| print("\n"))?;
        say(look, text)?;
        self.open.iter().try_for_each(Open::prompt)
    }

    /// The request whose turn it is, as it stands now.
    async fn fetch_next(&mut self) -> sayso_client::Result<Option<Request>> {
        while let Some(id) = self.queue.next() {
            match self.client.request(id, 0).await {
                Ok(request) if self.queue.note(&request) => return Ok(Some(request)),
                Err(error) if error.code() != Some(Code::NotFound) => return Err(error),
                _ => self.queue.remove(id),
            }
        }
        Ok(None)
    }

    async fn open_next(&mut self, keyboard: &Keyboard) -> anyhow::Result<()> {
        self.held_back.drain(..).try_for_each(|(look, text)| say(&look, &text))?;
        let next = match self.fetch_next().await {
            // The feed's next news, such as that the server is back, leads here again.
            Err(error) if error.is_transient() => {
                return say(&Style::new().yellow(), &format!("The next request cannot be read yet: {error}"));
            }
            next => next?,
        };
        let Some(next) = next else {
            let skipped = self.queue.len();
            if !std::mem::replace(&mut self.said_idle, true) && (self.narrates || skipped > 0) {
                let only_skipped = format!("Only what you skipped is waiting ({skipped}). Enter shows it again.");
                say(&Style::new().dim(), if skipped == 0 { "Nothing is waiting." } else { &only_skipped })?;
            }
            return Ok(());
        };
        let rings = std::mem::take(&mut self.said_idle) && keyboard.is_terminal;
        print(if rings { "\x07\n" } else { "\n" })?;
        if self.queue.len() > 1 {
            say(&Style::new().dim(), &format!("{} are waiting.", self.queue.len()))?;
        }
        let open = Open::show(next, keyboard.is_terminal)?;
        keyboard.forget_typing();
        self.open.insert(open).prompt()
    }

    /// Says whether to go on.
    async fn obey(&mut self, line: String) -> anyhow::Result<bool> {
        let Some(open) = &mut self.open else {
            self.queue.bring_back_skipped();
            return Ok(Choice::read(&line, None) != Choice::Quit);
        };
        let id = open.card.id;
        match open.read(line)? {
            Step::Quit => return Ok(false),
            Step::Stay => {}
            Step::Skip => {
                self.queue.skip(id);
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
        self.queue.remove(id);
        self.open = None;
        Ok(())
    }
}

fn say(look: &Style, text: &str) -> anyhow::Result<()> {
    print(&format!("{}\n", look.apply_to(safe_line(text))))
}
