"""Several calls in one request: each keeps its own outcome."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from flask import Flask, current_app, request

from coordinator.adapters.providers.batch_lines import LineReader
from coordinator.adapters.providers.calls import ProviderCalls
from coordinator.adapters.providers.client import ProviderClient
from coordinator.adapters.providers.directory import Location
from coordinator.adapters.providers.http_route import HttpRoute
from coordinator.adapters.providers.lanes import lanes
from coordinator.domain.workspace import PinnedProvider
from providers.kit import Declined, add_provider
from shared.protocol.batch import MAX_BATCH_CALLS
from shared.times import real_clock
from tests.support.faulty import InProcess, judged_file, stand_in
from tests.support.providers import Business, Customer, serving
from tests.support.signer import site_config


@contextmanager
def shop(folder, business):
    app, paths = Flask("own"), []
    gateway = add_provider(app, site_config(folder), "Shop", business.backend())
    app.before_request(lambda: paths.append(request.path))
    manifest = gateway.manifest("Shop")
    pinned = PinnedProvider(
        sandbox=None, **manifest.model_dump(include={"name", "title", "key", "capabilities"})
    )
    with serving(lambda origin: app) as url:
        route = HttpRoute(SimpleNamespace(locate=lambda provider: Location("", url)))
        calls = ProviderCalls(ProviderClient(route), lanes(4), real_clock, route.batch)
        yield SimpleNamespace(app=app, gateway=gateway, pinned=pinned, calls=calls, paths=paths)


def look_ups(count, **more):
    return [("get_status", {"ref": f"ref-{number:016}", **more}) for number in range(count)]


def test_a_slow_step_and_a_refused_one_leave_the_others_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("coordinator.adapters.providers.health.REF_SECONDS", 60)
    business, go_on = Business(units=3), threading.Event()
    book = business.book

    def choosy(ref, terms):
        assert current_app.name == "own"
        if ref == refused.ref:
            raise Declined("Not you.")
        assert ref != slow.ref or go_on.wait(50)
        book(ref, terms)

    business.book = choosy
    with shop(tmp_path, business) as there:
        slow, refused, quick = customers = [Customer(there.gateway, business.terms) for _ in range(3)]
        for each in customers:
            each.hold()
        confirms = [
            ("confirm_hold", {"ref": each.ref, "mandate": each.mandate("confirm")}) for each in customers
        ]
        first, second, third = there.calls.start("", there.pinned, confirms)
        assert (second.result(50).result.refusal.code, third.result(50).result.answer.status) == (
            "rejected",
            "confirmed",
        )
        assert (first.done(), business.bookings) == (False, [quick.ref])
        go_on.set()
        assert first.result(50).result.answer.status == "confirmed"
    assert (there.paths, business.bookings) == (["/tools"], [quick.ref, slow.ref])


@pytest.mark.parametrize(
    ("asked", "declared", "paths"),
    [
        (look_ups(2), False, ["/tools/get_status"] * 2),
        (look_ups(1), True, ["/tools/get_status"]),
        (look_ups(MAX_BATCH_CALLS + 2), True, ["/tools"] * 2),
        (
            [
                ("confirm_hold", {**each, "details": {f"d{n}": "é" * 1000 for n in range(20)}})
                for _, each in look_ups(4, mandate="m")
            ],
            True,
            ["/tools"] * 2,
        ),
    ],
)
def test_batches_go_only_where_declared_and_keep_to_their_limits(tmp_path, asked, declared, paths):
    with shop(tmp_path, Business()) as there:
        pinned = there.pinned if declared else there.pinned.model_copy(update={"capabilities": ()})
        heard = [each.result(50).result for each in there.calls.start("", pinned, asked)]
    assert [(each.answer.ref, each.calls) for each in heard] == [(sent["ref"], 1) for _, sent in asked]
    assert there.paths == paths


def test_calls_go_on_alone_where_a_proxy_turns_the_batch_away(tmp_path):
    with shop(tmp_path, Business()) as there:
        there.app.before_request(lambda: ("No.", 405) if request.path == "/tools" else None)
        heard = [each.result(50).result for each in there.calls.start("", there.pinned, look_ups(2))]
    assert [(each.answer.status, each.calls) for each in heard] == [("none", 2)] * 2


def test_a_server_with_one_thread_keeps_its_backend_on_that_thread(tmp_path):
    business, threads = Business(), set()
    business.find = lambda ref: threads.add(threading.get_ident()) or "none"
    app, lines = Flask("own"), []
    add_provider(app, site_config(tmp_path), "Shop", business.backend())
    calls = [{"tool": tool, "arguments": arguments} for tool, arguments in [*look_ups(2), ("nothing", {})]]
    reader = LineReader(lines.append)
    for byte in app.test_client().post("/tools", json={"calls": calls}).data:
        reader(bytes([byte]))
    assert [(line.call, line.status) for line in lines] == [(0, 200), (1, 200), (2, 404)]
    assert threads == {threading.get_ident()}
    for wrong in ([], calls * MAX_BATCH_CALLS, [{"tool": "get_status"}]):
        assert (
            app.test_client().post("/tools", json={"calls": wrong}).json["error"]["code"] == "invalid_input"
        )


@pytest.mark.parametrize(
    ("fault", "phase", "told"),
    [
        ("error", "committed", "mail answered the booking: confirmed"),
        ("reply-lost", "committed", "mail answered the look-up: confirmed"),
        ("garbled", "committed", "mail answered the look-up: confirmed"),
        ("rejected", "partial", "mail refused the booking"),
    ],
)
def test_a_fault_strikes_one_step_of_a_batch(stack, fault, phase, told):
    plan = judged_file(stack, [{"id": name, "provider": "mail"} for name in ("mine", "yours")])
    plan.fault("mail", fault)
    assert plan.carry_out() == phase
    assert sorted(plan.statuses("mail")) == ["confirmed", "confirmed" if phase == "committed" else "released"]
    assert told in plan.story() and "mail answered the booking: confirmed" in plan.story()
    plan.assert_promises()


def test_a_commit_sends_one_request_for_a_providers_holds_and_one_for_its_bookings(stack, tmp_path):
    with stand_in(stack.layout.site("mail").address) as mail:
        plan = InProcess(stack, tmp_path, mail=mail.url)
        plan.ok("set_need", need={"id": "second", "provider": "mail"})
        plan.ok("create_proposal")
        del mail.calls[:]
        plan.approve("A")
        plan.ok("commit_proposal")
        assert (plan.settled(), plan.statuses("mail")) == ("committed", ["confirmed"] * 2)
    assert [each for each in mail.calls if each in ("tools", "hold_offer", "confirm_hold")] == ["tools"] * 2
