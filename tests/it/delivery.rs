//! The real binary, killed at each step, against a webhook that is slow, down or failing.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::hmac;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::orders::{confirm, store};
use crate::support::{Client, Webhook, verbatim};

const SECRET: &[u8] = b"a secret for the tests";

/// A project's folder, and the daemon that is running in it.
struct Shop {
    folder: TempDir,
    daemon: Option<Child>,
}

impl Shop {
    fn new(webhook: &Webhook, settings: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let config = format!(
            "bake = false\nmodel.kind = 'keywords'\n[actions]\nwebhook = '{}'\n{settings}",
            webhook.url
        );
        for (path, text) in [("store/store.toml", store()), ("config/verbatim.toml", config)] {
            let path = folder.path().join(path);
            std::fs::create_dir(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self { folder, daemon: None }
    }

    async fn start(&mut self) -> Client {
        self.start_as(verbatim(self.folder.path())).await
    }

    /// Kills the daemon without warning, and starts another.
    async fn start_as(&mut self, mut command: Command) -> Client {
        self.kill();
        command.args(["serve", "--listen", "127.0.0.1:0"]).stderr(Stdio::piped());
        command.env("VERBATIM_WEBHOOK_SECRET", format!("whsec_{}", BASE64_STANDARD.encode(SECRET)));
        let daemon = self.daemon.insert(command.spawn().unwrap());
        let mut log = BufReader::new(daemon.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url =
            log.find_map(|line| Some(line.split_once("listening on ")?.1.to_owned())).unwrap();
        std::thread::spawn(move || log.for_each(drop));
        Client::connect(format!("{url}?audio=off")).await.unwrap()
    }

    fn kill(&mut self) {
        if let Some(mut daemon) = self.daemon.take() {
            daemon.kill().unwrap();
            daemon.wait().unwrap();
        }
    }

    /// The keys of the journal's entries of one kind.
    fn keys(&self, event: &str) -> BTreeSet<String> {
        let text = std::fs::read_to_string(self.folder.path().join("journal/actions-000001.jsonl"))
            .unwrap();
        let entries = text.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok());
        entries
            .filter(|entry| entry["event"] == event)
            .map(|entry| entry["key"].as_str().unwrap().into())
            .collect()
    }

    async fn until_all_is_delivered(&self) {
        for _ in 0..6000 {
            if self.keys("approved") == self.keys("delivered") {
                return;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        panic!("an action was never delivered");
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn propose(client: &mut Client) -> Json {
    client.ask("two sundaes, one with fudge sauce").await.all("proposal")[0].clone()
}

/// Places an order, and gives its proposal, its status and what was said.
async fn order(client: &mut Client) -> (Json, Json, String) {
    let proposal = propose(client).await;
    client.send(confirm(&proposal, true)).await;
    let response = client.response().await;
    (proposal, response.all("action.result")[0]["status"].clone(), response.texts().join(" "))
}

async fn keys(webhook: &Webhook) -> BTreeSet<String> {
    webhook
        .deliveries(0)
        .await
        .iter()
        .map(|delivery| delivery.header("idempotency-key").into())
        .collect()
}

fn key(proposal: &Json) -> String {
    proposal["proposal"].as_str().unwrap().into()
}

#[tokio::test]
async fn what_arrives_is_the_preview_signed_and_a_second_confirm_does_nothing() {
    let mut webhook = Webhook::new();
    webhook.answer(None);
    let mut shop = Shop::new(&webhook, "wait_ms = 120000\ntimeout_ms = 120000");
    let mut client = shop.start().await;
    let proposal = propose(&mut client).await;
    client.send(confirm(&proposal, true)).await;
    client.send(confirm(&proposal, true)).await;
    assert_eq!(client.until("error").await["code"], "unknown_proposal");
    let delivery = webhook.deliveries(1).await.remove(0);
    assert!(shop.keys("approved").contains(&key(&proposal)) && !client.was_sent("is placed"));
    webhook.answer(Some(204));
    assert_eq!(client.response().await.texts(), ["Your order is placed. Thank you."]);

    for field in ["action", "items", "total", "amount", "currency", "text"] {
        assert!(!proposal[field].is_null() && delivery.json()[field] == proposal[field], "{field}");
    }
    assert_eq!(
        (&delivery.json()["version"], &delivery.json()["key"]),
        (&json!(1), &proposal["proposal"])
    );
    let signed = format!(
        "{}.{}.{}",
        delivery.header("webhook-id"),
        delivery.header("webhook-timestamp"),
        delivery.body
    );
    let signature =
        BASE64_STANDARD.decode(delivery.header("webhook-signature").strip_prefix("v1,").unwrap());
    hmac::verify(
        &hmac::Key::new(hmac::HMAC_SHA256, SECRET),
        signed.as_bytes(),
        &signature.unwrap(),
    )
    .unwrap();

    let mut client = shop.start().await;
    client.send(confirm(&proposal, true)).await;
    assert_eq!(client.until("error").await["code"], "unknown_proposal");
    order(&mut client).await;
    assert_eq!(webhook.deliveries(2).await.len(), 2);
}

#[tokio::test]
async fn no_kill_and_no_outage_loses_an_approved_action_or_gives_it_a_second_key() {
    let mut webhook = Webhook::new();
    let mut shop = Shop::new(&webhook, "wait_ms = 50");
    let unapproved = propose(&mut shop.start().await).await;
    let mut acknowledged = Vec::new();
    // Killed while the webhook is down, while it has a request in hand, while it fails, and while it redirects.
    for status in [None, Some(None), Some(Some(503)), Some(Some(307))] {
        status.into_iter().for_each(|status| webhook.answer(status));
        let (proposal, status, said) = order(&mut shop.start().await).await;
        assert!(status == "pending" && said.contains("hasn't gone through"), "{said}");
        acknowledged.push(key(&proposal));
    }
    // Killed at ever later moments after `confirm`: before the write, in it, and around the delivery.
    webhook.answer(Some(200));
    for micros in [0, 200, 500, 1000, 2000, 4000, 8000, 30_000] {
        let mut client = shop.start().await;
        let proposal = propose(&mut client).await;
        client.send(confirm(&proposal, true)).await;
        std::thread::sleep(Duration::from_micros(micros));
        shop.kill();
        if client.was_sent_before_closing("action.result").await {
            acknowledged.push(key(&proposal));
        }
    }
    shop.start().await;
    shop.until_all_is_delivered().await;

    let (approved, deliveries) = (shop.keys("approved"), webhook.deliveries(0).await);
    assert!(
        acknowledged.iter().all(|key| approved.contains(key))
            && !approved.contains(&key(&unapproved))
    );
    assert_eq!(keys(&webhook).await, approved);
    let bodies: BTreeSet<_> =
        deliveries.iter().map(|delivery| (&delivery.path, &delivery.body)).collect();
    assert_eq!(bodies.len(), approved.len(), "a retry differed, or a redirect was followed");
}

#[tokio::test]
async fn a_refusal_is_told_and_final_and_retries_end() {
    let mut webhook = Webhook::new();
    webhook.answer(Some(422));
    let mut shop = Shop::new(&webhook, "wait_ms = 120000\nretry_s = 1");
    let mut client = shop.start().await;
    let (refused, status, said) = order(&mut client).await;
    assert!(status == "failed" && said.contains("did not go through"), "{said}");
    webhook.answer(Some(500));
    let (abandoned, status, _) = order(&mut client).await;
    assert_eq!((status, shop.keys("abandoned")), (json!("pending"), [key(&abandoned)].into()));

    webhook.answer(Some(200));
    let before = webhook.deliveries(0).await.len();
    order(&mut shop.start().await).await;
    assert_eq!(webhook.deliveries(0).await.len(), before + 1);
    assert_eq!(shop.keys("refused"), [key(&refused)].into());
}

#[cfg(unix)]
#[tokio::test]
async fn with_a_full_disk_the_customer_is_told_that_it_did_not_go_through() {
    let mut webhook = Webhook::new();
    webhook.answer(Some(200));
    let mut shop = Shop::new(&webhook, "wait_ms = 120000");
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    let mut limited = Command::new("sh");
    limited.current_dir(shop.folder.path());
    limited.args([
        "-c",
        r#"trap '' XFSZ; ulimit -f 2; exec "$0" "$@""#,
        env!("CARGO_BIN_EXE_verbatim"),
    ]);
    let mut client = shop.start_as(limited).await;
    let mut placed = BTreeSet::new();
    let said = loop {
        match order(&mut client).await {
            (proposal, status, _) if status == "done" => {
                assert!(placed.insert(key(&proposal)) && placed.len() < 9)
            }
            (_, status, said) => break format!("{status}: {said}"),
        }
    };
    assert_eq!(said, r#""failed": Sorry, that did not go through. Please ask a member of staff."#);

    placed.insert(key(&order(&mut shop.start().await).await.0));
    shop.until_all_is_delivered().await;
    assert_eq!(keys(&webhook).await, placed);
}

#[test]
fn a_webhook_needs_its_secret_and_ask_only_proposes() {
    let shop = Shop::new(&Webhook::new(), "");
    let run = |arguments: &[&str]| {
        verbatim(shop.folder.path())
            .args(arguments)
            .env_remove("VERBATIM_WEBHOOK_SECRET")
            .output()
            .unwrap()
    };
    let served = run(&["serve", "--listen", "127.0.0.1:0"]);
    assert!(
        !served.status.success()
            && String::from_utf8_lossy(&served.stderr).contains("VERBATIM_WEBHOOK_SECRET")
    );

    let asked: Json =
        serde_json::from_slice(&run(&["ask", "--json", "a large popcorn please"]).stdout).unwrap();
    assert_eq!(
        (&asked["outcome"], &asked["proposal"]["action"]),
        (&json!("propose_action"), &json!("order"))
    );
    assert_eq!(asked["proposal"]["items"][0]["variant"], "large");
    assert!(!shop.folder.path().join("journal").exists());
}
