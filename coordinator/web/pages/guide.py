"""The first screen: what is booked, what is wrong, and the one thing to do next."""

from collections.abc import Collection
from dataclasses import dataclass

from coordinator.domain.checks import blocking
from coordinator.domain.progress import step_results
from coordinator.domain.rules.built_in import EveryNeedSettled
from coordinator.domain.workspace import Proposal, Run
from coordinator.web.pages import story
from coordinator.web.pages.scene import Button, Scene, Tone
from shared.words import counted, listed

UNDO_ALL = Button("Undo all", "propose_undo", {})
REPAIR = Button("Find a repair", "propose_repair", {})


@dataclass(frozen=True)
class Guide:
    tone: Tone
    headline: str
    text: str
    main: Button | None = None
    others: tuple[Button, ...] = ()
    offers_receipt: bool = False


def booked(scene: Scene) -> str:
    state = scene.state
    if not state.bookings:
        return "No change has been booked." if scene.current else "Nothing."
    cost = scene.money(sum(each.offer.price for each in state.bookings.values()))
    return f"{listed([state.label(need) for need in state.bookings])}, for {cost}."


def wrong(scene: Scene) -> list[str]:
    state = scene.state
    run = state.run if state.is_committing else state.last_commit
    troubles = _step_troubles(scene, run) if run else []
    if state.is_committing:
        return troubles
    troubles += [f"“{each.offer.title}” was replaced but is still booked." for each in state.surplus]
    if scene.proposal.kind == "undo" if scene.proposal else scene.state.was_undone:
        return troubles + [check.message for check in blocking(scene.checks) if scene.proposal]
    told = {EveryNeedSettled().id} if troubles else set()
    troubles += [check.message for check in scene.checks if not check.ok and check.id not in told]
    return troubles or _still_to_mend(scene)


def _still_to_mend(scene: Scene) -> list[str]:
    broken = blocking(scene.baseline_checks)
    if not (broken and scene.draft and scene.current) or scene.state.was_undone:
        return []
    fails = counted(len(broken), "check")
    return [f"The current plan fails {fails}. Proposal {scene.draft.id} would mend that."]


def _step_troubles(scene: Scene, run: Run) -> list[str]:
    troubles = []
    for step, result in zip(run.plan.steps, step_results(scene.state, run), strict=True):
        label, verb = scene.state.label(step.need), "booked" if step.action == "confirm" else "cancelled"
        if result.progress == "failed":
            troubles.append(f"{label} was not {verb}. {result.note}")
        elif result.progress == "unknown":
            troubles.append(f"Whether {label} was {verb} is unknown. It is being looked up.")
    return troubles


def guide(scene: Scene, tools: Collection[str]) -> Guide:
    """While no approval is pending. `tools` are those available now."""
    state = scene.state
    if state.run and state.is_committing:
        return _while_committing(scene, state.run)
    replan = Button("Plan again", "create_proposal", {}) if "create_proposal" in tools else REPAIR
    if scene.draft:
        return _for_draft(scene, scene.draft, replan)
    undo = (UNDO_ALL,) if "propose_undo" in tools else ()
    if state.last_commit is None:
        return _at_the_start(scene)
    if "propose_repair" in tools:
        done = sum(result.progress == "done" for result in state.last_commit.results)
        headline = f"{done} of {counted(len(state.last_commit.results), 'step')} went through"
        if scene.state.was_undone:
            text = "What was not cancelled is still booked. Trying again needs a new approval."
            return Guide("bad", headline, text, REPAIR._replace(label="Finish the undo"))
        text = "What is booked stays booked. A repair changes only the rest, and needs a new approval."
        return Guide("bad", headline, text, REPAIR, undo)
    if scene.state.was_undone:
        text = f"Cancellation fees came to {scene.money(state.fees_paid)}."
        return Guide("good", "The undo is done", text, others=(replan,), offers_receipt=True)
    if blocking(scene.baseline_checks):
        text = "Something changed after it was booked. The planner counts any fees for changing course."
        return Guide("warn", "The booked plan no longer keeps your rules", text, replan, undo)
    text = "The receipt shows every step, and who did it."
    return Guide("good", "Everything is booked, exactly once", text, others=undo, offers_receipt=True)


def _while_committing(scene: Scene, run: Run) -> Guide:
    stop = (Button("Stop further steps", "revoke", {}),) if scene.state.authority else ()
    if any(result.progress == "unknown" for result in step_results(scene.state, run)):
        text = "You need do nothing, and can close this page. Planpact keeps asking until it knows."
        return Guide("warn", "Waiting for a clear answer", text, others=stop)
    text = "Each step runs once. You can close this page: the commit finishes by itself."
    return Guide("accent", "Carrying out what you approved", text, others=stop)


def _at_the_start(scene: Scene) -> Guide:
    plan = Button("Find a plan that works", "create_proposal", {})
    if broken := blocking(scene.baseline_checks):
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
