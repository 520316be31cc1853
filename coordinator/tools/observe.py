"""Tools that read."""

from contextlib import suppress
from typing import Literal

from pydantic import Field

from coordinator.domain.checks import check_plan, why_not
from coordinator.domain.evaluation import checks_of, current_choices, plan_of, problem_of, starting_point
from coordinator.domain.measures import measure
from coordinator.domain.problem import Choices
from coordinator.domain.status import headline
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

tools = Toolset[WorkspaceCall]()


class InView(Model):
    proposal_id: Id | None = Field(default=None, description="Look at this proposal, not the committed plan.")


class GetWorkspace(InView, Paged):
    section: Literal["needs", "rules", "proposals", "loads", "steps"] = Field(
        default="needs", description="The list to include. `steps`: a proposal's steps, or the last commit's."
    )


class ListOffers(inputs.OfNeed, InView, Paged):
    pass


class ListConflicts(InView, Paged):
    pass


class InspectRule(InView):
    rule_id: Id = Field(description="A rule's id.")


def _in_view(state: Workspace, proposal_id: str | None) -> Choices:
    return state.proposal(proposal_id).choices if proposal_id else starting_point(state)


def _freshen(call: WorkspaceCall, needs: tuple[str, ...] = ()) -> Workspace:
    """Reading must work while a provider is down, so it then shows the last that was known."""
    with suppress(Refusal):
        call.state = call.services.catalogue.refresh(call.state, needs)
    return call.state


@tools.add("Read the workspace", read_only=True, untrusted=True, targets=inputs.open_proposals)
def get_workspace(call: WorkspaceCall, arguments: GetWorkspace) -> Reply:
    """Start here. Says what is booked, what is wrong and what the person is asked to decide, with one
    list: needs (default), rules, proposals, loads or steps. Pass proposal_id to see a proposal in place
    of the committed plan. data.page is where the person approves."""
    state = _freshen(call)
    choices = _in_view(state, arguments.proposal_id) if arguments.proposal_id else current_choices(state)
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
            loads = measure(problem_of(state), choices).loads
            return [each.model_dump(mode="json", exclude_none=True, exclude={"person"}) for each in loads]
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
    """List what the providers offer now for one need, with why each would not fit the committed plan
    or the given proposal."""
    state = _freshen(call, (arguments.need,))
    competing = len(state.scenario.need(arguments.need).providers) > 1
    found = [
        rows.offer_row(state, verdict.offer)
        | rows.present(
            {"provider": (competing and verdict.offer.provider) or None, "chosen": verdict.chosen or None}
        )
        | rows.present({"why_not": list(verdict.reasons[:3])})
        for verdict in why_not(problem_of(state), _in_view(state, arguments.proposal_id), arguments.need)
    ]
    return Reply(
        f"{len(found)} offers for {state.label(arguments.need)}.", page("offers", found, arguments.offset)
    )


@tools.add("List conflicts", read_only=True, untrusted=True, targets=inputs.open_proposals)
def list_conflicts(call: WorkspaceCall, arguments: ListConflicts) -> Reply:
    """List the rules that a proposal breaks. Without proposal_id: those that the committed plan breaks
    or, before any commit, that taking each provider's cheapest offer would."""
    state = _freshen(call)
    if arguments.proposal_id:
        subject, checks = (
            f"Proposal {arguments.proposal_id}",
            checks_of(state, state.proposal(arguments.proposal_id)),
        )
    else:
        choices = starting_point(state)
        subject = "The current plan" if choices == current_choices(state) else "Taking each cheapest offer"
        checks = check_plan(problem_of(state), choices)
    found = rows.problem_rows(checks)
    return Reply(
        f"{subject} fails {len(found)} of {len(checks)} checks.", page("conflicts", found, arguments.offset)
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
    """Show one rule: its settings, who set it, and whether the committed plan or a proposal keeps it."""
    state = _freshen(call)
    rule, by = state.rules[arguments.rule_id]
    check = rule.check(problem_of(state), _in_view(state, arguments.proposal_id))
    data = {"rule": write_rule(rule, state.scenario), "by": by, "holds": check.ok, "detail": check.message}
    return Reply(rule.describe(state.scenario), data)


tools.add("Follow changes", read_only=True, untrusted=True)(get_changes_since)
