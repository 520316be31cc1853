"""What a connector adds to a service that takes 100 ms a call."""

import statistics
import tempfile
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from benchmarks.report import Row
from benchmarks.rig import milliseconds, servers
from coordinator.adapters.providers.directory import ProviderConnected
from coordinator.dev.conformance.probe import Probe
from coordinator.dev.launcher.stack import free_port_range
from planpact.http import fetch
from shared.times import real_clock
from tests.support import courts
from tests.support.connectors import upload
from tests.support.stack import owner_key, planpact_up

SERVICE_SECONDS = 0.1
ROUNDS = 20


def _slow_service() -> WSGIApplication:
    app = courts.create_app(courts.TOKEN)
    calls = []

    def slowed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/healthz":
            start_response("200 OK", [])
            return [str(len(calls)).encode()]
        calls.append(due := time.monotonic() + SERVICE_SECONDS)
        answer = app(environ, start_response)
        time.sleep(max(due - time.monotonic(), 0))
        return answer

    return slowed


def run() -> Iterator[Row]:
    """Through `planpact up`, with the caller's signing and verifying counted as the connector's."""
    with tempfile.TemporaryDirectory() as folder, planpact_up(Path(folder)) as stack:
        port = free_port_range(1)
        url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {courts.TOKEN}"}
        ask = partial(fetch, seconds=10, max_bytes=2**20, headers=headers)
        with servers({port: _slow_service}):
            added = stack.terminal.act("connect_file", upload(courts.mapping(url), COURTS_TOKEN=courts.TOKEN))
            known = ProviderConnected.model_validate(stack.terminal.act("list_connected")["providers"][0])
            probe = Probe(known.address, owner_key(stack.data), {added["name"]: known})
            start = real_clock().replace(hour=1) + timedelta(days=2)
            day = {"earliest": start.isoformat(), "latest": (start + timedelta(hours=18)).isoformat()}
            offer = probe.search(**day)[0].terms
            times: dict[str, list[tuple[float, float, int]]] = {}

            def measure(work: str, through: partial[object]) -> None:
                before = int(ask(f"{url}/healthz").body)
                took = milliseconds(through)
                calls = int(ask(f"{url}/healthz").body) - before
                direct = milliseconds(lambda: ask(f"{url}/slots?from={start.date()}&to={start.date()}"))
                times.setdefault(work, []).append((took, direct * calls, calls))

            for _ in range(ROUNDS):
                measure("A one-day search", partial(probe.search, **day))
                ref, _held = probe.hold(offer)
                measure("A booking", partial(probe.act, "confirm", ref, offer))
                assert probe.status(ref) == "confirmed"
                measure("A cancellation", partial(probe.act, "cancel", ref, offer))
                assert probe.status(ref) == "cancelled"
    for work, each in times.items():
        ours, direct, calls = map(statistics.median, zip(*each, strict=True))
        yield Row(work, ours, direct, at_most=1.1, note=f"as many direct calls ({calls:g})")
