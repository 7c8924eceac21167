use sayso_core::{audit::ExportFilter, problem::Code};
use sayso_inbox::{Cause, api::Exportable};
use serde_json::{Value, json};

use crate::world::{Desk, Team};

#[tokio::test]
async fn a_window_administers_through_the_inbox_and_can_neither_sign_in_nor_decide_that_way() {
    let team = Team::new().await;
    let desk = Desk::joined(&team.invite("ana").await).await;
    let call = async |method: &str, path: &str, body: Option<&str>, if_match: Option<&str>| {
        let command = json!({
            "command": "call", "organization": team.id, "method": method, "path": path, "body": body, "if_match": if_match,
        });
        let reply = desk.handle(serde_json::from_value(command).unwrap()).await;
        reply.map(|json| serde_json::from_str::<Value>(&json).unwrap())
    };
    let saved = call("PUT", "/v1/agents/billing/policy", Some(r#"{"ask_at": 60}"#), Some("\"1\"")).await.unwrap();
    assert_eq!((&saved["status"], &saved["etag"]), (&json!(200), &json!("\"2\"")));
    let stale = call("PUT", "/v1/agents/billing/policy", Some("{}"), Some("\"1\"")).await.unwrap_err();
    assert_eq!(json!(stale)["code"], "policy_changed");

    for path in [
        "/v1/sign-in",
        "/v1/sso/finish",
        "/v1/agents/../sign-in",
        "/v1/agents/%2E%2e/sign-in",
        "/v1/agents/.\t./sign-in",
        "/v1/agents/..\\sign-in",
        "/v1/requests/req_1_0/decision",
    ] {
        let refusal = call("POST", path, Some("{}"), None).await.unwrap_err();
        assert!(
            refusal.code == Cause::Refused(Code::Forbidden) && refusal.message.starts_with("A window may not"),
            "{path}"
        );
    }
}

#[tokio::test]
async fn the_record_exports_and_verifies_until_the_server_goes_back_in_time() {
    let mut team = Team::new().await;
    let desk = Desk::joined(&team.invite("ana").await).await;
    team.server().backup(&team.folder.path().join("backup.db")).unwrap();
    team.past(json!({ "title": "Refund" })).await;
    desk.ended(1).await;
    let (organization, filter) = (team.id, ExportFilter::default());
    assert_eq!(desk.export(Exportable::Report { organization, filter }).await.unwrap().unwrap().rows, 1);
    let ledger = desk.export(Exportable::Ledger { organization, filter }).await.unwrap().unwrap();
    assert_eq!(std::fs::read_to_string(ledger.path).unwrap().lines().count() as u64, ledger.rows);
    let verified = desk.verify(team.id).await.unwrap();
    assert_eq!((verified.intact, verified.entries), (true, ledger.rows));

    team.serve("backup.db");
    desk.notice("differs").await;
    let verified = desk.verify(team.id).await.unwrap();
    assert!(!verified.intact && verified.summary.contains("lacks entries that this computer has seen"));
}
