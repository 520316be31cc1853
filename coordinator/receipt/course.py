"""The course of events: each approval and its outcome, each setback and its recovery."""

from collections import defaultdict

from coordinator.domain.events.answers import ProviderAnswered, ProviderSilent
from coordinator.domain.events.committing import (
    CommitFinished,
    CommitStarted,
    HoldPlanned,
    PlanShown,
    ReleasePlanned,
    RollbackStarted,
    StepAuthorised,
)
from coordinator.domain.events.people import ApprovalEndorsed
from coordinator.domain.events.recording import RecordedByHand
from coordinator.domain.events.setting import KeptAsItIs
from coordinator.domain.events.settling import SettledByHand
from coordinator.receipt.history import History
from coordinator.receipt.summary import Decision, Recovery, Setback, SetbackKind, Settlement
from shared.journal.approvals import ApprovalEnded, ApprovalGranted, ApprovalRequested
from shared.journal.events import Event, Stamp
from shared.protocol.messages import Action
from shared.protocol.offers import Offer


class Course:
    def __init__(self, history: History) -> None:
        scenario = history.state.scenario
        self.labels = {need.id: need.label for need in (*scenario.needs, *scenario.removed)}
        self.decisions: dict[str, Decision] = {}
        self.setbacks: list[Setback] = []
        self.booked_under: dict[str, int] = {}
        """By ref, the number of the approval whose mandate books it."""
        self.settlements: list[Settlement] = []
        self._state = history.state
        self._offers: dict[str, Offer] = {}
        self._booked: set[str] = set()
        self._on_word: dict[str, int] = {}
        self._fingerprints: dict[str, str] = {}
        self._latest = ""
        self._cancelling: set[str] = set()
        self._told: dict[tuple[tuple[Action, str], int, bool], int] = {}
        self._awaiting: defaultdict[tuple[Action, str], list[int]] = defaultdict(list)
        for stamp, event, _ in history.records:
            self._follow_approval(stamp, event)
            self._follow_step(stamp, event)
        self._accept_kept_changes()

    def _accept_kept_changes(self) -> None:
        """Approving a plan that builds on a changed booking accepts the change too."""
        state = self._state
        for need in state.bookings.keys() - state.shortfalls.keys():
            for index in self._awaiting["confirm", need]:
                if self.setbacks[index].kind == "changed":
                    self._revise(index, accepted=True)

    def _follow_approval(self, stamp: Stamp, event: Event) -> None:
        match event:
            case ApprovalRequested():
                self._fingerprints[event.approval] = event.fingerprint
            case PlanShown():
                self._latest = event.approval
                self.decisions[event.approval] = Decision(
                    number=len(self.decisions) + 1,
                    proposal=event.proposal,
                    fingerprint=self._fingerprints[event.approval],
                    total=event.plan.total,
                    steps=len(event.plan.steps),
                    asked_by=stamp.actor,
                    asker=stamp.names.person,
                    agent=stamp.names.agent,
                )
            case ApprovalEndorsed():
                self._note_approver(stamp)
            case ApprovalGranted():
                self._note_approver(stamp)
                self._update(
                    outcome="granted", how=event.how, granted_at=stamp.at, all_or_nothing=event.all_or_nothing
                )
            case RollbackStarted():
                self._update(rolled_back=True)
            case CommitStarted():
                self._update(outcome="committing", committed_by=stamp.actor)
            case ApprovalEnded():
                self._update(outcome=event.ending, reason=event.reason)
            # An approval that ended in mid-commit stays shown as ended: that is why the commit stopped.
            case CommitFinished() if self.decisions[self._latest].outcome == "committing":
                self._update(outcome=event.outcome)

    def _note_approver(self, stamp: Stamp) -> None:
        if person := stamp.names.person:
            self._update(approvers=(*self.decisions[self._latest].approvers, person))

    def _update(self, **changes: object) -> None:
        self.decisions[self._latest] = self.decisions[self._latest].model_copy(update=changes)

    def _follow_step(self, stamp: Stamp, event: Event) -> None:
        match event:
            case HoldPlanned():
                self._offers[event.ref] = event.offer
            case SettledByHand():
                self._settled(stamp, event)
            case RecordedByHand():
                self._recorded(stamp, event)
            case KeptAsItIs():
                for need in event.needs:
                    for index in self._awaiting["confirm", need]:
                        self._revise(index, accepted=True)
            case StepAuthorised(action="confirm"):
                self.booked_under[event.ref] = self.decisions[event.approval].number
            case StepAuthorised():
                self._cancelling.add(event.ref)
            case ProviderSilent():
                self._setback(stamp, event.ref, "unanswered", event.cause)
            case ReleasePlanned() if self._stops_a_commit(event):
                self._setback(stamp, event.ref, "released", event.cause.message)
            case ProviderAnswered():
                self._follow_answer(stamp, event)

    def _stops_a_commit(self, release: ReleasePlanned) -> bool:
        """A hold that lapses or is let go while nothing is being booked is no setback."""
        is_committing = self.decisions[self._latest].outcome == "committing"
        return release.cause.code == "approval_ended" or (
            is_committing and release.cause.code != "not_needed"
        )

    def _settled(self, stamp: Stamp, event: SettledByHand) -> None:
        need = self._state.reservation(event.ref).need
        self._on_word[event.ref] = len(self.settlements)
        for index in self._awaiting[
            self._goal(event.ref, "cancel" if event.ref in self._cancelling else "confirm")
        ]:
            if self.setbacks[index].kind == "unanswered":
                self._revise(index, settled_by_hand=True)
        said = event.model_dump(include={"provider", "title", "booked", "reason", "how"})
        self.settlements.append(
            Settlement(entry=stamp.seq, at=stamp.at, need=need, label=self.labels[need], **said)
        )

    def _recorded(self, stamp: Stamp, event: RecordedByHand) -> None:
        ref, need = event.ref, self._state.reservation(event.ref).need
        if event.outcome in ("booked", "cancelled"):
            self._recover(stamp, ref, "confirm" if event.outcome == "booked" else "cancel")
        else:
            if event.outcome == "fell_through":  # Even if an earlier try at cancelling it failed.
                self._cancelling.discard(ref)
            self._setback(stamp, ref, "by_hand", event.note)
        self.settlements.append(
            Settlement(
                entry=stamp.seq,
                at=stamp.at,
                need=need,
                label=self.labels[need],
                booked=event.outcome in ("booked", "not_cancelled"),
                reason=event.note,
                recorded=event.outcome,
                **event.model_dump(include={"provider", "title", "how", "confirmation"}),
            )
        )

    def _follow_answer(self, stamp: Stamp, event: ProviderAnswered) -> None:
        ref, found = event.ref, event.finding
        if ref in self._on_word and found.status in ("confirmed", "cancelled", "released"):
            index = self._on_word.pop(ref)
            signed = {"provider_says_booked": found.status == "confirmed"}
            self.settlements[index] = self.settlements[index].model_copy(update=signed)
        # No approval of this history sent an adopted booking.
        if ref in self._cancelling or not self._state.reservation(ref).is_adopted:
            self._follow_call(stamp, event)
        surprise = self._state.surprises.get(stamp.seq)
        if surprise == "withdrawn" or surprise == "changed":
            self._setback(stamp, ref, surprise, new_terms=event.other_terms)
        if found.status == "confirmed":
            self._booked.add(ref)
            self._offers[ref] = event.other_terms or self._offer(ref)

    def _follow_call(self, stamp: Stamp, event: ProviderAnswered) -> None:
        ref, found = event.ref, event.finding
        if found.refusal:
            self._setback(stamp, ref, "refused", found.refusal.message)
        elif found.tool == "hold_offer" and found.terms_hash not in (None, self._offer(ref).terms_hash()):
            self._setback(stamp, ref, "terms_changed", new_terms=event.other_terms)
        if found.status == "cancelled":
            self._recover(stamp, ref, "cancel")
        elif found.status == "confirmed" and ref not in self._cancelling and ref not in self._booked:
            self._recover(stamp, ref, "confirm")

    def _offer(self, ref: str) -> Offer:
        """As it was at this point. The state has it as its provider last changed it."""
        return self._offers.get(ref) or self._state.reservation(ref).offer

    def _goal(self, ref: str, action: Action) -> tuple[Action, str]:
        """Any booking of the need makes up for a failed one; only that booking's own cancel does."""
        return action, ref if action == "cancel" else self._state.reservation(ref).need

    def _setback(
        self, stamp: Stamp, ref: str, kind: SetbackKind, *causes: str, new_terms: Offer | None = None
    ) -> None:
        is_surprise = kind in ("withdrawn", "changed")
        action: Action = "cancel" if ref in self._cancelling and not is_surprise else "confirm"
        approval, reservation, offer = len(self.decisions), self._state.reservation(ref), self._offer(ref)
        goal = self._goal(ref, action)
        # Retries are folded together: a step has at most one setback for silence and one for failure.
        index = len(self.setbacks)
        if not is_surprise:
            index = self._told.setdefault((goal, approval, kind == "unanswered"), index)
        new_price = new_terms.price if new_terms and new_terms.price != offer.price else None
        if index < len(self.setbacks):
            told = self.setbacks[index]
            new_price = told.new_price if new_price is None else new_price
            self._revise(index, causes=tuple(dict.fromkeys([*told.causes, *causes])), new_price=new_price)
            return
        self._awaiting[goal].append(index)
        self.setbacks.append(
            Setback(
                entry=stamp.seq,
                at=stamp.at,
                need=reservation.need,
                label=self.labels[reservation.need],
                provider=offer.provider,
                title=offer.title,
                price=offer.price,
                new_price=new_price,
                action=action,
                approval=approval,
                kind=kind,
                causes=causes,
            )
        )

    def _recover(self, stamp: Stamp, ref: str, action: Action) -> None:
        title, approval = self._offer(ref).title, len(self.decisions)
        recovery = Recovery(entry=stamp.seq, at=stamp.at, title=title, approval=approval)
        for index in self._awaiting.pop(self._goal(ref, action), ()):
            self._revise(index, recovery=recovery)

    def _revise(self, index: int, **changes: object) -> None:
        self.setbacks[index] = self.setbacks[index].model_copy(update=changes)
