//! Compiled policies, by their text. Agents with one policy share it, and it outlasts changes to the directory.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use sayso_core::{
    digest::Digest,
    policy::{Compiled, Policy, Unlisted},
};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::store::{Result, unavailable};

#[derive(Default)]
pub struct Cache(Mutex<HashMap<Digest, Arc<Compiled>>>);

impl Cache {
    /// The policy in a stored version. Before an agent's first, everything is denied.
    pub fn compiled(&self, version: Option<&str>) -> Result<Arc<Compiled>> {
        #[derive(Deserialize)]
        struct Version<'a> {
            #[serde(borrow)]
            policy: &'a RawValue,
        }
        let Some(version) = version else {
            return Compiled::new(Policy { unlisted: Unlisted::Deny, ..Policy::default() }).map(Arc::new);
        };
        let text = serde_json::from_str::<Version<'_>>(version).map_err(unavailable)?.policy.get();
        let key = Digest::of(&[text]);
        if let Some(known) = self.0.lock().get(&key) {
            return Ok(known.clone());
        }
        let compiled = Arc::new(Compiled::new(serde_json::from_str(text).map_err(unavailable)?)?);
        self.0.lock().insert(key, compiled.clone());
        Ok(compiled)
    }

    /// Drops those that no agent in memory has.
    pub fn tidy(&self) {
        self.0.lock().retain(|_, compiled| Arc::strong_count(compiled) > 1);
    }
}
