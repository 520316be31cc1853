"""Events about proposals."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from coordinator.domain.conditions import Choices
from coordinator.domain.impasse import Impasse
from coordinator.domain.workspace import Proposal, ProposalKind, Workspace
from shared.journal.drafts import Direction, Draft
from shared.journal.events import Change, Event, Stamp
from shared.protocol.offers import Offer


def close_proposal(state: Workspace, proposal_id: str, status: Literal["discarded", "used"]) -> None:
    state.past_proposals[proposal_id] = replace(state.proposals.pop(proposal_id), status=status)


def _title(title: str, draft: Draft[Choices]) -> str:
    """A title such as “Lowest total” is no longer true of a plan that someone has edited."""
    return title.removesuffix(", edited") + (", edited" if draft.past else "")


class ProposalMade(Event):
    proposal: str
    kind: ProposalKind
    title: str
    choices: dict[str, Offer]

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        made = Proposal(self.proposal, self.kind, self.title, stamp.actor, Draft(self.choices), stamp.seq)
        state.proposals[self.proposal] = made
        state.impasse = None

    def describe(self) -> Change:
        return Change(f"Made proposal {self.proposal}: {self.title}")


class ProposalRecalled(Event):
    """An older draft was asked for again, which makes it the newest."""

    proposal: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.proposals[self.proposal] = replace(state.proposals[self.proposal], touched=stamp.seq)
        state.impasse = None

    def describe(self) -> Change:
        return Change(f"Went back to proposal {self.proposal}")


class NoPlanFound(Event):
    impasse: Impasse

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.impasse = self.impasse

    def describe(self) -> Change:
        return Change(f"Found no plan, because {self.impasse.cause}")


class ProposalEdited(Event):
    proposal: str
    before: dict[str, Offer | None]
    after: dict[str, Offer | None]
    """Only the needs that change. None is no offer."""
    direction: Direction | None = None

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        proposal = state.proposals[self.proposal]
        if self.direction:
            draft = proposal.draft.stepped(self.direction)
        else:
            merged = {**proposal.choices, **self.after}
            draft = proposal.draft.edited({need: offer for need, offer in merged.items() if offer})
        state.proposals[self.proposal] = replace(
            proposal, draft=draft, title=_title(proposal.title, draft), touched=stamp.seq, simulated=False
        )
        state.note_edit(stamp, self._text(map(state.label, self.after)))
        state.impasse = None

    def _text(self, needs: Iterable[str]) -> str:
        verb = {None: "Changed", "undo": "Undid the change to", "redo": "Redid the change to"}[self.direction]
        return f"{verb} {', '.join(needs)} in proposal {self.proposal}"

    def describe(self) -> Change:
        before, after = (
            {need: o.id if o else None for need, o in s.items()} for s in (self.before, self.after)
        )
        return Change(self._text(after), before, after)


class ProposalSimulated(Event):
    proposal: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.proposals[self.proposal] = replace(state.proposals[self.proposal], simulated=True)

    def describe(self) -> Change:
        return Change(f"Simulated proposal {self.proposal}")


class ProposalDiscarded(Event):
    proposal: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        close_proposal(state, self.proposal, "discarded")
        state.note_edit(stamp, self.describe().text)

    def describe(self) -> Change:
        return Change(f"Discarded proposal {self.proposal}", "open", "discarded")
