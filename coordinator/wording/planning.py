"""The planner's answers in words."""

from coordinator.domain.impasse import Impasse
from coordinator.domain.workspace import Workspace

OUT_OF_TIME = "The planner ran out of time, though a plan may exist."


def impossible(impasse: Impasse, caveat: str = "") -> str:
    return f"Impossible, because {impasse.cause}{caveat}."


def caveat(state: Workspace) -> str:
    """Neither "best" nor "impossible" is the whole truth while a provider's offers are missing."""
    names = sorted({state.providers[name].title for names in state.unheard.values() for name in names})
    return f" (without {', '.join(names[:4])}, which gave no usable answer)" if names else ""
