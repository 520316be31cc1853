"""For whoever runs the coordinator: Prometheus metrics, and one page of what is stuck."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from time import perf_counter

from flask import Blueprint, Response, g, render_template, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector
from prometheus_client import generate_latest as render_metrics
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from coordinator.app.services import HomeCall
from coordinator.app.stuck import stuck_calls
from coordinator.app.wiring import Coordinator
from coordinator.ui.tools.addresses import list_addresses
from shared.tools.dispatch import NoInput
from shared.web.gate import Gate


class _Backlogs(Collector):
    """Read from the journal at each scrape, so every replica reports the same."""

    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator = coordinator

    def collect(self) -> Iterator[Metric]:
        store, services = self._coordinator.store, self._coordinator.services
        stuck = GaugeMetricFamily("planpact_stuck_calls", "Calls left unanswered.", labels=["provider"])
        counts = Counter(each.provider for each in stuck_calls(store))
        for provider in sorted(counts.keys() | services.directory.sites().keys()):
            stuck.add_metric([provider], counts[provider])
        yield stuck
        backlogs, now = services.announcer.outbox.backlogs().values(), store.clock().timestamp()
        waiting = sum(each.waiting for each in backlogs)
        yield GaugeMetricFamily("planpact_deliveries_waiting", "Webhooks and notifications to send.", waiting)
        age = max((now - each.since for each in backlogs if each.since), default=0)
        yield GaugeMetricFamily("planpact_oldest_delivery_seconds", "The age of the oldest of them.", age)


def operating_routes(coordinator: Coordinator, gate: Gate) -> Blueprint:
    routes, registry, services = Blueprint("operating", __name__), CollectorRegistry(), coordinator.services
    ProcessCollector(registry=registry)
    registry.register(_Backlogs(coordinator))
    # Labelled by the route's pattern, so no id appears, and no caller can make up labels.
    seconds = Histogram("planpact_request_seconds", "Time to answer.", ["route", "status"], registry=registry)
    series = cache(seconds.labels)

    @routes.before_app_request
    def start() -> None:
        g.started = perf_counter()

    @routes.after_app_request
    def measure(response: Response) -> Response:
        route, now = request.url_rule.rule if request.url_rule else "none", perf_counter()
        series(route, response.status_code).observe(now - g.get("started", now))
        return response

    @routes.get("/metrics")
    def metrics() -> Response:
        return Response(render_metrics(registry), content_type=CONTENT_TYPE_LATEST)

    @routes.get("/stuck")
    def stuck() -> str:
        caller = gate.person()
        listed = list_addresses(HomeCall(services, caller), NoInput()).data or {}
        calls = stuck_calls(coordinator.store)
        return render_template(
            "coordinator/stuck.html",
            calls=calls,
            holders={each.workspace: services.accounts.roles.holder(each.workspace) for each in calls},
            person=caller.person,
            addresses=[row for row in listed["addresses"] if row["failure"]],
        )

    return routes
