"""A title for each of several plans, saying how it differs from the best."""

from zoneinfo import ZoneInfo

from coordinator.domain.conditions import Choices
from coordinator.domain.measures import attribute_sum, measure
from coordinator.domain.problem import Problem
from coordinator.domain.scenario import Policy
from coordinator.domain.traits import tag_values
from coordinator.domain.workspace import Workspace
from coordinator.planner import Alternative, Difference
from shared.money import format_money
from shared.times import format_day, format_moment
from shared.words import counted, listed


def plan_title(state: Workspace, problem: Problem, policy: Policy, plan: Alternative, best: Choices) -> str:
    how, choices = plan.difference, plan.solution.choices
    if how is None:
        return policy.label
    return (_one_need(state, how, choices) if how.need else _whole_plan(problem, how, choices, best))[:100]


def _whole_plan(problem: Problem, how: Difference, choices: Choices, best: Choices) -> str:
    ours, theirs, currency = measure(problem, choices), measure(problem, best), problem.scenario.currency
    match how.kind:
        case "policy":
            return how.name
        case "cost":
            return f"{format_money(theirs.total - ours.total, currency)} cheaper"
        case "finish" if ours.finish and theirs.finish:
            return f"Done {counted((theirs.finish - ours.finish).days, 'day')} sooner"
        case "finish":
            return "Done sooner"
        case "loss":
            loss, before = (sum(map(problem.loss_on_giving_up, plan.values())) for plan in (choices, best))
            return (
                f"{format_money(before - loss, currency)} less to lose by cancelling"
                if loss
                else "Free to cancel"
            )
    value, other = (attribute_sum(problem, plan, how.name) for plan in (choices, best))
    words = f"{'Higher' if how.kind == 'most' else 'Lower'} {how.name.replace('_', ' ')}"
    if value is None or other is None:
        return words
    is_telling = value > other if how.kind == "most" else value < other
    return f"{words}: {value:,} against {other:,}" if is_telling else words


def _one_need(state: Workspace, how: Difference, choices: Choices) -> str:
    label, offer, zone = state.label(how.need), choices[how.need], state.scenario.timezone
    match how.kind:
        case "day" if offer.start:
            return f"{label} on {format_day(offer.start.astimezone(ZoneInfo(offer.zone or zone)).date())}"
        case "hour" if offer.start:
            return f"{label} on {format_moment(offer.start, offer.zone or zone)}"
        case "provider":
            known = state.providers.get(offer.provider)
            return f"{label} from {known.title if known else offer.provider}"
        case "tag":
            values = listed(list(tag_values(offer, how.name).values()), 3)
            return f"Another {how.name.replace('_', ' ')} for {label}: {values}"
    return f"{label}: {offer.title}"
