"""What a plan sees of the people site: facts from the desk's journal, and extra capacity for sale."""

from datetime import date

from providers.kit.stock import Stock
from providers.simulated.people.domain.sample import sample_staff
from providers.simulated.people.domain.staff import Employee
from providers.simulated.people.domain.state import Company, DeskOpened
from providers.simulated.sandbox import Sandbox, Seller
from providers.simulated.tracker.project import LAUNCH_DAY, working_day
from shared.journal.store import Store
from shared.models import Json
from shared.project import Member
from shared.protocol.offers import Offer, Resource
from shared.workdays import number_of, outside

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
        own = sandbox.project
        opened = DeskOpened(
            staff=tuple(map(_hired, own.team)) if own else sample_staff(self._store.clock().date())
        )
        return self._store.change(sandbox.id, "system", lambda state: [] if state.version else [opened])

    def roster(self, sandbox: Sandbox) -> Json:
        newest = sandbox.bookings()[-1:]
        return {
            "team": self._team(sandbox),
            "extra": newest[0].supplies if newest else {},
            "parts": sandbox.project.parts if sandbox.project else 1,
        }

    def _team(self, sandbox: Sandbox) -> list[Employee]:
        return [person for person in self.company(sandbox).staff.values() if person.skills or sandbox.project]

    def _resources(self, sandbox: Sandbox) -> list[Resource]:
        """Booked capacity is left out: the plan that booked it adds it."""
        people = [person.as_resource() for person in self._team(sandbox)]
        if (own := sandbox.project) is None:
            return [*(_for_the_days_present(each, sandbox.today) for each in people), CONTRACTORS]
        off = {member.id: member.days_off for member in own.team}
        skills = tuple(sorted({task.skill for task in own.tasks if task.skill}))
        people = [each.model_copy(update={"away": (*each.away, *off[each.id])}) for each in people]
        return [*people, CONTRACTORS.model_copy(update={"skills": skills})]

    def _stock(self, sandbox: Sandbox) -> list[Stock]:
        return (
            []
            if sandbox.project
            else [
                Stock(self._rota_cover(person))
                for person in self._team(sandbox)
                if person.status == "present"
            ]
        )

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


def _hired(member: Member) -> Employee:
    """A team sheet gives no role, level or office."""
    known = {"id": member.id, "name": member.name, "skills": member.skills, "points_a_week": member.capacity}
    return Employee.model_validate({"role": "Team member", "level": "Mid-level", "office": "Remote", **known})


def _for_the_days_present(person: Resource, today: date) -> Resource:
    """The story's capacities are for all the days until its launch."""
    first = number_of(working_day(today, 0))
    present = len(outside(range(first, first + LAUNCH_DAY), person.away))
    left = {"capacity": person.capacity * present // LAUNCH_DAY} if present else {"absent": True}
    return person.model_copy(update=left)
