//! A JSON object whose values stay the text that they came as, so that passing one on loses no digit.

use std::collections::BTreeMap;

use sayso_core::{arguments::Arguments, limits::BODY_BYTES, problem::Problem};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

/// The longest message that a gate reads. It is well past the largest call, since a result may be larger.
pub(crate) const MESSAGE_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Object(BTreeMap<String, Box<RawValue>>);

impl Object {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The field's text, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&RawValue> {
        self.0.get(key).map(AsRef::as_ref).filter(|value: &&RawValue| value.get() != "null")
    }

    /// The field, if it is a `T`.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    /// The field, if it is a string or a list of them.
    pub fn strings(&self, key: &str) -> Vec<String> {
        self.get(key).map(|one| vec![one]).or_else(|| self.get(key)).unwrap_or_default()
    }

    /// The field as a call's arguments. A call that has none has an empty object.
    pub fn arguments(&self, key: &str) -> Arguments {
        Arguments(self.raw(key).map_or_else(|| raw(&Self::default()), RawValue::to_owned).into())
    }

    /// Refuses arguments that the server would, before memory is spent on each of their keys.
    pub fn check_size(&self, key: &str) -> Result<(), Problem> {
        if self.0.get(key).is_some_and(|value| value.get().len() > BODY_BYTES) {
            return Err(Problem::invalid(format!("the call is larger than the limit of {} MiB", BODY_BYTES >> 20)));
        }
        Ok(())
    }

    pub fn with(mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.0.insert(key.into(), raw(value));
        self
    }

    pub fn without(mut self, key: &str) -> Self {
        self.0.remove(key);
        self
    }

    pub fn text(&self) -> String {
        Box::<str>::from(raw(self)).into()
    }
}

// Only a map whose keys are not strings fails to serialize, and there is none here.
fn raw(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    to_raw_value(value).unwrap_or_default()
}
