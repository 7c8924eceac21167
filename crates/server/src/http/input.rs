//! Reading bodies, paths and queries, with refusals that name the cause.

use std::time::Duration;

use axum::{
    extract::{FromRequest, FromRequestParts, Request},
    http::{header, request::Parts},
};
use futures_util::StreamExt;
use sayso_core::{
    arguments::{malformed, parse_body},
    limits::{BODY_BYTES, PAGE_ROWS, WAIT_SECONDS},
    problem::{Code, Problem},
};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::time::{Instant, timeout};
use utoipa::IntoParams;

use super::Refusal;
use crate::{node::blocking, store::Result};

/// A body larger than this is parsed off the async thread.
const SMALL_BODY: usize = 32 << 10;

/// A body within the limit, not yet parsed.
pub struct Text(pub Vec<u8>);

impl Text {
    /// Runs `read` on the body: in place if it is small, and on another thread if not.
    pub async fn read<T: Send + 'static>(self, read: impl FnOnce(&[u8]) -> Result<T> + Send + 'static) -> Result<T> {
        if self.0.len() <= SMALL_BODY { read(&self.0) } else { blocking(move || read(&self.0)).await }
    }
}

impl<S: Sync> FromRequest<S> for Text {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let too_large =
            || Code::TooLarge.because(format!("the body is larger than the limit of {} MiB", BODY_BYTES >> 20));
        let declared =
            request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        let asks_first = request.headers().contains_key(header::EXPECT);
        let mut chunks = request.into_body().into_data_stream();
        let mut body = Vec::with_capacity(declared.filter(|length| *length <= BODY_BYTES).unwrap_or(0));
        while declared.unwrap_or(body.len()) <= BODY_BYTES {
            match timeout(Duration::from_secs(30), chunks.next()).await {
                Ok(None) => return Ok(Self(body)),
                Ok(Some(chunk)) => body.extend_from_slice(&chunk.map_err(malformed)?),
                Err(_) => return Err(malformed("the body stopped arriving").into()),
            }
        }
        // A client that is still sending would see a broken connection, and not the refusal.
        if !(asks_first && body.is_empty()) {
            tokio::spawn(timeout(
                Duration::from_secs(5),
                chunks.take_while(|chunk| std::future::ready(chunk.is_ok())).count(),
            ));
        }
        Err(too_large().into())
    }
}

/// A JSON body, or a JSON answer.
pub struct Json<T>(pub T);

impl<S: Sync, T: DeserializeOwned + Send + 'static> FromRequest<S> for Json<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        Ok(Self(Text::from_request(request, state).await?.read(parse_body).await?))
    }
}

/// Parts of the path. One that cannot be an id names nothing.
pub struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|_| Problem::not_found("id"))?.0))
    }
}

pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        // `?status=&agent=` asks for no filter.
        let given =
            url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).filter(|it| !it.1.is_empty());
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        let query = serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(query.as_bytes()));
        Ok(Self(
            serde_path_to_error::deserialize(query)
                .map_err(|cause| Problem::invalid(format!("in the query, {cause}")))?,
        ))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// Seconds to wait for news.
    #[param(minimum = 0, maximum = 60)]
    pub wait: Option<f64>,
}

impl Wait {
    pub fn until(&self) -> Result<Instant> {
        match Duration::try_from_secs_f64(self.wait.unwrap_or(0.0)) {
            Ok(wait) if wait <= Duration::from_secs(WAIT_SECONDS) => Ok(Instant::now() + wait),
            _ => Err(Problem::invalid(format!("wait must be from 0 to the limit of {WAIT_SECONDS} seconds"))),
        }
    }
}

/// The number of rows that a page is asked to hold.
pub fn page_limit(limit: Option<usize>) -> Result<usize> {
    match limit.unwrap_or(100) {
        limit @ 1..=PAGE_ROWS => Ok(limit),
        _ => Err(Problem::invalid(format!("limit must be from 1 to {PAGE_ROWS}"))),
    }
}
