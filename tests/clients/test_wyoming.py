"""The daemon against the official `wyoming` package, used as Home Assistant uses it."""

import asyncio
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

from running import PATIENCE, Daemon
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioChunkConverter, AudioStart, AudioStop
from wyoming.client import AsyncClient
from wyoming.event import Event, Eventable
from wyoming.handle import Handled, NotHandled
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop


def request(daemon: Daemon, *messages: Eventable, until: str) -> list[Event]:
    """Sends messages on a new connection, and reads up to a type that ends in `until`."""

    async def exchange() -> list[Event]:
        async with AsyncClient.from_uri(daemon.wyoming) as client:
            for message in messages:
                await client.write_event(message.event())
            events: list[Event] = []
            while not (events and events[-1].type.endswith(until)):
                event = await client.read_event()
                assert event, events
                events.append(event)
            return events

    return asyncio.run(asyncio.wait_for(exchange(), PATIENCE))


def converse(daemon: Daemon, text: str, conversation: str) -> Event:
    words = Transcript(text, language="en", context={"conversation_id": conversation})
    return request(daemon, words, until="handled")[0]


def chunks(events: list[Event]) -> list[AudioChunk]:
    return [AudioChunk.from_event(event) for event in events if AudioChunk.is_type(event.type)]


def pcm(events: list[Event]) -> bytes:
    return b"".join(chunk.audio for chunk in chunks(events))


def clip(daemon: Daemon, line: str) -> bytes:
    with urlopen(daemon.talk.replace("ws:", "http:").replace("talk", f"clips/{line}")) as wav:
        return bytes(wav.read()[44:])


def test_describe(daemon: Daemon) -> None:
    info = Info.from_event(request(daemon, Describe(), until="info")[0])
    assert info.handle[0].models[0].languages == ["en"]
    assert info.asr[0].installed
    assert info.tts[0].voices[0].installed
    assert not info.satellite


def test_transcribe(daemon: Daemon) -> None:
    speech = chunks(request(daemon, Synthesize("The lemonade is $3.10."), until="audio-stop"))
    silence = AudioChunk(16_000, 2, 1, bytes(32_000))
    audio = [silence, *map(AudioChunkConverter(rate=16_000).convert, speech), silence]
    start = [Transcribe(language="en"), AudioStart(16_000, 2, 1)]
    heard = request(daemon, *start, *audio, AudioStop(), until="transcript")[0]
    assert "the lemonade is" in Transcript.from_event(heard).text.lower()
    heard = request(daemon, *start, silence, AudioStop(), until="transcript")[0]
    assert Transcript.from_event(heard).text == ""


def test_handle_keeps_each_conversation_apart(daemon: Daemon) -> None:
    answer = converse(daemon, "what allergens are in the sundae", "kitchen")
    assert Handled.from_event(answer).text == "The sundae contains milk and peanuts."
    assert converse(daemon, "how much is it", "hall").data["continue_conversation"]
    assert converse(daemon, "how much is it", "kitchen").data["text"] == "The sundae is $5.50."
    assert NotHandled.is_type(converse(daemon, "turn off the lights", "kitchen").type)


def test_handle_takes_an_order_across_connections(daemon: Daemon) -> None:
    read_back = Handled.from_event(converse(daemon, "I'd like a sundae", "till"))
    assert "$5.50" in str(read_back.text)
    assert read_back.continue_conversation
    assert not Handled.from_event(converse(daemon, "yes", "till")).continue_conversation
    journal = (daemon.store.parent / "journal").iterdir()
    assert any("sundae" in file.read_text() for file in journal)


def test_synthesize_plays_the_clips(daemon: Daemon) -> None:
    events = request(daemon, Synthesize("The sundae is $5.50."), until="audio-stop")
    assert AudioStart.from_event(events[0]).rate == 22_050
    assert pcm(events) == clip(daemon, "sundae.price")


def test_streamed_text_is_guarded_and_said_once(daemon: Daemon) -> None:
    pieces = ["The sundae is tw", "o dollars."]
    stream = [SynthesizeStart(), *map(SynthesizeChunk, pieces), Synthesize("".join(pieces))]
    events = request(daemon, *stream, SynthesizeStop(), until="synthesize-stopped")
    assert pcm(events) == clip(daemon, "sundae.price")


def test_discovery(daemon: Daemon) -> None:
    """In a network namespace, so that nothing is announced on a real network."""
    # That has no way out, so the models must be on disk by then.
    request(daemon, Synthesize("Okay."), until="audio-stop")
    isolated = ["unshare", "--map-root-user", "--net"]
    script = Path(__file__).with_name("discover.py")
    subprocess.run([*isolated, sys.executable, script], check=True, timeout=PATIENCE)
