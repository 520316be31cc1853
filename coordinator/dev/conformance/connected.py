"""The checks as the home page's Test button runs them."""

from collections.abc import Callable

from coordinator.app.services import Services
from coordinator.dev.conformance.examination import examine
from shared.models import Json


def examine_connected(services: Services, name: str, consent: Callable[[str], bool]) -> Json:
    connected = services.directory.connected()
    return examine(connected[name].address, services.key, consent, connected=connected).as_json()
