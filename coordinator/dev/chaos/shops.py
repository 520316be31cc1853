"""The two kinds of provider: a simulation, and the kit's gateway in front of a business.

Each serves many runs, one after another, on one in-memory database.
"""

from abc import ABC, abstractmethod
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from coordinator.adapters.providers.client import Silence
from coordinator.dev.chaos.business import Business, KitDied
from coordinator.dev.chaos.chance import START, Chance
from coordinator.dev.chaos.evidence import Row
from coordinator.dev.chaos.oracle import ledger_rows
from coordinator.domain.workspace import PinnedProvider
from providers.kit.gateway import Gateway
from providers.kit.ledger import MIGRATIONS, Ledger
from providers.kit.provider import Provider
from providers.kit.stock import Stock
from providers.kit.tools import answer
from providers.simulated.faults import ON_THE_MERITS
from providers.simulated.sandbox import Seller
from providers.simulated.simulation import Simulation
from shared.models import Json
from shared.protocol.batch import BATCH
from shared.protocol.offers import FeeStep, Offer
from shared.protocol.signing import PublicKey, SigningKey, new_private_key
from shared.sqlite import Sqlite
from shared.tools.envelope import Envelope

FAULTS = sorted(ON_THE_MERITS["confirm"] | ON_THE_MERITS["cancel"])
VISIT = START + timedelta(days=30)
RISING = tuple(
    FeeStep.model_validate({"from": START + timedelta(seconds=seconds), "fee": fee})
    for seconds, fee in ((6, 100), (20, 200), (300, 400))
)


def _catalog(shop: str, **fees: Any) -> list[Stock]:
    offer = partial(Offer, provider=shop, currency="USD", start=VISIT, end=VISIT)
    return [
        Stock(offer(id="scarce", title="The last slot", price=1000)),
        Stock(offer(id="fee", title="With a cancellation fee", price=1200, **fees), units=3),
        Stock(offer(id="final", title="Non-refundable", price=800, final=True), units=2),
    ]


class Shop(ABC):
    provider: Provider
    sandbox: str | None = None

    def __init__(self, name: str, coordinator_key: PublicKey) -> None:
        self.name, self.skew = name, timedelta(0)
        self._db, self._trusted = Sqlite(None, MIGRATIONS), lambda: coordinator_key

    def open(self, chance: Chance, sandbox: str, skew: timedelta) -> None:
        self._chance, self.skew = chance, skew

    def now(self) -> datetime:
        return self._chance.now + self.skew

    @property
    def pinned(self) -> PinnedProvider:
        name, key = self.name, self.provider.key.public.text
        can = (BATCH,) if self.sandbox else self.provider.manifest(name).capabilities
        return PinnedProvider(name=name, title=name, key=key, sandbox=self.sandbox, capabilities=can)

    def answer(self, tool: str, arguments: Json) -> Envelope:
        return answer(self.provider, self.sandbox, tool, arguments)

    def rows(self) -> list[Row]:
        return ledger_rows(self._db, self.sandbox, self._chance.now)

    def sell_to_another(self) -> bool:
        return False

    @abstractmethod
    def arm_fault(self) -> None: ...

    @abstractmethod
    def recover(self) -> None:
        """Faults end and the shelves are refilled."""

    @abstractmethod
    def rewrite(self, old: Row, new: Row) -> bool:
        """Alters a booking unasked. Says whether its record was deleted."""


class SimulatedShop(Shop):
    provider: Simulation
    sandbox: str

    def __init__(self, name: str, coordinator_key: PublicKey) -> None:
        super().__init__(name, coordinator_key)
        stock = _catalog(name, cancel_fee=300)
        self.provider = Simulation(Seller(lambda _: stock), name, self._db, self._trusted, clock=self.now)

    def open(self, chance: Chance, sandbox: str, skew: timedelta) -> None:
        super().open(chance, sandbox, skew)
        self.sandbox = sandbox
        self.provider.seed(sandbox, START.date())

    def arm_fault(self) -> None:
        fault = self._chance.dice.choice(FAULTS)
        self._chance.note(f"{fault} is armed at {self.name}")
        self.provider.arm(self.sandbox, fault)

    def sell_to_another(self) -> bool:
        with self.provider.open(self.sandbox) as sandbox:
            before = sandbox.free_stock()
            sandbox.sell_to_another(self._chance.dice.choice(before).offer.id)
            return sandbox.free_stock() != before

    def recover(self) -> None:
        self.provider.arm(self.sandbox, None)
        with self.provider.open(self.sandbox) as sandbox:
            sandbox.market.sold.clear()
            sandbox.save()

    def rewrite(self, old: Row, new: Row) -> bool:
        with self.provider.ledger(self.sandbox) as ledger:
            ledger.save(new)
        return False


class RealShop(Shop):
    def __init__(self, name: str, coordinator_key: PublicKey, locks: Path) -> None:
        super().__init__(name, coordinator_key)
        self._locks = locks
        self._keys = [SigningKey(new_private_key()) for _ in range(2)]
        self._stock = _catalog(name, cancel_fees=RISING, final_from=START + timedelta(seconds=1000))
        with self._db.transaction() as db:  # The kit shuffles by it, and a seed must replay.
            db.create_function("random", 0, lambda: 0)

    def open(self, chance: Chance, sandbox: str, skew: timedelta) -> None:
        super().open(chance, sandbox, skew)
        self._business = Business(chance, self._stock, self._kit_row)
        self._copies: list[list[Any]] = [[]]
        self._was_restored = False
        self._start(self._keys[0], [])

    def _start(self, key: SigningKey, copy: list[Any] | None = None) -> None:
        if copy is not None:
            with self._db.transaction() as db:
                db.execute("DELETE FROM reservations")
                for row in copy:
                    db.execute(f"INSERT INTO reservations VALUES ({', '.join('?' * len(row))})", row)
        self.provider = Gateway(
            self._business.backend,
            self._locks,
            self.name,
            self._db,
            self._trusted,
            clock=self.now,
            timer=lambda: self._chance.now.timestamp(),
            key=key,
        )

    def _kit_row(self, ref: str) -> Row:
        with self._db.transaction() as db:
            return Ledger(db, None, self.now()).find(ref)

    def answer(self, tool: str, arguments: Json) -> Envelope:
        try:
            reply = super().answer(tool, arguments)
        except KitDied:
            self._start(self.provider.key)
            raise Silence(f"{self.name} did not answer.") from None
        finally:
            if "a restore" in self._chance.themes:
                self._copies.append(self._db.rows("SELECT * FROM reservations"))
        if reply["data"].get("status") == "pending":
            self._chance.tally["business: pending"] += 1
        return reply

    def restore(self) -> None:
        """The kit's folder is put back from any earlier moment, or is lost with its key."""
        dice, self._was_restored = self._chance.dice, True
        is_lost = dice.random() < 0.3
        self._chance.count(f"restore: a kit's folder {'is lost' if is_lost else 'is put back'}")
        self._start(self._keys[is_lost], [] if is_lost else dice.choice(self._copies))

    def arm_fault(self) -> None:
        self._business.declines_next = True

    def recover(self) -> None:
        self._business.declines_next = False

    def rewrite(self, old: Row, new: Row) -> bool:
        is_deleted = new.status == "cancelled" and self._chance.dice.random() < 0.3
        self._business.write(old, new, is_deleted=is_deleted)
        return is_deleted

    def rows(self) -> list[Row]:
        """The business's records, and what is still held. A hold that a restore revived just lapses."""
        records = self._business.records
        booked = {row.ref for row in records}
        open_ = [row for row in super().rows() if row.status in ("held", "pending") and row.ref not in booked]
        held = [Row(ref, "held") for ref, until in self._business.holds.items() if until > self.now()]
        return records if self._was_restored else [*held, *open_, *records]
