"""Each example, run as its own comment says."""

import os
import subprocess
import sys
import wave
from pathlib import Path

from running import BUILT, PATIENCE, ROOT, Daemon

EXAMPLES = ROOT / "examples"
QUESTION = "how much is the sundae"
ANSWER = "The sundae is $5.50."
WRONG_REPLY = "Happy to help! It's two dollars. Enjoy!"


def run(daemon: Daemon, *command: str | Path, stdin: str = "") -> list[str]:
    env = os.environ | {"VERBATIM_URL": daemon.talk}
    output = subprocess.check_output(command, input=stdin, env=env, text=True, timeout=PATIENCE)
    return output.splitlines()


def test_python_asks_and_saves_the_audio(daemon: Daemon, tmp_path: Path) -> None:
    path = tmp_path / "answer.wav"
    assert run(daemon, sys.executable, EXAMPLES / "ask.py", QUESTION, path) == [ANSWER]
    with wave.open(str(path)) as audio:
        assert 1 < audio.getnframes() / audio.getframerate() < 6


def test_python_guards_a_model(daemon: Daemon) -> None:
    example = EXAMPLES / "guard_your_model.py"
    assert run(daemon, sys.executable, example, QUESTION, stdin=WRONG_REPLY) == [
        "model: Happy to help!",
        "cancelled: mismatch",
        f"store: {ANSWER}",
    ]


def test_node_asks_and_lists_the_chips(daemon: Daemon) -> None:
    lines = run(daemon, "node", "--experimental-websocket", EXAMPLES / "ask.mjs", "what can I ask")
    assert "[parking] Where can I park" in lines
    assert "things you can ask" in lines[-1]


def test_rust_asks(daemon: Daemon) -> None:
    assert run(daemon, BUILT / "examples/ask", QUESTION) == [ANSWER]


def test_rust_embeds_the_guard(daemon: Daemon) -> None:
    lines = run(daemon, BUILT / "examples/embed", daemon.store, QUESTION, WRONG_REPLY)
    assert lines == ["clean: Happy to help!", f"mismatch: {ANSWER}"]
