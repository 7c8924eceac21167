//! Talking to an identity provider.

use futures_util::future::BoxFuture;
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl, Nonce, NonceVerifier,
    OAuth2TokenResponse, PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError, StandardErrorResponse,
    TokenResponse,
    core::{
        CoreClient, CoreClientAuthMethod, CoreErrorResponseType, CoreGenderClaim, CoreJweContentEncryptionAlgorithm,
        CoreJwsSigningAlgorithm, CoreProviderMetadata, CoreTokenResponse,
    },
    http,
};
use sayso_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Connection;
use crate::outbound::{Outbound, is_loopback, root_cause};

const REPLY_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The provider says that this sign-in does not stand.
    #[error("the identity provider refused it ({0})")]
    Refused(String),
    /// Nothing was learnt about the person.
    #[error("{0}")]
    Trouble(String),
}

fn trouble(error: impl std::error::Error) -> Failure {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| (*cause).source());
    Failure::Trouble(causes.map(ToString::to_string).collect::<Vec<_>>().join(": ").chars().take(400).collect())
}

/// Someone whom the provider has just vouched for.
pub struct Person {
    pub subject: String,
    pub email: Option<String>,
    pub groups: Vec<String>,
    /// When the provider's word runs out.
    pub until: Option<Time>,
}

#[derive(Debug, Serialize, Deserialize)]
struct AnyClaims(Map<String, Value>);

impl AdditionalClaims for AnyClaims {}

impl<'c> AsyncHttpClient<'c> for Outbound {
    type Error = Failure;
    type Future = BoxFuture<'c, Result<HttpResponse, Failure>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let request = reqwest::Request::try_from(request).map_err(trouble)?;
            check_scheme(request.url())?;
            let mut response = self.send(request).await.map_err(Failure::Trouble)?;
            let mut reply = HttpResponse::default();
            (*reply.status_mut(), *reply.headers_mut()) = (response.status(), response.headers().clone());
            while let Some(chunk) = response.chunk().await.map_err(|cause| Failure::Trouble(root_cause(cause)))? {
                reply.body_mut().extend(chunk);
                if reply.body().len() > REPLY_BYTES {
                    return Err(Failure::Trouble("its reply is larger than 1 MiB".into()));
                }
            }
            Ok(reply)
        })
    }
}

fn check_scheme(url: &url::Url) -> Result<(), Failure> {
    let safe = url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
    safe.then_some(()).ok_or_else(|| Failure::Trouble("its addresses must start with https://".into()))
}

pub async fn discover(outbound: &Outbound, issuer: &str) -> Result<CoreProviderMetadata, Failure> {
    let issuer = IssuerUrl::new(issuer.into()).map_err(trouble)?;
    let metadata = CoreProviderMetadata::discover_async(issuer, outbound).await.map_err(trouble)?;
    check_scheme(metadata.authorization_endpoint().url()).map(|()| metadata)
}

/// A provider with its present keys and endpoints.
pub struct Remote<'a> {
    outbound: &'a Outbound,
    client: CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>,
    metadata: CoreProviderMetadata,
    groups_claim: &'a str,
}

impl<'a> Remote<'a> {
    pub async fn reach(outbound: &'a Outbound, connection: &'a Connection) -> Result<Self, Failure> {
        let Connection { provider, secret, .. } = connection;
        let metadata = discover(outbound, &provider.issuer).await?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let (id, secret) = (ClientId::new(provider.client_id.clone()), secret.clone().map(ClientSecret::new));
        let client = CoreClient::from_provider_metadata(metadata.clone(), id, secret).set_auth_type(if takes_basic {
            AuthType::BasicAuth
        } else {
            AuthType::RequestBody
        });
        Ok(Self { outbound, client, metadata, groups_claim: &provider.groups_claim })
    }

    /// Trades a code for the person, and a refresh token if the provider gives one.
    pub async fn redeem(
        &self,
        code: String,
        verifier: String,
        nonce: String,
        redirect: String,
    ) -> Result<(Person, Option<String>), Failure> {
        let exchange = self.client.exchange_code(AuthorizationCode::new(code)).map_err(trouble)?;
        let exchange = exchange
            .set_pkce_verifier(PkceCodeVerifier::new(verifier))
            .set_redirect_uri(std::borrow::Cow::Owned(RedirectUrl::new(redirect).map_err(trouble)?));
        let tokens = exchange.request_async(self.outbound).await.map_err(refusal)?;
        let claims = self
            .verified(&tokens, &Nonce::new(nonce))?
            .ok_or_else(|| Failure::Trouble("it gave no ID token".into()))?;
        Ok((self.person(claims, &tokens).await?, tokens.refresh_token().map(|token| token.secret().clone())))
    }

    /// Asks whether a sign-in still stands. `token` is replaced when the provider rotates it, whatever happens next.
    pub async fn confirm(&self, token: &mut String) -> Result<Person, Failure> {
        let used = RefreshToken::new(token.clone());
        let exchange = self.client.exchange_refresh_token(&used).map_err(trouble)?;
        let tokens = exchange.request_async(self.outbound).await.map_err(refusal)?;
        token.clone_from(tokens.refresh_token().unwrap_or(&used).secret());
        let claims = self.verified(&tokens, |_: Option<&Nonce>| Ok(()))?.unwrap_or_default();
        self.person(claims, &tokens).await
    }

    fn verified(
        &self,
        tokens: &CoreTokenResponse,
        nonce: impl NonceVerifier,
    ) -> Result<Option<Map<String, Value>>, Failure> {
        let Some(token) = tokens.id_token() else { return Ok(None) };
        let token: IdToken<AnyClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm> =
            token.to_string().parse().map_err(trouble)?;
        let signed = self
            .metadata
            .id_token_signing_alg_values_supported()
            .iter()
            .filter(|alg| **alg != CoreJwsSigningAlgorithm::None);
        let claims =
            token.claims(&self.client.id_token_verifier().set_allowed_algs(signed.cloned()), nonce).map_err(trouble)?;
        serde_json::to_value(claims).and_then(serde_json::from_value).map_err(trouble)
    }

    /// Many providers keep the email and the groups out of the ID token, and give them only when asked.
    async fn person(&self, mut claims: Map<String, Value>, tokens: &CoreTokenResponse) -> Result<Person, Failure> {
        let lacking = !claims.contains_key("email") || claim(&claims, self.groups_claim).is_none();
        if let Some(endpoint) = self.metadata.userinfo_endpoint().filter(|_| lacking) {
            let bearer = format!("Bearer {}", tokens.access_token().secret());
            let request = http::Request::get(endpoint.as_str())
                .header("authorization", bearer)
                .body(Vec::new())
                .map_err(trouble)?;
            let reply = self.outbound.call(request).await?;
            if !reply.status().is_success() {
                return Err(Failure::Trouble(format!("its userinfo endpoint answered {}", reply.status())));
            }
            let mut more: Map<String, Value> = serde_json::from_slice(reply.body()).map_err(trouble)?;
            if claims.get("sub").is_some_and(|subject| more.get("sub") != Some(subject)) {
                return Err(Failure::Trouble("its userinfo endpoint described someone else".into()));
            }
            more.append(&mut claims);
            claims = more;
        }
        let text = |name: &str| claims.get(name).and_then(Value::as_str).map(String::from);
        let unverified = claims.get("email_verified").is_some_and(|verified| verified == false || verified == "false");
        let groups = match claim(&claims, self.groups_claim) {
            Some(Value::Array(groups)) => groups.iter().filter_map(Value::as_str).map(String::from).collect(),
            one => Vec::from_iter(one.and_then(Value::as_str).map(String::from)),
        };
        Ok(Person {
            subject: text("sub").ok_or_else(|| Failure::Trouble("it did not say who this is".into()))?,
            email: text("email").filter(|_| !unverified),
            groups,
            until: claims.get("exp").and_then(Value::as_i64).map(|seconds| Time(seconds.saturating_mul(1000))),
        })
    }
}

/// A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`.
fn claim<'a>(claims: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let mut steps = name.split('.');
    claims
        .get(name)
        .or_else(|| steps.next().and_then(|first| steps.try_fold(claims.get(first)?, |value, step| value.get(step))))
}

/// Only `invalid_grant` is about the person. A wrong client secret, say, is not.
fn refusal(error: RequestTokenError<Failure, StandardErrorResponse<CoreErrorResponseType>>) -> Failure {
    match error {
        RequestTokenError::ServerResponse(reply) if *reply.error() == CoreErrorResponseType::InvalidGrant => {
            Failure::Refused(reply.to_string().chars().take(200).collect())
        }
        // The parser's message could quote a token.
        RequestTokenError::Parse(..) => Failure::Trouble("its token endpoint gave an unreadable reply".into()),
        error => trouble(error),
    }
}
