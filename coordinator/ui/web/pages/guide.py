"""The first screen: what is booked, what is wrong, and the one thing to do next."""

from collections.abc import Collection
from dataclasses import dataclass

from coordinator.domain.checks import blocking
from coordinator.domain.workspace import Proposal
from coordinator.ui.web.pages import story
from coordinator.ui.web.pages.scene import Button, Scene
from coordinator.wording.labels import Tone
from coordinator.wording.situation import left_out
from shared.words import counted

UNDO_ALL = Button("Undo all", "propose_undo", {})
REPAIR = Button("Find a repair", "propose_repair", {})
KEEP = Button("Keep things as they are", "keep_as_it_is", {})


@dataclass(frozen=True)
class Guide:
    tone: Tone
    headline: str
    text: str
    main: Button | None = None
    others: tuple[Button, ...] = ()
    offers_receipt: bool = False


def guide(scene: Scene, tools: Collection[str]) -> Guide:
    """While no approval is pending. `tools` are those available now."""
    state, situation = scene.state, scene.situation
    if state.is_committing:
        return _while_committing(scene)
    replan = Button("Plan again", "create_proposal", {}) if "create_proposal" in tools else REPAIR
    if scene.draft:
        return _for_draft(
            scene, scene.draft, REPAIR if situation.troubles and situation.can_repair else replan
        )
    undo = (UNDO_ALL,) if any(not item.offer.final for item in situation.booked) else ()
    if not state.commits:
        return _at_the_start(scene)
    if situation.troubles:
        return _in_trouble(scene, undo)
    if situation.broken:
        text = "The planner can look for a way back, and counts any fees for changing course."
        return Guide("warn", "The plan as it stands does not keep your rules", text, replan, undo)
    if not situation.booked:
        text = f"Cancellation fees came to {scene.money(situation.money.fees)}."
        return Guide("good", "Nothing is booked any more", text, others=(replan,), offers_receipt=True)
    if without := left_out(situation):
        return Guide(
            "good", "The rest is booked, exactly once", without, others=(replan, *undo), offers_receipt=True
        )
    text = "The receipt shows every step, and who did it."
    return Guide("good", "Everything is booked, exactly once", text, others=undo, offers_receipt=True)


def _in_trouble(scene: Scene, undo: tuple[Button, ...]) -> Guide:
    situation = scene.situation
    keep = (KEEP,) if scene.state.shortfalls else ()
    headline = f"{counted(len(situation.troubles), 'step')} did not go through"
    if situation.only_cancels_are_owed:
        text = "What was not cancelled is still booked. Trying again needs a new approval."
        return Guide("bad", headline, text, REPAIR._replace(label="Try cancelling again"), keep)
    if situation.can_repair:
        text = "What is booked stays booked. A repair changes only the rest, and needs a new approval."
        return Guide("bad", headline, text, REPAIR, (*keep, *undo))
    text = "It cannot be tried again as it was. What stands keeps every rule: keep it, or pick another offer."
    return Guide("warn", headline, text, KEEP, undo)


def _while_committing(scene: Scene) -> Guide:
    stop = (Button("Stop further steps", "revoke", {}),) if scene.state.authority else ()
    if any(each.status == "unknown" for each in scene.situation.steps):
        text = "You need do nothing, and can close this page. Planpact keeps asking until it knows."
        return Guide("warn", "Waiting for a clear answer", text, others=stop)
    text = "Each step runs once. You can close this page: the commit finishes by itself."
    return Guide("accent", "Carrying out what you approved", text, others=stop)


def _at_the_start(scene: Scene) -> Guide:
    plan = Button("Find a plan that works", "create_proposal", {})
    if broken := blocking(scene.situation.checks):
        subject = "The current plan" if scene.baseline == scene.current else "Taking each cheapest offer"
        text = "The planner can look for the best plan that keeps every rule. That books nothing."
        return Guide("bad", f"{subject} fails {counted(len(broken), 'check')}", text, plan)
    if absence := story.absence(scene):
        text = "See what happens to the plan when someone drops out."
        return Guide("good", "Everything is on track", text, absence)
    text = "The planner picks one offer for each need, under your rules. That books nothing."
    return Guide("good", "Every check passes so far", text, plan._replace(label="Find the best plan"))


def _for_draft(scene: Scene, draft: Proposal, replan: Button) -> Guide:
    this = {"proposal_id": draft.id}
    discard = Button("Discard", "discard_proposal", this)
    name = f"Proposal {draft.id}"
    if broken := blocking(scene.checks):
        text = "It stays for comparison. Change its offers in the itinerary, or let the planner try."
        return Guide("bad", f"{name} fails {counted(len(broken), 'check')}", text, replan, (discard,))
    if not scene.plan.steps:
        return Guide("", f"{name} changes nothing yet", "Pick offers in the itinerary.", replan, (discard,))
    ask = Button("Review for approval", "request_approval", this)
    rest = (discard,) if draft.simulated else (Button("Simulate", "simulate_proposal", this), discard)
    headline = f"{name}: {draft.title}"
    if lock := story.lock(scene):
        text = "It keeps every rule. If it touches something that must stay, lock that and plan again."
        return Guide("accent", headline, text, lock, (ask, *rest))
    if len(scene.state.fresh_proposals) > 1 and not draft.simulated:
        compare = Button("Simulate and compare", "simulate_proposal", this)
        text = "It keeps every rule. See how it stands beside the others."
        return Guide("accent", headline, text, compare, (ask, discard))
    text = "Nothing changes until you approve."
    if scene.plan.confirms:
        text += " Reviewing it holds the offers for you."
    return Guide("accent", headline, text, ask, rest)
