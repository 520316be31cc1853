"""The needs, rules and policies that two sheets amount to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from math import lcm
from pathlib import PurePath
from typing import NamedTuple

from babel.numbers import get_currency_precision, is_currency
from pydantic import Field

from coordinator.domain.rules import Budget, Capacity, DeliveryDate, Limit, Order, Rule, Skills
from coordinator.domain.rules.capacity import MAX_PERCENT
from coordinator.domain.scenario import Need, Policy, Scenario
from coordinator.project_sheets.links import read_links
from coordinator.project_sheets.tasks import read_tasks
from coordinator.project_sheets.team import read_team
from coordinator.scenario_file import ScenarioFile
from shared.models import Label, Model
from shared.project import Member, OwnProject, TaskSheet, Work
from shared.protocol.offers import Query
from shared.words import counted, listed
from shared.workdays import FIRST_DAY, LAST_DAY, Days
from shared.written.amounts import read_money
from shared.written.mistakes import Mistake, inside, quoted
from shared.written.moments import read_day

MAX_RATE = 10**6
_DEFERRED, _DELAYED = "attribute:launch_tasks_deferred", "attribute:days_delayed"
POLICIES = (
    Policy(
        id="keep-scope",
        label="Keep scope and change least",
        objectives=(_DEFERRED, "cost", "changes", _DELAYED),
    ),
    Policy(id="keep-dates", label="Keep scope and dates", objectives=(_DEFERRED, _DELAYED, "cost")),
    Policy(
        id="low-load", label="Keep load low", objectives=(_DEFERRED, "peak_load", "cost", "changes", _DELAYED)
    ),
    Policy(
        id="safest",
        label="Safest if tasks overrun",
        objectives=("risk", _DEFERRED, "cost", "changes", _DELAYED),
    ),
)


class Upload(NamedTuple):
    filename: str
    content: bytes


class Terms(Model):
    """What the sheets do not say."""

    launch: Label | None = Field(default=None, description="The launch date. Default: the last end.")
    budget: Label | None = Field(default=None, description="The most that a recovery may spend.")
    contractor_rate: Label | None = Field(default=None, description="For a point. Default: no contractors.")
    holidays: list[Label] = Field(default=[], max_length=200, description="Days on which nobody works.")
    currency: Label = "USD"


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise mistake.refusal("invalid_input", PurePath(source).name[:100]) from None


def read_project(team_file: Upload, task_file: Upload, terms: Terms, today: date) -> ScenarioFile:
    with _reading(team_file.filename):
        team = read_team(team_file.content, today)
    with _reading(task_file.filename):
        tasks, sheet, as_it_came = read_tasks(task_file.content, team, today, bool(terms.contractor_rate))
        links = read_links(tasks, sheet)
    parts = lcm(*(t.points.denominator for t in tasks), *(p.capacity.denominator for p in team.values()))
    with _reading(""):
        if not is_currency(currency := terms.currency.strip().upper()):
            raise Mistake(
                f"{quoted(terms.currency)} is not a currency", "Use a code such as USD.", "currency"
            )
        with inside("holidays"):
            holidays = [Days(first=day, last=day) for day in (_day(each, today) for each in terms.holidays)]
        with inside("launch"):
            launch = _day(terms.launch, today) if terms.launch else max(task.end for task in tasks)
        with inside("budget"):
            budget = read_money(terms.budget, currency) if terms.budget else None
        with inside("contractor_rate"):
            rate = _rate(terms.contractor_rate, currency, parts) if terms.contractor_rate else None
    project = OwnProject(
        team=tuple(
            Member(
                id=p.id,
                name=p.name,
                skills=p.skills,
                capacity=int(p.capacity * parts),
                days_off=(*p.days_off, *holidays),
            )
            for p in team.values()
        ),
        tasks=tuple(
            Work(
                **{
                    name: getattr(t, name)
                    for name in ("id", "title", "owner", "skill", "start", "end", "needed")
                },
                points=int(t.points * parts),
                follows=tuple(first for first, then in links if then == t.id),
                row=t.place,
            )
            for t in tasks
        ),
        launch=launch,
        currency=currency,
        parts=parts,
        rate=rate,
    )
    scenario = _scenario(project, as_it_came, PurePath(task_file.filename).stem)
    return ScenarioFile(scenario, tuple(_rules(launch, budget, links)))


def _day(written: str, today: date) -> date:
    if not FIRST_DAY.year < (day := read_day(written, today)).year < LAST_DAY.year - 100:
        raise Mistake(f"{quoted(written)} is out of range", "Check its year.")
    return day


def _rate(written: str, currency: str, parts: int) -> int:
    rate, odd = divmod(read_money(written, currency), parts * 10 ** get_currency_precision(currency))
    if odd or not 0 < rate <= MAX_RATE:
        fix = f"Give a whole amount up to {MAX_RATE:,}" + (
            f" that divides by {parts}, as the points do." if parts > 1 else "."
        )
        raise Mistake(f"{quoted(written)} cannot be paid in whole {currency}", fix)
    return int(rate)


def _scenario(project: OwnProject, sheet: TaskSheet, name: str) -> Scenario:
    needs = [
        Need(id=t.id, label=t.title, providers=("tracker",), query=Query(item=t.id)) for t in project.tasks
    ]
    if project.rate:
        needs.append(Need(id="funding", label="Extra budget", providers=("finance",), optional=True))
    about = f"{counted(len(project.tasks), 'task')} for a team of {len(project.team)}."
    if reasons := Counter(sheet.left_out.values()):
        about += f" Rows left out: {listed([f'{count} {why}' for why, count in reasons.items()])}."
    return Scenario(
        name="own-launch",
        title=f"Launch recovery: {name}"[:200],
        description=about,
        currency=project.currency,
        timezone="UTC",
        today=min(task.start for task in project.tasks),
        needs=tuple(needs),
        facts_from=("people", "finance"),
        policies=POLICIES,
        project=project,
        sheet=sheet,
    )


def _rules(launch: date, budget: int | None, links: Sequence[tuple[str, str]]) -> Iterator[Rule]:
    # The tasks' own dates say when it is done, so load does not slip it as well.
    yield DeliveryDate(
        id="launch", planned=launch, by=launch, slips_above=MAX_PERCENT, points_per_day=MAX_PERCENT
    )
    yield Capacity(id="no-burnout", max_overload_percent=15)
    yield Skills(id="qualified")
    yield Limit(id="scope", attribute="needed_tasks_cut", max=0)
    if budget is not None:
        yield Budget(id="spending-cap", max=budget)
    yield from (Order(id=f"{then}.after.{first}", first=first, then=then) for first, then in links)
