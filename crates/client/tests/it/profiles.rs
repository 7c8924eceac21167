use sayso_client::{Profile, Profiles};

fn profile(token: &str) -> Profile {
    Profile { url: "https://example.com/sayso".parse().unwrap(), token: token.into() }
}

#[test]
fn a_profile_is_saved_for_its_owner_alone() {
    let folder = tempfile::tempdir().unwrap();
    let profiles = Profiles::at(folder.path().join("profiles"));
    let path = profiles.save("Build", &profile("sayso_agent_1")).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    assert_eq!(profiles.names().unwrap(), ["build"]);

    std::fs::write(&path, "\u{feff}url = ' https://example.com/sayso/ '\r\ntoken = 'sayso_agent_1'\r\n").unwrap();
    assert_eq!(profiles.load("build").unwrap(), Some(profile("sayso_agent_1")));
    assert!(profiles.remove("build").unwrap());
    assert_eq!(profiles.load("build").unwrap(), None);
    assert!(profiles.save("../build", &profile("sayso_agent_1")).is_err());
}

#[test]
fn a_members_token_is_neither_saved_nor_picked_up_nor_quoted() {
    let folder = tempfile::tempdir().unwrap();
    let profiles = Profiles::at(folder.path());
    assert!(profiles.save("me", &profile("sayso_member_secret")).is_err());
    for file in ["url = 'https://example.com'\ntoken = ' sayso_member_secret'", "token = 'sayso_agent_secret"] {
        std::fs::write(profiles.path("me").unwrap(), file).unwrap();
        let said = profiles.load("me").unwrap_err().to_string();
        assert!(said.contains("me.toml") && !said.contains("secret"), "{said}");
    }
}
