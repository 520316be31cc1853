"""Who may have what done to them. Tool lists, targets, refusals and the forms all come from here."""

from collections.abc import Callable
from datetime import date

from providers.simulated.people.domain.staff import Employee
from shared.refusal import Refusal

Objection = Callable[[Employee, date], Refusal | None]
MAX_PAPERS = 500


def to_any_change(person: Employee, today: date) -> Refusal | None:
    if person.left_on:
        message = f"{person.name} left on {person.left_on}."
        return Refusal("former_staff", message, "A former employee's file can be read, but not changed.")
    return None


def to_more_paper(person: Employee, today: date) -> Refusal | None:
    full = Refusal(
        "file_full", f"{person.name}'s file has {MAX_PAPERS} papers, the limit.", "Use another desk."
    )
    return to_any_change(person, today) or (full if len(person.papers) >= MAX_PAPERS else None)


def to_opening_plan(person: Employee, today: date) -> Refusal | None:
    if person.plan:
        return Refusal("plan_open", f"{person.name} has an open improvement plan.", "Resolve it first.")
    return to_more_paper(person, today)


def to_resolving_plan(person: Employee, today: date) -> Refusal | None:
    none = Refusal("no_open_plan", f"{person.name} has no open improvement plan.", "Nothing needs resolving.")
    return to_any_change(person, today) or (None if person.plan else none)


def to_promotion(person: Employee, today: date) -> Refusal | None:
    top = Refusal("top_level", f"{person.name} is at the highest level.", "There is nothing above it.")
    return (
        to_termination(person, today)
        or to_opening_plan(person, today)
        or (None if person.next_level else top)
    )


def to_termination(person: Employee, today: date) -> Refusal | None:
    if not person.left_on and person.promoted_in_quarter_of(today):
        message = f"{person.name} was promoted this quarter, on {person.promoted_on}."
        return Refusal("promoted_this_quarter", message, "Wait until the next quarter.")
    return to_any_change(person, today)
