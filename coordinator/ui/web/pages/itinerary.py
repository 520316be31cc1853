"""The one view of a plan: every need in order of time, with what stands for it and what would change."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from coordinator.domain import evaluation
from coordinator.domain.checks import Verdict, blocking, why_not
from coordinator.domain.plan import Step
from coordinator.domain.progress import StepState
from coordinator.domain.scenario import Need
from coordinator.domain.status import Status
from coordinator.ui.web.pages.controls import Controls
from coordinator.ui.web.pages.scene import Button, Keyed, Scene
from coordinator.wording.labels import STATUS, Tag, by_hand, cancellation_cost, on_word, price_of
from coordinator.wording.terms import checked, terms_now
from shared.protocol.offers import Offer


class Line(NamedTuple):
    """One offer of a need. A need that is being replaced has two, and a gap has one with no offer."""

    offer: Offer | None
    status: Status
    tag: Tag
    amount: str = ""
    terms: str = ""
    mark: str = ""
    step: Step | None = None
    was: Offer | None = None
    """The standing arrangement that the step changes."""
    outcome: StepState | None = None
    checked: str = ""
    confirmation: str | None = None


class Entry(NamedTuple):
    need: Need
    lines: list[Line]
    at_fault: bool
    buttons: list[Button]
    is_removed: bool = False

    @property
    def is_gap(self) -> bool:
        return self.lines[0].status in ("open", "withdrawn")

    @property
    def changes(self) -> bool:
        return any(line.step for line in self.lines)


def entries_of(scene: Scene) -> list[Entry]:
    at_fault = {need for check in blocking(scene.checks) for need in check.needs}
    lines, controls = _lines(scene), Controls(scene)
    scenario, in_use = scene.state.scenario, scene.situation.needs_under(scene.choices)
    entries = [
        Entry(need, lines[need.id] or [_line(scene, need.id, None)], need.id in at_fault, controls.of(need))
        for need in scenario.needs
        if lines[need.id] or need in in_use
    ]
    # A need that was removed keeps its row for as long as something is booked or to be cancelled for it.
    entries += [Entry(need, lines[need.id], False, [], True) for need in scenario.removed if lines[need.id]]
    return sorted(entries, key=_place_in_time)


def _lines(scene: Scene) -> dict[str, list[Line]]:
    lines, restored = defaultdict(list), scene.plan.restored if scene.proposal else ()
    for need, offer in (scene.plan.keeps if scene.proposal else scene.choices).items():
        line = _line(scene, need, offer)
        lines[need].append(
            line._replace(tag=Tag("Restored", "accent"), mark="~") if need in restored else line
        )
    if scene.proposal is None:
        for each in scene.state.surplus:
            if not lines[each.need] and scene.state.scenario.find(each.need):
                lines[each.need].append(_line(scene, each.need, None))
            lines[each.need].append(_line(scene, each.need, each.offer, "surplus"))
        return lines
    standing = evaluation.standing_choices(scene.state)
    cancelled = {step.need for step in scene.plan.cancels}
    for step, outcome in zip(scene.run.steps if scene.run else scene.plan.steps, scene.outcomes, strict=True):
        was = None if step.need in cancelled else standing.get(step.need)
        lines[step.need].append(_step_line(scene, step, was, outcome))
    return lines


def _line(scene: Scene, need: str, offer: Offer | None, status: Status | None = None) -> Line:
    status = status or scene.situation.status_of(need, offer)
    tag = _tag(scene, offer, status)
    if scene.is_history:
        tag = Tag("Unchanged" if offer else "Not in it")
    elif status == "proposed" and not scene.proposal:
        tag = Tag("Cheapest")
    line = Line(offer, status, tag, confirmation=scene.situation.confirmation_of(need, offer))
    booking = scene.state.bookings.get(need)
    if booking and booking.offer == offer and status in ("booked", "changed") and not scene.is_history:
        tag = on_word(tag) if booking.on_word else tag
        line = line._replace(checked=checked(scene.situation, booking, scene.looked_up), tag=tag)
    if offer is None or not (offer.price or offer.has_cancellation_terms):
        return line
    terms = "" if offer.standing else terms_now(scene.state, offer)
    return line._replace(amount=price_of(offer), terms=terms)


def _step_line(scene: Scene, step: Step, was: Offer | None, outcome: StepState | None) -> Line:
    if step.action == "cancel":
        cost = cancellation_cost(step.fee, step.refund, step.offer.currency)
        line = Line(step.offer, "to cancel", STATUS["to cancel"], *cost, mark="-")
    else:
        line = _line(scene, step.need, step.offer)._replace(mark="~" if was else "+", was=was)
    if outcome:
        line = line._replace(
            status=outcome.status, tag=_tag(scene, step.offer, outcome.status), outcome=outcome
        )
    elif scene.is_history:
        line = line._replace(tag=Tag("Discarded"))
    return line._replace(step=step)


def _tag(scene: Scene, offer: Offer | None, status: Status) -> Tag:
    return by_hand(status) if offer and scene.state.is_by_hand(offer) else STATUS[status]


def _place_in_time(entry: Entry) -> float:
    offer = entry.lines[0].offer
    return offer.start.timestamp() if offer and offer.start else float("inf")


def verdicts(scene: Scene, need: str) -> list[Verdict]:
    shown = scene.proposal.id if scene.proposal else None
    return _verdicts(Keyed((scene.state.id, scene.state.version, shown), scene), need)


def passed_over(scene: Scene) -> list[Verdict]:
    if scene.draft is None or scene.is_being_decided:
        return []
    return [verdict for _, verdict in evaluation.passed_over(scene.state, scene.draft)]


@lru_cache(maxsize=16)
def _verdicts(keyed: Keyed, need: str) -> list[Verdict]:
    return why_not(keyed.scene.problem, keyed.scene.choices, need)
