//! The window's TypeScript types are made from the Rust ones, and must not be stale.

use std::{any::TypeId, collections::BTreeMap, fs, path::Path};

use sayso_core::{agents, insights, ledger, members, organization, policy, sso, webhooks};
use sayso_inbox::api;
use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
struct Declarations(BTreeMap<String, (TypeId, String)>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new().with_large_int("number");
        if T::output_path().is_some() {
            let name = T::ident(&config);
            if let Some((id, _)) = self.0.get(&name) {
                return assert_eq!(*id, TypeId::of::<T>(), "two types are called {name}");
            }
            let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
            self.0.insert(name, (TypeId::of::<T>(), text));
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_generated_types_are_current() {
    let mut all = Declarations::default();
    macro_rules! with_all_they_use {
        ($($module:ident: $($name:ident)+;)+) => { $($(all.visit::<$module::$name>();)+)+ };
    }
    with_all_they_use! {
        api: Command Replies Failure;
        agents: Agents CreatedAgent CreatedKey Tools NewAgent AgentChange NewKey;
        insights: Insights;
        ledger: Entries;
        members: Members Invited NewMember MemberChange;
        organization: Organization OrganizationChange;
        policy: Policy PolicyVersions HeldChange Trial Verdict Replay Suggestions Offer;
        sso: Sso NewProvider;
        webhooks: Webhooks CreatedWebhook NewWebhook WebhookChange WebhookTest;
    }
    const HOW: &str = "UPDATE_GENERATED=1 cargo test -p sayso-inbox generated";
    let mut text = format!("// Made from the Rust types by `{HOW}`. Do not edit.\n");
    for line in all.0.values().flat_map(|(_, declaration)| [""].into_iter().chain(declaration.lines())) {
        text += line.trim_end();
        text.push('\n');
    }

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/src/generated/index.ts");
    let is_current = || fs::read_to_string(&path).is_ok_and(|saved| saved.replace('\r', "") == text);
    if std::env::var_os("UPDATE_GENERATED").is_some() && !is_current() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &text).unwrap();
    }
    assert!(is_current(), "ui/src/generated is stale: run {HOW}");
}
