"""What a check is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from coordinator.adapters.providers.client import Verified
from coordinator.dev.conformance.probe import NotTested, Probe, expect, outcome
from shared.protocol.messages import RefStatus
from shared.protocol.offers import Offer


@dataclass(frozen=True)
class Trial:
    probe: Probe
    chosen: Offer | None
    wait_seconds: float

    @property
    def offer(self) -> Offer:
        if self.chosen is None:
            raise NotTested("There is no offer to test with.")
        return self.chosen

    @property
    def fee(self) -> int:
        return self.offer.fee_at(self.probe.terms_time())

    @property
    def is_final(self) -> bool:
        return self.offer.is_final_at(self.probe.terms_time())

    @property
    def real_fee(self) -> int:
        return 0 if self.probe.provider.sandbox else self.fee


class Check(NamedTuple):
    run: Callable[[Trial], None]
    title: str
    fix: str


class Checks(list[Check]):
    def add(self, title: str, fix: str) -> Callable[[Callable[[Trial], None]], None]:
        return lambda run: self.append(Check(run, title, fix))


def expect_refusal(got: Verified, code: str, status: RefStatus, what: str) -> None:
    wanted = f"refused with {code}, status {status}"
    expect(outcome(got) == wanted, f"{what} was {outcome(got)}; it should be {wanted}.")
