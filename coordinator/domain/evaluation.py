"""Reads a workspace as a planning problem, and a set of choices as a plan with checks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from coordinator.domain.cancellation import Cancellation, cancellation_at
from coordinator.domain.checks import Check, Verdict, check_plan, why_not
from coordinator.domain.conditions import Choices
from coordinator.domain.details import details_for
from coordinator.domain.ordering import in_waves
from coordinator.domain.plan import Basis, Plan, Step
from coordinator.domain.problem import Problem
from coordinator.domain.reservation import FELL_THROUGH, Reservation
from coordinator.domain.scenario import Need, Scenario
from coordinator.domain.workspace import Proposal, Workspace, intents_of
from shared.protocol.offers import Listing, Offer

EXPLAINED_NEEDS = 3


def with_own_reservations(state: Workspace, need: str, listed: Iterable[Listing]) -> tuple[Listing, ...]:
    """What this workspace holds or has booked counts as available to it, on the terms that it got."""
    ours = [each for each in state.reservations.values() if each.status != "releasing" and state.fits(each)]
    terms = {(listing.terms.key, listing.terms.quantity): listing.terms for listing in listed}
    units = Counter({listing.terms.key: listing.available for listing in listed})
    reserved: Counter[tuple[str, str]] = Counter()
    for each in ours:
        reserved[each.offer.key] += each.offer.quantity
        units[each.offer.key] += each.offer.quantity if each.is_booked and not each.by_hand else 0
    # The provider counts our holds as free itself, but may miss one that is in mid-flight.
    units |= reserved
    terms |= {(each.offer.key, each.offer.quantity): each.offer for each in ours if each.need == need}
    in_order = sorted(
        terms.values(), key=lambda offer: (offer.start is None, offer.start, offer.key, offer.quantity)
    )
    return tuple(Listing(terms=offer, available=units[offer.key]) for offer in in_order)


def problem_of(state: Workspace) -> Problem:
    scenario = _with_empty_places(state.scenario)
    # A sheet or a list goes on showing what the person has found cannot be had.
    past = state.past_reservations.values()
    lost = [each.offer for each in past if each.failure and each.failure.code == FELL_THROUGH]
    offers = {
        need.id: [
            each.terms
            for each in state.listings.get(need.id, ())
            if not (state.has_started(each.terms) or each.terms in lost)
        ]
        for need in scenario.needs
    }
    unknown = unknown_choices(state)
    booked = unknown | {need: booking.offer for need, booking in state.bookings.items()}
    for need, offer in booked.items():
        if offer not in offers[need]:
            offers[need] = [offer, *(other for other in offers[need] if other.key != offer.key)]
    listings = (listing for listed in state.listings.values() for listing in listed)
    return Problem(
        scenario=scenario,
        rules=[authored.rule for authored in state.rules.values()],
        offers=offers,
        stock={each.terms.key: each.available for each in listings if not each.terms.standing},
        resources=state.resources,
        locks=_pins(state),
        booked=booked,
        surplus=[(each.need, each.offer) for each in state.surplus],
        fees_paid=state.fees_paid,
        unread=state.unread,
        held=[each.offer for each in state.reservations.values() if each.status == "held"],
        left_out=left_out(state),
        cancellations=[
            (each.offer, applies)
            for each in state.reservations.values()
            if (applies := _moved_on(state, each.offer))
        ],
        unknown=frozenset(unknown),
    )


def _with_empty_places(scenario: Scenario) -> Scenario:
    """A rule that names a removed need stays as it was written, and finds that need left out."""
    if not scenario.removed:
        return scenario
    empty = (Need(id=need.id, label=scenario.label(need.id), optional=True) for need in scenario.removed)
    return scenario.model_copy(update={"needs": (*scenario.needs, *empty), "removed": ()})


def left_out(state: Workspace) -> frozenset[str]:
    """The required needs that the person has chosen to go without."""
    unwanted = {need for need, intent in state.intents.items() if intent.offer is None}
    if unwanted:
        unwanted -= standing_choices(state).keys() | {need for need, pin in _pins(state).items() if pin}
    return frozenset(need.id for need in state.scenario.needs if need.id in unwanted and not need.optional)


def standing_choices(state: Workspace) -> dict[str, Offer]:
    return {
        need: each.terms for need, listed in state.listings.items() for each in listed if each.terms.standing
    }


def unknown_choices(state: Workspace) -> dict[str, Offer]:
    """What may be booked. A plan has to leave room for it, and leave it alone."""
    return {each.need: each.offer for each in state.doubts if state.fits(each)}


def current_choices(state: Workspace) -> dict[str, Offer]:
    """How things are: each need's booking, what may be its booking, or else its standing arrangement."""
    booked = {need: booking.offer for need, booking in state.bookings.items()}
    return standing_choices(state) | unknown_choices(state) | booked


def starting_point(state: Workspace) -> dict[str, Offer]:
    """Before anything is committed, open needs take their lock or their cheapest offer, rules unseen."""
    choices, pins = current_choices(state), _pins(state)
    for need in () if state.has_committed or state.is_committing else state.scenario.needs:
        is_open = not (need.id in choices or need.optional or need.id in state.intents)
        listed = state.listings.get(need.id, ())
        if need.id in pins:
            listed = tuple(each for each in listed if each.terms.key == pins[need.id])
        if is_open and listed:
            parts = (part.id for part in need.with_parts())
            choices |= zip(
                parts, _cheapest(listed, need.query.quantity if need.split else None), strict=False
            )
    return choices


def _cheapest(listed: Iterable[Listing], split: int | None) -> Iterator[Offer]:
    """The cheapest offer or, to make up a `split` quantity, as much as can be had of each in turn."""
    offers = [each.terms for each in listed]
    if split is None:
        yield min(offers, key=lambda offer: offer.price)
        return
    while offers := [offer for offer in offers if offer.quantity <= split]:
        yield (best := min(offers, key=lambda offer: (offer.price / offer.quantity, -offer.quantity)))
        split -= best.quantity
        offers = [offer for offer in offers if offer.key != best.key]


def basis_of(state: Workspace, choices: Choices) -> Basis:
    used = {name for offer in choices.values() for name in (*offer.loads, *offer.supplies)}
    return Basis(
        rules=tuple(state.rules[rule_id].rule for rule_id in sorted(state.rules)),
        locks=_pins(state),
        facts=tuple(state.resources[name] for name in sorted(used & state.resources.keys())),
        needs=tuple(need.without_details() for need in state.scenario.needs),
    )


def plan_of(state: Workspace, choices: Choices) -> Plan:
    """The steps from what is booked to `choices`."""
    keeps = {need: offer for need, offer in choices.items() if offer.standing}
    cancels, bookings, stranded = [], state.bookings, state.stranded
    lost = 0
    for each in sorted(state.reservations.values(), key=lambda e: bookings.get(e.need) is not e):
        is_chosen = state.fits(each) and each.need not in keeps and choices.get(each.need) == each.offer
        if each.status == "booked" and is_chosen:
            keeps[each.need] = each.offer
        elif each.status == "booked" and each in stranded:
            lost += each.offer.price
        elif each.status == "booked":
            cancels.append(_cancel(state, each))
    settled = keeps.keys() | {each.need for each in state.doubts}
    confirms = [
        Step(
            action="confirm",
            need=need.id,
            offer=offer,
            details=details_for(state, need.id, offer.provider),
            applies=_moved_on(state, offer),
            guarantee=pinned.guarantee if (pinned := state.providers.get(offer.provider)) else "held",
        )
        for need in state.scenario.needs
        if need.id not in settled and (offer := choices.get(need.id))
    ]
    paid = state.scenario.already_spent + state.fees_paid + lost + sum(step.fee for step in cancels)
    return Plan(
        workspace=state.id,
        basis=basis_of(state, choices),
        keeps=keeps,
        steps=in_waves(state.scenario, confirms, sorted(cancels, key=lambda step: step.booking or 0)),
        total=paid + sum(offer.price for offer in choices.values()),
        currency=state.scenario.currency,
    )


def _cancel(state: Workspace, booking: Reservation) -> Step:
    offer = booking.offer
    applies = _moved_on(state, offer)
    fee = (applies or cancellation_at(offer)).loss(offer)
    return Step(
        action="cancel", need=booking.need, offer=offer, fee=fee, booking=booking.number, applies=applies
    )


def _moved_on(state: Workspace, offer: Offer) -> Cancellation | None:
    """What cancelling costs now, unless that is still what it cost at first."""
    now, first = state.cancellation(offer), cancellation_at(offer)
    return None if now is first or now == first else now


def checks_of(state: Workspace, proposal: Proposal, problem: Problem | None = None) -> list[Check]:
    """Measured against the workspace as it is now; the proposal itself is never rewritten."""
    problem, plan = problem or problem_of(state), plan_of(state, proposal.choices)
    if proposal.kind == "undo":
        checks = _checks_of_undo(state, problem, plan)
    else:
        checks = check_plan(problem, proposal.choices)
    if final := [step.need for step in plan.steps if step.action == "cancel" and step.cancellation.final]:
        message = f"{', '.join(map(state.label, final))} is booked on terms that cannot be cancelled."
        label = "Final bookings stay"
        checks.append(
            Check(id="final", kind="final", label=label, ok=False, message=message, needs=tuple(final))
        )
    return checks + _checks_of_doubts(state, proposal.choices, plan)


def _checks_of_doubts(state: Workspace, choices: Choices, plan: Plan) -> list[Check]:
    if not (doubts := state.doubts):
        return []
    current, unknown = current_choices(state), {each.need for each in doubts}
    touched = [
        e.need for e in doubts if e.need in choices and choices[e.need] not in (e.offer, current.get(e.need))
    ]
    touched += [
        need for step in plan.confirms for need in state.scenario.need(step.need).after if need in unknown
    ]
    needs = tuple(dict.fromkeys(touched))
    names = ", ".join(map(state.label, needs))
    message = f"The outcome for {names} is unknown, so nothing may replace or follow it."
    label = "Unknown steps are left alone"
    return (
        [Check(id="unknown", kind="unknown", label=label, ok=False, message=message, needs=needs)]
        if needs
        else []
    )


def passed_over(state: Workspace, proposal: Proposal) -> list[tuple[str, Verdict]]:
    """For a repair: by need, the other offers for what it books, where a rule stood against them."""
    if proposal.kind not in ("repair", "replacement"):
        return []
    problem, redone = problem_of(state), plan_of(state, proposal.choices).confirms[:EXPLAINED_NEEDS]
    return [
        (step.need, each)
        for step in redone
        for each in why_not(problem, proposal.choices, step.need)
        if each.rule_ids and not each.chosen
    ]


def _checks_of_undo(state: Workspace, problem: Problem, plan: Plan) -> list[Check]:
    intents = intents_of(state, plan, "undo")
    given_up = {need for need, intent in intents.items() if intent.offer is None} - plan.choices.keys()
    checks = check_plan(replace(problem, left_out=problem.left_out | given_up), plan.choices)
    if plan.confirms:  # What it meant to keep has gone meanwhile, so it is no mere undo any more.
        return checks
    # Only the person's locks can stand in the way of walking away.
    return [each if each.kind == "lock" else each.model_copy(update={"soft": True}) for each in checks]


def _pins(state: Workspace) -> dict[str, tuple[str, str] | None]:
    return {
        need: (lock.value[0], lock.value[1]) if lock.value else None for need, lock in state.locks.items()
    }
