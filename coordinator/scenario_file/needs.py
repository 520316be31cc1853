"""Needs as written, with their queries."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import cast

from coordinator.domain.scenario import MAX_SPLIT_NEEDS, MAX_SPLIT_QUANTITY, Need, Scenario
from coordinator.scenario_file.offers import resolve_offer, resolve_offers
from coordinator.scenario_file.setting import Setting, interpret
from coordinator.scenario_file.shape import WrittenNeed, WrittenOffer, WrittenQuery
from shared.models import Json
from shared.protocol.offers import Query
from shared.written.mistakes import Mistake, build, inside, quoted, require_known, require_unique


def read_need(written: Json, scenario: Scenario) -> Need:
    """For a workspace, in which every need is booked or already arranged."""
    try:
        with inside("need"):
            need = resolve_need(build(WrittenNeed, written), Setting.of(scenario))
            with_parts({each.id: each for each in (*scenario.asked, need)}.values())
            if not (need.providers or need.arranged):
                raise Mistake("nobody can book listed offers", "Name a provider in their place.", "offers")
        require_bookable_order(scenario.with_need(need).needs)
    except Mistake as mistake:
        raise mistake.refusal("invalid_input") from None
    return need


def require_bookable_order(needs: Sequence[Need]) -> None:
    ids = [need.id for need in needs]
    for need in filter(lambda each: each.after, needs):
        require_known(need.after, ids, "need", f"needs[{need.id}].after")
    try:
        TopologicalSorter({need.id: need.after for need in needs}).prepare()
    except CycleError as error:
        ring = error.args[1]
        cause = f"these needs wait for each other: {' after '.join(reversed(ring))}"
        raise Mistake(cause, "Take one of them out of an `after`.", f"needs[{ring[0]}].after") from None


def filled(details: dict[str, str]) -> dict[str, str]:
    return {name: value.strip() for name, value in details.items() if value.strip()}


def resolve_need(written: WrittenNeed, setting: Setting) -> Need:
    if written.arranged:
        return _arranged(written, written.arranged.given(), setting)
    if bool(written.provider) == (written.offers is not None):
        cause = "has both a provider and offers" if written.provider else "has neither a provider nor offers"
        raise Mistake(
            cause,
            "Name a provider, or list offers to book by hand. If it is settled, give `arranged`.",
        )
    if written.query.given() and not written.provider:
        raise Mistake("has no provider to go to", "Remove it, or name a provider.", "query")
    require_unique([offer["id"] for offer in written.offers or ()], "offers")
    offers = resolve_offers(written.offers or (), setting)
    if sum(offer.standing for offer in offers) > 1:
        raise Mistake("more than one is standing", "Mark only how things are now as standing.", "offers")
    with inside("query"):
        query = resolve_query(written.query, setting)
    if written.split:
        _require_splittable(written)
    return Need(
        id=written.id,
        label=written.label or written.id,
        split=written.split,
        providers=tuple(dict.fromkeys(written.provider)),
        query=query,
        optional=written.optional,
        offers=offers,
        after=tuple(dict.fromkeys(written.after)),
        details=filled(written.details),
    )


def with_parts(needs: Iterable[Need]) -> tuple[Need, ...]:
    asked = list(needs)
    if sum(need.split for need in asked) > MAX_SPLIT_NEEDS:
        raise Mistake(f"more than {MAX_SPLIT_NEEDS} needs are split", "Split only those that must be.")
    expanded = tuple(part for need in asked for part in need.with_parts())
    if taken := {need.id for need in asked} & {need.id for need in expanded if need.part_of}:
        raise Mistake(f"{quoted(min(taken))} is the id of a split need's part", "Choose another id.")
    return expanded


def _require_splittable(written: WrittenNeed) -> None:
    if not written.provider:
        raise Mistake("is for needs that a provider books", "Remove it, or name a provider.", "split")
    if written.query.quantity > MAX_SPLIT_QUANTITY:
        raise Mistake(
            f"takes a quantity of at most {MAX_SPLIT_QUANTITY}", "Write it as several needs.", "split"
        )
    if len(written.id) > 70:
        raise Mistake("is too long for its parts to be named after it", "Use up to 70 characters.", "id")


def _arranged(written: WrittenNeed, terms: Json, setting: Setting) -> Need:
    if others := [
        name for name, value in written.given().items() if value and name not in ("id", "label", "arranged")
    ]:
        raise Mistake("does not go with `arranged`, which books nothing", "Remove one of the two.", others[0])
    label = written.label or written.id
    with inside("arranged"):
        offer = cast(WrittenOffer, {"id": written.id, "title": label, "price": 0, "standing": True, **terms})
        return Need(id=written.id, label=label, offers=(resolve_offer(offer, setting),))


def resolve_query(written: WrittenQuery, setting: Setting) -> Query:
    query = build(Query, interpret(written.given(), earliest=setting.earliest, latest=setting.latest))
    if query.earliest and query.latest and query.latest < query.earliest:
        raise Mistake("is before the start of the search", "Swap the two.", "latest")
    return query
