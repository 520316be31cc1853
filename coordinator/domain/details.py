"""Whom a booking is for: which details go to which provider, and which are still missing."""

from collections.abc import Iterable
from typing import NamedTuple

from coordinator.domain.workspace import Workspace


class Missing(NamedTuple):
    need: str
    provider: str
    names: tuple[str, ...]


def details_for(state: Workspace, need: str, provider: str) -> dict[str, str]:
    """A provider gets only those that it asks for. A need's own come before the workspace's."""
    pinned = state.providers.get(provider)
    if pinned is None or pinned.details is None:
        return {}
    given = state.scenario.details | state.scenario.need(need).details
    return {name: given[name] for name in pinned.details.properties if given.get(name)}


def missing_details(state: Workspace, to_book: Iterable[tuple[str, str]]) -> list[Missing]:
    """For each need and the provider that would book it."""
    found = []
    for need, provider in to_book:
        asked, given = state.providers[provider].details, details_for(state, need, provider)
        if asked and (names := tuple(name for name in asked.required if name not in given)):
            found.append(Missing(need, provider, names))
    return found
