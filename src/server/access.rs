//! Who may talk to the daemon: the origin check and the token.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::{StatusCode, Uri};
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use subtle::ConstantTimeEq;

use super::{Server, ServerConfig};

type Refusal = (StatusCode, &'static str);

/// The rules for one listening address.
pub struct Access {
    token: Option<String>,
    origins: Vec<String>,
}

impl Access {
    /// # Errors
    /// If the address is open to other machines and there is no token.
    pub fn new(
        config: &ServerConfig,
        address: SocketAddr,
        token: Option<String>,
    ) -> anyhow::Result<Self> {
        let token = token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
        anyhow::ensure!(
            token.is_some() || address.ip().to_canonical().is_loopback(),
            "{} is open to other machines, so it needs a token; set {} to a long random text",
            address.ip(),
            config.token_env,
        );
        Ok(Self { token, origins: config.origins.clone() })
    }

    fn check_origin(&self, request: &Request) -> Result<(), Refusal> {
        let header =
            |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        // Only browsers send an origin, and only browsers run other people's code.
        let Some(origin) = header(ORIGIN) else { return Ok(()) };
        let is_listed = self
            .origins
            .iter()
            .any(|listed| listed.trim_end_matches('/').eq_ignore_ascii_case(origin));
        let is_own =
            origin.parse::<Uri>().ok().and_then(|uri| uri.authority().cloned()).is_some_and(
                |page| {
                    let is_this_host =
                        header(HOST).is_some_and(|host| host.eq_ignore_ascii_case(page.as_str()));
                    // Any site can point its own name at loopback, and then its pages match our host.
                    is_this_host && (self.token.is_some() || is_loopback(page.host()))
                },
            );
        if is_listed || is_own {
            return Ok(());
        }
        Err((
            StatusCode::FORBIDDEN,
            "a page from another origin may not connect; list it in server.origins\n",
        ))
    }

    fn check_token(&self, request: &Request) -> Result<(), Refusal> {
        #[derive(Deserialize)]
        struct InQuery {
            token: String,
        }

        let Some(token) = &self.token else { return Ok(()) };
        let header = request
            .headers()
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let in_header = header
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.to_owned());
        // A browser cannot set a header on a WebSocket.
        let in_query =
            Query::<InQuery>::try_from_uri(request.uri()).ok().map(|query| query.0.token);
        if in_header
            .into_iter()
            .chain(in_query)
            .any(|given| given.as_bytes().ct_eq(token.as_bytes()).into())
        {
            return Ok(());
        }
        Err((
            StatusCode::UNAUTHORIZED,
            "send the token as `Authorization: Bearer TOKEN`, or as `?token=TOKEN`\n",
        ))
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

pub(super) async fn check(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    server.access.check_origin(&request)?;
    server.access.check_token(&request)?;
    Ok(next.run(request).await)
}

/// A page sends no origin when it reads from its own host, and any site can point its name at
/// loopback. So without a token, the store is only given out under a name that we know.
pub(super) async fn check_host(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let Access { token, origins } = &server.access;
    let host = request.headers().get(HOST).and_then(|host| Uri::try_from(host.as_bytes()).ok());
    let is_known = host.as_ref().and_then(Uri::host).is_some_and(|host| {
        let mut listed = origins.iter().filter_map(|origin| origin.parse::<Uri>().ok());
        is_loopback(host)
            || listed.any(|origin| origin.host().is_some_and(|it| it.eq_ignore_ascii_case(host)))
    });
    if token.is_none() && !is_known {
        let fix = "under another name than localhost, set a token or list it in server.origins\n";
        return Err((StatusCode::FORBIDDEN, fix));
    }
    Ok(next.run(request).await)
}
