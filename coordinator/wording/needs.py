"""A need in words, and how the needs and rules behind a plan differ from those that the person last saw."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time
from zoneinfo import ZoneInfo

from coordinator.domain.conditions import Choices
from coordinator.domain.needs import in_the_way
from coordinator.domain.plan import Basis, Plan
from coordinator.domain.rules import Rule
from coordinator.domain.scenario import Need, Scenario
from coordinator.domain.workspace import Workspace
from coordinator.wording.labels import price_of
from shared.money import format_money
from shared.protocol.offers import Offer, Query
from shared.times import format_day
from shared.words import as_name, listed


def describe_need(state: Workspace, need: Need) -> str:
    """Never with its details."""
    scenario, query = state.scenario, need.query
    if need.arranged:
        return f"{need.label}: already arranged, {_offer(scenario, need.arranged)}"
    if not need.providers:
        return (
            f"{need.label}: by hand, one of {listed([f'“{each.title}”' for each in need.offers], style='or')}"
        )
    # An item that has the need's own id, as a project's tasks do, says nothing that its label does not.
    item = as_name(query.item) if query.item and query.item.partition("+")[0] != need.id else ""
    parts = [
        " ".join(filter(None, [item, "at", " or ".join(provider_titles(state, need))])),
        f"for {query.quantity}" if query.quantity > 1 else "",
        _dates(scenario, query),
        f"booked after {listed([scenario.label(each) for each in need.after])}" if need.after else "",
        "may be split across offers" if need.split else "",
        "optional" if need.optional else "",
    ]
    return f"{need.label}: {', '.join(filter(None, parts))}"


def provider_titles(state: Workspace, need: Need) -> list[str]:
    return [state.providers[name].title if name in state.providers else name for name in need.providers]


def _dates(scenario: Scenario, query: Query) -> str:
    """A bound that only stands for its whole day is given as that day."""

    def bound(moment: datetime | None, whole_day_at: time) -> str:
        if moment is None:
            return ""
        local = moment.astimezone(ZoneInfo(scenario.timezone))
        return format_day(local, scenario.today) if local.time() == whole_day_at else scenario.when(moment)

    first, last = bound(query.earliest, time.min), bound(query.latest, time(23, 59, 59))
    if first and first == last:
        return f"on {first}"
    return " ".join(filter(None, [first and f"from {first}", last and f"until {last}"]))


def removal_question(state: Workspace, need: Need, naming: Sequence[Rule]) -> str:
    parts = [f"Remove {need.label}?"]
    if any(part in state.bookings for part in state.scenario.family(need.id)):
        parts.append("It stays booked until you approve cancelling it. You see the fee first.")
    if naming:
        quoted = listed([f"“{rule.describe(state.scenario)}”" for rule in naming], 5)
        parts.append(f"These rules name it. They stay as written, and treat it as left out: {quoted}.")
    return " ".join(parts)


def stock_notes(state: Workspace, plan: Plan) -> list[str]:
    return [
        f"“{each.offer.title}” cannot be had for {state.scenario.need(each.need).query.quantity} while your "
        f"booking for {each.offer.quantity} stands, and that is cancelled last. To keep it and add the rest, "
        f"let {state.label(each.need)} be split. Undoing it first may also free enough."
        for each in in_the_way(state, plan)
    ]


def details_sent(state: Workspace, plan: Plan) -> list[str]:
    """What goes to whom. It quotes the details, so it is for the person's eyes alone."""
    return [
        f"{state.providers[step.offer.provider].title} is told, for {state.label(step.need)}: "
        + "; ".join(f"{name} “{value}”" for name, value in step.details.items())
        for step in plan.confirms
        if step.details
    ]


def changes_since_approval(state: Workspace, plan: Plan) -> list[str]:
    """Before a first approval: how the needs and rules differ from those that the workspace opened with."""
    old = state.approved_before
    if old is None:
        return [
            *_of_needs(state, state.opened_with, plan.basis),
            *_of_rules(state, state.opened_with, plan.basis),
        ]
    changes = [
        *_of_needs(state, old.basis, plan.basis),
        *_of_offers(state, old, plan),
        *_of_rules(state, old.basis, plan.basis),
    ]
    return changes or ["Nothing: the offers, the total and the rules are the same."]


def _of_needs(state: Workspace, old: Basis, new: Basis) -> Iterator[str]:
    before, after = ({need.id: need for need in basis.needs if not need.part_of} for basis in (old, new))
    for name in before | after:
        was, now = (describe_need(state, side[name]) if name in side else "" for side in (before, after))
        if before.get(name) == after.get(name):
            continue
        yield (
            f"Need changed: {was} → {now}"
            if was and now
            else f"Need {'added' if now else 'removed'}: {was or now}"
        )
        if was and not (now and after[name].providers and not after[name].optional):
            # The rule reads as before, so the person would not see that it now asks less.
            naming = (rule.describe(state.scenario) for rule in new.rules if name in rule.named_needs)
            yield from (f"This rule may now ask less than it did: {rule}" for rule in naming)


def changed_offers(state: Workspace, before: Choices, after: Choices) -> Iterator[str]:
    for need in {**before, **after}:
        if before.get(need) != after.get(need):
            was, now = (_offer(state.scenario, side.get(need)) for side in (before, after))
            yield f"{state.label(need)}: {was} → {now}"


def _of_offers(state: Workspace, old: Plan, new: Plan) -> Iterator[str]:
    yield from changed_offers(state, old.choices, new.choices)
    if old.total != new.total:
        yield f"Total: {format_money(old.total, old.currency)} → {format_money(new.total, new.currency)}"
    told = {step.need: step.details for step in old.confirms}
    if retold := [step.need for step in new.confirms if told.get(step.need, step.details) != step.details]:
        yield f"The details for {listed([state.label(need) for need in retold])} have changed"


def _of_rules(state: Workspace, old: Basis, new: Basis) -> Iterator[str]:
    for verb, one, other in (("dropped", old, new), ("added", new, old)):
        others = {rule.id: rule for rule in other.rules}
        yield from (f"Rule {verb}: {r.describe(state.scenario)}" for r in one.rules if others.get(r.id) != r)
        locks = (need for need, pin in one.locks.items() if (need, pin) not in other.locks.items())
        yield from (f"Lock {verb}: {state.label(need)}" for need in locks)
    known = {fact.id: fact for fact in old.facts}
    moved = (fact for fact in new.facts if known.get(fact.id, fact) != fact)
    yield from (f"What {fact.label} can take on has changed" for fact in moved)


def _offer(scenario: Scenario, offer: Offer | None) -> str:
    if offer is None:
        return "nothing"
    parts = [
        offer.title,
        f"for {offer.quantity}" if offer.quantity > 1 else "",
        offer.when(scenario.timezone),
    ]
    return ", ".join(filter(None, [*parts, price_of(offer)]))
