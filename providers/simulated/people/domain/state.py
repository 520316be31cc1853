"""One desk's staff, and the events that change it. Each event about a person leaves a paper on file."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, ClassVar, Literal, Self

from providers.simulated.people.domain.staff import Employee, Level, Office, Paper, PaperKind
from shared.journal.approvals import APPROVAL_EVENTS, Approving
from shared.journal.events import Change, Event, Stamp
from shared.models import Json, Model
from shared.workdays import Days

Outcome = Literal["met", "not_met", "withdrawn"]


class TerminationForm(Model):
    employee: str
    name: str
    reason: str


@dataclass
class Company(Approving):
    staff: dict[str, Employee] = field(default_factory=dict)
    form: TerminationForm | None = None

    @property
    def phase(self) -> str:
        return "awaiting_approval" if self.pending else "current"

    @property
    def current(self) -> list[Employee]:
        return [person for person in self.staff.values() if not person.left_on]

    @property
    def open_form(self) -> TerminationForm | None:
        return self.form if self.pending else None

    def manager_of(self, person: Employee) -> Employee | None:
        """The reports of someone who left move up to the nearest manager who has not."""
        manager = self.staff.get(person.manager or "")
        return self.manager_of(manager) if manager and manager.left_on else manager

    def reports_of(self, manager: Employee | None) -> list[Employee]:
        return [person for person in self.current if self.manager_of(person) is manager]

    def summary(self) -> Json:
        return {
            "absent": [person.name for person in self.current if person.absent],
            "staff": len(self.current),
        }


class DeskOpened(Event):
    staff: tuple[Employee, ...]

    def apply(self, state: Company, stamp: Stamp) -> None:
        state.staff = {person.id: person for person in self.staff}

    def describe(self) -> Change:
        return Change(f"Opened the desk with {len(self.staff)} files")


class Filed(Event):
    kind: ClassVar[PaperKind]

    employee: str
    name: str
    text: str = ""

    @classmethod
    def of(cls, person: Employee, **fields: Any) -> Self:
        return cls(employee=person.id, name=person.name, **fields)

    @property
    def heading(self) -> str:
        raise NotImplementedError

    def changes(self, day: date) -> Json:
        """The fields of the file that it sets."""
        return {}

    def apply(self, state: Company, stamp: Stamp) -> None:
        person, day = state.staff[self.employee], stamp.at.date()
        paper = Paper(
            kind=self.kind, heading=self.heading, text=self.text, on=day, by=stamp.actor, version=stamp.seq
        )
        state.staff[person.id] = person.model_copy(
            update={**self.changes(day), "papers": (*person.papers, paper)}
        )

    def describe(self) -> Change:
        return Change(f"{self.name}: {self.heading}")

    def particulars(self) -> list[str]:
        return [self.text] if self.text else []


class ReviewWritten(Filed):
    kind = "review"
    rating: int

    @property
    def heading(self) -> str:
        return f"Review: {self.rating} of 5"


class PlanOpened(Filed):
    kind = "plan"

    @property
    def heading(self) -> str:
        return "Improvement plan opened"

    def changes(self, day: date) -> Json:
        return {"plan": self.text}


class PlanResolved(Filed):
    kind = "resolution"
    outcome: Outcome

    @property
    def heading(self) -> str:
        return f"Improvement plan resolved: {self.outcome.replace('_', ' ')}"

    def changes(self, day: date) -> Json:
        return {"plan": None}


class Promoted(Filed):
    kind = "promotion"
    before: Level
    after: Level

    @property
    def heading(self) -> str:
        return f"Promoted to {self.after}"

    def changes(self, day: date) -> Json:
        return {"level": self.after, "promoted_on": day}

    def describe(self) -> Change:
        return super().describe()._replace(before=self.before, after=self.after)


class Relocated(Filed):
    kind = "relocation"
    before: Office
    after: Office

    @property
    def heading(self) -> str:
        return f"Relocated to {self.after}"

    def changes(self, day: date) -> Json:
        return {"office": self.after, "moved_on": day}

    def describe(self) -> Change:
        return super().describe()._replace(before=self.before, after=self.after)


class AbsenceSet(Filed):
    kind = "absence"
    absent: bool
    days: Days | None = None

    @property
    def heading(self) -> str:
        return f"Marked {'unavailable' if self.absent else 'available'} {self.days or ''}".strip()

    def apply(self, state: Company, stamp: Stamp) -> None:
        super().apply(state, stamp)
        person = state.staff[self.employee]
        state.staff[person.id] = person.model_copy(update=person.marked(self.absent, self.days))


class Terminated(Filed):
    kind = "termination"

    @property
    def heading(self) -> str:
        return "Employment terminated"

    def changes(self, day: date) -> Json:
        return {"left_on": day, "plan": None}


class FormOpened(Event):
    form: TerminationForm

    def apply(self, state: Company, stamp: Stamp) -> None:
        state.form = self.form

    def describe(self) -> Change:
        return Change(f"{self.form.name}: Termination requested")

    def particulars(self) -> list[str]:
        return [self.form.reason]


EVENTS: tuple[type[Event], ...] = (DeskOpened, FormOpened, *Filed.__subclasses__(), *APPROVAL_EVENTS)
