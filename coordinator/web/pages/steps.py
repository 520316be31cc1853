"""A plan as a diff, one row a step. The same rows serve the proposal, the approval and the progress."""

from typing import NamedTuple

from coordinator.domain.evaluation import standing_choices
from coordinator.domain.plan import Plan, Step
from coordinator.domain.progress import step_results
from coordinator.domain.workspace import Run, StepResult
from coordinator.web.pages.scene import Scene, Tone
from shared.offers import Offer

_PROGRESS: dict[str, tuple[str, Tone]] = {
    "to_hold": ("Waiting", ""),
    "holding": ("Taking a hold", "accent"),
    "ready": ("Waiting its turn", ""),
    "sent": ("Sent", "accent"),
    "unknown": ("Unknown", "warn"),
    "done": ("Booked", "good"),
    "failed": ("Failed", "bad"),
    "skipped": ("Not sent", ""),
}
_OF_CANCEL: dict[str, tuple[str, Tone]] = {
    "done": ("Cancelled", "good"),
    "failed": ("Needs attention", "bad"),
    "skipped": ("Still booked", "warn"),
}


class Outcome(NamedTuple):
    label: str
    tone: Tone
    result: StepResult


class StepRow(NamedTuple):
    mark: str
    step: Step
    was: Offer | None
    """The standing arrangement that it changes."""
    amount: str
    terms: str
    outcome: Outcome | None


def plan_rows(scene: Scene, plan: Plan) -> list[StepRow]:
    standing = standing_choices(scene.state)
    cancelled = {step.need for step in plan.steps if step.action == "cancel"}
    return [
        _row(scene, step, None if step.need in cancelled else standing.get(step.need)) for step in plan.steps
    ]


def progress_rows(scene: Scene, run: Run) -> list[StepRow]:
    rows = []
    for row, result in zip(plan_rows(scene, run.plan), step_results(scene.state, run), strict=True):
        words = _PROGRESS | _OF_CANCEL if row.step.action == "cancel" else _PROGRESS
        rows.append(row._replace(outcome=Outcome(*words[result.progress], result)))
    return rows


def cancellation_terms(scene: Scene, offer: Offer) -> str:
    if offer.final:
        return "Final: cannot be cancelled"
    return f"{scene.money(offer.cancel_fee)} to cancel" if offer.cancel_fee else "Free to cancel"


def _row(scene: Scene, step: Step, was: Offer | None) -> StepRow:
    offer = step.offer
    if step.action == "cancel":
        refund = f"Refund {scene.money(max(offer.price - step.fee, 0))}"
        return StepRow(
            "-", step, None, refund, f"Fee {scene.money(step.fee)}" if step.fee else "No fee", None
        )
    return StepRow(
        "~" if was else "+", step, was, scene.money(offer.price), cancellation_terms(scene, offer), None
    )


def changes_since_approval(scene: Scene, plan: Plan) -> list[str]:
    """How `plan` differs from the last one that the person approved."""
    state, old = scene.state, scene.state.approved_before
    if old is None:
        return []

    def words(offer: Offer | None) -> str:
        parts = (offer.title, scene.when(offer), scene.money(offer.price)) if offer else ("nothing",)
        return ", ".join(filter(None, parts))

    before, after = old.choices, plan.choices
    changes = [
        f"{state.label(need)}: {words(before.get(need))} → {words(after.get(need))}"
        for need in {**before, **after}
        if before.get(need) != after.get(need)
    ]
    if old.total != plan.total:
        changes.append(f"Total: {scene.money(old.total)} → {scene.money(plan.total)}")
    for verb, one, other in (("dropped", old.basis, plan.basis), ("added", plan.basis, old.basis)):
        changes += [f"Rule {verb}: {r.describe(state.scenario)}" for r in one.rules if r not in other.rules]
        locks = (need for need, pin in one.locks.items() if (need, pin) not in other.locks.items())
        changes += [f"Lock {verb}: {state.label(need)}" for need in locks]
    known = {fact.id: fact for fact in old.basis.facts}
    moved = (fact for fact in plan.basis.facts if known.get(fact.id, fact) != fact)
    changes += [f"What {fact.label} can take on has changed" for fact in moved]
    return changes or ["Nothing: the offers, the total and the rules are the same."]
