"""Providers on the real kit, with in-memory databases, and what befalls them outside the protocol."""

from datetime import datetime, timedelta
from functools import partial

from coordinator.domain.workspace import Party
from coordinator.launcher.chaos.fate import START, Fate
from coordinator.launcher.chaos.oracle import Row, ledger_rows
from providers.kit.ledger import SCHEMA
from providers.kit.sandbox import Catalog
from providers.kit.simulation import Simulation
from providers.kit.stock import Stock
from providers.kit.trouble import ON_THE_MERITS
from shared.offers import Offer
from shared.signing import PublicKey
from shared.sqlite import Sqlite

SHOPS = ("north", "south", "east")
FAULTS = sorted(ON_THE_MERITS["confirm"] | ON_THE_MERITS["cancel"])
# The largest are past a mandate's lifetime, in both directions.
SKEWS = (-90, -10, -1, 1, 10, 30, 90)


def _catalog(shop: str) -> Catalog:
    offer = partial(Offer, provider=shop, currency="USD")
    stock = [
        Stock(offer(id="scarce", title="The last slot", price=1000)),
        Stock(offer(id="fee", title="With a cancellation fee", price=1200, cancel_fee=300), units=3),
        Stock(offer(id="final", title="Non-refundable", price=800, final=True), units=2),
    ]
    return Catalog(lambda sandbox: stock)


class Market:
    """Serves many runs, one after another, each in a sandbox of its own."""

    def __init__(self, coordinator_key: PublicKey) -> None:
        self.shops = {
            name: Simulation(
                _catalog(name),
                name,
                Sqlite(None, SCHEMA),
                lambda: coordinator_key,
                clock=partial(self._time_at, name),
            )
            for name in SHOPS
        }

    def open(self, fate: Fate, sandbox: str, count: int) -> tuple[Party, ...]:
        self._fate, self._sandbox, self._open = fate, sandbox, SHOPS[:count]
        self._skews: dict[str, timedelta] = {}
        for name in self._open:
            self.shops[name].seed(sandbox, START.date())
            if fate.dice.random() < 0.1:
                self._skews[name] = timedelta(seconds=fate.dice.choice(SKEWS))
                fate.count("provider: clock skewed")
        return tuple(
            Party(name=name, title=name, key=self.shops[name].key.public.text, sandbox=sandbox)
            for name in self._open
        )

    def arm_fault(self) -> bool:
        name, fault = self._fate.dice.choice(self._open), self._fate.dice.choice(FAULTS)
        self._fate.note(f"{fault} is armed at {name}")
        self.shops[name].arm(self._sandbox, fault)
        return True

    def sell_to_another(self) -> bool:
        with self.shops[self._fate.dice.choice(self._open)].open(self._sandbox) as sandbox:
            before = sandbox.free_stock()
            sandbox.sell_to_another(self._fate.dice.choice(before).pool)
            return sandbox.free_stock() != before

    def recover(self) -> None:
        """Faults end and the shelves are refilled. Clocks are set right without any running backwards."""
        self._fate.now += max([timedelta(0), *self._skews.values()])
        self._skews = {}
        for name in self._open:
            self.shops[name].arm(self._sandbox, None)
            with self.shops[name].open(self._sandbox) as sandbox:
                sandbox.market.sold.clear()
                sandbox.save()

    def rows(self) -> list[Row]:
        now = self._fate.now
        return [row for name in self._open for row in ledger_rows(self.shops[name].db, self._sandbox, now)]

    def _time_at(self, shop: str) -> datetime:
        return self._fate.now + self._skews[shop] if shop in self._skews else self._fate.now
