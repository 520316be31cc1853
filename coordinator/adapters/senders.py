"""Sends one webhook or one notification. Both libraries load on first use, to keep start-up quick."""

import json
import logging
from datetime import datetime
from typing import TYPE_CHECKING

from planpact.http import Unreachable, fetch
from shared.models import Json
from shared.refusal import Refusal

if TYPE_CHECKING:
    from apprise import Apprise

SECONDS = 15
MAX_ANSWER_BYTES = 2**20

# Its log names recipients.
logging.getLogger("apprise").propagate = False


class NotDelivered(Exception):
    """Says why, without the address."""


def send_webhook(url: str, secret: str, message_id: str, now: datetime, payload: Json) -> None:
    from standardwebhooks import Webhook

    headers = {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, json.dumps(payload)),
    }
    try:
        status = fetch(url, payload, seconds=SECONDS, max_bytes=MAX_ANSWER_BYTES, headers=headers).status
    except Unreachable as error:
        raise NotDelivered(str(error)) from None
    if not 200 <= status < 300:
        raise NotDelivered(f"it answered HTTP {status}")


def notifier(url: str) -> "Apprise":
    from apprise import Apprise

    service = Apprise.instantiate(url)
    if service is None:
        fix = "Give one of its URLs, such as mailtos://user:password@example.com?to=asha@example.com."
        raise Refusal("invalid_input", "Apprise cannot read that address.", fix)
    return Apprise(service)


def recipients(mail_url: str) -> list[str]:
    """As Apprise reads them."""
    return [email for service in notifier(mail_url) for _, email in getattr(service, "targets", ())]


def send_notification(url: str, title: str, body: str) -> None:
    if not notifier(url).notify(body, title, body_format="text", timeout=SECONDS):
        raise NotDelivered("the service did not take it")
