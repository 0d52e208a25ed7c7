//! A streamed HTTP reply, decoded by a provider's own reader.

use bytes::Bytes;
use eventsource_stream::Eventsource;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryFutureExt, TryStreamExt};
use reqwest::{RequestBuilder, Response, StatusCode};

use super::{Delta, Failure};

/// Far above any reply within the token limit. The event parser has no limit of its own.
const MOST_BYTES: usize = 2 << 20;

/// Turns a provider's events into deltas.
pub(super) trait Decoder: Send + 'static {
    fn event(&mut self, data: &str) -> Result<Vec<Delta>, Failure>;

    /// Whether the provider has said that there are no more events.
    fn is_done(&self) -> bool;

    /// The last deltas, or why the reply is not whole.
    fn end(self) -> Result<Vec<Delta>, Failure>;
}

pub(super) fn stream(
    request: RequestBuilder,
    decoder: impl Decoder,
) -> BoxStream<'static, Result<Delta, Failure>> {
    let batches = stream::try_unfold(
        (Box::pin(body(request).eventsource()), Some(decoder)),
        async |(mut events, decoder)| {
            let Some(mut decoder) = decoder else { return Ok(None) };
            let event = if decoder.is_done() { None } else { events.next().await };
            Ok(Some(match event {
                Some(Ok(event)) => (decoder.event(&event.data)?, (events, Some(decoder))),
                Some(Err(eventsource_stream::EventStreamError::Transport(failure))) => {
                    return Err(failure);
                }
                Some(Err(_)) => return Err(Failure::Broken),
                None => (decoder.end()?, (events, None)),
            }))
        },
    );
    batches.map_ok(|deltas| stream::iter(deltas.into_iter().map(Ok))).try_flatten().boxed()
}

/// A successful reply's bytes, within the limit.
pub(super) fn body(request: RequestBuilder) -> impl Stream<Item = Result<Bytes, Failure>> {
    let mut bytes_read = 0;
    let chunks = send(request)
        .map_ok(|response| response.bytes_stream().map_err(|_| Failure::Broken))
        .try_flatten_stream();
    chunks.map(move |chunk| {
        bytes_read += chunk.as_ref().map_or(0, Bytes::len);
        if bytes_read > MOST_BYTES { Err(Failure::TooLong) } else { chunk }
    })
}

/// There are no retries: a listener is waiting, and the stand-in answers sooner.
async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    let mut response = request.send().await.map_err(|_| Failure::Unreachable)?;
    if response.status().is_success() {
        return Ok(response);
    }
    if response.status() == StatusCode::BAD_REQUEST
        && let Ok(Some(error)) = response.chunk().await
        && String::from_utf8_lossy(&error).contains("\"tool_choice:")
    {
        return Err(Failure::ForcingRefused);
    }
    Err(Failure::of_status(response.status(), response.headers()))
}
