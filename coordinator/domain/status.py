"""Where a workspace stands, in a sentence, and which tools make sense next."""

from coordinator.domain.checks import Check, blocking, check_plan
from coordinator.domain.evaluation import checks_of, current_choices, problem_of
from coordinator.domain.progress import step_results
from coordinator.domain.workspace import Run, Workspace
from shared.words import counted

_NEXT = {
    "current": ["list_conflicts", "create_proposal"],
    "draft": ["simulate_proposal", "request_approval"],
    "simulated": ["request_approval"],
    "awaiting_approval": ["get_changes_since"],
    "approved": ["commit_proposal"],
    "committing": ["get_changes_since"],
    "partial": ["propose_repair", "get_receipt"],
    "committed": ["get_receipt"],
}


def next_tools(state: Workspace) -> list[str]:
    if state.phase in ("draft", "simulated") and blocking(checks_of(state, state.fresh_proposals[-1])):
        return ["list_conflicts", "modify_proposal", "discard_proposal"]
    return _NEXT[state.phase]


def broken_now(state: Workspace) -> list[Check]:
    """The hard checks that things fail as they stand."""
    return blocking(check_plan(problem_of(state), current_choices(state)))


def caveat(state: Workspace) -> str:
    """Neither "best" nor "impossible" is the whole truth while a provider's offers are missing."""
    names = sorted({name for names in state.unheard.values() for name in names})
    return f" (without {', '.join(names[:4])}, which gave no usable answer)" if names else ""


def _trouble(failed: list[Check]) -> str:
    return f" It fails {counted(len(failed), 'check')}: {failed[0].message[:200]}" if failed else ""


def headline(state: Workspace) -> str:
    run, approval = state.run, state.approval
    if run and state.is_committing:
        return commit_headline(state, run)
    if run and state.pending:
        if state.pending.status == "granted":
            return f"The person has approved proposal {run.proposal}. It is not booked until it is committed."
        return f"Proposal {run.proposal} is waiting for the person's approval. Nothing of it is booked."
    ended = ""
    if run and approval and run.stage == "preparing":
        cause = f": {approval.reason.removesuffix('.')}" if approval.reason else ""
        ended = f" The approval of {approval.subject} is {approval.status}{cause}."
    if fresh := state.fresh_proposals:
        trouble = _trouble(blocking(checks_of(state, fresh[-1])))
        return f"Proposal {fresh[-1].id} is a draft: not approved, not booked.{trouble}{ended}"
    last = state.last_commit
    if last and (last.stage == "partial" or state.was_undone):
        return commit_headline(state, last) + ended
    if not current_choices(state):
        return f"{state.scenario.title}: nothing is booked yet.{ended}"
    opening = commit_headline(state, last) if last else f"{state.scenario.title}: the plan is as it was."
    return opening + _trouble(broken_now(state)) + ended


def commit_headline(state: Workspace, run: Run) -> str:
    results = list(zip(run.plan.steps, step_results(state, run), strict=True))
    done = f"{sum(result.progress == 'done' for _, result in results)} of {counted(len(results), 'step')}"
    if run.stage == "committed":
        return f"Proposal {run.proposal} is committed: {done} done."
    if run.stage == "committing":
        unknown = [state.label(step.need) for step, result in results if result.progress == "unknown"]
        doubt = (
            f" The outcome for {', '.join(unknown[:3])} is unknown and is being looked up." if unknown else ""
        )
        return f"Proposal {run.proposal} is being committed: {done} done so far.{doubt}"
    failures = [f"{state.label(step.need)} failed. {r.note}" for step, r in results if r.progress == "failed"]
    cause = " ".join(failures[:2]) or "Its approval ended before the rest was sent."
    return f"Proposal {run.proposal} is partly done: {done} stand. {cause}"
