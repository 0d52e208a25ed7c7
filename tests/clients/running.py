"""Runs the daemon in a folder of its own."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
BUILT = ROOT / "target/debug"
# Every test shares one cache, so that a line is rendered once.
CLIPS = ROOT / "target/tmp/clips"
# Only a hung test waits this long. The first run also downloads the models.
PATIENCE = 300


@dataclass
class Daemon:
    store: Path
    talk: str
    wyoming: str


@contextmanager
def serve(wyoming: str) -> Iterator[Daemon]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "store").mkdir()
        shutil.copy(Path(__file__).with_name("shop.toml"), folder / "store")
        (folder / "verbatim.toml").write_text(
            f"bake = false\nmodel.kind = 'keywords'\ndialog.idle_s = {PATIENCE}\n"
            f"server.listen = '127.0.0.1:0'\nwyoming.listen = '{wyoming}'"
        )
        with subprocess.Popen(
            [BUILT / "verbatim", "serve", "--config", "verbatim.toml", "--clips", CLIPS],
            cwd=folder,
            env=os.environ | {"VERBATIM_TOKEN": "", "VERBATIM_LOG": "verbatim=info"},
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                log = ""
                while len(urls := sorted(re.findall(r"(?:tcp|ws)://[^\s,]+", log))) < 2:
                    assert process.stderr
                    line = process.stderr.readline()
                    assert line, log
                    log += line
                yield Daemon(folder / "store", wyoming=urls[0], talk=urls[1])
            finally:
                process.terminate()
