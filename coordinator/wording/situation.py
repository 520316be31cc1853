"""A situation in words: what is booked, what is wrong, and the two in a sentence."""

from coordinator.domain.checks import Check, blocking
from coordinator.domain.progress import step_states
from coordinator.domain.situation import Situation
from coordinator.domain.troubles import Trouble
from coordinator.domain.workspace import Proposal, Run, Workspace
from coordinator.wording.labels import adopted_bookings
from coordinator.wording.planning import caveat, impossible
from coordinator.wording.terms import total_in
from shared.journal.approvals import Approval
from shared.money import format_money
from shared.words import counted, listed

_TROUBLES = {
    "not_booked": "{need} was not booked.",
    "not_changed": "{need} was not changed to “{offer}”, so “{stands}” is still booked.",
    "not_cancelled": "{need} was not cancelled, so “{offer}” is still booked.",
    "surplus": "{need}: “{offer}” was replaced but is still booked.",
    "outgrown": "{need} has changed, so “{offer}” no longer fits it but is still booked.",
    "need_removed": "{need} is no longer needed, but “{offer}” is still booked.",
    "booking_unknown": "Whether {need} was booked is unknown. It is being looked up.",
    "cancel_unknown": "Whether {need} was cancelled is unknown. It is being looked up.",
    "booking_awaited": "{need} waits for the person to book “{offer}” by hand and record the result.",
    "cancel_awaited": "{need} waits for the person to cancel “{offer}” by hand and record the result.",
    "taken_back": "{need} is not booked.",
    "not_taken_back": "{need} stays booked, although the plan was all or nothing.",
    # What befell these is told in full by its cause.
    **dict.fromkeys(("withdrawn", "changed", "missing", "turned_up"), ""),
}
WAY_OUT = "If the provider never answers, the person can settle it by hand."
_NOT_SENT = "The commit stopped before this step."
_ENDINGS = {
    "rejected": "The person rejected {}.",
    "revoked": "The approval of {} is revoked.",
    "expired": "The approval of {} has expired.",
    "void": "The approval of {} is void.",
}


def booked(situation: Situation) -> str:
    state, items = situation.state, situation.booked
    if not items:
        return "No change has been booked." if situation.current else "Nothing."
    needs = listed([state.label(need) for need in dict.fromkeys(item.need for item in items)])
    total = total_in(state, sum(item.offer.price for item in items))
    return f"{needs}, for {total}. {adopted(situation)}".strip()


def left_out(situation: Situation) -> str:
    booked = {item.need for item in situation.booked}
    needs = (need for need in situation.state.scenario.needs if need.id not in booked)
    gone = [need.label for need in needs if situation.status_of(need.id, None) == "left out"]
    return f"Left out by choice: {listed(gone)}." if gone else ""


def adopted(situation: Situation) -> str:
    count = sum(item.is_adopted for item in situation.booked)
    return f"{adopted_bookings(count)}." if count else ""


def trouble(state: Workspace, each: Trouble) -> str:
    stands = each.stands.title if each.stands else ""
    what = _TROUBLES[each.kind].format(need=state.label(each.need), offer=each.offer.title, stands=stands)
    return f"{what} {_NOT_SENT if each.cause is None else each.cause}".strip()


def wrong(situation: Situation, proposal: Proposal | None = None) -> list[str]:
    """With how things are, and then with `proposal`. Empty only if nothing is."""
    state = situation.state
    lines = [trouble(state, each) for each in situation.troubles if not each.is_awaited]
    if state.is_busy:
        return lines
    if not (proposal and situation.is_unplanned):
        subject = "With each cheapest offer: " if situation.is_unplanned else ""
        lines += [subject + each.message for each in _untold(situation)]
    if proposal:
        failed = (each for each in situation.checks_of(proposal) if not each.ok)
        lines += [f"Proposal {proposal.id}: {each.message}" for each in failed]
    if situation.is_stuck and state.impasse:
        lines.append(impossible(state.impasse, caveat(state)))
    return lines


def _untold(situation: Situation) -> list[Check]:
    troubled = {each.need for each in situation.troubles}
    failed = (each for each in situation.checks if not each.ok)
    return [each for each in failed if not (each.kind == "settled" and troubled.issuperset(each.needs))]


def approval_ended(approval: Approval) -> str:
    return f"{_ENDINGS[approval.status].format(approval.subject)} {approval.reason}".strip()


def headline(situation: Situation) -> str:
    state = situation.state
    run, approval = state.run, state.approval
    if run and state.is_committing:
        draft = None if state.is_busy else situation.draft
        beside = f" Proposal {draft.id} is a draft: not approved, not booked." if draft else ""
        return commit_headline(situation, run) + beside
    parts = []
    if run and state.pending and state.pending.status == "granted":
        parts.append(
            f"The person has approved proposal {run.proposal}. It is not booked until it is committed."
        )
    elif run and state.pending:
        parts.append(
            f"Proposal {run.proposal} is waiting for the person's approval. Nothing of it is booked."
        )
    elif draft := situation.draft:
        parts.append(f"Proposal {draft.id} is a draft: not approved, not booked.")
        if failed := blocking(situation.checks_of(draft)):
            parts.append(f"It fails {counted(len(failed), 'check')}: {failed[0].message[:200]}")
    if run and approval and run.stage == "preparing" and not state.pending:
        parts.append(approval_ended(approval))
    if state.has_committed or not parts:
        parts.append(_how_things_are(situation))
    if situation.is_stuck and state.impasse:
        parts.append(impossible(state.impasse)[:300])
    return " ".join(parts)


def _how_things_are(situation: Situation) -> str:
    state = situation.state
    if not state.has_committed and (situation.is_unplanned or not situation.current):
        return f"{state.scenario.title}: nothing is booked yet."
    parts = [f"{state.scenario.title}: the plan is as it was."]
    if state.has_committed:
        total = total_in(state, situation.money.total)
        parts = [f"{counted(len(situation.booked), 'booking')}, {total} in all.", left_out(situation)]
        parts.append(adopted(situation))
    if situation.troubles:
        parts.append(_first_troubles(situation))
        if state.changed and (broken := blocking(_untold(situation))):
            parts.append(f"That fails {counted(len(broken), 'check')}: {broken[0].message[:200]}")
    elif new := situation.new_needs:
        parts.append(f"Not planned yet: {listed([state.label(need) for need in new])}.")
    elif broken := situation.broken:
        parts.append(f"It fails {counted(len(broken), 'check')}: {broken[0].message[:200]}")
    return " ".join(filter(None, parts))


def _first_troubles(situation: Situation) -> str:
    state, failed = situation.state, [each for each in situation.troubles if not each.is_awaited]
    awaited = [each for each in situation.troubles if each.is_awaited]
    said = [_first_failed(situation, failed)] if failed else []
    said += [trouble(state, each)[:300] for each in awaited[:1]]
    said += (
        [f"Also awaited: {listed([state.label(each.need) for each in awaited[1:]], 4)}."]
        if awaited[1:]
        else []
    )
    return " ".join(said)


def _first_failed(situation: Situation, troubles: list[Trouble]) -> str:
    first, *rest = troubles
    more = f" {counted(len(rest), 'other step')} did not go through either." if rest else ""
    if rest and not all(each.is_of_a_step for each in troubles):
        more = f" Also unsettled: {listed([situation.state.label(each.need) for each in rest], 4)}."
    way_out = f" {WAY_OUT}" if first.is_unknown and not situation.state.is_busy else ""
    return trouble(situation.state, first)[:300] + more + way_out


def commit_headline(situation: Situation, run: Run) -> str:
    steps = step_states(situation.state, run)
    done = f"{sum(each.is_done for each in steps)} of {counted(len(steps), 'step')} done"
    opening = {
        "committed": f"Proposal {run.proposal} is committed: {done}.",
        "partial": f"Proposal {run.proposal} is partly committed: {done}.",
    }.get(run.stage, f"Proposal {run.proposal} is being committed: {done} so far.")
    if run.rollback is not None:
        cancels = steps[len(run.plan.steps) :]
        undone = (
            f"{sum(each.is_done for each in cancels)} of {counted(len(cancels), 'booking')} cancelled again"
        )
        opening = f"Proposal {run.proposal} failed, and was all or nothing: {undone}."
    return f"{opening} {_first_troubles(situation)}" if situation.troubles else opening


def _money(state: Workspace, minor: int) -> str:
    return format_money(minor, state.scenario.currency)
