//! The console at `/` and the kiosk at `/kiosk`: their files, and the routes that they read.

mod api;
mod config;

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

pub use config::KioskConfig;

use super::Server;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../../web/", $name)))),*]
    };
}

/// All that `/web/` serves. A client's name for a file is only ever looked up here.
const FILES: &[(&str, &str)] = &embed![
    "base.css",
    "capture.js",
    "cards.js",
    "client.js",
    "console.css",
    "console.js",
    "console-store.js",
    "icon.svg",
    "kiosk.css",
    "kiosk.js",
    "page.js",
    "theme.js",
];

const HEADERS: [(&str, &str); 5] = [
    // With Trusted Types required and no policy allowed, no script can turn text into HTML.
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; media-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // A page's address may hold the token.
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

/// The pages, and what they read of the store. These go behind the access checks.
pub(super) fn guarded() -> Router<Arc<Server>> {
    Router::new()
        .route("/", get(Html(include_str!("../../../web/console.html"))))
        .route("/kiosk", get(Html(include_str!("../../../web/kiosk.html"))))
        .route("/v1/kiosk", get(api::kiosk))
        .route("/v1/status", get(api::status))
        .route("/v1/lines", get(api::lines))
        .route("/v1/clips/{id}", get(api::clip))
        .layer(map_response(harden))
}

/// Scripts and styles, which hold nothing of the store. A browser asks for them without the token.
pub(super) fn open() -> Router<Arc<Server>> {
    Router::new().route("/web/{name}", get(file)).layer(map_response(harden))
}

async fn file(Path(wanted): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let (name, text) =
        FILES.iter().find(|(name, _)| *name == wanted).ok_or(StatusCode::NOT_FOUND)?;
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(header::CONTENT_TYPE, kind)], *text))
}

async fn harden(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
