"""The situation's next moves as a headline, one main button and a few others."""

from dataclasses import dataclass, replace

from coordinator.domain.approving import lacks_details
from coordinator.domain.checks import Check, blocking
from coordinator.domain.troubles import Trouble
from coordinator.domain.workspace import Proposal
from coordinator.ui.web.pages import story
from coordinator.ui.web.pages.controls import Controls
from coordinator.ui.web.pages.impasse import WaysOut
from coordinator.ui.web.pages.scene import CURRENT, Button, Link, Scene
from coordinator.wording.labels import Tone
from coordinator.wording.situation import left_out
from shared.words import counted, listed

PLAN = Button("Plan again", "create_proposal", {})
REPAIR = Button("Find a repair", "propose_repair", {})


@dataclass(frozen=True)
class Guide:
    tone: Tone
    headline: str
    text: str
    main: Button | Link | None = None
    others: tuple[Button | Link | None, ...] = ()


def guide(scene: Scene, impasse: WaysOut | None) -> Guide:
    """For whatever is in view, unless that is the plan that awaits approval."""
    situation = scene.situation
    if scene.state.is_busy:
        return _while_committing(scene)
    if situation.is_stuck and impasse:
        # The main button is the first way out.
        retry = (_replan(scene) or PLAN)._replace(label="Try again")
        others = (retry, _keep(scene), _discard(scene.draft) if scene.draft else None)
        return Guide("bad", "No plan keeps every rule", impasse.reason, others=others)
    if scene.draft:
        return _for_draft(scene, scene.draft)
    if scene.state.pending:
        text = "It is not the plan that you are looking at."
        back = Link("Go to the request", scene.focus.link(proposal=""))
        return Guide("warn", f"{scene.state.pending.subject.capitalize()} is waiting for you", text, back)
    if scene.state.awaited:
        return _while_awaited(scene)
    if scene.state.is_committing or (situation.troubles and all(e.is_unknown for e in situation.troubles)):
        return _while_unknown(scene)
    if situation.troubles:
        return _in_trouble(scene)
    return _to_be_planned(scene) if "plan" in situation.moves_without_draft else _at_rest(scene)


def _replan(scene: Scene) -> Button | None:
    """How the planner can help, if there is anything for it to mend."""
    moves = scene.situation.moves_without_draft
    return REPAIR if "repair" in moves else PLAN if "plan" in moves else None


def _discard(draft: Proposal) -> Button:
    return Button("Discard", "discard_proposal", {"proposal_id": draft.id})


def _keep(scene: Scene) -> Button | None:
    needs = list(scene.state.shortfalls)
    if not needs:
        return None
    are_gaps = len(needs) <= 2 and not any(need in scene.current for need in needs)
    label = f"Go without {_labels(scene, needs)}" if are_gaps else "Keep things as they are"
    return Button(label, "keep_as_it_is", {})


def _labels(scene: Scene, needs: list[str]) -> str:
    return listed([scene.state.label(need) for need in needs])


def _stop(scene: Scene) -> Button | None:
    is_live = scene.state.is_committing and scene.state.authority
    return Button("Stop further steps", "revoke", {}) if is_live else None


def _while_committing(scene: Scene) -> Guide:
    text = "Each step runs once. You can close this page: the commit goes on without it."
    if any(each.status == "unknown" for each in scene.situation.steps):
        text = "Planpact keeps asking until it knows, even if you close this page."
        return Guide("warn", "Waiting for a clear answer", text, others=(_stop(scene),))
    if scene.state.run and scene.state.run.rollback is not None:
        text = "You approved this plan as all or nothing, so what it booked is being cancelled."
        return Guide("warn", "A booking failed", text, others=(_stop(scene),))
    return Guide("accent", "Carrying out what you approved", text, others=(_stop(scene),))


def _while_unknown(scene: Scene) -> Guide:
    text = (
        "Planpact keeps asking, even if you close this page. Meanwhile you can change or undo the rest. "
        "If the provider never answers, settle the step by hand."
    )
    repair = REPAIR if scene.situation.can_repair else None
    return Guide("warn", "Waiting for a clear answer", text, others=(repair, _stop(scene)))


def _while_awaited(scene: Scene) -> Guide:
    needs = _labels(scene, list(dict.fromkeys(each.need for each in scene.state.awaited)))
    text = "Get in touch with them yourself, then record the result here. There is no time limit."
    authority, has_failed = scene.state.authority, any(s.status == "failed" for s in scene.situation.steps)
    if (
        authority
        and authority.all_or_nothing
        and has_failed
        and scene.state.run
        and not scene.state.run.rollback
    ):
        text = (
            "Another booking has failed, and the plan is all or nothing. Book no more, and record how these "
            "stand: whatever is booked is then cancelled."
        )
    repair = REPAIR if "repair" in scene.situation.moves_without_draft else None
    return Guide("warn", f"Over to you: {needs}", text, repair, (_stop(scene),))


def _after_surprise(scene: Scene, first: Trouble, pick: Link) -> Guide:
    label, keep = scene.state.label(first.need), _keep(scene)
    repair = REPAIR if "repair" in scene.situation.moves_without_draft else None
    if first.kind in ("withdrawn", "missing"):
        headline = f"{label} is no longer booked" if first.kind == "withdrawn" else f"{label} is not booked"
        text = "That cost you no fee. A repair keeps the rest, and needs a new approval."
        return Guide("bad", headline, text, repair or keep, (pick, keep if repair else None))
    accept = Button("Accept it", "keep_as_it_is", {"needs": [first.need]})
    if first.kind == "turned_up":
        return Guide(
            "warn", f"{label} is booked after all", "Accept it, or undo it in the plan below.", accept
        )
    headline, replan = f"The provider has changed {label}", repair and repair._replace(label="Find another")
    if scene.situation.broken and replan:
        text = "As it is now, the plan breaks a rule. Replacing it needs a new approval."
        return Guide("bad", headline, text, replan, (pick, accept))
    return Guide(
        "warn", headline, "Accept the new terms, or have another in its place.", accept, (replan, pick)
    )


def _in_trouble(scene: Scene) -> Guide:
    situation, keep = scene.situation, _keep(scene)
    first = next(each for each in situation.troubles if not each.is_unknown)
    if first.kind in ("outgrown", "need_removed"):
        text = "It stays booked until you approve a change. You see the fees first."
        fix = REPAIR._replace(label="Cancel it" if situation.only_cancels_are_owed else "Find a replacement")
        return Guide("warn", "A booking no longer fits what you need", text, fix)
    failed = sum(each.is_of_a_step and not each.is_unknown for each in situation.troubles)
    headline = f"{counted(failed, 'step')} did not go through"
    if situation.only_cancels_are_owed:
        text = "What was not cancelled is still booked. Trying again needs a new approval."
        return Guide("bad", headline, text, REPAIR._replace(label="Try cancelling again"), (keep,))
    pick = Link("Pick another offer", scene.focus.link(proposal=CURRENT, need=first.need))
    if first.kind in ("withdrawn", "changed", "missing", "turned_up"):
        return _after_surprise(scene, first, pick)
    if any(each.kind in ("taken_back", "not_taken_back") for each in situation.troubles):
        text = "Its bookings were cancelled where they could be. A repair needs a new approval."
        return Guide("bad", "The plan failed, and was all or nothing", text, _replan(scene), (pick, keep))
    if "repair" not in situation.moves_without_draft:
        text = "It cannot be tried again as it was, and what stands keeps every rule."
        return Guide("warn", headline, text, keep, (pick,))
    if first.stands:
        text = "The old booking stands. Trying the change again needs a new approval."
        return Guide("bad", headline, text, REPAIR._replace(label="Try again"), (pick, keep))
    text = "What is booked stays booked. A repair changes only the rest, and needs a new approval."
    return Guide("bad", headline, text, REPAIR, (pick, keep))


def _to_be_planned(scene: Scene) -> Guide:
    situation = scene.situation
    if not situation.broken:
        text = "The planner picks one offer for each need, under your rules. That books nothing."
        return Guide("good", "Every check passes so far", text, PLAN._replace(label="Find the best plan"))
    subject = "Taking each cheapest offer" if situation.is_unplanned else "The current plan"
    text = "The planner can look for the best plan that keeps every rule. That books nothing."
    headline = f"{subject} fails {counted(len(situation.broken), 'check')}"
    return Guide("bad", headline, text, PLAN._replace(label="Find a plan that works"))


def _at_rest(scene: Scene) -> Guide:
    situation, page = scene.situation, f"/w/{scene.state.id}"
    receipt = Link("Open the receipt", f"{page}/receipt")
    calendar = Link("Add to calendar", f"{page}/receipt.ics")
    match situation.overview:
        case "booked_with_gaps":
            text = left_out(situation)
            return Guide("good", "The rest is booked, exactly once", text, receipt, (calendar, PLAN))
        case "booked":
            text = "The receipt shows every step, and who did it."
            return Guide("good", "Everything is booked, exactly once", text, receipt, (calendar,))
    if scene.current:
        if absence := story.absence(scene):
            text = "See what happens to the plan when someone drops out."
            return Guide("good", "Everything is on track", text, absence)
        text = "The plan as it stands keeps every rule."
        return Guide("good", "Everything is on track", text, receipt if scene.state.has_committed else None)
    if not scene.state.has_committed:
        return Guide(
            "", "Nothing is planned yet", "Planning books nothing.", PLAN._replace(label="Find a plan")
        )
    fees = situation.money.fees
    text = f"Cancellation fees came to {scene.money(fees)}." if fees else "There were no fees."
    return Guide("good", "Nothing is booked any more", text, receipt, (PLAN,))


def _for_draft(scene: Scene, draft: Proposal) -> Guide:
    this, discard = {"proposal_id": draft.id}, _discard(draft)
    moves = scene.situation.moves_for(draft)
    if "request" not in moves:
        found = _for_unfit_draft(scene, draft, blocking(scene.checks))
        return replace(found, others=(*found.others, discard)) if found.main else replace(found, main=discard)
    headline = f"Proposal {draft.id}: {draft.title}"
    if lacking := lacks_details(scene.state, scene.plan):
        return Guide("warn", headline, lacking.message, Link("Fill in the details", "#details"), (discard,))
    ask = Button("Review for approval", "request_approval", this)
    simulate = Button("Simulate", "simulate_proposal", this) if "simulate" in moves else None
    if draft.kind == "undo":
        text = "Nothing is cancelled until you approve. Undo on another row adds it to this proposal."
        return Guide("accent", headline, text, ask, (discard,))
    if lock := story.lock(scene):
        text = "It keeps every rule. If it touches something that must stay, lock that and plan again."
        return Guide("accent", headline, text, lock, (ask, simulate, discard))
    is_held = {step.guarantee for step in scene.plan.confirms} == {"held"}
    holding = " Reviewing it holds the offers for you." if is_held else ""
    return Guide("accent", headline, f"Nothing changes until you approve.{holding}", ask, (simulate, discard))


def _for_unfit_draft(scene: Scene, draft: Proposal, broken: list[Check]) -> Guide:
    replan = _replan(scene)
    if not broken:
        return Guide("", f"Proposal {draft.id} changes nothing yet", "Pick offers in the plan below.", replan)
    headline = f"Proposal {draft.id} fails {counted(len(broken), 'check')}"
    locked = [need for check in broken if check.kind == "lock" for need in check.needs]
    if locked and draft.kind == "undo":
        unlock = Button(f"Unlock {_labels(scene, locked[:1])}", "unlock_need", {"need": locked[0]})
        return Guide("warn", headline, "A locked booking cannot be cancelled until you unlock it.", unlock)
    gaps = [need for check in broken if check.kind == "settled" for need in check.needs]
    controls = Controls(scene)
    if gaps and all(controls.go_without(need) for need in gaps):
        accept = Button(f"Go without {_labels(scene, gaps)}", "keep_as_it_is", {"needs": gaps})
        text = "It leaves a gap. Pick an offer below, or accept the plan without one."
        return Guide("warn", headline, text, accept, (replan,))
    text = "Change its offers in the plan below" + (", or let the planner try." if replan else ".")
    return Guide("bad", headline, text, replan)
