//! The store's files change under a running daemon.

use std::time::Duration;

use jiff::{Timestamp, ToSpan};
use serde_json::json;

use crate::support::{Daemon, STORE, Setup};

#[tokio::test]
async fn an_edit_is_spoken_and_the_conversation_keeps_its_place() {
    let daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    client.ask("how much is the sundae").await;
    std::fs::write(daemon.store_file(), STORE.replace("5.50", "5.80")).unwrap();
    client.until("store.changed").await;
    assert_eq!(client.ask("say that again").await.texts(), ["The sundae is $5.80."]);
    assert_eq!(client.ask("how much is it").await.texts(), ["The sundae is $5.80."]);
}

#[tokio::test]
async fn a_broken_or_half_written_file_leaves_the_old_store_serving() {
    let daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    for (failures, broken) in (1..).zip(["", &STORE[..STORE.find("5.50").unwrap() + 2]]) {
        std::fs::write(daemon.store_file(), broken).unwrap();
        while !daemon
            .get("/metrics")
            .await
            .1
            .contains(&format!("verbatim_store_reload_failures_total {failures}"))
        {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        assert_eq!(client.ask("how much is the sundae").await.texts(), ["The sundae is $5.50."]);
    }
    std::fs::write(daemon.store_file(), STORE.replace("5.50", "5.80")).unwrap();
    client.until("store.changed").await;
    assert!(daemon.get("/metrics").await.1.contains("verbatim_store_broken 0"));
}

#[tokio::test]
async fn under_constant_traffic_no_turn_mixes_two_versions() {
    let priced = |dollars: u32| {
        STORE.replace("5.50", &format!("{dollars}.50")).replace("3.10", &format!("{dollars}.10"))
    };
    let daemon = Setup { store: priced(10), ..Setup::default() }.start().await;
    let mut client = daemon.client().await;
    for dollars in 10..13 {
        std::fs::write(daemon.store_file(), priced(dollars + 1)).unwrap();
        let mut current = dollars;
        while current == dollars {
            client.say("how much is the sundae and how much is the lemonade").await;
            let (mut lines, mut is_done) = (Vec::new(), false);
            while !is_done {
                let event = client.event().await;
                match event["type"].as_str().unwrap() {
                    "store.changed" => current += 1,
                    "say" => lines.push(event["text"].clone()),
                    kind => is_done = kind == "response.done",
                }
            }
            assert_eq!(
                json!(lines),
                json!([
                    format!("The sundae is ${current}.50."),
                    format!("The lemonade is ${current}.10.")
                ])
            );
        }
    }
}

#[tokio::test]
async fn a_fact_expires_on_time_even_while_the_files_are_broken() {
    let soon = (Timestamp::now() + 4.seconds()).strftime("%Y-%m-%d %H:%M:%S");
    let price = format!(r#"[{{ value = "2.00", expires = "{soon}" }}, {{ value = "5.50" }}]"#);
    let store = format!("timezone = 'UTC'\n{}", STORE.replace(r#""5.50""#, &price));
    let daemon = Setup { store, ..Setup::default() }.start().await;
    let mut client = daemon.client().await;
    std::fs::write(daemon.store_file(), "broken = [").unwrap();
    if client.ask("how much is the sundae").await.texts() == ["The sundae is $2.00."] {
        client.until("store.changed").await;
    }
    assert_eq!(client.ask("how much is the sundae").await.texts(), ["The sundae is $5.50."]);
}
