"""Providers on the real kit, with in-memory databases, and what befalls them outside the protocol."""

from datetime import datetime, timedelta
from functools import partial

from coordinator.dev.chaos.chance import START, Chance
from coordinator.dev.chaos.oracle import Row, ledger_rows
from coordinator.domain.workspace import PinnedProvider
from providers.kit.ledger import MIGRATIONS
from providers.kit.stock import Stock
from providers.simulated.faults import ON_THE_MERITS
from providers.simulated.sandbox import Seller
from providers.simulated.simulation import Simulation
from shared.protocol.offers import Offer
from shared.protocol.signing import PublicKey
from shared.sqlite import Sqlite

SHOPS = ("north", "south", "east")
FAULTS = sorted(ON_THE_MERITS["confirm"] | ON_THE_MERITS["cancel"])
# The largest are past a mandate's lifetime, in both directions.
SKEWS = (-90, -10, -1, 1, 10, 30, 90)


def _catalog(shop: str) -> Seller:
    offer = partial(Offer, provider=shop, currency="USD")
    stock = [
        Stock(offer(id="scarce", title="The last slot", price=1000)),
        Stock(offer(id="fee", title="With a cancellation fee", price=1200, cancel_fee=300), units=3),
        Stock(offer(id="final", title="Non-refundable", price=800, final=True), units=2),
    ]
    return Seller(lambda sandbox: stock)


class Market:
    """Serves many runs, one after another, each in a sandbox of its own."""

    def __init__(self, coordinator_key: PublicKey) -> None:
        self.shops = {
            name: Simulation(
                _catalog(name),
                name,
                Sqlite(None, MIGRATIONS),
                lambda: coordinator_key,
                clock=partial(self._time_at, name),
            )
            for name in SHOPS
        }

    def open(self, chance: Chance, sandbox: str, count: int) -> tuple[PinnedProvider, ...]:
        self._chance, self._sandbox, self._open = chance, sandbox, SHOPS[:count]
        self._skews: dict[str, timedelta] = {}
        for name in self._open:
            self.shops[name].seed(sandbox, START.date())
            if chance.dice.random() < 0.1:
                self._skews[name] = timedelta(seconds=chance.dice.choice(SKEWS))
                chance.count("provider: clock skewed")
        return tuple(
            PinnedProvider(name=name, title=name, key=self.shops[name].key.public.text, sandbox=sandbox)
            for name in self._open
        )

    def arm_fault(self) -> bool:
        name, fault = self._chance.dice.choice(self._open), self._chance.dice.choice(FAULTS)
        self._chance.note(f"{fault} is armed at {name}")
        self.shops[name].arm(self._sandbox, fault)
        return True

    def sell_to_another(self) -> bool:
        with self.shops[self._chance.dice.choice(self._open)].open(self._sandbox) as sandbox:
            before = sandbox.free_stock()
            sandbox.sell_to_another(self._chance.dice.choice(before).offer.id)
            return sandbox.free_stock() != before

    def recover(self) -> None:
        """Faults end and the shelves are refilled. Clocks are set right without any running backwards."""
        self._chance.now += max([timedelta(0), *self._skews.values()])
        self._skews = {}
        for name in self._open:
            self.shops[name].arm(self._sandbox, None)
            with self.shops[name].open(self._sandbox) as sandbox:
                sandbox.market.sold.clear()
                sandbox.save()

    def rows(self) -> list[Row]:
        now = self._chance.now
        return [row for name in self._open for row in ledger_rows(self.shops[name].db, self._sandbox, now)]

    def _time_at(self, shop: str) -> datetime:
        return self._chance.now + self._skews[shop] if shop in self._skews else self._chance.now
