//! The framing, against events that are whole, damaged and endless.
//!
//! For a longer run, set `PROPTEST_CASES`.

use futures_util::FutureExt;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tokio::io::{AsyncBufRead, AsyncReadExt, BufReader};

use super::frame::{Error, Frame, MOST_JSON_BYTES, MOST_PAYLOAD_BYTES, encode};

/// Every reader here is in memory, so a read that would wait has hung.
fn read(wire: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Frame>, Error> {
    Frame::read(wire).now_or_never().expect("the read ends")
}

fn event() -> impl Strategy<Value = (String, String, Vec<u8>)> {
    ("[a-z-]{1,12}", any::<String>(), vec(any::<u8>(), 0..200))
}

/// A header that claims any lengths, as numbers or not.
fn header() -> impl Strategy<Value = Vec<u8>> {
    let near = |limit: usize| (limit - 1..limit + 2).prop_map(|length| length.to_string());
    let length = || {
        prop_oneof![
            "[0-9]",
            "-?[0-9]{1,24}",
            "null|1e9|\"7\"",
            near(MOST_JSON_BYTES),
            near(MOST_PAYLOAD_BYTES)
        ]
    };
    (length(), length()).prop_map(|(data, payload)| {
        format!("{{\"type\":\"x\",\"data_length\":{data},\"payload_length\":{payload}}}\n").into()
    })
}

/// A real event, with a few bytes changed and perhaps cut short.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    (event(), vec(any::<(usize, u8)>(), 0..3), 0..600usize).prop_map(|(event, changes, kept)| {
        let mut bytes = encode(&event.0, &json!({ "text": event.1 }), &event.2);
        let length = bytes.len();
        changes.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        bytes.truncate(kept);
        bytes
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(10_700), failure_persistence: None, ..Config::default() })]

    #[test]
    fn events_come_back_whole_however_the_bytes_are_cut(events in vec(event(), 0..5), piece in 1..64usize) {
        let bytes: Vec<_> = (events.iter())
            .flat_map(|(kind, text, payload)| encode(kind, &json!({ "text": text }), payload))
            .collect();
        let mut wire = BufReader::with_capacity(piece, &bytes[..]);
        for (kind, text, payload) in events {
            let data = [("text".to_owned(), text.into())].into_iter().collect();
            prop_assert_eq!(read(&mut wire).unwrap(), Some(Frame { kind, data, payload }));
        }
        prop_assert!(read(&mut wire).unwrap().is_none());
    }

    #[test]
    fn no_event_takes_more_than_its_limits_from_an_endless_peer(
        pieces in vec(prop_oneof![header(), damaged(), vec(any::<u8>(), 0..40)], 1..4),
        filler in prop_oneof![Just(b' '), Just(b'['), any::<u8>()],
    ) {
        let (bytes, endless) = (pieces.concat(), vec![filler; 4 * MOST_PAYLOAD_BYTES]);
        let mut wire = (&bytes[..]).chain(&endless[..]).take(u64::MAX);
        loop {
            let before = wire.limit();
            let event = read(&mut wire);
            let taken = (before - wire.limit()) as usize;
            prop_assert!((1..=2 * MOST_JSON_BYTES + MOST_PAYLOAD_BYTES).contains(&taken));
            let Ok(Some(event)) = event else { break };
            prop_assert!(event.payload.capacity() <= 2 * taken + 64);
        }
    }
}

#[test]
fn separate_data_is_merged_over_the_headers() {
    let wire = br#"{"type":"t","data":{"a":1,"b":1},"data_length":7,"payload_length":null}"#;
    let wire = [&wire[..], b"\n{\"b\":2}"].concat();
    let event = read(&mut &wire[..]).unwrap().unwrap();
    assert_eq!(json!(event.data), json!({ "a": 1, "b": 2 }));
}

#[test]
fn a_length_past_the_limit_is_refused_before_its_bytes_come() {
    let wire = b"{\"type\":\"audio-chunk\",\"payload_length\":4000000000}\n";
    assert!(matches!(read(&mut &wire[..]), Err(Error::TooLarge("payload", _))));
}
