"""A network that loses, repeats, delays, reorders and tampers with messages."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from coordinator.adapters.providers.client import Silence
from coordinator.dev.chaos.chance import Chance
from coordinator.dev.chaos.market import Market
from coordinator.domain.workspace import PinnedProvider
from shared.models import Json
from shared.tools.envelope import Envelope

DEAF = "never answered"
"""Lasts for good for one confirm or cancel, so only a look-up can settle it."""
TROUBLES = ("lost", "reply lost", "repeated", "late", "altered", "old reply", "garbled reply", "outage", DEAF)
OUTAGE_SECONDS = (2, 5, 30, 90, 1200)


class Message(NamedTuple):
    provider: PinnedProvider
    tool: str
    arguments: Json


class Network:
    def __init__(self, chance: Chance, market: Market) -> None:
        self._chance = chance
        self._market = market
        self._seen: list[Message] = []
        self._replies: list[Envelope] = []
        self._stragglers: list[Message] = []
        self._down_until: dict[str, datetime] = {}
        self._unanswerable: set[str] = set()
        self._streaks: dict[tuple[str, str], str] = {}

    def __call__(self, provider: PinnedProvider, tool: str, arguments: Json) -> Any:
        chance, message = self._chance, Message(provider, tool, arguments)
        chance.interrupt()
        self._seen.append(message)
        trouble = self._trouble(message)
        if trouble in ("late", "repeated"):
            self._stragglers.append(message)
        if trouble in ("lost", "late", "outage"):
            raise Silence(f"{provider.title} did not answer.")
        reply = self._deliver(self._altered(message) if trouble == "altered" else message)
        chance.interrupt()
        if trouble in ("reply lost", DEAF):
            raise Silence(f"{provider.title} did not answer.")
        if trouble == "garbled reply":
            return {**reply, "signature": reply["signature"][::-1]}
        return chance.dice.choice(self._replies) if trouble == "old reply" else reply

    def _trouble(self, message: Message) -> str | None:
        chance, name = self._chance, message.provider.name
        mandate = message.arguments.get("mandate")
        if mandate in self._unanswerable:
            return DEAF
        if not chance.stormy:
            return None
        if chance.now < self._down_until.get(name, chance.now):
            return "outage"
        # Unless a trouble tends to persist, the client's own retries hide it from the state machine.
        streak = self._streaks.pop((name, message.tool), None)
        persists = streak and chance.dice.random() < 0.75
        trouble = streak if persists else chance.draw("network", TROUBLES, (0, 0.1, 0.25))
        if mandate and chance.happens("hand settlement", 0.3):  # Or few steps would stay unknown for long.
            trouble = chance.dice.choice(("lost", "late", "reply lost"))
            self._down_until[name] = chance.now + timedelta(seconds=chance.dice.choice(OUTAGE_SECONDS))
        if mandate and not streak and "real businesses" in chance.themes and chance.happens("a restore", 0.4):
            trouble = "late"  # Or few mandates would be on their way when a kit is restored.
        if trouble == DEAF and mandate:
            self._unanswerable.add(mandate)
        elif trouble == DEAF:
            trouble = "reply lost"
        if trouble:
            chance.count(f"message: {trouble}")
        if trouble and message.tool == "cancel_booking":
            chance.tally["troubled cancels"] += 1
        if trouble == "outage":
            self._down_until[name] = chance.now + timedelta(seconds=chance.dice.choice(OUTAGE_SECONDS))
        elif trouble:
            self._streaks[name, message.tool] = trouble
        return trouble

    def _altered(self, message: Message) -> Message:
        other = self._chance.dice.choice(self._seen).arguments
        swapped: Json = {
            name: other[name] for name in ("offer", "mandate") if name in other and name in message.arguments
        }
        return message._replace(arguments={**message.arguments, **swapped, "nonce": "altered"})

    def _deliver(self, message: Message) -> Envelope:
        provider, tool, arguments = message
        reply = self._market.shops[provider.name].answer(tool, arguments)
        self._replies.append(reply)
        status, refusal = reply["data"].get("status", "read"), None if reply["ok"] else reply["error"]["code"]
        if refusal:
            self._chance.tally[f"refused: {refusal}"] += 1
        self._chance.note(
            f"{provider.name}: {tool} {arguments.get('ref', '')[-4:]} -> {status} {refusal or ''}"
        )
        return reply

    def deliver_straggler(self) -> bool:
        """In any order. Nobody waits for the answer any more, so it is not signed."""
        if not self._stragglers:
            return False
        message = self._stragglers.pop(self._chance.dice.randrange(len(self._stragglers)))
        with suppress(Silence):
            self._deliver(message._replace(arguments={**message.arguments, "nonce": None}))
        return True

    def misuse_mandate(self) -> bool:
        """Whoever carries the messages tries a genuine mandate on any ref, for either action."""
        dice = self._chance.dice
        mandates = [each.arguments["mandate"] for each in self._seen if "mandate" in each.arguments]
        if not mandates:
            return False
        provider, _, about = dice.choice([each for each in self._seen if "ref" in each.arguments])
        tool = dice.choice(("confirm_hold", "cancel_booking"))
        with suppress(Silence):
            self._deliver(Message(provider, tool, {"ref": about["ref"], "mandate": dice.choice(mandates)}))
        return True
