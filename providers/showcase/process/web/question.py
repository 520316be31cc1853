"""A request to apply a fork, for the page on which a passkey confirms it."""

from providers.showcase.process.domain import forks
from providers.showcase.process.domain.state import Studio
from shared.protocol.errands import Question
from shared.words import capitalised


def question(state: Studio) -> Question | None:
    if not ((fork := state.awaited) and state.pending):
        return None
    changes = [capitalised(str(change)) for change in forks.changes(state, fork)]
    figures = [f"{name}: {before} → {after}" for name, before, after in forks.comparison(state, fork)]
    return Question(
        heading=f"Apply fork {fork.name} to {state.name}?",
        lines=[*changes, *figures],
        button="Apply these changes",
        fingerprint=state.pending.fingerprint,
        page=f"/p/{state.id}",
    )
