"""Tools that read."""

from contextlib import suppress
from typing import Literal

from pydantic import Field

from coordinator.domain.checks import check_plan, why_not
from coordinator.domain.evaluation import checks_of, current_choices, plan_of, problem_of, starting_point
from coordinator.domain.measures import measure
from coordinator.domain.problem import Choices
from coordinator.domain.risk import risk_run
from coordinator.domain.status import caveat, headline
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import write_rule
from coordinator.services import WorkspaceCall
from coordinator.tools import inputs, rows
from shared.changes import get_changes_since
from shared.envelope import Reply
from shared.models import Id, Json, Model
from shared.paging import ROWS_BUDGET, Paged, page, size
from shared.refusal import Refusal
from shared.tools import Toolset
from shared.words import counted

tools = Toolset[WorkspaceCall]()


class InView(Model):
    proposal_id: Id | None = Field(
        default=None, description="Default: the newest draft, or else the plan as it stands."
    )


class GetWorkspace(Paged):
    proposal_id: Id | None = Field(default=None, description="Look at this proposal, not the committed plan.")
    section: Literal["needs", "rules", "proposals", "loads", "steps", "risk"] = Field(
        default="needs", description="The list to include. `steps`: a proposal's steps, or the last commit's."
    )


class ListOffers(inputs.OfNeed, InView, Paged):
    pass


class ListConflicts(InView, Paged):
    pass


class InspectRule(InView):
    rule_id: Id = Field(description="A rule's id.")


def _in_view(state: Workspace, proposal_id: str | None) -> tuple[str, Choices]:
    """The choices that a question is about, and what to call them in the answer."""
    proposal_id = proposal_id or next((each.id for each in reversed(state.fresh_proposals)), None)
    if proposal_id:
        return f"proposal {proposal_id}", state.proposal(proposal_id).choices
    choices = starting_point(state)
    return "the current plan" if choices == current_choices(state) else "each need's cheapest offer", choices


def _freshen(call: WorkspaceCall, needs: tuple[str, ...] = ()) -> Workspace:
    """Reading must work while a provider is down, so it then shows the last that was known."""
    with suppress(Refusal):
        call.state = call.services.catalogue.refresh(call.state, needs)
    return call.state


@tools.add("Read the workspace", read_only=True, untrusted=True, targets=inputs.open_proposals)
def get_workspace(call: WorkspaceCall, arguments: GetWorkspace) -> Reply:
    """Start here. Says what is booked, what is wrong and what the person is asked to decide, with one
    list: needs (default), rules, proposals, loads, steps or risk. Pass proposal_id to see a proposal in place
    of the committed plan. data.page is where the person approves."""
    state = _freshen(call)
    name = arguments.proposal_id
    choices = state.proposal(name).choices if name else current_choices(state)
    data: Json = {"page": call.services.page(state.id), **rows.figures(state, problem_of(state), choices)}
    if state.proposals:
        data["open_proposals"] = list(state.proposals)
    if approval := state.approval:
        data["approval"] = rows.present({"of": approval.subject, "status": approval.status})
    summary = headline(state)
    budget = ROWS_BUDGET + 200 - size(data) - len(summary)
    return Reply(
        summary, data | page(arguments.section, _section(state, arguments, choices), arguments.offset, budget)
    )


def _section(state: Workspace, arguments: GetWorkspace, choices: Choices) -> list[Json]:
    match arguments.section:
        case "needs":
            return [_need_row(state, need.id, choices) for need in state.scenario.needs]
        case "rules":
            return [
                rows.present(
                    {
                        "id": rule.id,
                        "rule": rule.describe(state.scenario),
                        "by": by,
                        "soft": rule.soft or None,
                    }
                )
                for rule, by in state.rules.values()
            ]
        case "proposals":
            problem = problem_of(state)
            return [
                {"id": p.id, "title": p.title, "by": p.by, "simulated": p.simulated}
                | {"broken": [check.id for check in checks_of(state, p, problem) if not check.ok]}
                for p in state.proposals.values()
            ]
        case "loads":
            return [
                each.model_dump(mode="json", exclude_none=True, exclude={"person"})
                | {"needs": [need for need, offer in choices.items() if each.id in offer.loads]}
                for each in measure(problem_of(state), choices).loads
            ]
        case "risk":
            return [rows.risk_row(risk_run(problem_of(state), choices))]
        case "steps" if arguments.proposal_id:
            return [rows.step_row(state, step) for step in plan_of(state, choices).steps]
    run = state.run if state.is_committing else state.last_commit
    return rows.result_rows(state, run) if run else []


def _need_row(state: Workspace, need: str, choices: Choices) -> Json:
    offer, booking = choices.get(need), state.bookings.get(need)
    if offer is None:
        status = "not used" if state.scenario.need(need).optional else "open"
    else:
        status = (
            "booked" if booking and booking.offer == offer else "as it is" if offer.standing else "proposed"
        )
    row = {"need": need, "status": status, "locked": need in state.locks or None}
    return rows.present(row | (rows.offer_row(state, offer) if offer else {}))


@tools.add(
    "List offers",
    read_only=True,
    untrusted=True,
    targets=lambda call: inputs.needs(call) | inputs.open_proposals(call),
)
def list_offers(call: WorkspaceCall, arguments: ListOffers) -> Reply:
    """List what the providers offer now for one need, each with a verdict on how it would fit a plan."""
    state = _freshen(call, (arguments.need,))
    subject, choices = _in_view(state, arguments.proposal_id)
    competing = len(state.scenario.need(arguments.need).providers) > 1
    found = [
        rows.offer_row(state, each.offer)
        | ({"provider": each.offer.provider} if competing else {})
        | {"verdict": "taken" if each.chosen else "; ".join(each.reasons[:3])}
        for each in why_not(problem_of(state), choices, arguments.need)
    ]
    offers = f"{counted(len(found), 'offer')} for {state.label(arguments.need)}"
    summary = f"{offers}, set against {subject}{caveat(state)}."
    return Reply(summary, page("offers", found, arguments.offset))


@tools.add("List conflicts", read_only=True, untrusted=True, targets=inputs.open_proposals)
def list_conflicts(call: WorkspaceCall, arguments: ListConflicts) -> Reply:
    """List the checks that a plan fails. With no draft and nothing committed, it checks what taking each
    provider's cheapest offer would give."""
    state = _freshen(call)
    subject, choices = _in_view(state, arguments.proposal_id)
    found = rows.problem_rows(check_plan(problem_of(state), choices))
    return Reply(
        f"{counted(len(found), 'conflict')} in {subject}.", page("conflicts", found, arguments.offset)
    )


@tools.add(
    "Inspect a rule",
    read_only=True,
    untrusted=True,
    unavailable=lambda call: (
        None if call.state.rules else Refusal("no_rules", "There is no rule.", "Add one.")
    ),
    targets=lambda call: {"rule_id": list(call.state.rules), **inputs.open_proposals(call)},
)
def inspect_rule(call: WorkspaceCall, arguments: InspectRule) -> Reply:
    """Show one rule: its settings, who set it, and whether a plan keeps it."""
    state = _freshen(call)
    rule, by = state.rules[arguments.rule_id]
    subject, choices = _in_view(state, arguments.proposal_id)
    check = rule.check(problem_of(state), choices)
    data = {
        "rule": write_rule(rule, state.scenario),
        "by": by,
        "in": subject,
        "holds": check.ok,
        "detail": check.message,
    }
    return Reply(rule.describe(state.scenario), data)


tools.add("Follow changes", read_only=True, untrusted=True)(get_changes_since)
