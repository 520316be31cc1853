"""The oracle's own reading of the journal, as plain JSON: approvals, their mandates and the person's word."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from shared.canonical import digest
from shared.journal.entries import Entry
from shared.models import Json

_VOIDING = frozenset(
    {"ApprovalEnded", "CommitFinished", "RuleSet", "RuleRemoved", "NeedLocked", "NeedUnlocked"}
)
_RENEWAL = timedelta(minutes=15)


@dataclass
class Approval:
    plan: Json
    shown_at: int
    """How many entries had been written."""
    shown_on: datetime
    denied: set[str]
    """The refs that the person had wrongly or rightly called not booked, when it was shown."""
    all_or_nothing: bool = False
    mandates: dict[tuple[str, str], str] = field(default_factory=dict)
    """Ref and token to the action, for those issued while it was live."""
    words: set[tuple[str, str, bool]] = field(default_factory=set)
    """Action, need, and whether the person said that the step was done."""
    results: list[Json] = field(default_factory=list)
    ran_its_course: bool = False
    """Its commit finished while it was still live."""
    was_resumed: bool = False
    """A restore put the journal back to a time when it was the latest."""


class _Moment(NamedTuple):
    """All that a restore puts back."""

    latest: Approval | None
    live_until: datetime | None
    words: dict[str, bool]


class Story:
    def __init__(self, entries: Iterable[Entry], approved: Collection[str], whole: Collection[str]) -> None:
        self.approvals: list[Approval] = []
        self.needs: dict[str, str] = {}
        self.numbered: set[tuple[str, int]] = set()
        """Each ref with the entry that brought it in, by which a cancel names it."""
        self.worded: set[str] = set()
        """Every ref that was ever settled by hand."""
        self.confirmed: set[str] = set()
        """The refs that a provider has signed as booked."""
        self.approved_fees: dict[str, int] = {}
        """By ref, the highest fee of a cancel that was sent for it."""
        self.was_restored = False
        self._approved, self._whole = approved, whole
        self._sent: dict[str, tuple[Approval, str]] = {}
        moments, head = {"": _Moment(None, None, {})}, ""
        for position, entry in enumerate(entries):
            fields = entry.fields()
            before = moments[fields["prev"]]
            if fields["prev"] != head:
                self.was_restored = True
                if before.latest:
                    before.latest.was_resumed = True
            head = entry.hash
            moments[head] = self._after(before, fields, position)
        self.unchallenged = moments[head].words
        """By ref, whether the person said that it is booked, where nobody has told them otherwise."""

    def _after(self, now: _Moment, fields: Json, position: int) -> _Moment:
        kind, data, latest = fields["kind"], fields["data"], now.latest
        if kind == "PlanShown":
            denied = {ref for ref, booked in now.words.items() if not booked}
            self.approvals.append(
                Approval(data["plan"], position, datetime.fromisoformat(fields["at"]), denied)
            )
            return _Moment(self.approvals[-1], None, now.words)
        if kind in ("HoldPlanned", "BookingAdopted"):
            self.numbered.add((data["ref"], fields["seq"]))
        if latest is None:
            return now
        is_live = now.live_until is not None and datetime.fromisoformat(fields["at"]) < now.live_until
        if kind == "HoldPlanned":
            self.needs[data["ref"]] = data["need"]
        elif kind == "ApprovalGranted" and fields["actor"] == "human":
            if (fingerprint := digest(latest.plan)) in self._approved:
                latest.all_or_nothing |= data.get("all_or_nothing", False) and fingerprint in self._whole
                return now._replace(live_until=datetime.fromisoformat(data["expires_at"]))
        elif kind == "StepAuthorised" and is_live:
            self._note_mandate(latest, data)
        elif kind == "ProviderAnswered" and data["finding"]["status"] == "confirmed":
            self.confirmed.add(data["ref"])
        elif kind == "SettledByHand" and fields["actor"] == "human":
            self._note_word(data["ref"], data["booked"])
            return now._replace(words=now.words | {data["ref"]: data["booked"]})
        elif kind == "RecordedByHand" and fields["actor"] == "human":
            if now.live_until and any(ref == data["ref"] for ref, _ in latest.mandates):
                return now._replace(live_until=datetime.fromisoformat(fields["at"]) + _RENEWAL)
        elif kind in _VOIDING:
            if kind == "CommitFinished":
                latest.results, latest.ran_its_course = data["results"], is_live
            return now._replace(live_until=None)
        if kind == "StepAuthorised" or (kind == "ProviderAnswered" and data.get("notice")):
            return now._replace(words={ref: word for ref, word in now.words.items() if ref != data["ref"]})
        return now

    def _note_mandate(self, approval: Approval, data: Json) -> None:
        ref, action = data["ref"], data["action"]
        approval.mandates[ref, data["mandate"]] = action
        self._sent[ref] = approval, action
        if action == "cancel":
            fees = (shown_fee(step) for step in approval.plan["steps"] if step["need"] == self.needs.get(ref))
            self.approved_fees[ref] = max([self.approved_fees.get(ref, 0), *fees])

    def _note_word(self, ref: str, booked: bool) -> None:
        self.worded.add(ref)
        if ref in self._sent:
            approval, action = self._sent[ref]
            approval.words.add((action, self.needs[ref], booked == (action == "confirm")))


def shown_fee(step: Json) -> int:
    """What the person was told that this cancel, or taking this booking back, would cost."""
    if step["action"] == "cancel":
        return int(step["fee"])
    return int(step["applies"]["fee"] if "applies" in step else step["offer"]["cancel_fee"])


def is_final(step: Json) -> bool:
    return bool((step.get("applies") or step["offer"])["final"])
