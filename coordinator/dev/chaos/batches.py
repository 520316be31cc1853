"""Batches on the faulty network: each call meets its own troubles, and the batch as a whole a few more."""

from collections.abc import Sequence

from coordinator.adapters.providers.calls import Call, OnReply
from coordinator.adapters.providers.client import Send, Silence
from coordinator.dev.chaos.chance import Chance
from coordinator.domain.workspace import PinnedProvider

TROUBLES = ("cut short", "line dropped", "line repeated", "line misnumbered")


class Batches:
    def __init__(self, chance: Chance, send: Send) -> None:
        self._chance = chance
        self._send = send

    def __call__(self, provider: PinnedProvider, calls: Sequence[Call], on_reply: OnReply) -> None:
        chance, is_cut = self._chance, False
        chance.tally["batch: sent"] += 1
        for index in chance.dice.sample(range(len(calls)), len(calls)):
            try:
                reply = self._send(provider, *calls[index])
            except Silence as silence:
                reply = silence
            if trouble := chance.draw("batch", TROUBLES, (0.1, 0.4)):
                chance.count(f"batch: {trouble}")
            is_cut |= trouble == "cut short"  # The provider still carries out the rest.
            if is_cut or trouble == "line dropped":
                continue
            on_reply((index + 1) % len(calls) if trouble == "line misnumbered" else index, reply)
            if trouble == "line repeated":
                on_reply(index, reply)
        if is_cut:
            raise Silence(f"{provider.title} did not answer.")
