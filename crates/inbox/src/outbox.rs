//! Decisions, from the click until the server has confirmed them. None is shown as done before that, or lost silently.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration as StdDuration,
};

use futures_util::{StreamExt, stream};
use sayso_client::Backoff;
use sayso_core::{
    card::{Glance, Standing},
    ids::{MemberId, OrganizationId},
    limits::NOTE_CHARS,
    permissions::Permission,
    problem::{Code, at_most},
    request::{Action, Decision, NewDecision, Request, State, Status},
    time::{Duration, Time},
};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{
    Cause, Failure, Inbox, Result,
    account::Account,
    api::{Connection, Decided, Delivery, Outgoing, Target},
    inbox::next_change,
};

/// An approval or answer that is older is not sent unasked: the reviewer may no longer mean it.
const FRESH_FOR: Duration = Duration::minutes(5);
/// How many decisions are on their way at a time.
const AT_ONCE: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Unsent {
    decision: NewDecision,
    about: String,
    /// When it was made, or last confirmed.
    at: Time,
    stale: bool,
    /// Whether it has been sent with no reply, and so may have arrived.
    tried: bool,
    /// Why it did not count.
    lost: Option<String>,
    /// Set and read only inside a change of the outbox, so that it is never both sent and taken back.
    #[serde(skip)]
    in_flight: Arc<AtomicBool>,
}

impl PartialEq for Unsent {
    fn eq(&self, other: &Self) -> bool {
        (&self.decision, self.at, self.stale, self.tried, &self.lost)
            == (&other.decision, other.at, other.stale, other.tried, &other.lost)
    }
}

impl Unsent {
    pub fn is_lost(&self) -> bool {
        self.lost.is_some()
    }

    fn noun(&self) -> &'static str {
        match self.decision.action {
            Action::Approve => "approval",
            Action::Reject => "rejection",
            Action::Answer => "answer",
        }
    }

    fn is_too_old(&self, now: Time) -> bool {
        // A clock that has been set back hides the age.
        self.decision.action != Action::Reject && (now - self.at).0.abs() > FRESH_FOR.0
    }

    fn has_arrived(&self, state: &State, member: MemberId) -> bool {
        let answer = |answer: &Option<String>| answer.as_deref().map(|answer| answer.trim().to_lowercase());
        let is_this = |made: &Decision| {
            (made.member_id, made.action) == (Some(member), Some(self.decision.action))
                && answer(&made.answer) == answer(&self.decision.answer)
        };
        state.decision.iter().chain(&state.approvals).any(is_this)
    }

    fn losing(&self, why: &str) -> Self {
        let lost = format!("Your {} did not count. {}", self.noun(), crate::failure::sentence(why));
        Self { lost: Some(lost), ..self.clone() }
    }

    fn describe(&self, target: Target, connection: Option<Connection>) -> Outgoing {
        let noun = self.noun();
        let (delivery, message) = match (&self.lost, connection) {
            (Some(lost), _) => (Delivery::Lost, lost.clone()),
            _ if self.stale => (
                Delivery::NeedsConfirming,
                format!("Your {noun} could not be sent within five minutes. Do you still mean it?"),
            ),
            (_, Some(Connection::Online)) if !self.tried => (Delivery::Sending, format!("Sending your {noun}…")),
            _ if self.tried => {
                (Delivery::NotSent, format!("Not sent yet, or the reply was lost. Sayso will send your {noun} again."))
            }
            _ => (Delivery::NotSent, format!("Not sent yet. Your {noun} goes out when the server can be reached.")),
        };
        let NewDecision { action, reason, answer, .. } = self.decision.clone();
        Outgoing { target, about: self.about.clone(), action, reason, answer, at: self.at, delivery, message }
    }
}

/// Why a member who may decide cannot approve this request.
pub(crate) fn bar_to_approving(state: &State, account: &Account) -> Option<&'static str> {
    let me = account.me().member;
    if state.approvals.iter().any(|approval| approval.member_id == Some(me.id)) {
        return Some("You have approved it. It waits for someone else to approve it too.");
    }
    (state.barred == Some(me.email)).then_some("You asked for this, so someone else must approve it.")
}

impl Inbox {
    pub(crate) fn outgoing(&self, target: Target) -> Option<Outgoing> {
        let unsent = self.store.outbox.get(target)?;
        Some(unsent.describe(target, self.account(target.organization).ok().map(|account| account.connection())))
    }

    pub(crate) fn all_outgoing(&self) -> Vec<Outgoing> {
        let targets: Vec<_> = self.store.outbox.all().keys().copied().collect();
        targets.into_iter().filter_map(|target| self.outgoing(target)).collect()
    }

    pub async fn decide(&self, decisions: Vec<Decided>) -> Result<()> {
        let is_unread =
            |it: &Decided| it.decision.action != Action::Reject && !self.state.lock().seen.contains(&it.target);
        let is_pending = |it: &Decided| self.pending(it.target).is_some();
        if decisions.iter().any(|it| is_unread(it) && is_pending(it)) {
            return Err(Failure::invalid("open each request before you approve or answer it"));
        }
        self.enqueue(decisions).await
    }

    pub(crate) async fn enqueue(&self, decisions: Vec<Decided>) -> Result<()> {
        let mut edits = Vec::new();
        for Decided { target, decision } in decisions {
            edits.push((target, Some(self.admit(target, decision).await?)));
        }
        let queued = self.store.outbox.change(move |outbox| {
            match edits.iter().any(|(target, _)| outbox.get(target).is_some_and(|earlier| !earlier.is_lost())) {
                true => Err(Failure::invalid("you have already decided this. Take that back to decide otherwise")),
                false => Ok(edits),
            }
        });
        queued.await?;
        self.revised();
        Ok(())
    }

    /// Refuses now what the server would refuse later, when the reviewer may have gone.
    async fn admit(&self, target: Target, decision: NewDecision) -> Result<Unsent> {
        let account = self.account(target.organization)?;
        if !account.may(Permission::Resolve) {
            return Err(Code::Forbidden.because("your role does not let you decide requests").into());
        }
        let (glance, state) = match self.pending(target) {
            Some(waiting) => (waiting.glance.clone(), waiting.state.clone()),
            // It has just ended. The outbox will say how, and the others that were decided with it go ahead.
            None => self.lay_out(target).await.map(|laid| (Glance::of(&laid.request), laid.request.state.clone()))?,
        };
        if decision.digest != state.digest {
            return Err(Code::DigestMismatch.because("this is not the request that was shown. Read it again").into());
        }
        let is_blank = |text: &Option<String>| text.as_deref().is_none_or(|text| text.trim().is_empty());
        let refusal = match decision.action {
            Action::Reject => {
                is_blank(&decision.reason).then_some("a rejection needs a reason, which the agent will get")
            }
            Action::Answer if !glance.is_question => Some("this is an action: approve it or reject it"),
            Action::Answer => is_blank(&decision.answer).then_some("the answer is empty"),
            Action::Approve if glance.is_question => Some("this is a question: answer it or reject it"),
            Action::Approve => bar_to_approving(&state, &account),
        };
        refusal.map_or(Ok(()), |refusal| Err(Failure::invalid(refusal)))?;
        at_most("the reason", decision.reason.as_deref().unwrap_or_default(), NOTE_CHARS)?;
        at_most("the answer", decision.answer.as_deref().unwrap_or_default(), NOTE_CHARS)?;
        let (about, at) = (format!("{} · {}", glance.agent, glance.heading), self.shell.desktop.now());
        Ok(Unsent { decision, about, at, stale: false, tried: false, lost: None, in_flight: Arc::default() })
    }

    pub async fn take_back(&self, target: Target) -> Result<()> {
        let before = self.store.outbox.get(target);
        let taken = self.store.outbox.change(move |outbox| match outbox.get(&target) {
            Some(unsent) if unsent.in_flight.load(Ordering::SeqCst) => {
                Err(Failure::invalid("it is on its way to the server, so it cannot be taken back just now"))
            }
            Some(_) => Ok(vec![(target, None)]),
            None => Err(Code::AlreadyResolved.because("it has already been sent").into()),
        });
        taken.await?;
        if let Some(unsent) = before.filter(|unsent| unsent.tried && !unsent.is_lost()) {
            let (noun, about) = (unsent.noun(), unsent.about);
            let message = format!(
                "your {noun} of “{about}” will not be sent again, but an earlier try may have arrived. \
                 Its card will say so once the server can be reached"
            );
            self.notice(&format!("taken back {}", target.request), Some(Cause::Unreachable.because(message)), false);
        }
        self.revised();
        Ok(())
    }

    pub async fn confirm(&self, target: Target) -> Result<()> {
        let at = self.shell.desktop.now();
        self.amend(target, move |unsent| Some(Unsent { at, stale: false, ..unsent.clone() })).await
    }

    /// Replaces or removes an entry, unless it has been taken back.
    async fn amend(
        &self,
        target: Target,
        amend: impl FnOnce(&Unsent) -> Option<Unsent> + Send + 'static,
    ) -> Result<()> {
        self.store
            .outbox
            .change(move |outbox| Ok(Vec::from_iter(outbox.get(&target).map(|it| (target, amend(it))))))
            .await?;
        self.revised();
        Ok(())
    }

    fn unsent(&self, organization: OrganizationId) -> Vec<(Target, Unsent)> {
        let outbox = self.store.outbox.all();
        let own = outbox.iter().filter(|(target, unsent)| target.organization == organization && !unsent.is_lost());
        own.map(|(target, unsent)| (*target, unsent.clone())).collect()
    }

    pub(crate) async fn lose_unsent(&self, organization: OrganizationId, because: &str) -> Result<()> {
        for (target, _) in self.unsent(organization) {
            let why = format!("{because} before it could be sent");
            self.amend(target, move |unsent| Some(unsent.losing(&why))).await?;
        }
        Ok(())
    }

    pub(crate) async fn keep_sending(self, account: Arc<Account>) {
        let (mut changes, mut backoff) = (self.watch(), Backoff::default());
        loop {
            let unsent = self.unsent(account.id);
            // While anything waits, its age is watched.
            let due = unsent.iter().any(|(_, it)| !it.stale).then(|| Instant::now() + StdDuration::from_secs(1));
            let tending = stream::iter(unsent).map(|(target, unsent)| self.tend(&account, target, unsent));
            let tended: Vec<_> = tending.buffer_unordered(AT_ONCE).collect().await;
            if tended.iter().any(Result::is_err) {
                tokio::time::sleep(backoff.next_pause()).await;
            } else {
                backoff = Backoff::default();
            }
            next_change(&mut changes, due).await;
        }
    }

    async fn tend(&self, account: &Arc<Account>, target: Target, unsent: Unsent) -> Result<()> {
        let member = account.me().member.id;
        if self.pending(target).is_none_or(|waiting| unsent.has_arrived(&waiting.state, member))
            && let Some(request) = self.with_cache(account, move |cache| cache.get(target.request, None)).await?
            && (request.state.status != Status::Pending || unsent.has_arrived(&request.state, member))
        {
            return self.settle(target, member, request).await;
        }
        if unsent.stale {
            return Ok(());
        }
        if unsent.is_too_old(self.shell.desktop.now()) {
            return self.amend(target, |unsent| Some(Unsent { stale: true, ..unsent.clone() })).await;
        }
        if !account.is_online() {
            return Ok(());
        }
        let (flight, expected) = (Flight(unsent.in_flight.clone()), unsent.in_flight.clone());
        let take_off = self.store.outbox.change(move |outbox| {
            let still_there =
                outbox.get(&target).is_some_and(|it| Arc::ptr_eq(&it.in_flight, &expected) && !it.is_lost());
            expected.store(still_there, Ordering::SeqCst);
            Ok(Vec::new())
        });
        take_off.await?;
        if flight.0.load(Ordering::SeqCst) { self.send(account, target, &unsent.decision).await } else { Ok(()) }
    }

    async fn send(&self, account: &Arc<Account>, target: Target, decision: &NewDecision) -> Result<()> {
        let (client, epoch) = (account.client()?.with_retries(0), account.cache.epoch());
        let request = match client.decide(target.request, decision).await {
            Ok(request) => request,
            Err(error) if error.code() == Some(Code::AlreadyResolved) => client.request(target.request, 0).await?,
            Err(error) if error.is_transient() || matches!(error.code(), None | Some(Code::Unauthorized)) => {
                self.amend(target, |unsent| Some(Unsent { tried: true, ..unsent.clone() })).await?;
                return Err(error.into());
            }
            Err(refusal) => return self.amend(target, move |unsent| Some(unsent.losing(&refusal.to_string()))).await,
        };
        // The cache first, or the card would look undecided for a moment.
        self.ingest(account, epoch, vec![request.clone()], |_| ()).await?;
        self.settle(target, account.me().member.id, request).await
    }

    /// Ends an entry by what the server says of its request.
    async fn settle(&self, target: Target, member: MemberId, request: Request) -> Result<()> {
        let how = Standing::of(&request).sentence.to_string();
        self.amend(target, move |unsent| (!unsent.has_arrived(&request.state, member)).then(|| unsent.losing(&how)))
            .await
    }
}

/// Marks an entry as no longer on its way, however the attempt ends.
struct Flight(Arc<AtomicBool>);

impl Drop for Flight {
    fn drop(&mut self) {
        self.0.store(false, Ordering::SeqCst);
    }
}
