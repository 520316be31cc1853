"""Tells the coordinator that a booking is worth looking up."""

import logging
import threading

from planpact.http import Unreachable, fetch
from shared.protocol.messages import Nudge
from shared.protocol.site_config import SiteConfig

log = logging.getLogger(__name__)


def nudge(config: SiteConfig, ref: str) -> None:
    """Returns at once: a nudge that is lost only delays the look-up."""
    hint = Nudge(provider=config.name, ref=ref)

    def send() -> None:
        url = f"{config.coordinator_address or config.coordinator_origin}/nudge"
        try:
            fetch(url, hint.as_json(), seconds=3, max_bytes=4096)
        except Unreachable as error:
            log.info("Could not nudge the coordinator: %s", error)

    threading.Thread(target=send, name="nudge").start()
