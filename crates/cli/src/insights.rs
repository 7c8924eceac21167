//! `sayso insights`: whether approvals are working.

use sayso_client::Client;
use sayso_core::insights::{Counts, Insights, InsightsFilter, ToolCounts};

use crate::output::{Output, Page, local};

#[derive(clap::Args)]
pub struct Options {
    /// How many days to cover, today included
    #[arg(long, default_value_t = 30)]
    days: u16,
    /// Only this agent's requests
    #[arg(long)]
    agent: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Options {
    pub async fn run(self, client: &Client) -> anyhow::Result<()> {
        let utc_offset = i16::try_from(jiff::ZonedDateTime::now().offset().seconds() / 60).ok();
        let insights =
            client.insights(&InsightsFilter { days: Some(self.days), agent: self.agent, utc_offset }).await?;
        self.output.show(&insights, |page| describe(page, &insights))
    }
}

fn describe(page: &mut Page, insights: &Insights) {
    let Insights { totals, time_to_decide, haste, .. } = insights;
    let Counts { allowed, denied, pending, approved, rejected, answered, proceeded, expired, withdrawn, interruptions } =
        totals;
    page.heading(format!("Requests since {}", local(insights.from)));
    page.fields([
        ("Settled by policy", format!("{allowed} allowed, {denied} denied")),
        ("Interruptions", format!("{interruptions}, of which {pending} pending and {withdrawn} withdrawn")),
        ("Decided by people", format!("{approved} approved, {rejected} rejected, {answered} answered")),
        ("Nobody answered", format!("{proceeded} proceeded, {expired} expired")),
        (
            "Over time",
            sparkline(&insights.periods.iter().map(|period| period.counts.interruptions).collect::<Vec<_>>()),
        ),
    ]);

    page.heading("Time to decide");
    if let Some((median, p90)) = time_to_decide.median_ms.zip(time_to_decide.p90_ms) {
        page.line(format!("Half within {}, and nine in ten within {}.", rounded_up(median), rounded_up(p90)));
    }
    let bars = time_to_decide.histogram.iter().filter(|_| time_to_decide.decided > 0).map(|bar| {
        [
            bar.label.clone(),
            bar.count.to_string(),
            "█".repeat((bar.count * 40).div_ceil(time_to_decide.decided) as usize),
        ]
    });
    page.table(["within", "decisions", ""], bars, "Nobody has decided anything yet.");

    let row = |it: &ToolCounts, counts: [u64; 3]| {
        let [first, second, third] = counts.map(|count| count.to_string());
        [it.agent.clone(), it.tool.as_deref().unwrap_or("(no tool)").into(), first, second, third]
    };
    page.heading("The noisiest tools");
    let rows =
        insights.noisiest.iter().map(|it| row(it, [it.counts.interruptions, it.counts.approved, it.counts.rejected]));
    page.table(["agent", "tool", "asked", "approved", "rejected"], rows, "None.");
    page.heading("Left unanswered");
    let rows =
        insights.unanswered.iter().map(|it| row(it, [it.counts.interruptions, it.counts.proceeded, it.counts.expired]));
    page.table(["agent", "tool", "asked", "proceeded", "expired"], rows, "None.");

    page.heading(format!(
        "Approved in under {:.1}s: {} of {}",
        f64::from(haste.under_ms) / 1000.0,
        haste.hasty,
        haste.timed
    ));
    let rows = haste.members.iter().map(|it| [it.email.clone(), it.hasty.to_string(), it.timed.to_string()]);
    page.table(["member", "hasty", "approvals"], rows, "None.");
}

fn rounded_up(milliseconds: u64) -> String {
    format!("{:#}", jiff::SignedDuration::from_secs(milliseconds.div_ceil(1000) as i64))
}

fn sparkline(counts: &[u64]) -> String {
    const HEIGHTS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let most = counts.iter().copied().max().unwrap_or(0).max(1);
    counts.iter().map(|count| HEIGHTS[(count * 8).div_ceil(most) as usize]).collect()
}
