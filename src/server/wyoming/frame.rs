//! An event on the wire: a line of JSON, then `data_length` bytes of JSON, then `payload_length` raw bytes.

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// The limit on the header, and again on the data.
pub(super) const MOST_JSON_BYTES: usize = 64 << 10;
/// Half a minute of 16 kHz speech in one chunk.
pub(super) const MOST_PAYLOAD_BYTES: usize = 1 << 20;

/// Why no event could be read. Nothing after it can be either.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("an event's {0} has at most {1} bytes")]
    TooLarge(&'static str, usize),
    #[error("an event's {0} is not the JSON object that Wyoming defines")]
    Malformed(&'static str),
    #[error("the connection ended within an event")]
    Cut,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[derive(Debug, PartialEq)]
pub(super) struct Frame {
    pub kind: String,
    pub data: Map<String, Json>,
    pub payload: Vec<u8>,
}

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "type")]
    kind: String,
    data: Option<Map<String, Json>>,
    data_length: Option<usize>,
    payload_length: Option<usize>,
}

impl Frame {
    /// The next event, or `None` if the connection ended between two.
    pub async fn read(wire: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Self>, Error> {
        let mut line = Vec::new();
        match wire.take(MOST_JSON_BYTES as u64).read_until(b'\n', &mut line).await? {
            0 => return Ok(None),
            _ if line.ends_with(b"\n") => {}
            MOST_JSON_BYTES => return Err(Error::TooLarge("header", MOST_JSON_BYTES)),
            _ => return Err(Error::Cut),
        }
        let header: Header =
            serde_json::from_slice(&line).map_err(|_| Error::Malformed("header"))?;
        let data_length = within("data", header.data_length, MOST_JSON_BYTES)?;
        let payload_length = within("payload", header.payload_length, MOST_PAYLOAD_BYTES)?;

        let mut data = header.data.unwrap_or_default();
        if data_length > 0 {
            let more: Map<_, _> = serde_json::from_slice(&take(wire, data_length).await?)
                .map_err(|_| Error::Malformed("data"))?;
            data.extend(more);
        }
        Ok(Some(Self { kind: header.kind, data, payload: take(wire, payload_length).await? }))
    }
}

/// The bytes of one event.
pub(super) fn encode(kind: &str, data: &Json, payload: &[u8]) -> Vec<u8> {
    let data = data.to_string();
    let mut header = json!({ "type": kind, "data_length": data.len() });
    if !payload.is_empty() {
        header["payload_length"] = payload.len().into();
    }
    [format!("{header}\n{data}").as_bytes(), payload].concat()
}

fn within(part: &'static str, length: Option<usize>, most: usize) -> Result<usize, Error> {
    Some(length.unwrap_or(0)).filter(|&length| length <= most).ok_or(Error::TooLarge(part, most))
}

/// Memory grows with the bytes that arrive, and not with the length that was claimed.
async fn take(wire: &mut (impl AsyncBufRead + Unpin), length: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    wire.take(length as u64).read_to_end(&mut bytes).await?;
    if bytes.len() == length { Ok(bytes) } else { Err(Error::Cut) }
}
