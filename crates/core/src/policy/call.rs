//! A submission under judgement.

use std::sync::Arc;

use crate::request::Submission;

#[derive(Debug)]
pub struct Call {
    sent: Arc<Submission>,
}

impl Call {
    pub fn new(sent: Arc<Submission>) -> Self {
        Self { sent }
    }

    pub fn sent(&self) -> &Arc<Submission> {
        &self.sent
    }

    /// What makes two calls to one tool like calls.
    pub fn shape(&self) -> String {
        String::new()
    }
}
