//! An audit export in either format. No edit may verify against the known head and yet hold other entries.

#![no_main]

use std::sync::LazyLock;

use sayso_core::audit::{Verification, verify};

static ORIGINAL: LazyLock<Verification> = LazyLock::new(|| {
    let original = verify(&include_bytes!("../seeds/audit/export.jsonl")[..], None).unwrap();
    assert!(original.intact);
    original
});

libfuzzer_sys::fuzz_target!(|export: &[u8]| {
    if let Ok(found) = verify(export, ORIGINAL.head)
        && found.intact
        && let (Some(first), Some(last)) = (found.first, found.last)
    {
        assert_eq!((found.entries, found.last, found.head), (last - first + 1, ORIGINAL.last, ORIGINAL.head));
    }
});
