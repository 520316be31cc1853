"""Tools that read."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import Field

from coordinator.app.risks import risk_for
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain.checks import Check, why_not
from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import plan_of
from coordinator.domain.problem import Problem
from coordinator.domain.rules.built_in import last_read
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, Workspace
from coordinator.scenario_file import write_need, write_rule
from coordinator.ui.tools import inputs, rows
from coordinator.wording.planning import caveat, nothing_on_sale
from coordinator.wording.situation import headline
from shared.models import Id, Json, Model
from shared.protocol.offers import Offer
from shared.refusal import Refusal
from shared.tools.changes import get_changes_since
from shared.tools.envelope import Reply
from shared.tools.paging import REPLY_BUDGET, ROWS_BUDGET, Paged, page, size
from shared.tools.registry import Toolset
from shared.words import counted

tools = Toolset[WorkspaceCall]()


class InView(Model):
    proposal_id: Id | None = Field(
        default=None, description="Default: the newest draft, or else the plan as it stands."
    )


class GetWorkspace(Paged):
    proposal_id: Id | None = Field(default=None, description="Look at this proposal, not the committed plan.")
    section: Literal["needs", "request", "rules", "proposals", "loads", "steps", "risk"] = Field(
        default="needs", description="The list to include. `steps`: a proposal's steps, or the last commit's."
    )


class ListOffers(inputs.OfNeed, InView, Paged):
    pass


class ListConflicts(InView, Paged):
    pass


class InspectRule(InView):
    rule_id: Id = Field(description="A rule's id.")


class _Subject(NamedTuple):
    """The plan that a question is about."""

    name: str
    problem: Problem
    choices: Choices
    checks: list[Check]


def _in_view(state: Workspace, proposal_id: str | None) -> _Subject:
    situation = situation_of(state)
    if proposal := state.proposal(proposal_id) if proposal_id else situation.draft:
        return _Subject(
            f"proposal {proposal.id}", situation.problem, proposal.choices, situation.checks_of(proposal)
        )
    name = "each need's cheapest offer" if situation.is_unplanned else "the current plan"
    return _Subject(name, situation.problem, situation.baseline, situation.checks)


def _freshen(call: WorkspaceCall) -> Workspace:
    """Reading must work while a provider is down, so it then shows the last that was known."""
    call.state = call.services.freshness.for_tool(call.state)
    return call.state


@tools.add("Read the workspace", read_only=True, untrusted=True, targets=inputs.open_proposals)
def get_workspace(call: WorkspaceCall, arguments: GetWorkspace) -> Reply:
    """Start here. Says what is booked, what is wrong and what the person is asked to decide, with one
    list: needs (default), request (the needs as set_need takes them), rules, proposals, loads, steps or risk.
    Pass proposal_id to see a proposal in place of the committed plan. data.page is where the person
    approves."""
    state = _freshen(call)
    situation = situation_of(state)
    proposal = state.proposal(arguments.proposal_id) if arguments.proposal_id else None
    data: Json = {"page": call.services.page(state.id), **rows.figures(situation, proposal)}
    if refunds := situation.money.refunds:
        data["refunded"] = rows.money(state, refunds)
    if troubles := situation.troubles:
        data["troubled_needs"] = list(dict.fromkeys(each.need for each in troubles))[:10]
    data |= rows.missing_row(situation)
    if state.unread:
        data["offers_last_read"] = min(state.unread.values()).isoformat(timespec="seconds")
    if state.proposals:
        data["open_proposals"] = list(state.proposals)
    if approval := state.approval:
        data["approval"] = rows.present({"of": approval.subject, "status": approval.status})
    summary = headline(situation)
    budget = ROWS_BUDGET + 200 - size(data) - len(summary)
    listed = _section(situation, arguments.section, proposal, call.services.watcher.looked_up(state))
    return Reply(summary, data | page(arguments.section, listed, arguments.offset, budget))


def _section(
    situation: Situation, section: str, proposal: Proposal | None, looked_up: Mapping[str, datetime]
) -> list[Json]:
    state, choices = situation.state, proposal.choices if proposal else situation.current
    match section:
        case "needs":
            surplus = (
                []
                if proposal
                else [item for item in situation.booked if item.offer != choices.get(item.need)]
            )
            return [
                *(
                    _need_row(situation, need.id, choices.get(need.id), looked_up)
                    for need in situation.needs_under(choices)
                ),
                *(
                    {"need": item.need, "status": item.status} | rows.offer_row(state, item.offer)
                    for item in surplus
                ),
            ]
        case "request":
            return [write_need(need.without_details(), state.scenario) for need in state.scenario.asked]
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
            return [
                {"id": p.id, "title": p.title, "by": p.by, "simulated": p.simulated}
                | {"broken": [check.id for check in situation.checks_of(p) if not check.ok]}
                for p in state.proposals.values()
            ]
        case "loads":
            return [
                each.model_dump(mode="json", exclude_none=True, exclude={"person"})
                | {"needs": [need for need, offer in choices.items() if each.id in offer.loads]}
                for each in situation.measures(proposal).loads
            ]
        case "risk":
            return [rows.risk_row(risk_for(state, choices))]
        case "steps" if proposal:
            return [rows.step_row(state, step) for step in plan_of(state, choices).steps]
    run = state.run if state.is_committing else state.last_commit
    return rows.result_rows(state, run) if run else []


def _need_row(
    situation: Situation, need: str, offer: Offer | None, looked_up: Mapping[str, datetime]
) -> Json:
    state = situation.state
    row = {"need": need, "status": situation.status_of(need, offer), "locked": need in state.locks or None}
    row["confirmation"] = situation.confirmation_of(need, offer)
    if (booking := state.bookings.get(need)) and booking.offer == offer:
        moment = situation.checked_at(booking, looked_up)
        row["checked"] = f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment else "never: it is the person's word"
    return rows.present(row | (rows.offer_row(state, offer) if offer else {}))


@tools.add(
    "List offers",
    read_only=True,
    untrusted=True,
    targets=lambda call: inputs.needs(call) | inputs.open_proposals(call),
)
def list_offers(call: WorkspaceCall, arguments: ListOffers) -> Reply:
    """List what the providers offer now for one need: each offer's terms, tags and attributes, and a
    verdict on how it would fit a plan. The selected one comes first, then those that fit."""
    state = call.state = call.services.freshness.offers_now(call.state, arguments.need)
    subject = _in_view(state, arguments.proposal_id)
    competing = len(state.scenario.need(arguments.need).providers) > 1
    verdicts = why_not(subject.problem, subject.choices, arguments.need)
    found = [
        rows.offer_row(state, each.offer)
        | rows.traits_row(each.offer)
        | ({"provider": each.offer.provider} if competing else {})
        | {"verdict": "selected" if each.chosen else "; ".join(each.reasons[:3])}
        for each in sorted(verdicts, key=lambda each: (not each.chosen, len(each.rule_ids)))
    ]
    offers = f"{counted(len(found), 'offer')} for {state.label(arguments.need)}"
    summary = f"{offers}, set against {subject.name}{caveat(state)}."
    if read_at := state.unread.get(arguments.need):
        summary += " " + last_read([state.label(arguments.need)], read_at, state.scenario.timezone)
    summary = f"{summary} {nothing_on_sale(state, [arguments.need])}".strip()
    return Reply(summary, page("offers", found, arguments.offset, REPLY_BUDGET - len(summary)))


@tools.add("List conflicts", read_only=True, untrusted=True, targets=inputs.open_proposals)
def list_conflicts(call: WorkspaceCall, arguments: ListConflicts) -> Reply:
    """List the checks that a plan fails. With no draft and nothing committed, it checks what taking each
    provider's cheapest offer would give."""
    state = _freshen(call)
    subject = _in_view(state, arguments.proposal_id)
    found = rows.problem_rows(subject.checks)
    return Reply(
        f"{counted(len(found), 'conflict')} in {subject.name}.", page("conflicts", found, arguments.offset)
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
    subject = _in_view(state, arguments.proposal_id)
    check = next(each for each in subject.checks if each.id == rule.id)
    data = {
        "rule": write_rule(rule, state.scenario),
        "by": by,
        "in": subject.name,
        "holds": check.ok if check.applies else None,
        "detail": check.message,
    }
    return Reply(rule.describe(state.scenario), data)


tools.add("Follow changes", read_only=True, untrusted=True)(get_changes_since)
