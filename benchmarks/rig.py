"""Provider processes, scenarios of any size, and approved workspaces to measure with."""

import json
import multiprocessing
import statistics
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from functools import partial
from io import BytesIO
from multiprocessing.process import BaseProcess
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request

from coordinator.app.wiring import Coordinator
from coordinator.dev.launcher.servers import coordinator_app, die_with_parent, serve_app
from coordinator.dev.launcher.stack import free_port_range, wait_until_healthy
from coordinator.domain import proposing
from coordinator.domain.evaluation import starting_point
from coordinator.scenario_file import ScenarioFile, read_scenario
from coordinator.settings import Settings, Site
from coordinator.ui.tools import dispatcher_of
from providers.kit.stock import Stock
from providers.simulated.sandbox import Seller
from providers.simulated.site import Look, open_simulation, simulated_site
from shared.protocol.offers import Offer
from shared.protocol.site_config import SiteConfig
from shared.tools.dispatch import AGENT, Caller
from shared.tools.envelope import raise_if_refused
from tests.support.stack import Stack, Workspace, owner_key

SHOPS = ("north", "south", "east", "west")
SCRIPT = Caller("human", "scripted")
FIRST_DAY = date(2030, 1, 7)


def _stock(shop: str, items: int, offers: int) -> list[Stock]:
    morning = datetime(FIRST_DAY.year, FIRST_DAY.month, FIRST_DAY.day, 9, tzinfo=UTC)
    stock = []
    for item in range(items):
        for number in range(offers):
            mixed = (SHOPS.index(shop) * 7919 + item * 104729 + number * 1299709) % 9973
            start = morning + timedelta(days=mixed % (8 * items), hours=mixed % 8)
            terms = {
                "price": 1000 + mixed,
                "currency": "USD",
                "start": start,
                "end": start + timedelta(hours=1),
            }
            offer = Offer(provider=shop, id=f"{item}-{number}", title=f"Visit {item}-{number}", **terms)
            stock.append(Stock(offer, item=f"item-{item}"))
    return stock


def _shop_app(config: SiteConfig, items: int, offers: int, delay: float) -> WSGIApplication:
    stock = _stock(config.name, items, offers)
    look = Look(title=config.name, tagline="", hue=200, mark="M4 4h16v16H4z")
    app = simulated_site(config, open_simulation(config, Seller(lambda sandbox: stock)), look)

    def slowed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """A confirm takes `delay` in all, its real work included. So do those of a batch, side by side."""
        due, body = time.monotonic() + delay, Request(environ).get_data()
        answer = app({**environ, "wsgi.input": BytesIO(body)}, start_response)
        if environ["PATH_INFO"].endswith("/confirm_hold") or b'"confirm_hold"' in body:
            with closing(answer):
                answer = [b"".join(answer)]
            time.sleep(max(due - time.monotonic(), 0))
        return answer

    return slowed if delay else app


def _serve(create: Callable[[], WSGIApplication], port: int) -> None:
    die_with_parent()
    serve_app(create, "127.0.0.1", port, "benchmark")


@contextmanager
def servers(apps: dict[int, Callable[[], WSGIApplication]]) -> Iterator[list[BaseProcess]]:
    spawn = multiprocessing.get_context("spawn")
    processes = [spawn.Process(target=_serve, args=(create, port)) for port, create in apps.items()]
    for process in processes:
        process.start()
    try:
        for port, process in zip(apps, processes, strict=True):
            wait_until_healthy(f"http://127.0.0.1:{port}", process.is_alive)
        yield processes
    finally:
        for process in processes:
            process.kill()


@contextmanager
def shops(*, items: int = 1, offers: int = 3, delay: float = 0) -> Iterator[Settings]:
    """Four providers on the real kit, each a process with its own durable database."""
    with tempfile.TemporaryDirectory() as folder:
        data, first, sites, apps = Path(folder), free_port_range(len(SHOPS) + 1), {}, {}
        origin, key = f"http://localhost:{first}", owner_key(data).public.text
        for port, name in enumerate(SHOPS, first + 1):
            sites[name] = Site(*[f"http://127.0.0.1:{port}"] * 2)
            config = SiteConfig(name, sites[name].origin, data / name, origin, key)
            apps[port] = partial(_shop_app, config, items, offers, delay)
        with servers(apps):
            yield Settings(data, origin, sites)


@contextmanager
def served(*, items: int = 1, offers: int = 3) -> Iterator[tuple[Stack, int]]:
    """The shops and a coordinator as `planpact serve` runs it, with the id of its process."""
    with shops(items=items, offers=offers) as settings:
        port = urlsplit(settings.origin).port
        with servers({port: partial(coordinator_app, settings, port)}) as (process,):
            yield Stack(settings.data, port), process.pid


def open_workspace(
    stack: Stack, needs: int, rules: Iterable[dict[str, object]] = (), shops: Sequence[str] = SHOPS
) -> Workspace:
    upload = {"filename": "benchmark.json", "content": b64encode(scenario_json(needs, rules, shops)).decode()}
    return Workspace(stack, stack.terminal.act("open_file", upload)["workspace_id"])


def milliseconds(task: Callable[[], object]) -> float:
    started = time.perf_counter()
    task()
    return (time.perf_counter() - started) * 1000


def medians(repeats: int, *tasks: Callable[[], object]) -> list[float]:
    """The tasks take turns, so that a noisy moment hits them alike."""
    rounds = [[milliseconds(task) for task in tasks] for _ in range(repeats)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def scenario_json(needs: int, rules: Iterable[dict[str, object]] = (), shops: Sequence[str] = SHOPS) -> bytes:
    listed = [
        {"id": f"need-{n}", "provider": shops[n % len(shops)], "query": {"item": f"item-{n // len(shops)}"}}
        for n in range(needs)
    ]
    budget = {"id": "cap", "kind": "budget", "max": "1000000"}
    about = {"title": "Benchmark", "currency": "USD", "timezone": "UTC"}
    return json.dumps({**about, "rules": [budget, *rules], "needs": listed}).encode()


def scenario(needs: int) -> ScenarioFile:
    return read_scenario(scenario_json(needs), "benchmark.json")


def approved_workspace(coordinator: Coordinator, file: ScenarioFile) -> str:
    """Proposal A is held and approved, and nothing is booked."""
    dispatcher, workspace = dispatcher_of(coordinator), coordinator.services.workspaces.open(file, SCRIPT).id
    dispatcher.store.change(
        workspace, "agent", lambda s: proposing.propose(s, "plan", "Cheapest", starting_point(s))
    )
    request = raise_if_refused(dispatcher.call(workspace, "request_approval", {}, AGENT))["data"]
    raise_if_refused(dispatcher.call(workspace, "approve", {"fingerprint": request["fingerprint"]}, SCRIPT))
    return workspace
