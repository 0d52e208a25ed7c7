//! The real binary as a child process, and a plain blocking client for it.

// Each benchmark uses only a part of this.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, ErrorKind};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// `verbatim serve` on a free port, until it is dropped.
pub struct Daemon {
    pub process: Child,
    pub address: String,
    has_panicked: Arc<AtomicBool>,
}

impl Daemon {
    /// Starts it on a store, with the text of a configuration, keeping its files in `scratch`.
    pub fn start(store: &Path, config: &str, scratch: &Path) -> anyhow::Result<Self> {
        std::fs::write(scratch.join("verbatim.toml"), config)?;
        let mut process = Command::new(env!("CARGO_BIN_EXE_verbatim"))
            .args(["serve", "--listen", "127.0.0.1:0", "--config", "verbatim.toml", "--store"])
            .arg(store.canonicalize()?)
            .current_dir(scratch)
            .stderr(Stdio::piped())
            .spawn()?;
        let mut log = BufReader::new(process.stderr.take().expect("it is piped"))
            .lines()
            .map_while(Result::ok);
        let address =
            log.find_map(|line| Some(line.split_once("ws://")?.1.split_once('/')?.0.to_owned()));
        let has_panicked = Arc::new(AtomicBool::new(false));
        let flag = has_panicked.clone();
        std::thread::spawn(move || {
            log.filter(|line| line.contains("panicked")).for_each(|line| {
                eprintln!("{line}");
                flag.store(true, Ordering::Relaxed);
            })
        });
        Ok(Self {
            process,
            has_panicked,
            address: address.ok_or_else(|| anyhow::anyhow!("the daemon did not start"))?,
        })
    }

    pub fn has_panicked(&self) -> bool {
        self.has_panicked.load(Ordering::Relaxed)
    }

    /// Its resident memory, on Linux.
    pub fn resident_kib(&self) -> anyhow::Result<u64> {
        self.status_kib("VmRSS:")
    }

    /// The most that it has ever had resident.
    pub fn peak_kib(&self) -> anyhow::Result<u64> {
        self.status_kib("VmHWM:")
    }

    fn status_kib(&self, name: &str) -> anyhow::Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let figure = status.split_whitespace().skip_while(|word| *word != name).nth(1);
        Ok(figure.unwrap_or_default().parse()?)
    }

    pub fn connect(&self, query: &str) -> anyhow::Result<Client> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_nodelay(true)?;
        let config = tungstenite::protocol::WebSocketConfig::default().read_buffer_size(4096);
        let url = format!("ws://{}/v1/talk{query}", self.address);
        let mut client =
            Client(tungstenite::client::client_with_config(url, stream, Some(config))?.0);
        client.until("ready")?;
        Ok(client)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub struct Client(pub WebSocket<TcpStream>);

impl Client {
    pub fn send(&mut self, message: &Json) -> anyhow::Result<()> {
        Ok(self.0.send(Message::text(message.to_string()))?)
    }

    /// The next frame, if one comes before the deadline.
    pub fn read_until(&mut self, deadline: Instant) -> anyhow::Result<Option<Message>> {
        let Some(left) =
            deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero())
        else {
            return Ok(None);
        };
        self.0.get_ref().set_read_timeout(Some(left))?;
        match self.0.read() {
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            frame => Ok(Some(frame?)),
        }
    }

    /// Skips to the next event of a type. A frame of samples has the type `audio`.
    pub fn until(&mut self, kind: &str) -> anyhow::Result<Json> {
        loop {
            let event = event(self.0.read()?)?;
            anyhow::ensure!(event["type"] != "error", "{event}");
            if event["type"] == kind {
                return Ok(event);
            }
        }
    }
}

/// A frame as an event. Samples have the type `audio`, and a ping is null.
pub fn event(frame: Message) -> serde_json::Result<Json> {
    match frame {
        Message::Text(text) => serde_json::from_str(&text),
        Message::Binary(_) => Ok(serde_json::json!({ "type": "audio" })),
        _ => Ok(Json::Null),
    }
}

/// The arguments after `--`, without the one that cargo adds.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

/// The median and the 99th percentile, in milliseconds.
pub fn percentiles(times: &mut [Duration]) -> (f64, f64) {
    times.sort();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0;
    (at(50), at(99))
}
