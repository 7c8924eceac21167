//! Who hears of a request, and the checks that keep every request within someone's reach.

use crate::{
    agents::Route,
    members::{Member, tidy_email, tidy_group},
    problem::Problem,
    time::{Duration, Time},
};

/// Who is notified at first, and who after escalation. `None` is everyone who may decide.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Audience {
    pub first: Option<Vec<String>>,
    pub rest: Option<Vec<String>>,
}

/// What a request asks of its reviewers.
#[derive(Clone, Copy, Debug)]
pub struct Quorum<'a> {
    pub approvals: u8,
    pub barred: Option<&'a str>,
}

impl Quorum<'_> {
    fn is_met_by<'m>(self, members: impl Iterator<Item = &'m Member>) -> bool {
        members
            .filter(|member| self.barred != Some(&member.email))
            .nth(self.approvals.saturating_sub(1).into())
            .is_some()
    }
}

fn is_present(member: &Member, now: Time) -> bool {
    member.away_until.is_none_or(|until| until <= now)
}

fn is_named(member: &Member, name: &String) -> bool {
    member.email == *name || member.groups.contains(name)
}

impl Route {
    pub const ESCALATE_AFTER: Duration = Duration::minutes(5);

    /// The route with its names as they are stored.
    pub fn tidy(self) -> Result<Self, Problem> {
        let name = |name: &String| if name.contains('@') { tidy_email(name) } else { tidy_group(name) };
        let first = self.first.filter(|first| !first.is_empty());
        Ok(Self {
            group: self.group.as_deref().map(tidy_group).transpose()?,
            first: first.map(|first| first.iter().map(name).collect()).transpose()?,
            ..self
        })
    }

    pub fn deciders<'m>(&self, members: &'m [Member]) -> impl Iterator<Item = &'m Member> + Clone {
        members.iter().filter(|member| member.decides_for(self.group.as_deref()))
    }

    /// Refuses a route in which some name reaches nobody.
    pub fn check(&self, members: &[Member]) -> Result<(), Problem> {
        for name in self.group.iter().chain(self.first.iter().flatten()) {
            if !self.deciders(members).any(|member| is_named(member, name)) {
                return Err(Problem::invalid(format!(
                    "{name:?} reaches nobody: no member with that email or group may decide this agent's requests"
                )));
            }
        }
        Ok(())
    }

    /// Says why there would be too few people to approve, if there would be.
    pub fn shortfall(&self, members: &[Member], approvals: u8, bar_requester: bool) -> Option<String> {
        let needed = usize::from(approvals.max(1)) + usize::from(bar_requester);
        let there = self.deciders(members).take(needed).count();
        let barring = if bar_requester { ", as the one who asked is barred" } else { "" };
        (there < needed)
            .then(|| format!("it takes {needed} members who may decide{barring}, and there would be {there}"))
    }

    /// Leaves out those who are away, and starts with the first reviewers, as long as enough people remain.
    pub fn audience(&self, members: &[Member], quorum: Quorum<'_>, now: Time) -> Audience {
        let everyone = self.deciders(members);
        let present = everyone.clone().filter(|member| is_present(member, now));
        let first = present.clone().filter(|member| self.first.iter().flatten().any(|name| is_named(member, name)));
        let narrowed = |some: Vec<&Member>| {
            (some.len() < everyone.clone().count() && quorum.is_met_by(some.iter().copied()))
                .then(|| some.iter().map(|member| member.email.clone()).collect())
        };
        let rest = narrowed(present.collect());
        let first_is_everyone = first.clone().count() == everyone.clone().count();
        Audience { first: narrowed(first.collect()).or_else(|| rest.clone().filter(|_| !first_is_everyone)), rest }
    }

    /// Whether enough of those who were notified are still there to decide.
    pub fn still_reaches(&self, notified: &[String], members: &[Member], quorum: Quorum<'_>, now: Time) -> bool {
        quorum.is_met_by(
            self.deciders(members).filter(|member| is_present(member, now) && notified.contains(&member.email)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ids::MemberId, permissions::Role};

    fn team(away: &[&str]) -> Vec<Member> {
        let member = |(email, role, group): (&str, Role, &str)| Member {
            id: MemberId(0),
            email: email.into(),
            role,
            groups: vec![group.into()],
            away_until: away.contains(&email).then_some(Time(10)),
            created_at: Time(0),
        };
        [
            ("a@x", Role::Admin, "it"),
            ("b@x", Role::Reviewer, "pay"),
            ("c@x", Role::Reviewer, "ops"),
            ("d@x", Role::Auditor, "law"),
        ]
        .map(member)
        .into()
    }

    fn check(first: &[&str], away: &[&str], approvals: u8, expected: &str) {
        let route = Route { first: Some(first.iter().map(|name| name.to_string()).collect()), ..Route::default() };
        let audience = route.audience(&team(away), Quorum { approvals, barred: None }, Time(0));
        let names = |list: Option<Vec<String>>| list.map_or("everyone".into(), |list| list.join(" "));
        assert_eq!(format!("{}, then {}", names(audience.first), names(audience.rest)), expected);
    }

    #[test]
    fn the_audience_narrows_only_while_enough_people_remain() {
        check(&[], &[], 1, "everyone, then everyone");
        check(&["pay"], &[], 1, "b@x, then everyone");
        check(&["pay"], &["b@x"], 1, "a@x c@x, then a@x c@x");
        check(&["pay"], &[], 2, "everyone, then everyone");
        check(&[], &["a@x", "b@x", "c@x"], 1, "everyone, then everyone");
    }

    #[test]
    fn a_route_that_reaches_nobody_is_refused() {
        let limited = |group: &str, first: &str| {
            Route { group: Some(group.into()), first: Some(vec![first.into()]), ..Route::default() }.check(&team(&[]))
        };
        assert!(limited("pay", "a@x").is_ok());
        assert!(limited("law", "a@x").unwrap_err().detail.contains("\"law\" reaches nobody"));
        assert!(limited("pay", "c@x").unwrap_err().detail.contains("\"c@x\" reaches nobody"));
    }
}
