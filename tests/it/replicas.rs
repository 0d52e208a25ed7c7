//! Two replicas behind real nginx, with the configuration that the docs give.

use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{SinkExt, StreamExt};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value as Json, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{Connector, client_async_tls_with_config};

use crate::support::{Daemon, Setup};

const TURNS: usize = 30;

struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn start_nginx(folder: &Path, port: u16, replicas: &[Daemon]) -> (Nginx, Connector) {
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key -out tls.crt -subj /CN=localhost \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE";
    assert!(
        Command::new("openssl")
            .args(certificate.split_whitespace())
            .current_dir(folder)
            .output()
            .unwrap()
            .status
            .success()
    );
    let site = include_str!("../../deploy/nginx.conf")
        .replace("127.0.0.1:8765", &replicas[0].address.to_string())
        .replace("127.0.0.1:8766", &replicas[1].address.to_string())
        .replace("listen 443", &format!("listen 127.0.0.1:{port}"))
        .replace("/etc/verbatim", folder.to_str().unwrap());
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path tmp;"))
        .concat();
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}} http {{ {scratch}\n{site} }}"
    );
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let nginx = Command::new("/usr/sbin/nginx")
        .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
        .arg(folder)
        .spawn()
        .unwrap();

    verbatim::http::install_tls();
    let provider = rustls::crypto::CryptoProvider::get_default().unwrap().clone();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(folder.join("tls.crt")).unwrap()).unwrap();
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    (Nginx(nginx), Connector::Rustls(Arc::new(tls)))
}

/// Takes slow turns until it has had enough, and returns how many connections that took.
async fn talk(port: u16, tls: Connector) -> usize {
    let (mut done, mut connections) = (0, 0);
    while done < TURNS {
        let Ok(stream) = TcpStream::connect(("127.0.0.1", port)).await else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let url = format!("wss://localhost:{port}/v1/talk?token=sesame");
        let (mut socket, _) =
            client_async_tls_with_config(url, stream, None, Some(tls.clone())).await.unwrap();
        connections += 1;
        let mut has_begun = false;
        while let Some(Ok(frame)) = socket.next().await {
            let event: Json = serde_json::from_slice(&frame.into_data()).unwrap_or_default();
            let reply = match event["type"].as_str().unwrap_or_default() {
                "transcript" => {
                    has_begun = true;
                    tokio::time::sleep(Duration::from_millis(30)).await;
                    json!({ "type": "draft", "text": "It's $5.50.", "final": true })
                }
                kind @ ("ready" | "response.done") => {
                    assert!(kind == "ready" || event["ids"] == json!(["sundae.price"]), "{event}");
                    done += usize::from(std::mem::take(&mut has_begun));
                    if done == TURNS {
                        break;
                    }
                    json!({ "type": "transcript", "text": "how much is the sundae", "route": false })
                }
                _ => continue,
            };
            let _ = socket.send(Message::text(reply.to_string())).await;
        }
        assert!(!has_begun, "a turn that had begun was lost");
    }
    connections
}

#[tokio::test]
#[ignore = "needs nginx and openssl"]
async fn stopping_one_replica_under_load_loses_no_turn_that_had_begun() {
    let replica = || Setup { token: Some("sesame".into()), ..Setup::default() }.start();
    let mut replicas = [replica().await, replica().await];
    let folder = tempfile::tempdir().unwrap();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (_nginx, tls) = start_nginx(folder.path(), port, &replicas);
    let stop_one = async {
        while !replicas[0].engine.metrics().text().contains("verbatim_turns_total") {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        replicas[0].shut_down();
    };
    let (connections, ()) =
        tokio::join!(join_all((0..12).map(|_| talk(port, tls.clone()))), stop_one);
    assert!(connections.contains(&2), "some clients moved to the other replica: {connections:?}");
}
