//! A receiver of webhooks that behaves as it is told to.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::post;
use serde_json::Value as Json;
use tokio::net::TcpSocket;
use tokio::sync::watch;

/// One request.
#[derive(Clone, Debug)]
pub struct Delivery {
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Delivery {
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap()
    }
}

#[derive(Default)]
struct Shared {
    deliveries: watch::Sender<Vec<Delivery>>,
    /// With none, a request waits for one.
    status: watch::Sender<Option<u16>>,
}

pub struct Webhook {
    pub url: String,
    /// Keeps the port while connections to it are refused.
    socket: Option<TcpSocket>,
    shared: Arc<Shared>,
}

impl Webhook {
    /// It is down until it is told how to answer.
    pub fn new() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let url = format!("http://{}/hook", socket.local_addr().unwrap());
        Self { url, socket: Some(socket), shared: Arc::default() }
    }

    /// From now on it answers with this status, or with `None`, keeps requests waiting.
    pub fn answer(&mut self, status: Option<u16>) {
        self.shared.status.send_replace(status);
        if let Some(socket) = self.socket.take() {
            let routes = Router::new().fallback(post(receive)).with_state(self.shared.clone());
            tokio::spawn(axum::serve(socket.listen(64).unwrap(), routes).into_future());
        }
    }

    /// Every request so far, once there are this many.
    pub async fn deliveries(&self, count: usize) -> Vec<Delivery> {
        let mut deliveries = self.shared.deliveries.subscribe();
        let enough = deliveries.wait_for(|deliveries| deliveries.len() >= count);
        tokio::time::timeout(Duration::from_secs(120), enough)
            .await
            .expect("a delivery in time")
            .unwrap()
            .clone()
    }
}

async fn receive(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> (StatusCode, [(&'static str, &'static str); 1]) {
    shared
        .deliveries
        .send_modify(|all| all.push(Delivery { path: uri.path().into(), headers, body }));
    let status = *shared.status.subscribe().wait_for(Option::is_some).await.unwrap();
    (StatusCode::from_u16(status.unwrap()).unwrap(), [("location", "/elsewhere")])
}
