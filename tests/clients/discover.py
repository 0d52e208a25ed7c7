"""Finds the daemon as Home Assistant does. A test runs it in an empty network namespace."""

import socket
import subprocess
from queue import Queue

from running import serve
from zeroconf import ServiceBrowser, ServiceStateChange, Zeroconf

SERVICE = "_wyoming._tcp.local."
NAME = f"Verbatim.{SERVICE}"
ADDRESS = "192.0.2.1"
NETWORK = f"""
link set lo up
link add near type veth peer name far
address add {ADDRESS}/24 dev near
link set far up
link set near up
"""


def main() -> None:
    assert socket.if_nameindex() == [(1, "lo")], "this is not an empty network namespace"
    subprocess.run(["ip", "-batch", "-"], input=NETWORK, text=True, check=True)
    changes: Queue[tuple[str, ServiceStateChange]] = Queue()

    def note(name: str, state_change: ServiceStateChange, **_: object) -> None:
        if state_change != ServiceStateChange.Updated:
            changes.put((name, state_change))

    with Zeroconf(interfaces=[ADDRESS]) as zeroconf:
        ServiceBrowser(zeroconf, SERVICE, handlers=[note])
        for listen in ["0.0.0.0:10700", f"{ADDRESS}:10700"]:
            with serve(listen):
                assert changes.get() == (NAME, ServiceStateChange.Added)
                found = zeroconf.get_service_info(SERVICE, NAME, timeout=60_000)
                assert found
                assert (found.parsed_addresses(), found.port) == ([ADDRESS], 10_700)
            assert changes.get() == (NAME, ServiceStateChange.Removed)


if __name__ == "__main__":
    main()
