"""Walks the approvals in order, and accounts for each thing that a provider has done."""

from collections.abc import Iterator

from coordinator.dev.chaos.evidence import Outside, Row, Violation, name_of
from coordinator.dev.chaos.story import Approval, Story, is_final, shown_fee
from shared.models import Json


class Deeds:
    def __init__(self, rows: list[Row], story: Story, outside: Outside) -> None:
        self._story, self._outside = story, outside
        self._booked = [row for row in rows if row.status in ("confirmed", "cancelled")]
        cancelled = [row for row in rows if row.status == "cancelled" and row.ref not in outside.withdrawn]
        self._unexplained = {"confirm": list(self._booked), "cancel": cancelled}
        self._standing: list[Row] = []

    def violations(self) -> Iterator[Violation]:
        for approval in self._story.approvals:
            steps = approval.plan["steps"]
            done = [self._claim(approval, step, step["action"]) for step in steps]
            for number, (step, acted) in enumerate(zip(steps, done, strict=True)):
                yield from self._against_report(approval, number, acted)
                if acted:
                    yield from self._against_order(approval, step, done)
                    yield from self._against_standing(approval, step, acted)
            for step, acted in zip(steps, done, strict=True):
                kept = [row for row in self._standing if row not in acted]
                self._standing = kept + acted if step["action"] == "confirm" else kept
            if approval.all_or_nothing:
                yield from self._against_all_or_nothing(approval, done)
        for action, rows in self._unexplained.items():
            for row in rows:
                yield Violation("unapproved", f"No live approval covers the {action} of {name_of(row)}.")

    def _claim(self, approval: Approval, step: Json, action: str) -> list[Row]:
        """Takes the deeds that were done for this step on one of this approval's mandates."""

        def fits(row: Row) -> bool:
            token = row.mandate if action == "confirm" else row.cancel_mandate
            if approval.mandates.get((row.ref, str(token))) != action:
                return False
            if action == "cancel" and (row.fee or 0) > shown_fee(step):
                return False
            # A booking's step names the terms that it was made on, and a cancel's those that it ended on.
            return self._names(step, row, slice(1) if step["action"] == "confirm" else slice(-1, None))

        found = list(filter(fits, self._unexplained[action]))
        self._unexplained[action] = [row for row in self._unexplained[action] if row not in found]
        return found

    def _names(self, step: Json, row: Row, versions: slice = slice(None)) -> bool:
        if step["need"] != self._story.needs.get(row.ref):
            return False
        if step["action"] == "cancel" and (row.ref, step["booking"]) not in self._story.numbered:
            return False
        terms = [*self._outside.earlier_terms.get(row.ref, ()), row.terms][versions]
        return any(each and step["offer"] == each.as_json() for each in terms)

    def _is_met(self, approval: Approval, step: Json, acted: list[Row]) -> bool:
        """Whether the coordinator had grounds to take the step as done."""
        if acted or (step["action"], step["need"], True) in approval.words:
            return True
        if step["action"] == "confirm":
            return False
        # The booking went in some other way, or stood only on the person's word.
        gone = [row for row in self._booked if row.status == "cancelled" and self._names(step, row)]
        booked = {row.ref for row in self._booked}
        if any(row.ref in self._outside.withdrawn or self._story.was_restored for row in gone):
            return True
        doubtful = (self._story.worded - booked) | (self._story.worded & {row.ref for row in gone})
        return any(self._story.needs.get(ref) == step["need"] for ref in doubtful)

    def _against_report(self, approval: Approval, number: int, acted: list[Row]) -> Iterator[Violation]:
        step = approval.plan["steps"][number]
        progress = approval.results[number]["progress"] if approval.results else None
        if progress == "done" and not self._is_met(approval, step, acted):
            yield Violation("hidden", f"{_about(step)} is reported done, wrongly.")
        # A restore may have lost the report, and a withdrawn booking is rightly a failure.
        is_excused = (step["action"], step["need"], False) in approval.words or (
            self._story.was_restored and (approval.was_resumed or not approval.results)
        )
        stands = any(step["action"] == "cancel" or row.ref not in self._outside.withdrawn for row in acted)
        if stands and progress not in ("done", "unknown") and not is_excused:
            yield Violation("hidden", f"{_about(step)} is reported not done, wrongly.")

    def _against_order(self, approval: Approval, step: Json, done: list[list[Row]]) -> Iterator[Violation]:
        for earlier, acted in zip(approval.plan["steps"], done, strict=True):
            if _must_precede(approval.plan, earlier, step) and not self._is_met(approval, earlier, acted):
                yield Violation("disordered", f"{_about(step)} was done, but not that for {earlier['need']}.")

    def _against_standing(self, approval: Approval, step: Json, acted: list[Row]) -> Iterator[Violation]:
        if len([row for row in acted if row.ref not in self._outside.deleted]) > 1:
            yield Violation("twice", f"{_about(step)} was done {len(acted)} times.")
        cancels = [each for each in approval.plan["steps"] if each["action"] == "cancel"]
        for old in self._standing if step["action"] == "confirm" else ():
            withdrawn_at = self._outside.withdrawn.get(old.ref)
            if old.ref in approval.denied or (withdrawn_at is not None and withdrawn_at <= approval.shown_at):
                continue
            is_replacing = any(each["need"] == step["need"] for each in cancels)
            if is_replacing and old.terms and old.terms.is_final_at(approval.shown_on):
                continue  # The need had two bookings already, and nothing can cancel this one.
            if self._names(step, old, slice(-1, None)):
                yield Violation("redone", f"{_about(step)} booked {name_of(old)} again.")
            elif self._story.needs[old.ref] == step["need"] and not any(self._names(c, old) for c in cancels):
                yield Violation("twice", f"{_about(step)} was booked beside {name_of(old)}.")

    def _against_all_or_nothing(self, approval: Approval, done: list[list[Row]]) -> Iterator[Violation]:
        """Once a booking has failed, the approval covers cancelling the others, and they must be tried."""
        steps = list(zip(approval.plan["steps"], done, approval.results or [{}] * len(done), strict=False))
        confirms = [each for each in steps if each[0]["action"] == "confirm"]
        is_whole = all(
            any(row.ref not in self._outside.withdrawn.keys() | self._story.worded for row in acted)
            for _, acted, _ in confirms
        )
        has_failed = any(result.get("progress") == "failed" for _, _, result in confirms)
        tried = {ref for (ref, _), action in approval.mandates.items() if action == "cancel"}
        tried |= self._outside.withdrawn.keys() | self._outside.earlier_terms.keys() | self._story.worded
        for step, acted, _ in () if is_whole and not approval.was_resumed else confirms:
            if is_final(step):
                continue
            taken_back = self._claim(approval, step, "cancel")
            self._standing = [row for row in self._standing if row not in taken_back]
            is_left = any(row.ref not in tried for row in acted)
            if is_left and has_failed and approval.ran_its_course and not approval.was_resumed:
                yield Violation("halfway", f"{_about(step)} was kept, although it was all or nothing.")


def _must_precede(plan: Json, first: Json, second: Json) -> bool:
    if first["action"] == "cancel" or second["action"] == "cancel":
        return bool(first["action"] == "confirm")
    if first in _awaited(plan, second):
        return True
    return is_final(second) and not any(map(is_final, [first, *_awaited(plan, first)]))


def _awaited(plan: Json, step: Json) -> list[Json]:
    """The plan's bookings that this one comes after, directly or through others."""
    needs = plan["basis"].get("needs", ())
    after = next((need.get("after", ()) for need in needs if need["id"] == step["need"]), ())
    direct = [each for each in plan["steps"] if each["action"] == "confirm" and each["need"] in after]
    return direct + [further for each in direct for further in _awaited(plan, each)]


def _about(step: Json) -> str:
    return f"The {step['action']} for {step['need']}"
