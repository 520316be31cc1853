"""What each step of a story did, as plain lines. A line that starts with spaces belongs to the one above."""

from collections.abc import Iterator, Sequence

from coordinator.domain.checks import Check
from coordinator.domain.evaluation import passed_over, plan_of
from coordinator.domain.plan import Plan
from coordinator.domain.risk import risk_run
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, Workspace
from coordinator.receipt import wording as receipt
from coordinator.receipt.history import History
from coordinator.receipt.summarising import summarise
from coordinator.wording.labels import STATUS, cancellation_cost
from coordinator.wording.needs import describe_need
from coordinator.wording.situation import booked, wrong
from coordinator.wording.terms import terms_now
from shared.models import Json
from shared.money import format_money
from shared.protocol.offers import Offer
from shared.times import format_day
from shared.tools.envelope import Envelope
from shared.words import capitalised, counted

Lines = Iterator[str]


def what_happened(history: History, call: str | None, answer: Envelope | None) -> Lines:
    if answer is None:
        return
    state, name = history.state, answer["data"].get("proposal_id")
    situation = Situation(state)
    match call:
        case "open_workspace":
            yield from (f"* {describe_need(state, need)}" for need in state.scenario.asked)
            yield from (f"* {rule.describe(state.scenario)}" for rule, _ in state.rules.values())
        case "set_need":
            yield f"* {describe_need(state, state.scenario.need(answer['data']['need']))}"
            yield from (f"  What is booked stays: {title}" for title in answer["data"].get("keeps", ()))
        case "get_workspace" | "list_conflicts":
            yield from _how_things_are(situation)
        case "create_proposal" | "propose_repair" | "propose_undo" | "modify_proposal":
            yield from _proposal(situation, state.proposal(name))
        case "simulate_proposal":
            yield from _simulation(situation, state.proposal(name))
        case "compare_proposals":
            for each in (None, *state.proposals.values()):
                yield f"* {f'Proposal {each.id}' if each else 'Doing nothing'}: {_figures(situation, each)}"
                yield f"  {_verdict(situation.checks_of(each))}"
        case "request_approval":
            yield f"The offers of proposal {name} are held for you."
        case "commit_proposal":
            yield from _commit(situation)
        case "get_receipt":
            yield from _receipt(history)
        case _:
            yield answer["summary"]


def wares(answer: Envelope) -> Lines:
    for each in answer["data"]["providers"]:
        yield f"* {each.get('title', each['provider'])}: {each.get('sells') or each.get('why')}"


def _how_things_are(situation: Situation) -> Lines:
    if situation.booked:
        yield f"Booked: {booked(situation)}"
    if not situation.is_unplanned:
        yield _figures(situation, None)
    yield from [f"! {line}" for line in wrong(situation)] or ["Every check passes."]


def _proposal(situation: Situation, proposal: Proposal) -> Lines:
    state = situation.state
    yield f"Proposal {proposal.id}, “{proposal.title}”:"
    yield from _steps(state, plan_of(state, proposal.choices))
    yield _figures(situation, proposal)
    yield from _failures(situation.checks_of(proposal))
    for _, verdict in passed_over(state, proposal)[:3]:
        yield f"Why not “{verdict.offer.title}”? {capitalised(verdict.reasons[0])}."


def _steps(state: Workspace, plan: Plan) -> Lines:
    for step in plan.steps:
        offer, label = step.offer, state.label(step.need)
        if step.action == "cancel":
            yield f"- {label}: cancel {offer.title}"
            terms = list(cancellation_cost(step.fee, step.refund, offer.currency))
        else:
            yield f"+ {label}: {offer.title}" + (f", {_money(state, offer.price)}" if offer.price else "")
            terms = [terms_now(state, offer)] if offer.has_cancellation_terms else []
        yield "  " + " · ".join([*_where(state, offer), *terms])


def _where(state: Workspace, offer: Offer) -> list[str]:
    many = f"for {offer.quantity}" if offer.quantity > 1 else ""
    return list(
        filter(None, [state.providers[offer.provider].title, many, offer.when(state.scenario.timezone)])
    )


def _figures(situation: Situation, proposal: Proposal | None) -> str:
    measures = situation.measures(proposal)
    parts = [f"{_money(situation.state, measures.total)} in all"]
    if measures.finish:
        parts.append(f"done by {format_day(measures.finish)} {measures.finish.year}")
    if measures.peak_load is not None:
        parts.append(f"the busiest person at {measures.peak_load}%")
    return ", ".join(parts) + "."


def _failures(checks: Sequence[Check]) -> list[str]:
    return [f"! {check.message}" for check in checks if not check.ok]


def _verdict(checks: Sequence[Check]) -> str:
    broken = [f"“{check.label}”" for check in checks if not check.ok]
    return f"It breaks {' and '.join(broken)}." if broken else "It keeps every rule."


def _simulation(situation: Situation, proposal: Proposal) -> Lines:
    if failures := _failures(situation.checks_of(proposal)):
        yield from failures
        return
    risk = risk_run(situation.problem, proposal.choices)
    yield f"Proposal {proposal.id} keeps every rule as planned. In {risk.runs} runs with overruns:"
    shaky = [f"* “{each.label}” holds in {each.percent}%." for each in risk.chances if each.percent < 100]
    yield from shaky or ["* Every rule holds every time."]


def approval_lines(state: Workspace) -> Lines:
    assert state.run and state.pending
    plan = state.run.plan
    yield from _steps(state, plan)
    told = {
        (state.providers[step.offer.provider].title, *step.details.values()): None
        for step in plan.confirms
        if step.details
    }
    yield from (f"{who} is told: {', '.join(values)}." for who, *values in told)
    yield f"{counted(len(plan.steps), 'step')}, and {_money(state, plan.total)} for the whole plan."
    yield f"Fingerprint {state.pending.fingerprint[:12]}: any change makes your approval void."


def _commit(situation: Situation) -> Lines:
    for each in sorted(situation.steps, key=lambda each: not each.is_done):
        label, status = situation.state.label(each.step.need), STATUS[each.status].label.lower()
        code = situation.confirmation_of(each.step.need, each.step.offer)
        note = f"Confirmation {code}" if code and each.is_done else each.note
        yield f"{'*' if each.is_done else '!'} {label}: {status}. {note}".strip()


def _receipt(history: History) -> Lines:
    summary = summarise(history)
    yield summary.headline
    for item in summary.itinerary:
        yield f"* {item.label}: {item.title}, {_money(history.state, item.price)} ({receipt.tag(item).label})"
    for row in receipt.setback_rows(summary):
        yield f"! {row['failure']} {row['recovery']}"
    yield " · ".join(f"{name} {amount}" for name, amount in receipt.total_rows(summary).items())


def ledger_lines(state: Workspace, provider: str, ledger: Sequence[Json]) -> Lines:
    ours = (*state.reservations.values(), *state.past_reservations.values())
    titles = {each.ref: f"{state.label(each.need)}: {each.offer.title}" for each in ours}
    for row in ledger:
        title = titles.get(row["ref"], row["offer"])
        yield f"* {state.providers[provider].title}, {row['status']}. {title}"


def _money(state: Workspace, minor: int) -> str:
    return format_money(minor, state.scenario.currency)
