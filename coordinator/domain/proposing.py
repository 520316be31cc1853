"""Decisions about proposals: make, edit, undo an edit."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import current_choices, problem_of, standing_choices
from coordinator.domain.events.proposing import (
    ProposalDiscarded,
    ProposalEdited,
    ProposalMade,
    ProposalRecalled,
)
from coordinator.domain.workspace import Proposal, ProposalKind, Workspace
from shared.journal.drafts import Direction
from shared.journal.events import Event
from shared.protocol.offers import Offer
from shared.refusal import Refusal

MAX_OPEN_PROPOSALS = 20


def same_proposal(state: Workspace, kind: ProposalKind, choices: Choices) -> Proposal | None:
    return next(
        (each for each in state.fresh_proposals if (each.kind, each.choices) == (kind, choices)), None
    )


def propose(state: Workspace, kind: ProposalKind, title: str, choices: Choices) -> list[Event]:
    if same := same_proposal(state, kind, choices):
        is_in_view = same is state.fresh_proposals[-1] and (not state.impasse or kind == "replacement")
        return [] if is_in_view else [ProposalRecalled(proposal=same.id)]
    if len(state.proposals) >= MAX_OPEN_PROPOSALS:
        message = f"A workspace keeps at most {MAX_OPEN_PROPOSALS} open proposals."
        raise Refusal("too_many_proposals", message, "Discard one first.")
    name = _letters(len(state.proposals) + len(state.past_proposals))
    return [ProposalMade(proposal=name, kind=kind, title=title, choices=dict(choices))]


def supersede_undos(state: Workspace, newest: Proposal) -> list[Event]:
    """The person builds an undo a booking at a time. Its earlier versions go, unless one awaits approval."""
    spared = (newest.id, state.run.proposal if state.run and state.pending else None)
    undos = (each for each in state.proposals.values() if (each.kind, each.by) == ("undo", "human"))
    return [ProposalDiscarded(proposal=each.id) for each in undos if each.id not in spared]


def _letters(index: int) -> str:
    rest, letter = divmod(index, 26)
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[letter]


def find_offer(state: Workspace, need: str, offer_id: str, provider: str | None) -> Offer:
    drafts = state.fresh_proposals
    known = problem_of(state).offers_beside(drafts[-1].choices if drafts else current_choices(state), need)
    found = [offer for offer in known if offer.id == offer_id and provider in (None, offer.provider)]
    if not found:
        message = f"{state.label(need)} has no offer {offer_id!r} now."
        raise Refusal("unknown_offer", message, "Choose among its present offers.")
    if len(found) > 1:
        providers = ", ".join(offer.provider for offer in found)
        raise Refusal(
            "ambiguous_offer", f"{providers} each have an offer {offer_id!r}.", "Name the provider."
        )
    return found[0]


def edit(state: Workspace, proposal: Proposal, need: str, offer: Offer | None) -> list[Event]:
    if proposal.kind == "undo":
        raise Refusal("not_editable", "An undo cannot be edited.", "Propose another undo.")
    refuse_if_locked(state, need, offer)
    return _edited(proposal, {**proposal.choices, need: offer})


def refuse_if_locked(state: Workspace, need: str, offer: Offer | None) -> None:
    if need in state.locks and tuple(state.locks[need].value or ()) != (offer.key if offer else ()):
        raise Refusal(
            "locked", f"{state.label(need)} is locked.", "Only the person can unlock it, on the page."
        )


def step_history(proposal: Proposal, direction: Direction) -> list[Event]:
    return _edited(proposal, proposal.draft.stepped(direction).present, direction)


def _edited(
    proposal: Proposal, new: Mapping[str, Offer | None], direction: Direction | None = None
) -> list[Event]:
    old = proposal.choices
    changed = [need for need in {**old, **new} if old.get(need) != new.get(need)]
    before, after = {need: old.get(need) for need in changed}, {need: new.get(need) for need in changed}
    return (
        [ProposalEdited(proposal=proposal.id, before=before, after=after, direction=direction)]
        if changed
        else []
    )


def undone_choices(state: Workspace, needs: Sequence[str] | None = None) -> dict[str, Offer]:
    """How things would be with these bookings cancelled, or all that can be. Final ones stay."""
    choices, standing = current_choices(state), standing_choices(state)
    for need, booking in state.bookings.items():
        is_free = booking.status == "booked" and not state.cancellation(booking.offer).final
        if is_free and (needs is None or need in needs):
            del choices[need]
    for each in () if needs else state.doubts:  # Should it turn out not to be booked, it is not wanted.
        if choices.get(each.need) == each.offer:
            del choices[each.need]
    return standing | choices
