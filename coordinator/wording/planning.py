"""The planner's answers in words."""

from collections.abc import Sequence

from coordinator.domain.impasse import Impasse
from coordinator.domain.workspace import Workspace
from shared.words import listed

OUT_OF_TIME = "The planner ran out of time, though a plan may exist."


def impossible(impasse: Impasse, caveat: str = "") -> str:
    return f"Impossible, because {impasse.cause}{caveat}."


def nothing_on_sale(state: Workspace, needs: Sequence[str] | None = None) -> str:
    bare = [need.id for need in state.scenario.needs if not state.listings.get(need.id)]
    labels = [state.label(need) for need in bare if needs is None or need in needs]
    return f"Nothing is on sale for {listed(labels)}." if labels else ""


def caveat(state: Workspace) -> str:
    """Neither "best" nor "impossible" is the whole truth while a provider's offers are missing."""
    names = sorted({state.providers[name].title for names in state.unheard.values() for name in names})
    return f" (without {', '.join(names[:4])}, which gave no usable answer)" if names else ""
