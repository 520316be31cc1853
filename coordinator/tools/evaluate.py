"""Tools that measure proposals."""

from pydantic import Field

from coordinator.domain.evaluation import checks_of, current_choices, plan_of, problem_of
from coordinator.domain.events.proposing import ProposalSimulated
from coordinator.domain.risk import risk_run
from coordinator.domain.workspace import Workspace
from coordinator.services import WorkspaceCall
from coordinator.tools import inputs, rows
from shared.envelope import Reply
from shared.journal.events import Event
from shared.paging import Paged, fitting, page
from shared.refusal import Refusal
from shared.tools import Toolset
from shared.words import counted

WORTH_A_WARNING = 90

tools = Toolset[WorkspaceCall]()


class SimulateProposal(inputs.WriteProposal):
    seed: int = Field(default=0, ge=0, le=2**31, description="The same seed gives the same risk run.")


@tools.add(
    "Simulate a proposal", untrusted=True, unavailable=inputs.no_proposal, targets=inputs.open_proposals
)
def simulate_proposal(call: WorkspaceCall, arguments: SimulateProposal) -> Reply:
    """Work out a proposal's exact consequences beside the committed plan, and run it many times with
    overrunning durations: P50 and P95 finish, the chance that each rule holds, and the bottleneck.
    Books nothing."""
    call.state = call.services.catalogue.refresh_facts(call.state)
    name = inputs.chosen(call.state, arguments.proposal_id).id

    def decide(state: Workspace) -> list[Event]:
        return [] if state.open_proposal(name).simulated else [ProposalSimulated(proposal=name)]

    state = call.change(decide)
    proposal, problem = state.proposals[name], problem_of(state)
    broken = rows.problem_rows(checks_of(state, proposal, problem))
    risk = risk_run(problem, proposal.choices, seed=arguments.seed)
    data = {
        "proposal_id": name,
        "now": rows.figures(state, problem, current_choices(state)),
        "proposed": rows.figures(state, problem, proposal.choices),
        "conflicts": fitting(broken, 350),
        "risk": rows.risk_row(risk),
    }
    summary = f"Proposal {name} " + (
        f"fails {counted(len(broken), 'check')}." if broken else "passes every check."
    )
    weakest = min(risk.chances, key=lambda each: each.percent, default=None)
    if not broken and weakest and weakest.percent < WORTH_A_WARNING:
        summary += f" But with overruns, the rule {weakest.id} holds in only {weakest.percent}% of runs."
    return Reply(summary, data)


def _none_simulated(call: WorkspaceCall) -> Refusal | None:
    if any(proposal.simulated for proposal in call.state.proposals.values()):
        return None
    message = "No proposal has been simulated since the last change."
    return inputs.no_proposal(call) or Refusal("not_simulated", message, "Call simulate_proposal first.")


@tools.add("Compare proposals", read_only=True, untrusted=True, unavailable=_none_simulated)
def compare_proposals(call: WorkspaceCall, arguments: Paged) -> Reply:
    """Set the committed plan and every open proposal side by side, each measured against today's rules,
    locks and facts: cost, finish, load, steps, broken rules and, once simulated, risk."""
    state = call.state = call.services.catalogue.refresh_facts(call.state)
    problem = problem_of(state)
    columns = [{"id": "committed", **rows.figures(state, problem, current_choices(state))}]
    for proposal in state.proposals.values():
        broken = [check.id for check in checks_of(state, proposal, problem) if not check.ok]
        about = {
            "id": proposal.id,
            "title": proposal.title,
            "steps": len(plan_of(state, proposal.choices).steps),
        }
        if proposal.simulated:
            chances = risk_run(problem, proposal.choices).chances
            about["weakest_rule_percent"] = min((each.percent for each in chances), default=100)
        columns.append({**about, **rows.figures(state, problem, proposal.choices), "broken": broken[:8]})
    return Reply(
        f"{counted(len(state.proposals), 'proposal')} beside the committed plan.",
        page("plans", columns, arguments.offset),
    )
