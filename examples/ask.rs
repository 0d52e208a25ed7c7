//! Asks the daemon a question over its WebSocket, and prints the answer.
//!
//! ```sh
//! cargo run --example ask -- "how much is a child ticket"
//! ```

use anyhow::{Context, bail};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{Message, connect};

fn main() -> anyhow::Result<()> {
    let question = std::env::args().nth(1).context("give a question")?;
    let url = std::env::var("VERBATIM_URL").unwrap_or("ws://127.0.0.1:8765/v1/talk".into());
    let (mut socket, _) = connect(url)?;
    socket.send(Message::text(json!({ "type": "transcript", "text": question }).to_string()))?;
    loop {
        // A binary frame is the audio of the last `say`.
        let Message::Text(frame) = socket.read()? else { continue };
        let event: Value = serde_json::from_str(&frame)?;
        match event["type"].as_str() {
            Some("say") => println!("{}", event["text"].as_str().unwrap_or_default()),
            Some("error") => bail!("{}", event["message"]),
            Some("response.done") => return Ok(socket.close(None)?),
            _ => {}
        }
    }
}
