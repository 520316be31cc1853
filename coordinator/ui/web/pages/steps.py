"""A plan as a diff, one row a step. The same rows serve the proposal, the approval and the progress."""

from typing import NamedTuple

from coordinator.domain.evaluation import standing_choices
from coordinator.domain.plan import Plan, Step
from coordinator.domain.progress import StepState, step_states
from coordinator.domain.workspace import Run
from coordinator.ui.web.pages.scene import Scene
from coordinator.wording import labels
from shared.protocol.offers import Offer


class StepRow(NamedTuple):
    mark: str
    step: Step
    was: Offer | None
    """The standing arrangement that it changes."""
    amount: str
    terms: str
    outcome: StepState | None


def plan_rows(scene: Scene, plan: Plan) -> list[StepRow]:
    standing = standing_choices(scene.state)
    cancelled = {step.need for step in plan.steps if step.action == "cancel"}
    return [
        _row(scene, step, None if step.need in cancelled else standing.get(step.need)) for step in plan.steps
    ]


def progress_rows(scene: Scene, run: Run) -> list[StepRow]:
    rows = zip(plan_rows(scene, run.plan), step_states(scene.state, run), strict=True)
    return [row._replace(outcome=outcome) for row, outcome in rows]


def cancellation_terms(scene: Scene, offer: Offer) -> str:
    return labels.cancellation_terms(offer.final, offer.cancel_fee, offer.currency)


def _row(scene: Scene, step: Step, was: Offer | None) -> StepRow:
    offer = step.offer
    if step.action == "cancel":
        return StepRow(
            "-", step, None, *labels.cancellation_cost(step.fee, step.refund, offer.currency), None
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
