//! What Wyoming's text-to-speech will say, and its limits. `tests/clients` runs the official client.

use std::net::SocketAddr;

use serde_json::{Value as Json, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::support::Daemon;

struct Door {
    daemon: Daemon,
    address: SocketAddr,
}

/// The last event's type and data, and all of the audio.
struct Reply(String, Json, Vec<u8>);

impl Door {
    async fn open() -> Self {
        let daemon = Daemon::start().await;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(verbatim::server::wyoming::serve(daemon.engine.clone(), listener));
        Self { daemon, address }
    }

    async fn send(&self, bytes: &[u8]) -> Reply {
        let mut wire = BufReader::new(TcpStream::connect(self.address).await.unwrap());
        wire.write_all(bytes).await.unwrap();
        wire.shutdown().await.unwrap();
        let (mut reply, mut line) = (Reply(String::new(), Json::Null, Vec::new()), String::new());
        while wire.read_line(&mut line).await.unwrap() > 0 {
            let header: Json = serde_json::from_str(&std::mem::take(&mut line)).unwrap();
            let mut data = vec![0; header["data_length"].as_u64().unwrap() as usize];
            wire.read_exact(&mut data).await.unwrap();
            let mut payload = (&mut wire).take(header["payload_length"].as_u64().unwrap_or(0));
            payload.read_to_end(&mut reply.2).await.unwrap();
            reply.0 = header["type"].as_str().unwrap().into();
            reply.1 = serde_json::from_slice(&data).unwrap();
        }
        reply
    }

    async fn request(&self, kind: &str, text: &str) -> Reply {
        self.send(format!("{}\n", json!({ "type": kind, "data": { "text": text } })).as_bytes())
            .await
    }

    /// Whether a text is spoken as exactly the clips of these lines.
    async fn plays(&self, text: &str, ids: &[&str]) -> bool {
        let (engine, mut clips) = (&self.daemon.engine, Vec::new());
        for id in ids {
            let line = engine.snapshot().store.line(id).unwrap();
            clips.extend(engine.clips().get(line.spoken()).await.unwrap().pcm());
        }
        self.request("synthesize", text).await.2 == clips
    }
}

#[tokio::test]
async fn the_stores_lines_are_played_and_other_text_is_guarded() {
    let door = Door::open().await;
    let joined = "Parking is free after 6 PM.\n The sundae is $5.50.";
    assert!(door.plays(joined, &["parking", "sundae.price"]).await);
    assert!(door.plays("A sundae costs five fifty.", &["sundae.price"]).await);
    assert!(door.plays("The sundae is $5.505", &["sundae.price"]).await);
    assert!(door.plays("The door code is 4412.", &["fallback"]).await);
    let with_tail = "Parking is free after 6 PM. The lemonade is $1.";
    assert!(door.plays(with_tail, &["parking", "lemonade.price"]).await);
}

#[tokio::test]
async fn a_computed_line_is_played_only_once_the_agent_has_said_it() {
    let (door, other) = (Door::open().await, Door::open().await);
    let Reply(kind, data, _) = door.request("transcript", "what is the cheapest thing").await;
    let text = data["text"].as_str().unwrap();
    assert_eq!(
        (&*kind, text.starts_with("That would be the lemonade.")),
        ("handled", true),
        "{text}"
    );

    let clips = door.daemon.engine.clips();
    let computed = clips.get("That would be the lemonade.").await.unwrap().pcm();
    assert!(door.request("synthesize", text).await.2.starts_with(&computed));
    assert!(!other.request("synthesize", text).await.2.starts_with(&computed));
}

#[tokio::test]
async fn bad_input_gets_an_error_that_names_its_cause() {
    let door = Door::open().await;
    let chunk = |rate: u32, width: u8, bytes: usize| {
        let data = json!({ "rate": rate, "width": width, "channels": 1 });
        let header = json!({ "type": "audio-chunk", "data": data, "payload_length": bytes });
        [format!("{header}\n").into_bytes(), vec![0; bytes]].concat()
    };
    let long_text = json!({ "type": "synthesize", "data": { "text": "a".repeat(8001) } });
    for (bytes, cause) in [
        (b"GET / HTTP/1.1\r\n\r\n".to_vec(), "header is not the JSON"),
        (vec![b' '; 70_000], "header has at most"),
        (b"{\"type\":\"transcript\"}\n".to_vec(), "lacks a field"),
        (format!("{long_text}\n").into_bytes(), "at most 8000 bytes"),
        (chunk(0, 2, 2), "sample rate of 0"),
        (chunk(16_000, 4, 4), "16-bit"),
        (chunk(16_000, 2, 1 << 20), "at most 30 seconds"),
    ] {
        let Reply(kind, data, _) = door.send(&bytes).await;
        assert!(kind == "error" && data["text"].as_str().unwrap().contains(cause), "{data}");
    }
}

#[tokio::test]
async fn a_shutdown_waits_for_a_request_that_has_begun() {
    let mut door = Door::open().await;
    let mut wire = BufReader::new(TcpStream::connect(door.address).await.unwrap());
    wire.write_all(b"{\"type\":\"synthesize-start\"}\n{\"type\":\"ping\"}\n").await.unwrap();
    wire.read_line(&mut String::new()).await.unwrap();
    door.daemon.shut_down();
    for _ in 0..2 {
        assert_eq!(door.daemon.get("/healthz").await.0, 503);
    }
    wire.write_all(b"{\"type\":\"synthesize-stop\"}\n").await.unwrap();
    door.daemon.served.await.unwrap().unwrap();
    wire.shutdown().await.unwrap();
    let mut rest = Vec::new();
    wire.read_to_end(&mut rest).await.unwrap();
    assert!(String::from_utf8_lossy(&rest).contains("synthesize-stopped"));
}
