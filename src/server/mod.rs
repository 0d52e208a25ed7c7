//! The daemon's doors: the WebSocket at `/v1/talk`, the pages, `/healthz`, `/metrics` and Wyoming.

mod access;
mod config;
mod pages;
mod talk;
pub mod wyoming;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};

pub use access::Access;
pub use config::ServerConfig;
pub use pages::KioskConfig;

use crate::engine::Engine;
use crate::record::{FailureKind, Report, Series};

/// How long a shutdown waits for the turns under way.
const GRACE: Duration = Duration::from_secs(10);

struct Server {
    engine: Arc<Engine>,
    access: Access,
    /// One permit for each connection that may be open.
    seats: Arc<Semaphore>,
    closing: watch::Sender<bool>,
}

/// Serves until `shutdown` resolves. Then it fails `/healthz`, finishes the turns under way, and returns.
pub async fn serve(
    engine: Arc<Engine>,
    listener: TcpListener,
    access: Access,
    shutdown: impl Future<Output = ()>,
) -> std::io::Result<()> {
    engine.start_recording();
    engine.start_executing().map_err(std::io::Error::other)?;
    let seats = engine.config().server.max_connections;
    let server = Arc::new(Server {
        engine: engine.clone(),
        access,
        seats: Arc::new(Semaphore::new(seats as usize)),
        closing: watch::Sender::new(false),
    });
    let routes = pages::guarded()
        .route_layer(middleware::from_fn_with_state(server.clone(), access::check_host))
        .route("/v1/talk", get(talk::upgrade))
        .route("/metrics", get(metrics))
        .layer(middleware::from_fn_with_state(server.clone(), access::check))
        .route("/healthz", get(health))
        .merge(pages::open())
        .with_state(server.clone());
    // Nagle's algorithm would hold a clip's first bytes behind the `say` before them.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let drain = async {
        shutdown.await;
        server.closing.send_replace(true);
        let finish = async {
            let _all_seats = server.seats.acquire_many(seats).await;
            server.engine.finish().await;
        };
        let _ = tokio::time::timeout(GRACE, finish).await;
    };
    tokio::select! {
        ended = axum::serve(listener, routes) => ended,
        () = engine.keep_current() => Ok(()),
        () = drain => Ok(()),
    }
}

async fn health(State(server): State<Arc<Server>>) -> (StatusCode, &'static str) {
    if *server.closing.borrow() {
        (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n")
    } else if !server.engine.is_healthy() {
        (StatusCode::SERVICE_UNAVAILABLE, "an audio device is missing\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let folder = server.engine.config().records.dir.clone();
    if let Ok(Ok(judged)) =
        tokio::task::spawn_blocking(move || Report::read(&Series::Eval.files(&folder)?)).await
    {
        server.engine.metrics().set_wrong_judgments(judged.failures(FailureKind::WrongJudgment));
    }
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], server.engine.metrics().text())
}
