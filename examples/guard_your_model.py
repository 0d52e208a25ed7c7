"""Put your own model's reply through the guard. Here the reply streams in on standard input.

pip install websockets
echo "Happy to help! It's four dollars." |
    python examples/guard_your_model.py "how much is a child ticket"
"""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from threading import Thread

from websockets import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

URL = os.environ.get("VERBATIM_URL", "ws://127.0.0.1:8765/v1/talk")


def send_reply(socket: ClientConnection, turn: int, pieces: Iterable[str]) -> None:
    """Pieces may be cut anywhere, so a model's tokens can be sent as they come."""
    with suppress(ConnectionClosed):  # A correction can end the turn before the reply ends.
        for piece in pieces:
            socket.send(json.dumps({"type": "draft", "turn": turn, "text": piece}))
        socket.send(json.dumps({"type": "draft", "turn": turn, "final": True}))


def main(question: str) -> None:
    with connect(URL) as socket:
        # With `route` false, the daemon waits for your reply in place of answering.
        socket.send(json.dumps({"type": "transcript", "text": question, "route": False}))
        for frame in socket:
            if isinstance(frame, bytes):
                continue  # The audio of the last `say`.
            match json.loads(frame):
                case {"type": "transcript", "turn": turn}:
                    Thread(target=send_reply, args=(socket, turn, sys.stdin)).start()
                case {"type": "say", "origin": origin, "text": text}:
                    print(f"{origin}: {text}")
                case {"type": "response.cancelled", "reason": reason}:
                    print(f"cancelled: {reason}")
                case {"type": "error", "message": message}:
                    sys.exit(message)
                case {"type": "response.done"}:
                    return
    sys.exit("the daemon closed the connection")


if __name__ == "__main__":
    main(*sys.argv[1:])
