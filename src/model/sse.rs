//! A streamed HTTP reply, decoded by a provider's own reader.

use std::time::Duration;

use eventsource_stream::Eventsource;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryFutureExt, TryStreamExt};
use reqwest::{RequestBuilder, Response};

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
    let mut bytes_read = 0;
    let body = send(request)
        .map_ok(|response| response.bytes_stream().map_err(|_| Failure::Broken))
        .try_flatten_stream();
    let bounded = body.map(move |chunk| {
        bytes_read += chunk.as_ref().map_or(0, |chunk| chunk.len());
        if bytes_read > MOST_BYTES { Err(Failure::TooLong) } else { chunk }
    });
    let batches = stream::try_unfold(
        (Box::pin(bounded.eventsource()), Some(decoder)),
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

/// There are no retries: a listener is waiting, and the stand-in answers sooner.
async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().await.map_err(|_| Failure::Unreachable)?;
    if response.status().is_success() {
        return Ok(response);
    }
    let number = |name| response.headers().get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"));
    let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Err(Failure::Status { status: response.status().as_u16(), retry_after })
}
