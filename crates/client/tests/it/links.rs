use sayso_client::{Address, Entrance, Invite, Link};

const LINK: &str = "https://example.com/sayso/join#sayso_invite_0aF-_9";

#[test]
fn an_invite_is_found_in_an_untidy_paste() {
    for pasted in [
        format!("  {LINK}\r\n"),
        format!("Here you go: <{LINK}>."),
        format!("\u{feff}“{LINK}”"),
        format!("Use {LINK}, please"),
        format!("[join]({LINK})"),
        LINK.replace('#', "%23"),
        LINK.replace("https://example.com", "HTTPS://Example.COM:443"),
        LINK.replace("join#", "join/?utm_source=mail#"),
        "sayso://join?invite=https%3A%2F%2Fexample.com%2Fsayso%2Fjoin%23sayso_invite_0aF-_9".into(),
        "sayso://join/?invite=https%3A%2F%2Fexample.com%2Fsayso%2Fjoin%23sayso_invite_0aF-_9".into(),
    ] {
        assert_eq!(pasted.parse::<Invite>().unwrap().to_string(), LINK, "{pasted}");
    }
    assert!(!format!("{:?}", LINK.parse::<Invite>()).contains("0aF"));
}

#[test]
fn what_is_not_an_invite_is_refused_by_cause() {
    for (pasted, cause) in [
        ("", "should look like"),
        ("sayso_invite_abc", "address before"),
        ("https://example.com/join", "cut off"),
        ("https://example.com/join#sayso_inv", "cut off"),
        ("http://example.com/join#sayso_invite_abc", "unencrypted"),
        ("https://good.example.com@example.org/join#sayso_invite_abc", "user name"),
        ("sayso://approve/req_1_000000000001", "neither"),
    ] {
        let said = pasted.parse::<Invite>().unwrap_err().to_string();
        assert!(said.contains(cause), "{pasted}: {said}");
    }
}

#[test]
fn links_name_an_organization_or_a_request() {
    let (organization, request) = ("org_00000000000000a1", "req_7_0000000000ff");
    let invite: Invite = format!("https://example.com/join#{organization}").parse().unwrap();
    assert_eq!(invite.entrance, Entrance::SingleSignOn(organization.parse().unwrap()));
    let link: Link = format!("sayso://request/{organization}/{request}/").parse().unwrap();
    assert_eq!(link, Link::Request(organization.parse().unwrap(), request.parse().unwrap()));
}

#[test]
fn plain_http_is_for_loopback_only() {
    for (typed, tidy) in [
        (" http://LOCALHOST:7296/ ", "http://localhost:7296"),
        ("127.0.0.1:7296", "http://127.0.0.1:7296"),
        ("http://[::1]:1/a//", "http://[::1]:1/a"),
        ("sayso.example.com/a/", "https://sayso.example.com/a"),
    ] {
        assert_eq!(typed.parse::<Address>().unwrap().to_string(), tidy);
    }
    for refused in
        ["http://10.0.0.1", "http://localhost.example.com", "http://127.0.0.1.example.com", "ftp://localhost", ""]
    {
        assert!(refused.parse::<Address>().is_err(), "{refused}");
    }
}
