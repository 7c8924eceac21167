//! What should happen, written from the manual. It uses nothing from the product. Times are minutes.

use std::collections::BTreeSet;

pub const ASK_TIMEOUT: u32 = 10;
pub const HOLD_TIMEOUT: u32 = 60;
const CLAIM_WITHIN: u32 = 24 * 60;

/// The one rule of the agent's policy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Run,
    Hold,
    HoldForTwo,
    Deny,
}

#[derive(Debug, Default)]
pub struct Expected {
    pub status: &'static str,
    pub permission: Option<&'static str>,
    pub decider: Option<usize>,
    pub reported: bool,
    impact: u8,
    deadline: Option<u32>,
    proceeds: bool,
    needed: usize,
    approvers: BTreeSet<usize>,
    claimant: Option<usize>,
    permitted_at: u32,
}

pub struct Model {
    pub now: u32,
    pub rule: Rule,
    pub roles: [&'static str; 3],
    pub requests: Vec<Expected>,
}

impl Model {
    pub fn submit(&mut self, impact: u8) {
        let (status, timeout, proceeds) = match (self.rule, impact) {
            (Rule::Deny, _) => ("denied", None, false),
            (Rule::Hold | Rule::HoldForTwo, _) => ("pending", Some(HOLD_TIMEOUT), false),
            (Rule::Run, 90..) => ("pending", None, false),
            (Rule::Run, 70..) => ("pending", Some(ASK_TIMEOUT), true),
            (Rule::Run, _) => ("allowed", None, false),
        };
        let (deadline, needed) =
            (timeout.map(|timeout| self.now + timeout), if self.rule == Rule::HoldForTwo { 2 } else { 1 });
        self.requests.push(Expected {
            status,
            impact,
            deadline,
            proceeds,
            needed,
            permitted_at: self.now,
            ..Expected::default()
        });
    }

    /// Returns whether the decision is accepted.
    pub fn decide(&mut self, request: usize, member: usize, approves: bool) -> bool {
        let (request, may_decide) = (&mut self.requests[request], |member: &usize| self.roles[*member] == "reviewer");
        if !may_decide(&member) {
            return false;
        }
        match (request.status, approves) {
            ("pending" | "approved", true) if request.approvers.contains(&member) => {}
            ("rejected", false) if request.decider == Some(member) => {}
            ("pending", false) => (request.status, request.decider) = ("rejected", Some(member)),
            ("pending", true) => {
                request.approvers.retain(may_decide);
                request.approvers.insert(member);
                if request.approvers.len() == request.needed {
                    request.permit("approved", self.now);
                    request.decider = Some(member);
                }
            }
            _ => return false,
        }
        true
    }

    pub fn withdraw(&mut self, request: usize) {
        let request = &mut self.requests[request];
        if request.status == "pending" {
            request.status = "withdrawn";
        } else if request.permission == Some("unclaimed") {
            request.permission = Some("void");
        }
    }

    /// Returns whether the claimant may run the call.
    pub fn claim(&mut self, request: usize, claimant: usize) -> bool {
        let request = &mut self.requests[request];
        if request.permission == Some("unclaimed") || request.status == "allowed" && request.permission.is_none() {
            let stands = match request.status {
                "approved" => self.rule != Rule::Deny,
                _ => self.rule == Rule::Run && request.impact < 90 && self.now < request.permitted_at + CLAIM_WITHIN,
            };
            request.permission = Some(if stands { "claimed" } else { "void" });
            request.claimant = stands.then_some(claimant);
        }
        request.claimant == Some(claimant) && !request.reported
    }

    /// Middle-band requests start their wait again if the server was not `awake` meanwhile.
    pub fn advance(&mut self, minutes: u32, awake: bool) {
        self.now += minutes;
        for request in &mut self.requests {
            if request.proceeds && !awake {
                request.deadline = Some(self.now + ASK_TIMEOUT);
            }
            match request.deadline.filter(|deadline| request.status == "pending" && *deadline <= self.now) {
                Some(deadline) if request.proceeds => request.permit("proceeded", deadline),
                Some(_) => request.status = "expired",
                None => {}
            }
            if request.permission == Some("unclaimed") && request.permitted_at + CLAIM_WITHIN <= self.now {
                request.permission = Some("void");
            }
        }
    }
}

impl Expected {
    fn permit(&mut self, status: &'static str, at: u32) {
        (self.status, self.permission, self.permitted_at) = (status, Some("unclaimed"), at);
    }
}
