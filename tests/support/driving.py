"""A coordinator with one driver at a time, for tests that drive it themselves."""

from coordinator.app.wiring import build
from tests.support.stack import eventually


def build_with_one_driver(settings, clock):
    """Racing drivers keep every promise, but each call then goes out twice, and either answer may come
    first. A test that counts calls or arms one fault needs them in a known order."""
    coordinator = build(settings, clock)

    def drive(workspace):
        def is_idle():
            return workspace not in coordinator.runner._jobs

        eventually(is_idle, 60, pause=0.005)
        coordinator.runner.start(workspace)
        eventually(is_idle, 60, pause=0.005)
        return coordinator.store.load(workspace)

    coordinator.driver.drive = drive
    return coordinator
