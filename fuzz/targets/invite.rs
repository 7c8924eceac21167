//! A pasted invite or deep link. The server that is shown to the user must be the one that gets the secret.

#![no_main]

use sayso_client::{Address, Link};

libfuzzer_sys::fuzz_target!(|pasted: &str| {
    if let Ok(Link::Join(invite)) = pasted.parse() {
        let shown = invite.server.to_string();
        assert!(shown.starts_with("http") && shown.bytes().all(|byte| byte.is_ascii_graphic()), "{shown:?}");
        assert_eq!(shown.parse::<Address>().unwrap(), invite.server);
    }
});
