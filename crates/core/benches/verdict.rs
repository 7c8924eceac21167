//! Times a verdict on a call that has not been parsed before.

use std::{error::Error, hint::black_box, sync::Arc, time::Instant};

use sayso_core::policy::{Call, Category, Compiled, Facts, verdict};
use serde_json::{Value, json};

const SAMPLES: usize = 201;
const CALLS_PER_SAMPLE: u32 = 50;

fn main() -> Result<(), Box<dyn Error>> {
    let names = |n| json!({"tool": format!("tool_{n}"), "mode": "run"});
    let globs = |n| json!({"tool": format!("*_{n}_*"), "mode": "hold"});
    let commands = |n| json!({"tool": "Bash", "command": format!("git task{n} *"), "mode": if n % 4 == 0 { "hold" } else { "run" }});
    let paths = |n| json!({"tool": "Edit", "path": if n % 2 == 0 { format!("./dir{n}/**") } else { format!("**/*.x{n}") }, "mode": "run"});
    let conditions = |n| json!({"tool": "refund", "when": format!("arguments.account == {n} && arguments.amount <= 50"), "mode": "run"});
    let kinds: [&dyn Fn(usize) -> Value; 5] = [&names, &globs, &commands, &paths, &conditions];
    let mixed = |n: usize| kinds[n % 5](n);

    let line = json!({"tool": "Bash", "arguments": {"command": "git task7 --all 2>&1 | git task17 -n 20"}});
    let edit = json!({"tool": "Edit", "context": {"project": "/app", "paths": ["/app/dir8/src/main.rs"]}});
    let refund = json!({"tool": "refund", "arguments": {"account": 9, "amount": 10.5}});
    time("5 rules", 5, &names, json!({"tool": "tool_3"}))?;
    time("1,000 tool names", 1000, &names, json!({"tool": "tool_3"}))?;
    time("1,000 tool globs", 1000, &globs, json!({"tool": "send_3_emails"}))?;
    time("1,000 mixed rules, a pipeline", 1000, &mixed, line.clone())?;
    time("1,000 commands for one tool", 1000, &commands, line)?;
    time("1,000 paths for one tool", 1000, &paths, edit)?;
    time("1,000 conditions for one tool", 1000, &conditions, refund)
}

fn time(name: &str, count: usize, rule: &dyn Fn(usize) -> Value, sent: Value) -> Result<(), Box<dyn Error>> {
    let policy = Compiled::new(serde_json::from_value(json!({"rules": Vec::from_iter((0..count).map(rule))}))?)?;
    let sent = serde_json::from_str(&sent.to_string())?;
    let known = Category::suggested();
    let facts = Facts { known_categories: &known, ..Facts::default() };
    let judge = || verdict(&policy, None, &Call::new(Arc::clone(black_box(&sent))), &facts);
    let mut samples = [(); SAMPLES].map(|()| {
        let start = Instant::now();
        (0..CALLS_PER_SAMPLE).for_each(|_| drop(black_box(judge())));
        start.elapsed() / CALLS_PER_SAMPLE
    });
    samples.sort_unstable();
    println!("verdict, {name}: median {:.2?} ({})", samples[SAMPLES / 2], judge().status);
    Ok(())
}
