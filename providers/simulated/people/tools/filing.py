"""Tools that change a file at once. Each leaves a paper, and a repeat leaves no second one."""

from collections.abc import Callable

from pydantic import Field

from providers.simulated.people.domain import eligibility
from providers.simulated.people.domain.staff import Employee, Level, Office
from providers.simulated.people.domain.state import (
    AbsenceSet,
    Company,
    Filed,
    Outcome,
    PlanOpened,
    PlanResolved,
    Promoted,
    Relocated,
    ReviewWritten,
)
from providers.simulated.people.tools.subject import DeskCall, Note, WriteAbout, gated
from shared.refusal import Refusal
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.workdays import Days

tools = Toolset[DeskCall]()


class Review(WriteAbout):
    rating: int = Field(ge=1, le=5, strict=True, description="1 (poor) to 5 (outstanding).")
    text: Note = Field(description="The review.")


class OpenPlan(WriteAbout):
    goal: Note = Field(description="What must improve, and by when.")


class ResolvePlan(WriteAbout):
    outcome: Outcome = Field(description="Whether the goal was met.")


class Promote(WriteAbout):
    level: Level = Field(description="The level directly above their present one.")


class Relocate(WriteAbout):
    office: Office = Field(description="Where they will work.")


class Absence(WriteAbout):
    absent: bool
    days: Days | None = None


def _file(call: DeskCall, employee: str, write: Callable[[Employee], Filed | None]) -> Reply:
    """`write` gives the paper to file, or None if the file already says so."""
    filed: list[Filed] = []

    def decide(state: Company) -> list[Filed]:
        filed[:] = filter(None, [write(state.staff[employee])])
        return filed

    name = call.change(decide).staff[employee].name
    summary = f"{filed[0].describe().text}." if filed else f"{name}'s file already says so."
    return Reply(summary, {"employee": employee, "filed": bool(filed)})


def _has_plan(call: DeskCall, arguments: OpenPlan) -> bool:
    return any(each.id == arguments.employee and each.plan == arguments.goal for each in call.state.current)


def _has_resolved(call: DeskCall, arguments: ResolvePlan) -> bool:
    person = call.state.staff.get(arguments.employee)
    if person is None or person.plan:
        return False
    resolutions = [paper.heading for paper in person.papers if paper.kind == "resolution"]
    return resolutions[-1:] == [PlanResolved.of(person, outcome=arguments.outcome).heading]


def _has_level(call: DeskCall, arguments: Promote) -> bool:
    return any(each.id == arguments.employee and each.level == arguments.level for each in call.state.current)


@tools.add("Write a review", **gated(eligibility.to_more_paper))
def write_review(call: DeskCall, arguments: Review) -> Reply:
    """Add a performance review to a person's file. The same review on the same day is filed once."""

    def write(person: Employee) -> Filed | None:
        review = ReviewWritten.of(person, rating=arguments.rating, text=arguments.text)
        on_file = ((paper.heading, paper.text, paper.on) for paper in person.papers)
        return None if (review.heading, review.text, call.now.date()) in on_file else review

    return _file(call, arguments.employee, write)


@tools.add("Open an improvement plan", is_repeat=_has_plan, **gated(eligibility.to_opening_plan))
def open_improvement_plan(call: DeskCall, arguments: OpenPlan) -> Reply:
    """Put a person on an improvement plan. They can have one at a time, and no promotion while it is open."""
    return _file(
        call,
        arguments.employee,
        lambda person: None if person.plan else PlanOpened.of(person, text=arguments.goal),
    )


@tools.add(
    "Resolve an improvement plan",
    is_repeat=_has_resolved,
    **gated(eligibility.to_resolving_plan, "No improvement plan is open."),
)
def resolve_improvement_plan(call: DeskCall, arguments: ResolvePlan) -> Reply:
    """Close a person's open improvement plan with its outcome. Nothing else about their job changes."""
    return _file(
        call,
        arguments.employee,
        lambda person: PlanResolved.of(person, outcome=arguments.outcome) if person.plan else None,
    )


@tools.add("Promote", is_repeat=_has_level, **gated(eligibility.to_promotion))
def promote_employee(call: DeskCall, arguments: Promote) -> Reply:
    """Promote a person by one level, at most once a quarter. They cannot be terminated in that quarter."""

    def write(person: Employee) -> Filed | None:
        if arguments.level == person.level:
            return None
        if arguments.level != person.next_level:
            message = f"{person.name} is {person.level}, and a promotion is one level up."
            raise Refusal("wrong_level", message, f"Use level {person.next_level}.")
        return Promoted.of(person, before=person.level, after=arguments.level)

    return _file(call, arguments.employee, write)


@tools.add("Relocate", **gated(eligibility.to_more_paper))
def relocate_employee(call: DeskCall, arguments: Relocate) -> Reply:
    """Move a person to another office. Moving takes 10 of their 100 points of capacity, so a launch plan
    that relies on them is measured again and loses its approval."""

    def write(person: Employee) -> Filed | None:
        move = Relocated.of(person, before=person.office, after=arguments.office)
        return None if move.before == move.after else move

    return _file(call, arguments.employee, write)


@tools.add("Mark an absence", human_only=True, **gated(eligibility.to_any_change))
def set_absence(call: DeskCall, arguments: Absence) -> Reply:
    """Mark a person unavailable, or available again."""
    absent, days = arguments.absent, arguments.days

    def write(person: Employee) -> Filed | None:
        is_news = person.model_copy(update=person.marked(absent, days)) != person
        return AbsenceSet.of(person, absent=absent, days=days) if is_news else None

    return _file(call, arguments.employee, write)
