"""The coordinator and every bundled site, as child processes that end with this one."""

import multiprocessing
import signal
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from random import SystemRandom

from coordinator.dev.launcher.layout import COORDINATOR, NAMES, Layout
from coordinator.dev.launcher.machine import claimed, require_room
from coordinator.dev.launcher.servers import die_with_parent, require_free_port, serve_site, serve_together
from planpact.http import Unreachable, fetch
from shared.refusal import Refusal

START_SECONDS = 90


@contextmanager
def running(layout: Layout, sites: Sequence[str] = NAMES[1:]) -> Iterator[list[BaseProcess]]:
    require_room(layout.data)
    with claimed(layout.data), _children(layout, sites) as children:
        yield children


@contextmanager
def _children(layout: Layout, sites: Sequence[str]) -> Iterator[list[BaseProcess]]:
    for name in (COORDINATOR, *sites):
        require_free_port(layout.bind, layout.port_of(name), name)
    spawn = multiprocessing.get_context("spawn")
    children: list[BaseProcess] = [
        spawn.Process(target=_child, args=(serve_site, layout, COORDINATOR)),
        spawn.Process(target=_child, args=(serve_together, layout, sites)),
    ]
    for child in children:
        child.start()
    try:
        for name in (*sites, COORDINATOR):
            wait_until_healthy(
                f"http://127.0.0.1:{layout.port_of(name)}", lambda: all(c.is_alive() for c in children)
            )
        yield children
    finally:
        # Every change is durable before it is acknowledged, so there is nothing to flush.
        for child in children:
            child.kill()
            child.join()


def _child(serve: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    die_with_parent()
    serve(*arguments)


def wait_until_healthy(address: str, is_alive: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while is_alive() and time.monotonic() < deadline:
        with suppress(Unreachable):
            if fetch(f"{address}/healthz", seconds=5, max_bytes=1024).status == 200:
                return
        time.sleep(0.03)
    raise Refusal("start_failed", f"The site at {address} did not start.", "The lines above say why.")


def free_port_range(count: int = len(NAMES)) -> int:
    """The first of `count` unused ports, below the range that the system hands to outgoing connections."""
    while True:
        first = SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError):
            for port in range(first, first + count):
                socket.create_server(("127.0.0.1", port)).close()
            return first
