"""An event for a person to read. The journal and agents name providers and needs by id; people do not."""

from collections.abc import Mapping
from typing import Any

from coordinator.domain.events.committing import HoldPlanned
from coordinator.domain.events.proposing import ProposalEdited
from coordinator.domain.events.setting import OffersRead
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event


def in_words(state: Workspace, event: Event) -> str:
    def title(provider: str) -> str:
        return state.providers[provider].title if provider in state.providers else provider

    def by_label(by_need: Mapping[str, object]) -> dict[str, object]:
        labels = {need.id: need.label for need in state.scenario.needs}
        return {labels.get(need, need): value for need, value in by_need.items()}

    named: dict[str, Any] = {}
    match event:
        case HoldPlanned():
            named = {"offer": event.offer.model_copy(update={"provider": title(event.offer.provider)})}
        case OffersRead():
            named = {"listings": by_label(event.listings)}
        case ProposalEdited():
            named = {"after": by_label(event.after)}
        case _ if isinstance(provider := getattr(event, "provider", None), str):
            named = {"provider": title(provider)}
    return event.model_copy(update=named).describe().text
