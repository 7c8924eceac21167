use sayso_client::{Profile, Profiles};
use sayso_inbox::api::Place;

use crate::world::{Desk, until};

fn profile(desk: &Desk, name: &str) -> Profile {
    Profiles::at(desk.path("profiles")).load(name).unwrap().unwrap()
}

async fn ask(desk: &Desk, name: &str) {
    let agent = profile(desk, name).client().unwrap();
    agent.submit(&serde_json::from_str(r#"{"title": "Deploy"}"#).unwrap()).await.unwrap();
}

#[tokio::test]
async fn it_saves_an_agents_profile_runs_the_sample_and_names_who_quitting_would_strand() {
    let mut desk = Desk::new();
    assert!(desk.start_sample().await.unwrap_err().message.contains("Use on this computer"));
    let id = desk.use_this_computer().await.unwrap();
    let saved = profile(&desk, "default");
    assert!(saved.token.starts_with("sayso_agent_"));
    assert_eq!((desk.use_this_computer().await.unwrap(), profile(&desk, "default")), (id, saved));
    for _ in 0..2 {
        desk.start_sample().await.unwrap();
        assert_eq!(
            until("the sample", async || Some(desk.state().await.sample).filter(|it| !it.running)).await.lines,
            ["I am sample"]
        );
    }
    desk.sign_out(id).await.unwrap();
    desk.restart().await;
    assert_eq!(desk.use_this_computer().await.unwrap(), id);
    desk.restart().await;
    desk.synced().await;
    ask(&desk, "default").await;
    assert_eq!(desk.queued(1).await, ["Deploy"]);
    desk.ask_to_quit().await;
    assert_eq!(desk.state().await.main.place, Place::Quit { agents: vec!["terminal".into()], unsent: 0 });
    assert!(!desk.seen().exited);
}

#[tokio::test]
async fn a_default_profile_for_another_server_is_left_alone() {
    let desk = Desk::new();
    let other = Profile { url: "https://sayso.example.com".parse().unwrap(), token: "sayso_agent_x".into() };
    Profiles::at(desk.path("profiles")).save("default", &other).unwrap();
    desk.use_this_computer().await.unwrap();
    desk.notice("--profile this-computer").await;
    assert_eq!(profile(&desk, "default"), other);
    ask(&desk, "this-computer").await;
    desk.queued(1).await;
}

#[tokio::test]
async fn it_outlasts_a_missing_keyring_and_a_port_that_has_been_taken() {
    let mut desk = Desk::new();
    desk.seen().keyring_locked = true;
    desk.use_this_computer().await.unwrap();
    let old = desk.account().await.server;
    desk.close().await;
    let squatter = std::net::TcpListener::bind(old.trim_start_matches("http://")).unwrap();
    squatter.set_nonblocking(true).unwrap();
    desk.reopen();
    desk.synced().await;
    desk.notice("Another program is using").await;
    ask(&desk, "default").await;
    desk.queued(1).await;
    assert!(squatter.accept().is_err(), "the token went to whatever had the port");
    assert!(!desk.holds("sayso_member_"));
}
