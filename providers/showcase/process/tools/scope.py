"""What the tools share: whether a call is about the process or a fork, and what it may name."""

from collections.abc import Callable

from pydantic import Field

from providers.showcase.process.domain.graph import Key
from providers.showcase.process.domain.state import Studio
from shared.models import Model
from shared.refusal import Refusal
from shared.tools.dispatch import Call

StudioCall = Call[Studio, None]


class Scoped(Model):
    fork: Key | None = Field(default=None, description="A fork's name. Leave out for the process itself.")


def naming(*step_fields: str) -> Callable[[StudioCall], dict[str, list[str]]]:
    """Targets: `fork`, and the fields that hold the id of a step in the process or in any fork."""

    def targets(call: StudioCall) -> dict[str, list[str]]:
        state = call.state
        steps = {key: None for fork in (None, *state.forks) for key in state.graph_of(fork).steps}
        return {"fork": list(state.forks), **{field: list(steps) for field in step_fields}}

    return targets


def no_steps(call: StudioCall) -> Refusal | None:
    if naming("step")(call)["step"]:
        return None
    return Refusal("no_steps", "The process has no steps yet.", "Add some with edit_batch or add_step.")
