"""One run's providers, and what befalls them outside the protocol."""

from collections.abc import Sized
from datetime import timedelta
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from weakref import finalize

from coordinator.dev.chaos.chance import BY_HAND, Chance
from coordinator.dev.chaos.evidence import Outside, Row
from coordinator.dev.chaos.shops import RealShop, Shop, SimulatedShop
from coordinator.dev.chaos.telephone import TelephoneShop
from coordinator.domain.workspace import PinnedProvider
from shared.protocol.signing import PublicKey

SHOPS = ("north", "south", "east")
# The largest are past a mandate's lifetime, in both directions.
SKEWS = (-90, -10, -1, 1, 10, 30, 90)


class Market:
    """Serves many runs, one after another."""

    def __init__(self, coordinator_key: PublicKey) -> None:
        locks = Path(mkdtemp(prefix="planpact-chaos-"))
        finalize(self, rmtree, locks, ignore_errors=True)
        self._simulated = [SimulatedShop(name, coordinator_key) for name in SHOPS]
        self._real = [RealShop(name, coordinator_key, locks) for name in SHOPS]
        self.telephone = TelephoneShop(SHOPS[0], coordinator_key, locks)

    def open(self, chance: Chance, sandbox: str, count: int, written: Sized) -> tuple[PinnedProvider, ...]:
        self._chance, self._written, self.outside = chance, written, Outside()
        kind = self._real if "real businesses" in chance.themes else self._simulated
        self.shops: dict[str, Shop] = {shop.name: shop for shop in kind[:count]}
        if BY_HAND in chance.themes:
            self.shops[self.telephone.name] = self.telephone
        for shop in self.shops.values():
            skew = chance.dice.choice(SKEWS) if chance.dice.random() < 0.1 else 0
            shop.open(chance, sandbox, timedelta(seconds=skew))
            if skew:
                chance.count("provider: clock skewed")
        return tuple(shop.pinned for shop in self.shops.values())

    def _any_shop(self) -> Shop:
        return self._chance.dice.choice(list(self.shops.values()))

    def arm_fault(self) -> bool:
        self._any_shop().arm_fault()
        return True

    def sell_to_another(self) -> bool:
        return self._any_shop().sell_to_another()

    def restore_kit(self) -> None:
        shop = self._any_shop()
        assert isinstance(shop, RealShop)
        self.outside.cancels_lost |= {row.ref for row in shop.rows() if row.status == "cancelled"}
        shop.restore()

    def strike(self) -> bool:
        """A provider withdraws a booking, or moves it by a day."""
        chance, outside, shop = self._chance, self.outside, self._any_shop()
        if shop is self.telephone or not (
            booked := [row for row in shop.rows() if row.status == "confirmed"]
        ):
            return False
        old = chance.dice.choice(booked)
        assert old.terms and old.terms.start
        if chance.dice.random() < 0.5:
            chance.count("provider: withdraws")
            outside.withdrawn[old.ref] = len(self._written)
            if shop.rewrite(old, old.withdrawn()):
                outside.deleted.add(old.ref)
        else:
            chance.count("provider: changes")
            outside.earlier_terms.setdefault(old.ref, []).append(old.terms)
            later = old.terms.start + timedelta(days=1)
            shop.rewrite(old, old.with_terms(old.terms.model_copy(update={"start": later, "end": later})))
        chance.note(f"{shop.name}: {old.ref[-4:]}")
        if isinstance(shop, RealShop):
            outside.behind_kit.add(old.ref)
        return True

    def recover(self) -> None:
        """Clocks are set right without any running backwards."""
        self._chance.now += max(timedelta(0), *(shop.skew for shop in self.shops.values()))
        for shop in self.shops.values():
            shop.skew = timedelta(0)
            shop.recover()

    def rows(self) -> list[Row]:
        return [row for shop in self.shops.values() for row in shop.rows()]

    def is_booked(self, ref: str) -> bool:
        return any((row.ref, row.status) == (ref, "confirmed") for row in self.rows())
