"""Ask the daemon a question, print its answer, and save the audio.

pip install websockets
python examples/ask.py "how much is a child ticket" answer.wav
"""

import json
import os
import sys
import wave

from websockets.sync.client import connect

URL = os.environ.get("VERBATIM_URL", "ws://127.0.0.1:8765/v1/talk")


def main(question: str, path: str) -> None:
    with connect(URL) as socket, wave.open(path, "wb") as audio:
        ready = json.loads(socket.recv())
        audio.setparams((1, 2, ready["rate"], 0, "NONE", ""))
        socket.send(json.dumps({"type": "transcript", "text": question, "final": True}))
        for frame in socket:
            if isinstance(frame, bytes):
                audio.writeframes(frame)
                continue
            match json.loads(frame):
                case {"type": "say", "text": text}:
                    print(text)
                case {"type": "error", "message": message}:
                    sys.exit(message)
                case {"type": "response.done"}:
                    return
    sys.exit("the daemon closed the connection")


if __name__ == "__main__":
    main(*sys.argv[1:])
