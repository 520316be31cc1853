"""One use of a feature, described once for every interface."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from playwright.sync_api import Page

from shared.models import Json

Task = Callable[[], str | None]
"""Does what is timed, and returns the code of the refusal if there was one."""


@dataclass(frozen=True)
class Step:
    tool: str = ""
    arguments: Json = field(default_factory=dict)
    workspace: str | None = None
    site: str | None = None
    by_person: bool = False
    refusal: str | None = None
    """The answer that is expected, such as `impossible`."""
    command: Sequence[object] = ()
    """The terminal's own command for it, where there is one beside `call`."""
    on_page: Callable[[Page, "Step"], object] | None = None
    """What the person does. It returns once the page shows the outcome."""


class Interface(Protocol):
    def prepare(self, step: Step) -> Task | None:
        """Does whatever is not to be timed. None if the interface does not offer the step."""


def refusal_in(envelope: Mapping[str, object]) -> str | None:
    error = envelope.get("error")
    return str(error["code"]) if isinstance(error, dict) else None
