"""The form for a need: the first of a new plan, one more, or one to change."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple
from zoneinfo import available_timezones

from coordinator.app.services import Services
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import write_need
from coordinator.ui.web.pages.scene import Focus
from shared.models import Json

NEW = "+"
"""In the address, in place of a need's id. No id can be spelt so."""
_WHOLE_DAY = {"earliest": "00:00", "latest": "23:59:59"}


class Seller(NamedTuple):
    title: str
    is_real: bool


@dataclass(frozen=True)
class NeedForm:
    sellers: dict[str, Seller]
    workspace: str = ""
    values: Json = field(default_factory=dict)
    """The need as a file would have it. Empty for a new one."""
    others: dict[str, str] = field(default_factory=dict)
    """The labels of the needs that it could be booked after."""
    own_details: dict[str, str] = field(default_factory=dict)

    @property
    def providers(self) -> list[str]:
        named = self.values.get("provider", [])
        return [named] if isinstance(named, str) else list(named)

    @property
    def zones(self) -> list[str]:
        return _zones()

    def day_and_time(self, part: str, name: str) -> tuple[str, str]:
        day, _, time = self.values.get(part, {}).get(name, "").partition("T")
        return day, "" if time == _WHOLE_DAY.get(name) else time[:8]


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())


def sellers(services: Services) -> dict[str, Seller]:
    real = {name: Seller(each.title, True) for name, each in services.directory.connected().items()}
    simulated = (name for name in sorted(services.directory.sites()) if name not in real)
    return real | {name: Seller(name.capitalize(), False) for name in simulated}


def open_need_form(services: Services, state: Workspace, focus: Focus) -> NeedForm | None:
    scenario = state.scenario
    # One that an agent has just removed stays open, with whatever was typed.
    need = next((each for each in (*scenario.asked, *scenario.removed) if each.id == focus.edit), None)
    if focus.edit != NEW and (need is None or need.part_of):
        return None
    others = {each.id: each.label for each in scenario.asked if each.id != focus.edit}
    if need is None:
        return NeedForm(sellers(services), state.id, others=others)
    others |= {name: scenario.label(name) for name in need.after}
    parties = [state.providers[name] for name in need.providers]
    gone = {each.name: Seller(each.title, not each.sandbox) for each in parties}
    asked = {name: "" for each in parties if each.details for name in each.details.properties}
    known = sellers(services)
    known |= {name: each for name, each in gone.items() if name not in known}
    return NeedForm(known, state.id, write_need(need, scenario), others, asked | need.details)
