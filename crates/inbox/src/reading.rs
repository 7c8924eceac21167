//! The queue, the history and the card. They read the cache, so being offline changes nothing.

use std::{
    cmp::Reverse,
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use sayso_core::{
    card::{Card, Glance, Sheet},
    ids::OrganizationId,
    limits::{NOTE_CHARS, PAGE_ROWS},
    permissions::Permission,
    problem::{Code, at_most},
    request::{Request, RequestFilter, Status},
    time::Time,
};

use crate::{
    Cause, Inbox, Result,
    account::Account,
    api::{Draft, Facets, HistoryFilter, Listed, Opened, Page, QueueFilter, Rows, Target, Undecided},
    cache::{Epoch, Found, Waiting},
    inbox::blocking,
    outbox::bar_to_approving,
};

/// A request that is laid out, so that scrolling through it costs only the rows that are fetched.
pub(crate) struct Laid {
    target: Target,
    epoch: Epoch,
    pub request: Request,
    tree: Arc<Sheet>,
    raw: OnceLock<Sheet>,
}

impl Inbox {
    pub(crate) fn accounts_in(&self, organization: Option<OrganizationId>) -> Vec<Arc<Account>> {
        self.accounts().into_iter().filter(|account| organization.is_none_or(|id| id == account.id)).collect()
    }

    pub(crate) fn pending(&self, target: Target) -> Option<Arc<Waiting>> {
        self.account(target.organization).ok()?.cache.waiting_one(target.request)
    }

    fn listed(&self, organization: OrganizationId, glance: Glance) -> Listed {
        let target = Target { organization, request: glance.id };
        Listed { target, glance, outgoing: self.outgoing(target) }
    }

    pub async fn queue(&self, filter: QueueFilter, offset: usize, limit: usize) -> Result<Page> {
        let mut queue = in_order(&self.accounts_in(filter.organization));
        queue.retain(|(_, waiting)| filter.agent.as_ref().is_none_or(|agent| *agent == waiting.state.agent));
        let rows = queue.iter().skip(offset).take(limit.min(PAGE_ROWS));
        Ok(Page {
            rows: rows.map(|(target, waiting)| self.listed(target.organization, waiting.glance.clone())).collect(),
            total: queue.len(),
            more: false,
            position: filter.locate.and_then(|wanted| queue.iter().position(|(target, _)| *target == wanted)),
        })
    }

    pub async fn history(&self, filter: HistoryFilter, offset: usize, limit: usize) -> Result<Page> {
        let end = offset.saturating_add(limit.min(PAGE_ROWS));
        if filter.status == Some(Status::Allowed) {
            return self.allowed(filter, offset, end).await;
        }
        let mut lists = Vec::new();
        for account in self.accounts_in(filter.organization) {
            let filter = filter.clone();
            let found =
                self.with_cache(&account, move |cache| cache.find(&filter, None, end.saturating_add(1))).await?;
            lists.push((account, found));
        }
        let merged = merge(&lists);
        let wanted: Vec<_> = merged.iter().take(end).skip(offset).collect();
        let mut rows = Vec::new();
        for run in wanted.chunk_by(|one, next| one.0 == next.0) {
            let (account, places) = (&lists[run[0].0].0, Vec::from_iter(run.iter().map(|(_, found)| found.seq)));
            let read = self.with_cache(account, |cache| places.into_iter().map(|seq| cache.glance(seq)).collect());
            let glances: Vec<_> = read.await?;
            rows.extend(glances.into_iter().flatten().map(|(glance, _)| self.listed(account.id, glance)));
        }
        Ok(Page { rows, total: merged.len().min(end), more: merged.len() > end, position: None })
    }

    /// Calls that the policy let through are too many to follow, so they are listed from the server.
    async fn allowed(&self, filter: HistoryFilter, offset: usize, end: usize) -> Result<Page> {
        let mut rows = Vec::new();
        let is_too_old = |at: Time| filter.from.is_some_and(|from| at < from);
        for account in self.accounts_in(filter.organization) {
            let (agent, q, enough) = (filter.agent.clone(), filter.text.clone(), rows.len() + end);
            let mut ask =
                RequestFilter { status: filter.status, agent, q, limit: Some((end + 1).min(PAGE_ROWS)), page: None };
            while filter.decider.is_none() && account.may(Permission::View) && rows.len() <= enough {
                let page = account.client()?.requests(&ask).await?;
                let glances: Vec<_> = page.requests.iter().map(Glance::of).collect();
                ask.page = page.next_page.filter(|_| glances.last().is_none_or(|last| !is_too_old(last.created_at)));
                let is_wanted =
                    |it: &Glance| !is_too_old(it.created_at) && filter.to.is_none_or(|to| it.created_at < to);
                rows.extend(glances.into_iter().filter(is_wanted).map(|glance| self.listed(account.id, glance)));
                if ask.page.is_none() {
                    break;
                }
            }
        }
        rows.sort_by_key(|row| Reverse(row.glance.created_at));
        let (total, more) = (rows.len().min(end), rows.len() > end);
        Ok(Page { rows: rows.into_iter().take(end).skip(offset).collect(), total, more, position: None })
    }

    pub async fn facets(&self, organization: Option<OrganizationId>) -> Result<Facets> {
        let (mut agents, mut deciders) = (BTreeSet::new(), BTreeSet::new());
        for account in self.accounts_in(organization) {
            let facets = self.with_cache(&account, |cache| cache.facets()).await?;
            agents.extend(facets.agents);
            deciders.extend(facets.deciders);
        }
        Ok(Facets { agents: Vec::from_iter(agents), deciders: Vec::from_iter(deciders) })
    }

    /// The request as it now stands. One that the cache lacks, such as an allowed call, comes from the server.
    pub(crate) async fn lay_out(&self, target: Target) -> Result<Arc<Laid>> {
        let account = self.account(target.organization)?;
        let epoch = account.cache.epoch();
        let earlier = self.state.lock().laid.clone().filter(|laid| (laid.target, laid.epoch) == (target, epoch));
        let known = earlier.as_ref().map(|laid| laid.request.state.version);
        let request = match (self.with_cache(&account, move |cache| cache.get(target.request, known)).await?, &earlier)
        {
            (Some(request), _) => request,
            (None, Some(laid)) => return Ok(laid.clone()),
            (None, None) => account.client()?.request(target.request, 0).await?,
        };
        let laid = blocking(move || {
            let same = earlier.filter(|laid| {
                laid.request.sent == request.sent && laid.request.state.withheld == request.state.withheld
            });
            let tree = same.map_or_else(|| Arc::new(Sheet::of(&request)), |laid| laid.tree.clone());
            Ok(Arc::new(Laid { target, epoch, request, tree, raw: OnceLock::new() }))
        })
        .await?;
        if account.cache.epoch() != epoch {
            return Err(Cause::Cancelled.because("what you may read has just changed. Open the request again"));
        }
        self.state.lock().laid = Some(laid.clone());
        Ok(laid)
    }

    pub async fn card(&self, target: Target) -> Result<Opened> {
        let (account, laid) = (self.account(target.organization)?, self.lay_out(target).await?);
        let own = laid.clone();
        let card = blocking(move || Ok(Card::of(&own.request, &own.tree))).await?;
        let (state, outgoing) = (&laid.request.state, self.outgoing(target));
        let may_reject = state.status == Status::Pending && self.may_decide(&account, target);
        let why_not =
            bar_to_approving(state, &account).filter(|_| may_reject && card.question.is_none()).map(String::from);
        if state.status == Status::Pending {
            self.state.lock().seen.insert(target);
        }
        let draft = self.store.drafts.get(target).unwrap_or_default();
        Ok(Opened { target, card, may_reject, may_approve: may_reject && why_not.is_none(), why_not, draft, outgoing })
    }

    fn may_decide(&self, account: &Account, target: Target) -> bool {
        account.may(Permission::Resolve) && self.store.outbox.get(target).is_none_or(|it| it.is_lost())
    }

    pub async fn undecided(&self, targets: Vec<Target>) -> Result<Vec<Undecided>> {
        let undecided = |target: Target| {
            let account = self.account(target.organization).ok().filter(|it| self.may_decide(it, target))?;
            let Waiting { glance, state } = &*account.cache.waiting_one(target.request)?;
            let may_approve = bar_to_approving(state, &account).is_none();
            Some(Undecided { target, digest: state.digest, is_question: glance.is_question, may_approve })
        };
        Ok(targets.into_iter().filter_map(undecided).collect())
    }

    pub async fn rows(&self, target: Target, raw: bool, offset: usize, limit: usize) -> Result<Rows> {
        let laid = self.lay_out(target).await?;
        blocking(move || {
            let sheet = if raw { laid.raw.get_or_init(|| Sheet::raw(&laid.request)) } else { &laid.tree };
            Ok(Rows { rows: sheet.rows(offset..offset.saturating_add(limit.min(PAGE_ROWS))), total: sheet.len() })
        })
        .await
    }

    pub async fn save_draft(&self, target: Target, draft: Draft) -> Result<()> {
        if !self.account(target.organization)?.may(Permission::Resolve) {
            return Err(Code::Forbidden.because("your role does not let you decide requests").into());
        }
        for (field, text) in [("the note", &draft.note), ("the reason", &draft.reason), ("the answer", &draft.answer)] {
            at_most(field, text, NOTE_CHARS)?;
        }
        self.store.drafts.put(target, Some(draft).filter(|draft| *draft != Draft::default())).await
    }
}

/// What is pending: first what will go ahead by itself soonest, then the oldest.
pub(crate) fn in_order(accounts: &[Arc<Account>]) -> Vec<(Target, Arc<Waiting>)> {
    let mut queue = Vec::new();
    for account in accounts {
        let target = |waiting: &Waiting| Target { organization: account.id, request: waiting.state.id };
        queue.extend(account.cache.waiting().into_iter().map(|waiting| (target(&waiting), waiting)));
    }
    queue.sort_by_key(|(_, waiting)| {
        let goes_ahead = waiting.glance.deadline.as_ref().filter(|deadline| deadline.proceeds).and_then(|it| it.at);
        (goes_ahead.unwrap_or(Time(i64::MAX)), waiting.state.created_at)
    });
    queue
}

/// Several accounts' finds as one list, newest first, with the index of each one's account. Each keeps its own order
/// even where its server's clock was set back, so that pages never overlap.
fn merge(lists: &[(Arc<Account>, Vec<Found>)]) -> Vec<(usize, Found)> {
    let mut merged = Vec::new();
    for (index, (_, list)) in lists.iter().enumerate() {
        let mut latest = Time(i64::MAX);
        merged.extend(list.iter().map(|found| {
            latest = latest.min(found.created_at);
            (index, Found { created_at: latest, ..*found })
        }));
    }
    merged.sort_by_key(|(_, found)| Reverse(found.created_at));
    merged
}
