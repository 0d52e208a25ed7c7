//! The origin check, the token and the cap on connections.

use tokio_tungstenite::tungstenite::Error;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use verbatim::server::{Access, ServerConfig};

use crate::support::{Client, Daemon, Setup};

async fn status(url: String, headers: &[(&'static str, &str)]) -> u16 {
    let mut request = url.into_client_request().unwrap();
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    match Client::connect(request).await {
        Ok(_) => 101,
        Err(Error::Http(response)) => response.status().as_u16(),
        Err(error) => panic!("{error}"),
    }
}

#[tokio::test]
async fn a_page_from_another_origin_is_refused() {
    let daemon =
        Daemon::with_config("model.kind = 'keywords'\nserver.origins = ['https://kiosk.example']")
            .await;
    let own = format!("http://{}", daemon.address);
    for (origin, expected) in [
        (&*own, 101),
        ("https://kiosk.example", 101),
        ("https://other.example", 403),
        ("http://127.0.0.1:1", 403),
        ("null", 403),
    ] {
        assert_eq!(status(daemon.url(""), &[("origin", origin)]).await, expected, "{origin}");
    }
    let rebound = [("origin", "http://other.example:8765"), ("host", "other.example:8765")];
    assert_eq!(status(daemon.url(""), &rebound).await, 403);
}

#[tokio::test]
async fn a_token_is_needed_once_it_is_set() {
    let daemon = Setup { token: Some("open sesame".into()), ..Setup::default() }.start().await;
    assert_eq!(status(daemon.url(""), &[]).await, 401);
    assert_eq!(status(daemon.url("?token=open"), &[]).await, 401);
    assert_eq!(status(daemon.url("?token=open%20sesame"), &[]).await, 101);
    assert_eq!(status(daemon.url(""), &[("authorization", "Bearer open sesame")]).await, 101);
    assert_eq!((daemon.get("/metrics").await.0, daemon.get("/healthz").await.0), (401, 200));
}

#[test]
fn an_address_open_to_other_machines_needs_a_token() {
    let access = |token: Option<&str>| {
        Access::new(
            &ServerConfig::default(),
            "0.0.0.0:8765".parse().unwrap(),
            token.map(Into::into),
        )
    };
    assert!(access(None).err().unwrap().to_string().contains("VERBATIM_TOKEN"));
    assert!(access(Some(" ")).is_err());
    assert!(access(Some("open sesame")).is_ok());
}

#[tokio::test]
async fn one_connection_too_many_is_refused() {
    let daemon = Daemon::with_config("model.kind = 'keywords'\nserver.max_connections = 1").await;
    let _seated = daemon.client().await;
    assert_eq!(status(daemon.url(""), &[]).await, 503);
}
