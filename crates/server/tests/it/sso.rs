//! What takes an hour to show. The rest of single sign-on is tried against a real provider, in tests/sso.

use sayso_core::ids::{CredentialId, OrganizationId};
use sayso_server::{Config, Server};
use serde_json::json;

use crate::harness::{Database, World, eventually};

#[tokio::test]
async fn a_device_outlasts_a_providers_outage_by_an_hour() {
    let database = Database::new().await;
    let world =
        World::on(Server::start(Config { allow_private_targets: true, ..database.config() }).unwrap(), database);
    let rita = world.member("rita", "reviewer").await;
    let member = world.admin.get("/v1/members").await["members"][1].clone();
    let org: OrganizationId = world.admin.get("/v1/organization").await.text("id").parse().unwrap();
    let device: CredentialId = member["devices"][0]["id"].as_str().unwrap().parse().unwrap();

    // Sayso itself stands for a provider that has stopped answering as one.
    let provider = json!({
        "issuer": world.server.url(), "client_id": "c", "scopes": [], "groups_claim": "groups", "roles": {}, "check_every": "5m"
    });
    let connection = json!({ "provider": provider, "page": "" });
    let grant = json!({ "device": device, "member": member["id"], "subject": "rita", "refresh": "r" });
    world.database.sql(&format!("INSERT INTO providers VALUES ({}, '{connection}')", org.0)).await;
    world.database.sql(&format!("INSERT INTO grants VALUES ({}, {}, 0, 0, '{grant}')", device.0, org.0)).await;

    let noticed = "SELECT doc FROM grants WHERE due > 0 AND leased = 0";
    eventually("the outage is noticed", async || !world.database.sql(noticed).await.is_empty()).await;
    rita.get("/v1/me").await.expect(200);
    world.skip("1h");
    eventually("the device lapses", async || rita.get("/v1/me").await.status == 401).await;
    assert!(world.admin.get("/v1/audit").await.raw.contains("could not be asked for 1h"));
}
