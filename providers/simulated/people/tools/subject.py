"""What the tools share: each is about one employee, and offers only those it could act on."""

from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from pydantic import AfterValidator, Field

from providers.simulated.people.domain.eligibility import Objection
from providers.simulated.people.domain.state import Company
from shared.models import Id, Model, printable
from shared.refusal import Refusal
from shared.tools.dispatch import Call, Write

DeskCall = Call[Company, None]
MAX_NOTE = 600  # A file's header and one paper then fit in one tool output.


def _said(text: str) -> str:
    if not (words := "\n".join(map(printable, text.splitlines())).strip()):
        raise ValueError("must not be blank")
    return words


Note = Annotated[str, Field(max_length=MAX_NOTE), AfterValidator(_said)]


class About(Model):
    employee: Id = Field(description="An id from list_staff.")


class WriteAbout(About, Write):
    pass


class Gating(TypedDict):
    unavailable: Callable[[DeskCall], Refusal | None]
    targets: Callable[[DeskCall], dict[str, list[str]]]
    objection: Callable[[DeskCall, Any], Refusal | None]


def gated(objection: Objection, nobody: str = "Nobody on the staff is eligible.") -> Gating:
    """`nobody` says why the tool is absent while there is an objection to everyone."""

    def eligible(call: DeskCall) -> list[str]:
        return [key for key, person in call.state.staff.items() if not objection(person, call.now.date())]

    def against(call: DeskCall, arguments: About) -> Refusal | None:
        person = call.state.staff.get(arguments.employee)
        return objection(person, call.now.date()) if person else None

    absent = Refusal("nobody_eligible", nobody, "Call list_staff to see how things stand.")
    return Gating(
        unavailable=lambda call: None if eligible(call) else absent,
        targets=lambda call: {"employee": eligible(call)},
        objection=against,
    )
