"""A daemon on the tests' store, with Wyoming turned on."""

from collections.abc import Iterator

import pytest
from running import Daemon, serve


@pytest.fixture(scope="session")
def daemon() -> Iterator[Daemon]:
    with serve("127.0.0.1:0") as started:
        yield started
