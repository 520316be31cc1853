"""Whom a booking is for: which details go to which provider, and which are still missing."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from coordinator.domain.workspace import Workspace

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


class Missing(NamedTuple):
    need: str
    provider: str
    names: tuple[str, ...]
    malformed: tuple[str, ...]
    """Those of `names` that were given, but not in the format that is asked for."""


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
        if asked is None:
            continue
        emails = (name for name in given if asked.properties[name].format == "email")
        malformed = tuple(name for name in emails if not _EMAIL.fullmatch(given[name]))
        if names := (*(name for name in asked.required if name not in given), *malformed):
            found.append(Missing(need, provider, names, malformed))
    return found
