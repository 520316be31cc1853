"""A coordinator whose drivers take turns, for tests that drive it themselves."""

import threading
from collections import defaultdict

from coordinator.app.wiring import build


def build_with_one_driver(settings, clock):
    """Racing drivers keep every promise, but each call then goes out twice, and either answer may come
    first. A test that counts calls or arms one fault needs them in a known order."""
    coordinator = build(settings, clock)
    drive, turns = coordinator.driver.drive, defaultdict(threading.Lock)

    def drive_in_turn(workspace):
        with turns[workspace]:
            return drive(workspace)

    coordinator.driver.drive = drive_in_turn
    coordinator.runner.start = lambda workspace: threading.Thread(
        target=drive_in_turn, args=[workspace], daemon=True
    ).start()
    return coordinator
