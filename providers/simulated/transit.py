"""Faults that happen to a call on its way to a simulation or back."""

import threading
import time

from flask import Response

from providers.kit.tools import answer
from providers.simulated.faults import IN_TRANSIT
from providers.simulated.simulation import Simulation
from shared.web.site import envelope_response

SLOW_SECONDS = 2.0
LATE_SECONDS = 4.0


def deliver(simulation: Simulation, sandbox: str, tool: str, arguments: object) -> Response:
    def work() -> Response:
        return envelope_response(answer(simulation, sandbox, tool, arguments))

    match _fault(simulation, sandbox, tool, arguments):
        case "down":
            return _bare(503)
        case "error":
            return _bare(500)
        case "rate-limited":
            return _bare(429, **{"Retry-After": "1"})
        case "slow":
            time.sleep(SLOW_SECONDS)
        case "late":
            straggler = threading.Timer(LATE_SECONDS, work)
            straggler.daemon = True
            straggler.start()
            return _bare(504)
        case "reply-lost":
            work()
            return _bare(504)
        case "garbled":
            work()
            return Response('{"ok": tr<h1>Bad gateway', content_type="application/json")
    return work()


def _fault(simulation: Simulation, sandbox: str, tool: str, arguments: object) -> str | None:
    trouble = simulation.trouble(sandbox)
    if trouble is None:
        return None
    if trouble.is_down(simulation.clock()):
        return "down"
    token = arguments.get("mandate") if isinstance(arguments, dict) else None
    if tool not in ("confirm_hold", "cancel_booking") or not isinstance(token, str):
        return None
    if simulation.verified(token) is None:  # Also fetches the key, if need be, before the write lock.
        return None
    with simulation.ledger(sandbox) as ledger:
        return simulation.strike(ledger, token, IN_TRANSIT)


def _bare(status: int, **headers: str) -> Response:
    return Response(b"", status, headers, content_type="text/plain")
