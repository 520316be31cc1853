"""Tools that measure proposals."""

from pydantic import Field

from coordinator.app import editing, risks
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain.evaluation import plan_of
from coordinator.domain.scenario import Overrun
from coordinator.ui.tools import inputs, rows
from shared.refusal import Refusal
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, fitting, page
from shared.tools.registry import Toolset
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
    proposal = editing.simulate(call, inputs.chosen(call.state, arguments.proposal_id).id)
    situation, name = situation_of(call.state), proposal.id
    broken = rows.problem_rows(situation.checks_of(proposal))
    risk = risks.risk_for(call.state, proposal.choices, arguments.seed)
    data = {
        "proposal_id": name,
        "now": rows.figures(situation),
        "proposed": rows.figures(situation, proposal),
        "conflicts": fitting(broken, 350),
        "risk": rows.risk_row(risk),
    }
    summary = f"Proposal {name} " + (
        f"fails {counted(len(broken), 'check')}." if broken else "passes every check."
    )
    weakest = risk.weakest
    if not broken and weakest and weakest.percent < WORTH_A_WARNING:
        summary += f" But with overruns, the rule {weakest.id} holds in only {weakest.percent}% of runs."
    return Reply(summary, data)


def _none_simulated(call: WorkspaceCall) -> Refusal | None:
    if any(proposal.simulated for proposal in call.state.proposals.values()):
        return None
    message = "No proposal has been simulated since the last change."
    return inputs.no_proposal(call) or Refusal("not_simulated", message, "Simulate one first.")


@tools.add("Compare proposals", read_only=True, untrusted=True, unavailable=_none_simulated)
def compare_proposals(call: WorkspaceCall, arguments: Paged) -> Reply:
    """Set the committed plan and every open proposal side by side, each measured against today's rules,
    locks and facts: cost, finish, load, steps, broken rules and, once simulated, risk."""
    state = call.state = call.services.reader.refresh_facts(call.state)
    situation = situation_of(state)
    columns = [{"id": "committed", **rows.figures(situation)}]
    for proposal in state.proposals.values():
        broken = [check.id for check in situation.checks_of(proposal) if not check.ok]
        about = {
            "id": proposal.id,
            "title": proposal.title,
            "steps": len(plan_of(state, proposal.choices).steps),
        }
        if risk := risks.risk_of(state, proposal):
            about["weakest_rule_percent"] = risk.weakest.percent if risk.weakest else 100
        columns.append({**about, **rows.figures(situation, proposal), "broken": broken[:8]})
    return Reply(
        f"{counted(len(state.proposals), 'proposal')} beside the committed plan.",
        page("plans", columns, arguments.offset),
    )


@tools.add("Assume other overruns", human_only=True)
def set_overrun(call: WorkspaceCall, arguments: Overrun) -> Reply:
    """Set the least, likeliest and most that things take in a risk run, in percent of their estimates."""
    risks.assume(call, arguments)
    return Reply(f"Risk runs now assume {arguments.least}% to {arguments.most}%.")
