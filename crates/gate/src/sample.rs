//! The sample agent. It closes a support ticket for a small shop, whose books are files in a scratch folder. It has no
//! model, but it really waits for each decision and really does what was approved.

use std::{fs, future::pending, io, path::Path};

use sayso_client::Profile;
use sayso_core::{
    arguments::Arguments,
    policy::{Mode, Policy, Rule},
    request::{Impact, Question, RunResult, Source, SourceKind, Submission},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::{Error, Gate, Passage, Place, Result};

pub const NAME: &str = "sample-agent";

/// How a line starts that only says that a request is waiting.
pub const WAITING: &str = "Waiting for you: ";

const FILES: [(&str, &str); 4] = [
    ("payments.csv", "order,amount\n9007199254740993,10.50\n9007199254740993,10.50\n9007199254740994,24.00\n"),
    ("refunds.csv", "order,amount\n"),
    ("checkout.toml", "[payments]\ncurrency = \"EUR\"\nretries = 3\nidempotency_keys = false\ntimeout = \"4s\"\n"),
    ("retry-queue.log", "9007199254740993 timed out, retrying\n"),
];

/// The policy to create the agent with. Reading runs freely; the rest is judged by its category and impact.
pub fn policy() -> Policy {
    Policy { rules: vec![Rule { tool: "read_file".into(), mode: Mode::Run, ..Rule::default() }], ..Policy::default() }
}

/// Runs the agent to its end, handing each line that it says to `say`. If this is dropped, the request that was
/// waiting leaves the queue when its lease ends.
pub async fn run(url: &str, key: &str, say: impl Fn(&str) + Send + Sync) -> Result<()> {
    let gate = Gate::new(&Profile { url: url.parse()?, token: key.into() })?;
    let scratch = tempfile::Builder::new().prefix("sayso-sample-").tempdir().map_err(Error::cannot("make a folder"))?;
    let shop = scratch.path().join("shop");
    fs::create_dir(&shop)
        .and_then(|()| FILES.iter().try_for_each(|(name, text)| fs::write(shop.join(name), text)))
        .map_err(Error::cannot("write the sample's files"))?;
    say(&format!("A customer was billed twice. I am working in {}.", shop.display()));

    let agent = Agent { gate, place: Place::at(&shop), say };
    agent.act(look(), r#"{"path": "payments.csv"}"#, read_file).await?;
    let arguments = r#"{"order": 9007199254740993, "amount": 10.50, "currency": "EUR"}"#;
    agent.act(refund(), arguments, issue_refund).await?;
    let arguments = r#"{
        "path": "checkout.toml",
        "old_string": "currency = \"EUR\"\nretries = 3\nidempotency_keys = false\ntimeout = \"4s\"",
        "new_string": "currency = \"EUR\"\nretries = 1\nidempotency_keys = true\ntimeout = \"4s\""
    }"#;
    agent.act(edit(), arguments, edit_file).await?;
    agent.act(delete(), r#"{"path": "retry-queue.log"}"#, delete_file).await?;
    agent.ask(question()).await?;
    (agent.say)("That is all. The scratch folder is removed, and each step is on the record.");
    Ok(())
}

struct Agent<S> {
    gate: Gate,
    place: Place,
    say: S,
}

impl<S: Fn(&str)> Agent<S> {
    async fn pass(&self, submission: Submission) -> Result<Passage> {
        let mut submission = self.place.locate(submission)?;
        submission.requested_by = Some("ana@example.com".into());
        submission.source = Some(Source {
            kind: SourceKind::Chat,
            id: Some("ticket-81".into()),
            url: None,
            excerpt: Some("I was billed twice for the same order. Can you sort it out?".into()),
        });
        let heading = submission.heading().to_owned();
        let passage = self.gate.pass(submission, |_| (self.say)(&format!("{WAITING}{heading}")), pending()).await?;
        (self.say)(&passage.ruling.message);
        Ok(passage)
    }

    async fn act<T: DeserializeOwned>(
        &self,
        about: Submission,
        arguments: &str,
        tool: fn(&Path, T) -> io::Result<String>,
    ) -> Result<()> {
        let Passage { ticket, ruling } =
            self.pass(Submission { arguments: Some(Arguments::parse(arguments)?), ..about }).await?;
        let Some(approved) = ruling.arguments.filter(|_| ruling.run) else { return Ok(()) };
        let approved = serde_json::from_str(approved.text()).map_err(|_| Error::Contradiction)?;
        let (result, text) = match tool(self.place.cwd(), approved) {
            Ok(text) => (RunResult::Succeeded, text),
            Err(error) => (RunResult::Failed, format!("That failed: {error}")),
        };
        (self.say)(&text);
        self.gate.report(&ticket, result, &text).await
    }

    async fn ask(&self, question: Submission) -> Result<()> {
        if let Some(answer) = self.pass(question).await?.ruling.answer {
            let note = self.place.cwd().join("next-step.txt");
            fs::write(note, &answer).map_err(Error::cannot("write next-step.txt"))?;
            (self.say)(&format!("Wrote \"{answer}\" to next-step.txt."));
        }
        Ok(())
    }
}

fn action(tool: &str, title: &str, summary: &str, impact: u8, category: Option<&str>) -> Submission {
    Submission {
        tool: Some(tool.into()),
        title: Some(title.into()),
        summary: Some(summary.into()),
        impact: Some(Impact(impact)),
        categories: category.and_then(|name| name.parse().ok()).map(|category| vec![category]),
        ..Submission::default()
    }
}

fn look() -> Submission {
    action("read_file", "Read the payments", "Changes nothing.", 5, None)
}

fn refund() -> Submission {
    let summary = "Returns the second payment to the customer's card.";
    Submission {
        details: Some("The order was charged **twice** within four seconds, after the first attempt timed out.".into()),
        ..action("issue_refund", "Refund a duplicate charge", summary, 75, Some("spending"))
    }
}

fn edit() -> Submission {
    action("edit_file", "Stop checkout from charging twice", "Makes a retried payment count once.", 72, None)
}

fn delete() -> Submission {
    let summary = "Removes the log of stuck payments. It has no backup.";
    action("delete_file", "Delete the retry queue", summary, 92, Some("deletion"))
}

fn question() -> Submission {
    let options = ["Send an apology now", "Add a 10% voucher", "Wait for their reply"].map(String::from);
    Submission {
        title: Some("What should the customer hear from us?".into()),
        summary: Some("They wrote in this morning and have had no reply yet.".into()),
        question: Some(Question {
            fallback: Some(options[2].clone()),
            options: Some(options.into()),
            allow_text: Some(true),
        }),
        ..Submission::default()
    }
}

#[derive(Deserialize)]
struct File {
    path: String,
}

#[derive(Deserialize)]
struct Refund {
    order: Box<RawValue>,
    amount: Box<RawValue>,
}

#[derive(Deserialize)]
struct Edit {
    path: String,
    old_string: String,
    new_string: String,
}

/// The shop's file of that name. Whatever a server sends back, the sample touches nothing else.
fn file(shop: &Path, name: &str) -> io::Result<std::path::PathBuf> {
    FILES.iter().find(|(known, _)| *known == name).map(|_| shop.join(name)).ok_or(io::ErrorKind::NotFound.into())
}

fn read_file(shop: &Path, File { path }: File) -> io::Result<String> {
    let payments = fs::read_to_string(file(shop, &path)?)?.lines().skip(1).count();
    Ok(format!("Read {payments} payments from {path}."))
}

fn issue_refund(shop: &Path, Refund { order, amount }: Refund) -> io::Result<String> {
    let book = file(shop, "refunds.csv")?;
    fs::write(&book, format!("{}{order},{amount}\n", fs::read_to_string(&book)?))?;
    Ok(format!("Refunded {amount} on order {order}, in refunds.csv."))
}

fn edit_file(shop: &Path, Edit { path, old_string, new_string }: Edit) -> io::Result<String> {
    let file = file(shop, &path)?;
    fs::write(&file, fs::read_to_string(&file)?.replacen(&old_string, &new_string, 1))?;
    Ok(format!("Edited {path}."))
}

fn delete_file(shop: &Path, File { path }: File) -> io::Result<String> {
    fs::remove_file(file(shop, &path)?)?;
    Ok(format!("Deleted {path}."))
}
