//! What to notify: each request once, a burst as one, and nothing that has ended.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use jiff::tz::TimeZone;
use sayso_core::{
    card::Notice,
    permissions::Permission,
    request::{Action, EventKind, NewDecision, Request, Status},
    time::Time,
};
use tokio::time::Instant;

use crate::{
    Inbox,
    api::{Decided, Delivery, Place, Target, Window},
    cache::Waiting,
    inbox::next_change,
};

/// Requests that follow each other more closely are one burst. Its first is notified at once, and the rest wait.
const GAP: Duration = Duration::from_millis(400);
/// How long they wait at most. It doubles while the burst goes on.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
pub struct Notification {
    pub id: u64,
    pub title: String,
    /// Plain text.
    pub body: String,
    /// What a click on its body does.
    pub click: Press,
    /// The first never decides, since some systems press it for a stray click.
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    pub press: Press,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Press {
    Open(Place),
    Decide(Target, NewDecision),
}

struct Shown {
    id: u64,
    requests: BTreeSet<Target>,
    is_summary: bool,
}

/// The requests that this member should hear of.
type Open = BTreeMap<Target, Arc<Waiting>>;

struct Herald {
    inbox: Inbox,
    /// What belongs in the store's `notified`, and a full disk has kept out.
    unsaved: BTreeMap<Target, usize>,
    shown: Vec<Shown>,
    /// The notifications about decisions that have not gone through.
    warnings: BTreeMap<Target, (Delivery, Option<u64>)>,
    last_id: u64,
    burst: Option<Burst>,
}

struct Burst {
    last_arrival: Instant,
    /// How many are waiting to be notified, and until when at most.
    held: usize,
    held_until: Instant,
    patience: Duration,
    /// The notification that it has had so far.
    id: Option<u64>,
}

impl Inbox {
    pub(crate) async fn keep_notifying(self) {
        let mut changes = self.watch();
        let warnings = self.all_outgoing().iter().map(|it| (it.target, (it.delivery, None))).collect();
        let mut herald =
            Herald { inbox: self, unsaved: BTreeMap::new(), shown: Vec::new(), warnings, last_id: 0, burst: None };
        loop {
            herald.warn();
            let due = herald.announce().await;
            next_change(&mut changes, due).await;
        }
    }

    /// Hears from the shell that a notification or one of its buttons was pressed.
    pub async fn pressed(&self, press: Press) {
        let place = match press {
            Press::Open(place) => place,
            Press::Decide(target, decision) => {
                // A late press opens the card, which says how the request ended.
                if self.pending(target).is_some() {
                    match self.enqueue(vec![Decided { target, decision }]).await {
                        Ok(()) => return,
                        Err(failure) => self.notice("press", Some(failure), false),
                    }
                }
                Place::Request { target, reject: false }
            }
        };
        self.visit(Window::Popup, place);
    }
}

impl Herald {
    /// Does what is due, and says when more will be.
    async fn announce(&mut self) -> Option<Instant> {
        let (open, fresh) = self.survey();
        self.close_where(|shown| !shown.requests.iter().any(|target| open.contains_key(target)));
        let now = Instant::now();
        if fresh.is_empty() {
            self.burst.iter_mut().for_each(|burst| burst.held = 0);
            return None;
        }
        if self.inbox.settings().is_quiet(self.inbox.shell.desktop.now(), &TimeZone::system()) {
            return Some(now + Duration::from_secs(5));
        }
        let mut burst = match self.burst.take().filter(|burst| burst.held > 0 || now < burst.last_arrival + GAP) {
            None => Burst { last_arrival: now, held: 0, held_until: now, patience: PATIENCE, id: None },
            Some(mut burst) => {
                if fresh.len() > burst.held {
                    burst.last_arrival = now;
                }
                burst.held = fresh.len();
                let due = burst.held_until.min(burst.last_arrival + GAP);
                if now < due {
                    self.burst = Some(burst);
                    return Some(due);
                }
                Burst { patience: (burst.patience * 2).min(15 * PATIENCE), ..burst }
            }
        };
        burst.id = self.show(&open, &fresh, burst.id).await;
        self.burst = Some(Burst { held: 0, held_until: now + burst.patience, ..burst });

        self.unsaved.retain(|target, _| open.contains_key(target));
        self.unsaved.extend(fresh.iter().map(|target| (*target, reminders(&open[target]))));
        let told = self.unsaved.iter().map(|(target, told)| (*target, Some(*told))).collect();
        if self.inbox.store.notified.change(|_| Ok(told)).await.is_ok() {
            self.unsaved.clear();
        }
        None
    }

    /// What this member should hear of, and which of it they have not.
    fn survey(&self) -> (Open, Vec<Target>) {
        let (mut open, mut fresh) = (Open::new(), Vec::new());
        let decided: BTreeSet<_> = self.inbox.store.outbox.all().keys().copied().collect();
        for account in self.inbox.accounts().iter().filter(|account| account.may(Permission::Resolve)) {
            let (me, is_online) = (account.me().member, account.is_online());
            for waiting in account.cache.waiting() {
                let (state, target) = (&waiting.state, Target { organization: account.id, request: waiting.state.id });
                let is_mine = state.notify.as_ref().is_none_or(|notified| notified.contains(&me.email))
                    && !state.approvals.iter().any(|approval| approval.member_id == Some(me.id));
                if is_mine && !decided.contains(&target) {
                    if is_online && self.told(target).is_none_or(|told| told < reminders(&waiting)) {
                        fresh.push(target);
                    }
                    open.insert(target, waiting);
                }
            }
        }
        (open, fresh)
    }

    /// How many reminders a request had had when it was last notified.
    fn told(&self, target: Target) -> Option<usize> {
        self.unsaved.get(&target).copied().or_else(|| self.inbox.store.notified.get(target))
    }

    /// `so_far` is the notification of the burst that these belong to.
    async fn show(&mut self, open: &Open, fresh: &[Target], so_far: Option<u64>) -> Option<u64> {
        let in_summary = self.shown.iter().any(|shown| Some(shown.id) == so_far && shown.is_summary);
        let mut requests = BTreeSet::from_iter(fresh.iter().copied());
        // A reminder takes the place of the request's earlier notification.
        self.close_where(|shown| !shown.is_summary && shown.requests.is_subset(&requests));
        let notification = match fresh {
            [target] if !in_summary => {
                let (target, account) = (*target, self.inbox.account(target.organization).ok()?);
                let request =
                    self.inbox.with_cache(&account, move |cache| cache.get(target.request, None)).await.ok()?;
                let request = request.filter(|request| request.state.status == Status::Pending)?;
                let (now, offset) = (self.inbox.shell.desktop.now(), account.live.lock().clock_offset);
                let when = |at: Time| by_the_clock(Time(at.0 - offset), now, &TimeZone::system());
                let mut notice = Notice::of(&request, self.inbox.settings().notify_arguments == Some(true), when);
                notice.approvable &= crate::outbox::bar_to_approving(&request.state, &account).is_none();
                if self.inbox.accounts().len() > 1 {
                    notice.title = format!("{} · {}", notice.title, account.name());
                }
                single(self.next_id(), target, &request, notice)
            }
            _ => {
                let absorbed = self.shown.iter().filter(|shown| shown.is_summary || Some(shown.id) == so_far);
                requests.extend(absorbed.flat_map(|shown| &shown.requests).filter(|target| open.contains_key(target)));
                self.shown.retain(|shown| Some(shown.id) != so_far);
                self.close_where(|shown| shown.is_summary);
                summary(
                    so_far.unwrap_or_else(|| self.next_id()),
                    requests.iter().map(|target| &*open[target]).collect(),
                )
            }
        };
        let id = notification.id;
        self.inbox.state.lock().notified =
            fresh.first().filter(|_| requests.len() == 1).map(|target| (*target, Instant::now().into()));
        self.shown.push(Shown { id, requests, is_summary: in_summary || fresh.len() > 1 });
        self.inbox.shell.notifier.show(notification);
        Some(id)
    }

    /// Speaks up when a decision has not gone through and no window is there to say so.
    fn warn(&mut self) {
        let outbox: BTreeMap<_, _> = self.inbox.all_outgoing().into_iter().map(|it| (it.target, it)).collect();
        let notifier = &self.inbox.shell.notifier;
        self.warnings.retain(|target, (delivery, id)| {
            let stands = outbox.get(target).is_some_and(|outgoing| outgoing.delivery == *delivery);
            id.iter().filter(|_| !stands).for_each(|id| notifier.close(*id));
            stands
        });
        let news =
            outbox.values().filter(|it| it.delivery != Delivery::Sending && !self.warnings.contains_key(&it.target));
        let news: Vec<_> = news.collect();
        let Some(first) = news.first() else { return };
        let id = (!self.inbox.is_on_screen()).then(|| self.next_id());
        self.warnings.extend(news.iter().map(|outgoing| (outgoing.target, (outgoing.delivery, id))));
        if let Some(id) = id {
            let others = if news.len() > 1 { format!(" and {} more", news.len() - 1) } else { String::new() };
            let place = Place::Request { target: first.target, reject: false };
            self.inbox.shell.notifier.show(reviewable(
                id,
                format!("{}{others}", first.about),
                first.message.clone(),
                place,
            ));
        }
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn close_where(&mut self, is_over: impl Fn(&Shown) -> bool) {
        let notifier = &self.inbox.shell.notifier;
        self.shown.extract_if(.., |shown| is_over(shown)).for_each(|shown| notifier.close(shown.id));
    }
}

/// Their buttons would do nothing once the app has gone.
impl Drop for Herald {
    fn drop(&mut self) {
        self.close_where(|_| true);
        self.warnings.values().filter_map(|(_, id)| *id).for_each(|id| self.inbox.shell.notifier.close(id));
    }
}

/// It stays true however long the notification stays up.
fn by_the_clock(at: Time, now: Time, zone: &TimeZone) -> String {
    let [at, now] = [at, now].map(|time| zone.to_datetime(time.timestamp()));
    at.strftime(if at.date() == now.date() { "at %H:%M" } else { "on %-d %b at %H:%M" }).to_string()
}

fn reminders(waiting: &Waiting) -> usize {
    waiting.state.timeline.iter().filter(|event| event.event == EventKind::Reminded).count()
}

fn reviewable(id: u64, title: String, body: String, place: Place) -> Notification {
    let buttons = vec![Button { label: "Review".into(), press: Press::Open(place.clone()) }];
    Notification { id, title, body, click: Press::Open(place), buttons }
}

fn single(id: u64, target: Target, request: &Request, notice: Notice) -> Notification {
    let state = &request.state;
    let card = |reject| Place::Request { target, reject };
    let mut notification = reviewable(id, notice.title, notice.body, card(false));
    let decide = |label: &str, action, answer| Button {
        label: label.into(),
        press: Press::Decide(target, NewDecision { digest: state.digest, action, reason: None, answer, read_ms: None }),
    };
    // An option that reads like one of our own buttons would decide where the reviewer meant to look.
    let poses = |option: &String| {
        ["review", "reject"].contains(&option.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase().as_str())
    };
    if notice.options.is_empty() || notice.options.iter().any(poses) {
        notification.buttons.push(Button { label: "Reject…".into(), press: Press::Open(card(true)) });
    } else {
        notification
            .buttons
            .extend(notice.options.iter().map(|option| decide(option, Action::Answer, Some(option.clone()))));
    }
    notification.buttons.extend(notice.approvable.then(|| decide("Approve", Action::Approve, None)));
    notification
}

fn summary(id: u64, requests: Vec<&Waiting>) -> Notification {
    let title = format!("{} new request{}", requests.len(), if requests.len() == 1 { "" } else { "s" });
    let agents: BTreeSet<_> = requests.iter().map(|waiting| waiting.glance.agent.to_string()).collect();
    let mut body = format!("From {}", Vec::from_iter(agents.iter().take(3).map(String::as_str)).join(", "));
    if agents.len() > 3 {
        body += &format!(" and {} more", agents.len() - 3);
    }
    match requests.iter().filter(|waiting| waiting.glance.deadline.as_ref().is_some_and(|it| it.proceeds)).count() {
        0 => body += "\nNone of them goes ahead unless someone decides",
        count => body += &format!("\n{count} will go ahead if nobody answers"),
    }
    reviewable(id, title, body, Place::Inbox)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_is_given_in_local_time_with_its_day_unless_that_is_today() {
        let (now, zone) = ("2027-01-04T09:00:00Z".parse().unwrap(), TimeZone::fixed(jiff::tz::offset(2)));
        let worded =
            ["2027-01-04T09:10:59Z", "2027-01-04T23:30:00Z"].map(|at| by_the_clock(at.parse().unwrap(), now, &zone));
        assert_eq!(worded, ["at 11:10", "on 5 Jan at 01:30"]);
    }
}
