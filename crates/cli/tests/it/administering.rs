use crate::site::{Run, Site, says, text};

#[test]
fn a_member_is_invited_grouped_sent_away_and_signed_out() {
    let site = Site::start();
    let invited = site.sayso("member add ' Bo@Example.com' --role Reviewer --group Pay,ops").json();
    let exports = site.home.sayso(&format!("login '{}' --device laptop", text(&invited["invite"]))).prints();
    assert!(
        exports.starts_with(&format!("export SAYSO_URL={}\nexport SAYSO_TOKEN=sayso_member_", site.server.url())),
        "{exports}"
    );
    let token = exports.trim().rsplit('=').next().unwrap();

    says(&site.sayso_as(token, "away 2d").prints(), "Away until");
    assert!(site.sayso_as(token, "away --back").json()["away_until"].is_null());
    says(&site.sayso_as(token, "member list").fails(), "members.manage");
    site.sayso("agent create billing --group pay --first bo@example.com").prints();
    assert_eq!(site.sayso("agent route billing --first none --remind-before '5 min'").json()["route"]["group"], "pay");
    says(&site.sayso("agent route billing --group nobody").fails(), "reaches nobody");

    let device = text(&site.sayso("member show bo@example.com").json()["devices"][0]["id"]);
    site.sayso(&format!("member revoke bo@example.com {device}")).prints();
    says(&site.sayso_as(token, "whoami").fails(), "revoked");
    says(&site.sayso("member remove admin@example.com").fails(), "admin");
}

#[test]
fn a_saved_key_is_rotated_and_goes_only_to_its_own_server() {
    let site = Site::start();
    site.home.write("open.toml", "rules = [{ tool = 'shell', mode = 'run' }]");
    let old = text(&site.sayso("agent create build --policy open.toml --save").json()["token"]);
    says(&site.sayso("agent create second --save").fails(), "holds another key");
    site.sayso("agent rotate build --save").prints();
    says(&site.sayso_as(&old, "run -- true").fails(), "revoked");
    assert_eq!(site.home.sayso("run -- echo ran").prints(), "ran\n");

    says(&site.home.sayso("run -- true").env("SAYSO_URL", "http://127.0.0.1:1").fails(), "SAYSO_TOKEN is not");
    says(&site.home.sayso("list").fails(), "SAYSO_TOKEN is not set");
    says(&site.sayso("profile save mine").fails(), "agent's key");
    site.sayso("agent pause build").prints();
    says(&site.home.sayso("run -- true").fails(), "paused");
}

#[test]
fn settings_are_changed_one_at_a_time() {
    let site = Site::start();
    site.sayso("org settings --retention '90 days' --categories 'Legal Hold'").prints();
    let shown = site.sayso("org settings --name 'Acme Ltd'").prints();
    for expected in ["Acme Ltd", "legal_hold", "for 90d"] {
        says(&shown, expected);
    }
    assert!(site.sayso("org settings --retention none").json()["retention"].is_null());
}

#[test]
fn a_webhook_is_refused_a_private_target_unless_the_operator_allows_it() {
    let site = Site::start();
    says(&site.sayso(&format!("webhook add {}/hook", site.server.url())).fails(), "--allow-private-targets");
    says(&site.sayso("webhook list").prints(), "no webhooks");
    says(&site.sayso("sso show").prints(), "/v1/sso/callback");
}

#[test]
fn an_ordinary_slip_is_understood_or_named() {
    let site = Site::start();
    let key = site.agent("billing", "rules = [{ tool = 'shell', mode = 'run' }]");
    assert_eq!(
        site.sayso("member groups admin@example.com Pay, ops").json()["groups"],
        serde_json::json!(["ops", "pay"])
    );
    says(&site.sayso_as(&key, "whoami").prints(), "The agent billing");
    says(&site.sayso_as(&key, "run -- 'echo a && echo b'").fails(), "sh -c");
    says(&site.sayso("whoami").env("SAYSO_URL", site.server.url() + "/v1").fails(), "leave /v1 off");
    site.home.write("misspelt.toml", "always_ask = ['spendng']");
    says(&site.home.sayso("policy check misspelt.toml").prints(), "the nearest is spending");
    for (line, said) in [
        ("member groups admin@example.com ''", "name a group"),
        ("away --until 2020-01-01", "in the past"),
        ("webhook add example.com/hook", "must start with https://"),
    ] {
        says(&site.sayso(line).fails(), said);
    }
}
