"""One run of a scenario: everything that its journal adds up to."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from coordinator.domain.cancellation import next_rise
from coordinator.domain.plan import Plan
from coordinator.domain.recorded import (
    AT_ONCE,
    ID_PREFIX,
    AuthoredRule,
    Intent,
    PinnedProvider,
    Proposal,
    ProposalKind,
    Recorded,
    Run,
    StepResult,
    Surprise,
)
from coordinator.domain.reservation import NEXT_CALL, Reservation
from coordinator.domain.unknown_terms import is_stand_in
from shared.journal.approvals import Approval
from shared.models import Json
from shared.protocol.offers import Offer

__all__ = [
    "ID_PREFIX",
    "AuthoredRule",
    "Intent",
    "PinnedProvider",
    "Proposal",
    "ProposalKind",
    "Run",
    "StepResult",
    "Surprise",
    "Workspace",
    "intents_of",
]


@dataclass
class Workspace(Recorded):
    def turns(self) -> Iterator[tuple[datetime, Offer]]:
        """When time will next change something about a real offer that is reserved or proposed."""
        if all(each.sandbox for each in self.providers.values()):
            return
        offers = [each.offer for each in self.reservations.values()]
        booked = {each.offer.key for each in self.reservations.values() if each.approval}
        offers += [offer for each in self.proposals.values() for offer in each.choices.values()]
        offers += [step.offer for step in self.run.plan.confirms] if self.run and self.is_committing else []
        for offer in filter(self.is_real, offers):
            if rise := next_rise(offer, self.terms_at):
                yield rise, offer
            if offer.start and offer.start > self.terms_at and not (offer.standing or offer.key in booked):
                yield offer.start, offer

    @property
    def doubts(self) -> list[Reservation]:
        """Those that may or may not be booked, leaving out calls that are simply on their way."""
        sender = self.run.approval if self.run and self.is_committing else None
        unsettled = (each for each in self.reservations.values() if each.is_unsettled)
        return [each for each in unsettled if each.doubt or each.approval != sender]

    @property
    def has_unknown_price(self) -> bool:
        """Then every total is only the least that it can be."""
        return any(
            is_stand_in(self.reservations[ref].offer) for ref in self.adopted if ref in self.reservations
        )

    @property
    def awaited(self) -> list[Reservation]:
        """Those that the person has yet to book or cancel by hand."""
        return [each for each in self.reservations.values() if each.by_hand and each.is_unsettled]

    @property
    def approval_waits(self) -> bool:
        """A step by hand may take days. Its approval outlasts that, but sends nothing once its time is up."""
        return self.authority is not None and any(each.approval == self.authority.id for each in self.awaited)

    @property
    def bookings(self) -> dict[str, Reservation]:
        """Each need's booking. Of two, it is the one that the person wants, or else the newer."""
        found: dict[str, Reservation] = {}
        for each in self.reservations.values():
            is_outranked = each.need in found and self._is_intended(found[each.need])
            if each.is_booked and self.fits(each) and not is_outranked:
                found[each.need] = each
        return found

    def _is_intended(self, booking: Reservation) -> bool:
        return booking.need in self.intents and self.intents[booking.need].offer == booking.offer

    @property
    def shortfalls(self) -> dict[str, Intent]:
        """The needs whose booking, or lack of one, is not what the person decided."""
        booked = {need: each.offer for need, each in self.bookings.items()}
        unknown = {each.need for each in self.doubts}
        return {
            need: intent
            for need, intent in self.intents.items()
            if (intent.surprise or intent.offer != booked.get(need)) and need not in unknown
        }

    @property
    def changed(self) -> list[str]:
        """The needs whose booking the provider has changed, until the person accepts or replaces it."""
        return [need for need, intent in self.intents.items() if intent.surprise == "changed"]

    @property
    def surplus(self) -> list[Reservation]:
        """Bookings that were replaced, or that no need asks for any more, and are not cancelled yet."""
        bookings = self.bookings
        return [
            each
            for each in self.reservations.values()
            if each.is_booked and bookings.get(each.need) is not each
        ]

    @property
    def stranded(self) -> list[Reservation]:
        """The second bookings of a need that are final. They stay in view, and hold up no proposal."""
        return [each for each in self.surplus if self.fits(each) and self.cancellation(each.offer).final]

    @property
    def has_committed(self) -> bool:
        """An adopted booking tells of a commit that the journal has lost."""
        return bool(self.commits or self.adopted)

    @property
    def last_commit(self) -> Run | None:
        return next(reversed(self.commits.values()), None)

    @property
    def is_committing(self) -> bool:
        return self.run is not None and self.run.stage == "committing"

    @property
    def is_busy(self) -> bool:
        """A commit that only waits for silent providers does not hold up the other needs."""
        if not (self.run and self.is_committing):
            return False
        sent = [e for e in self.reservations.values() if e.is_unsettled and e.approval == self.run.approval]
        return not (sent and all(each.doubt for each in sent))

    @property
    def authority(self) -> Approval | None:
        """The request or approval that the system may still take holds or issue mandates for."""
        in_use = self.is_committing and self.approval is not None and self.approval.status == "used"
        return self.approval if in_use else self.pending

    @property
    def fresh_proposals(self) -> list[Proposal]:
        """Open proposals that were made or edited since the last commit, oldest first."""
        since = self.last_commit.finished if self.last_commit else 0
        since = self.run.opened if self.run and self.is_committing else since
        return sorted((p for p in self.proposals.values() if p.touched > since), key=lambda p: p.touched)

    @property
    def phase(self) -> str:
        if self.is_committing:
            return "committing"
        if self.pending:
            return "approved" if self.pending.status == "granted" else "awaiting_approval"
        if fresh := self.fresh_proposals:
            return "simulated" if fresh[-1].simulated else "draft"
        if not self.has_committed:
            return "current"
        return "partial" if self.shortfalls or self.surplus or self.doubts else "committed"

    @property
    def is_at_rest(self) -> bool:
        """A hold that a silent provider was never told to book lapses by itself."""
        return not self.authority and all(
            each.status == "booked" or (each.status == "releasing" and each.doubt and not each.approval)
            for each in self.reservations.values()
        )

    def wake_at(self) -> datetime | None:
        moments = [moment for moment, _ in self.turns()]
        moments += [self.authority.expires_at] if self.authority and not self.approval_waits else []
        for each in self.reservations.values():
            if each.status in NEXT_CALL and not each.by_hand:
                return AT_ONCE
            if each.status == "held" and each.held_until:
                moments.append(each.held_until)
        return min(moments, default=None)

    @property
    def sandbox(self) -> str:
        return f"{self.id}--{self.sandbox_key}" if self.sandbox_key else self.id

    def summary(self) -> Json:
        return {"title": self.scenario.title, "scenario": self.scenario.name, "request": self.request}


def intents_of(state: Workspace, plan: Plan, kind: ProposalKind) -> dict[str, Intent]:
    """A plan speaks for every need. An undo speaks only for what it cancels, unless that is all it can."""
    wanted = {need: offer for need, offer in plan.choices.items() if not offer.standing}
    is_limited = kind == "undo" and any(not state.cancellation(offer).final for offer in wanted.values())
    # Cancelling a booking that its need has outgrown is not giving up the need.
    needs = [step.need for step in plan.steps if step.booking not in state.outgrown.get(step.need, ())]
    if not is_limited and (needs or kind != "undo"):
        unknown = {each.need for each in state.doubts}.difference(needs)
        needs = [need.id for need in state.scenario.needs if need.id not in unknown]
    return {need: Intent(wanted.get(need)) for need in needs}
