"""What is armed at each simulation, and the recovery to expect from each fault."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache
from typing import NamedTuple

from coordinator.adapters.providers.simulations import Simulations
from coordinator.domain.workspace import PinnedProvider
from coordinator.ui.web.pages.scene import Keyed, Scene
from shared.models import Json
from shared.protocol.messages import FAULTS

# A simulation that hangs must not hold the page up.
PATIENCE_SECONDS = 0.5

_REPAIR = "The step fails, the others stand, and a repair finds another offer."
_RETRY = "The same call is tried again and books once."
_LOOK_UP = "The step shows as unknown until a look-up finds the booking. It is not booked again."
_RECOVERY = {
    "slot-lost": _REPAIR,
    "hold-expired": "The slot is held again on the same terms, and your approval stands.",
    "price-changed": "Nothing is booked at the new price. A repair asks you again.",
    "rejected": "The step fails, the others stand, and a repair can try again.",
    "error": _RETRY,
    "reply-lost": _LOOK_UP,
    "late": "The step is unknown until the provider fences the late request. Then it is booked once.",
    "slow": "The step waits, then books once.",
    "rate-limited": _RETRY,
    "down": "The step stays unknown, and settles by itself when the provider is back.",
    "garbled": _LOOK_UP,
    "cancel-fails": "The booking stays and needs attention. The next repair cancels it.",
    "provider-cancels": "The booking shows as withdrawn, at no fee, and a repair finds another.",
    "provider-moves": "The change shows with what it breaks. You can accept it or repair it.",
}
EXPECTED = {name: f"{what} {_RECOVERY[name]}" for name, what in FAULTS.items()}

_asking = ThreadPoolExecutor(16, "fault-panel")


class Armed(NamedTuple):
    provider: PinnedProvider
    fault: str | None
    """None if the simulation did not say."""


def armed_faults(scene: Scene, simulations: Simulations) -> list[Armed]:
    asked = _ask(Keyed((scene.state.id, scene.state.version), scene), simulations)
    done, _ = wait(asked.values(), PATIENCE_SECONDS)
    answers = {name: each.result() for name, each in asked.items() if each in done and not each.exception()}
    return [
        Armed(scene.state.providers[name], answers[name]["fault"] if name in answers else None)
        for name in asked
        if name not in answers or answers[name]["fault"]
    ]


# Arming a fault and running into one both add to the journal, so the answers last as long as the version.
@lru_cache(maxsize=16)
def _ask(keyed: Keyed, simulations: Simulations) -> dict[str, Future[Json]]:
    simulated = (provider for provider in keyed.scene.state.providers.values() if provider.sandbox)
    return {each.name: _asking.submit(simulations.control, each, "fault") for each in simulated}
