"""Checks that each booking and cancellation in a history follows from an approval of exactly that step.

It keeps its own account and trusts none of the coordinator's decisions, only signatures and digests.
"""

from datetime import timedelta

from coordinator.accounts.proof import (
    approval_decision,
    key_decision,
    record_decision,
    settlement_decision,
)
from coordinator.domain.events.adopting import BookingAdopted
from coordinator.domain.events.answers import ProviderAnswered
from coordinator.domain.events.committing import (
    CommitFinished,
    HoldPlanned,
    PlanShown,
    RollbackStarted,
    StepAuthorised,
)
from coordinator.domain.events.keys import KeyAccepted
from coordinator.domain.events.people import ApprovalEndorsed, LimitStated
from coordinator.domain.events.recording import RecordedByHand
from coordinator.domain.events.settling import SettledByHand
from coordinator.domain.workspace import StepResult
from coordinator.receipt.audit_books import FirstApproval, RefAccount, Request, StepKey
from coordinator.receipt.audit_proofs import Proofs, Unproven, require
from coordinator.receipt.chain import Flaw
from coordinator.receipt.history import History, Record
from shared.canonical import digest
from shared.journal.approvals import (
    LIFETIME,
    ApprovalEnded,
    ApprovalGranted,
    ApprovalRequested,
    ApprovalUsed,
)
from shared.journal.events import Stamp
from shared.protocol.messages import Action, Answer, Mandate, audience
from shared.refusal import Refusal


class Audit:
    def __init__(self, history: History, coordinator_key: str, *later_keys: str) -> None:
        self.problems: list[Flaw] = []
        self.passkeys: dict[int, str | None] = {}
        """By the entry of each approval, the passkey that gave it."""
        self.settlements: dict[int, str | None] = {}
        """The same for each step that was settled by hand, and each new key that was accepted."""
        self.adopted: dict[str, int] = {}
        """By ref, the entry of each booking whose approval the history admits to having lost."""
        self.mandates = self.answers = 0
        first = {event.provider: event.before for _, event in reversed(list(history.each(KeyAccepted)))}
        self.provider_keys = {
            name: [first.get(name, each.key)] for name, each in history.state.providers.items()
        }
        """Those that each provider has had so far. The last is the one in force."""
        self._state = history.state
        self._coordinator_keys = [coordinator_key, *later_keys]
        self._proofs = Proofs(history.state.providers)
        self._request = Request("", "", history.records[0].stamp.at, "none")
        self._requested: set[str] = set()
        self._refs: dict[str, RefAccount] = {}
        self._numbered: dict[int | None, RefAccount] = {}
        self._authorised: dict[tuple[str, Action], tuple[Request, StepKey]] = {}
        for record in history.records:
            try:
                self._check(record)
            except (Unproven, Refusal) as breach:
                self.problems.append(Flaw(f"Entry {record.stamp.seq}: {breach}", record.stamp.seq))

    def _check(self, record: Record) -> None:
        stamp, event, data = record
        match event:
            case ApprovalRequested():
                require(event.approval not in self._requested, "This request was made before.")
                self._requested.add(event.approval)
                self._request = Request(event.approval, event.fingerprint, event.expires_at)
            case PlanShown():
                self._shown(stamp, event, digest(data["plan"]))
            case LimitStated():
                request = self._request
                require(request.id == event.approval and not request.limit, "It restates a limit.")
                request.limit = event.limit
            case ApprovalEndorsed():
                key = self.settlements[stamp.seq] = self._approved(stamp, event)
                self._request.first = FirstApproval(stamp.names.person, event.all_or_nothing, key)
            case ApprovalGranted():
                self._granted(stamp, event)
            case ApprovalUsed():
                self._live(event.approval, "granted", stamp).status = "used"
            case ApprovalEnded():
                self._request.status = event.ending
            case HoldPlanned():
                require(event.ref not in self._refs, "This ref was used before.")
                self._open_account(event.ref, event.offer.terms_hash())
            case BookingAdopted():
                self._adopted(stamp, event)
            case StepAuthorised():
                self._mandated(stamp, event)
            case ProviderAnswered():
                self._answered(event)
            case SettledByHand():
                self._settled(stamp, event)
            case RecordedByHand():
                self._recorded(stamp, event)
            case KeyAccepted():
                self._key_accepted(stamp, event)
            case RollbackStarted():
                self._rolled_back(stamp, event)
            case CommitFinished():
                self._finished(event)

    def _live(self, approval: str, status: str, stamp: Stamp) -> Request:
        request = self._request
        require(request.id == approval, "It names an approval that is not the current one.")
        require(request.status == status, f"It needs an approval that is {status}, not {request.status}.")
        require(stamp.at < request.expires_at, "Its approval had expired.")
        return request

    def _shown(self, stamp: Stamp, event: PlanShown, fingerprint: str) -> None:
        request = self._live(event.approval, "open", stamp)
        require(fingerprint == request.fingerprint, "The plan shown does not have the fingerprint asked for.")
        require(event.plan.workspace == self._state.id, "The plan shown belongs to another workspace.")
        request.plan = event.plan
        for step in event.plan.steps:
            terms = (step.offer.provider, step.offer.terms_hash(), step.fee)
            key = StepKey(step.action, step.need, step.booking)
            request.terms[key] = terms
            if step.details:
                request.details[key] = digest(step.details)

    def _approved(self, stamp: Stamp, event: ApprovalGranted | ApprovalEndorsed) -> str | None:
        request = self._live(event.approval, "open", stamp)
        require(
            request.plan and event.fingerprint == request.fingerprint, "It approves no plan that was shown."
        )
        decision = approval_decision(request.id, request.fingerprint, event.all_or_nothing)
        providers = [provider for provider, _, _ in request.terms.values()]
        return self._proofs.consent(stamp, event.how, event.proof, decision, providers)

    def _granted(self, stamp: Stamp, event: ApprovalGranted) -> None:
        key = self.passkeys[stamp.seq] = self._approved(stamp, event)
        request, limit, first = self._request, self._request.limit, self._request.first
        if limit and request.plan and limit.is_exceeded_by(request.plan):
            people = {first.person if first else None, stamp.names.person} - {None}
            require(
                first
                and len(people) == 2
                and limit.approver in people
                and first.all_or_nothing == event.all_or_nothing
                and (key is None or key != first.passkey),
                "The plan is above the spending limit, and lacks its second approval.",
            )
            request.books_until = event.expires_at
        request.status, request.expires_at = "granted", event.expires_at
        request.all_or_nothing, request.vouched_until = event.all_or_nothing, event.expires_at

    def _settled(self, stamp: Stamp, event: SettledByHand) -> None:
        account, offer = self._refs[event.ref], self._state.reservation(event.ref).offer
        is_unknown = (account.awaits or account.is_disowned) and account.word is None
        require(is_unknown, "It settles a step whose outcome was known.")
        decision = settlement_decision(self._state.id, account.token, event.booked, event.reason)
        self.settlements[stamp.seq] = self._proofs.consent(
            stamp, event.how, event.proof, decision, [offer.provider]
        )
        account.word = event.booked
        if event.booked and account.awaits and account.awaits.action == "confirm":
            self._booked(event.ref)

    def _recorded(self, stamp: Stamp, event: RecordedByHand) -> None:
        account, request = self._refs[event.ref], self._request
        require(self._state.is_by_hand(self._state.reservation(event.ref).offer), "It is no step by hand.")
        action = "cancel" if event.outcome in ("cancelled", "not_cancelled") else "confirm"
        stands = account.word and action == "confirm"
        require(account.awaits.action == action if account.awaits else stands, "No approval asked for this.")
        decision = record_decision(
            self._state.id, account.token, event.outcome, event.confirmation, event.note
        )
        self.settlements[stamp.seq] = self._proofs.consent(stamp, event.how, event.proof, decision, [])
        if event.renewed_seconds:
            was_waiting = account.awaits and (account.awaits.approval, request.status) == (request.id, "used")
            require(
                was_waiting and event.renewed_seconds <= LIFETIME.seconds,
                "It renews an approval that it may not.",
            )
            request.expires_at = until = stamp.at + timedelta(seconds=event.renewed_seconds)
            request.vouched_until = until if event.how in ("passkey", "terminal") else request.vouched_until
        account.awaits, account.word = None, event.outcome in ("booked", "not_cancelled")
        if event.outcome == "booked":
            self._booked(event.ref)

    def _key_accepted(self, stamp: Stamp, event: KeyAccepted) -> None:
        keys, decision = self.provider_keys[event.provider], key_decision(event.provider, event.key)
        require(keys[-1] == event.before, "It replaces a key that was not in force.")
        self.settlements[stamp.seq] = self._proofs.consent(
            stamp, event.how, event.proof, decision, [event.provider]
        )
        keys.append(event.key)

    def _rolled_back(self, stamp: Stamp, event: RollbackStarted) -> None:
        request = self._live(self._request.id, "used", stamp)
        require(request.all_or_nothing, "The plan was not approved as all or nothing.")
        self._check_results(event.results)
        assert request.plan
        confirms = list(zip(request.plan.confirms, event.results, strict=False))
        require(any(result.progress == "failed" for _, result in confirms), "No booking had failed.")
        fees = {step.need: step.cancellation.fee for step, _ in confirms if not step.cancellation.final}
        request.reported = len(request.terms)
        for step in event.steps:
            ref = request.done.get(StepKey("confirm", step.need, None), "")
            require(
                ref
                and self._numbered.get(step.booking) is self._refs[ref]
                and step.fee == fees.get(step.need),
                "It cancels what the plan did not book, or at a fee that was not shown.",
            )
            key = StepKey("cancel", step.need, step.booking)
            request.terms[key] = (step.offer.provider, step.offer.terms_hash(), step.fee)

    def _adopted(self, stamp: Stamp, event: BookingAdopted) -> None:
        is_new = event.ref not in self.adopted and (event.ref, "confirm") not in self._authorised
        require(is_new, "It adopts a booking that the entries already account for.")
        require(
            not event.offer or event.offer.terms_hash() == event.terms_hash, "Its terms have another hash."
        )
        self.adopted[event.ref] = stamp.seq
        self._open_account(event.ref, event.terms_hash)

    def _open_account(self, ref: str, terms_hash: str) -> None:
        number = self._state.reservation(ref).number
        self._refs[ref] = self._numbered[number] = RefAccount(terms_hash, terms_hash)

    def _mandated(self, stamp: Stamp, event: StepAuthorised) -> None:
        request = self._live(event.approval, "used", stamp)
        mandate = self._signed_mandate(event.mandate)
        reservation = self._state.reservation(event.ref)
        pinned = self._state.providers[reservation.offer.provider]
        is_vouched = request.vouched_until and stamp.at < request.vouched_until
        require(is_vouched or pinned.sandbox or pinned.guarantee == "by_hand", "Its approval had expired.")
        if event.action == "confirm" and request.books_until:
            require(stamp.at < request.books_until, "Its second approval had expired.")
        recorded = (event.ref, event.action, event.expires_at, request.id, request.fingerprint)
        signed = (mandate.ref, mandate.action, mandate.expires_at, mandate.approval, mandate.fingerprint)
        require(signed == recorded, "The mandate is not the one that the entry describes.")
        step = StepKey(
            event.action, reservation.need, reservation.number if event.action == "cancel" else None
        )
        account = self._refs[event.ref]
        require(
            request.terms.get(step) == (pinned.name, account.shown_hash, mandate.fee)
            and mandate.audience in (pinned.name, audience(pinned.name, self.provider_keys[pinned.name][-1]))
            and (mandate.terms_hash, mandate.sandbox) == (account.signed_hash, pinned.sandbox),
            "The mandate is for a step that was not approved.",
        )
        require(
            mandate.details == request.details.get(step), "The mandate is for details that were not approved."
        )
        self._authorised[event.ref, event.action] = request, step
        account.mandated(mandate, event.mandate)
        self.mandates += 1

    def _signed_mandate(self, token: str) -> Mandate:
        """Once a later key has signed, an earlier one no longer counts."""
        keys = self._coordinator_keys
        while True:
            try:
                mandate = self._proofs.signed(keys[0], token, Mandate, "the coordinator")
            except Unproven:
                if not (keys := keys[1:]):
                    raise
            else:
                self._coordinator_keys = keys
                return mandate

    def _answered(self, event: ProviderAnswered) -> None:
        pinned = self._state.providers[self._state.reservation(event.ref).offer.provider]
        key = self.provider_keys[pinned.name][-1]
        answer, found = self._proofs.signed(key, event.signature, Answer, pinned.name), event.finding
        recorded = dict(found) | {"refusal": found.refusal and found.refusal.code, "ref": event.ref}
        recorded |= {"provider": event.provider, "sandbox": pinned.sandbox}
        if answer.reason:
            recorded["reason"] = found.refusal and found.refusal.message
        differing = [name for name, value in recorded.items() if getattr(answer, name) != value]
        require(not differing, f"It differs from what {pinned.name} signed in: {', '.join(differing)}.")
        is_signed = not event.other_terms or event.other_terms.terms_hash() == answer.terms_hash
        require(is_signed, f"Its other terms are not those that {pinned.name} signed.")
        self.answers += 1
        account = self._refs[event.ref]
        if answer.status == "confirmed" and event.ref not in self.adopted:
            self._booked(event.ref)
        if answer.status == "cancelled" and account.awaits and account.awaits.action == "cancel":
            require((answer.fee or 0) <= account.awaits.fee, "The fee is above the approved one.")
        account.answered(answer, has_terms=event.other_terms is not None)

    def _booked(self, ref: str) -> None:
        require((ref, "confirm") in self._authorised, "No approved mandate covers this confirm.")
        request, step = self._authorised[ref, "confirm"]
        require(request.done.setdefault(step, ref) == ref, "One approved step was booked twice.")

    def _finished(self, event: CommitFinished) -> None:
        is_whole = self._check_results(event.results) and not self._request.reported
        require(is_whole == (event.outcome == "committed"), "Its outcome does not follow from its steps.")
        self._request.status = "finished"

    def _check_results(self, results: tuple[StepResult, ...]) -> bool:
        """Returns whether every step is done."""
        request = self._request
        reported = [result.progress == "done" for result in results][request.reported :]
        proven = [
            self._numbered[step.booking].is_over
            if step.action == "cancel"
            else step in request.done and not self._refs[request.done[step]].is_over
            for step in request.terms
        ][request.reported :]
        require(reported == proven, "The steps that it reports as done are not those that providers signed.")
        return all(proven)
