"""What a plan sees of the people site: facts from the desk's journal, and extra capacity for sale."""

from providers.kit.stock import Stock
from providers.simulated.people.domain.sample import sample_staff
from providers.simulated.people.domain.staff import Employee
from providers.simulated.people.domain.state import Company, DeskOpened
from providers.simulated.sandbox import Sandbox, Seller
from shared.journal.store import Store
from shared.models import Json
from shared.protocol.offers import Offer, Resource

CONTRACTORS = Resource(
    id="contractors",
    label="Contractor points",
    capacity=0,
    skills=("backend", "frontend", "qa"),
    person=False,
)
ROTA_POINTS = 10
ROTA_DOLLARS = 5_000


class Planning:
    def __init__(self, provider: str, store: Store[Company]) -> None:
        self._provider = provider
        self._store = store
        self.seller = Seller(self._stock, self._resources, lambda sandbox: self.company(sandbox).version)

    def company(self, sandbox: Sandbox) -> Company:
        """A sandbox's desk opens when it is first needed."""
        if (state := self._store.load(sandbox.id)).version:
            return state
        opened = DeskOpened(staff=sample_staff(self._store.clock().date()))
        return self._store.change(sandbox.id, "system", lambda state: [] if state.version else [opened])

    def roster(self, sandbox: Sandbox) -> Json:
        newest = sandbox.bookings()[-1:]
        return {"team": self._team(sandbox), "extra": newest[0].supplies if newest else {}}

    def _team(self, sandbox: Sandbox) -> list[Employee]:
        return [person for person in self.company(sandbox).staff.values() if person.skills]

    def _resources(self, sandbox: Sandbox) -> list[Resource]:
        """Booked capacity is left out: the plan that booked it adds it."""
        return [*(person.as_resource() for person in self._team(sandbox)), CONTRACTORS]

    def _stock(self, sandbox: Sandbox) -> list[Stock]:
        return [
            Stock(self._rota_cover(person)) for person in self._team(sandbox) if person.status == "present"
        ]

    def _rota_cover(self, person: Employee) -> Offer:
        return Offer(
            provider=self._provider,
            id=f"cover-{person.id}",
            title=f"Take {person.name} off the support rota",
            detail=f"An agency covers the shifts, which frees {ROTA_POINTS} points.",
            price=ROTA_DOLLARS * 100,
            currency="USD",
            supplies={person.id: ROTA_POINTS},
            loads={"funds": ROTA_DOLLARS},
        )
