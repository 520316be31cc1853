"""Offers that a file lists. There may be many thousands, so each costs only as much as it has fields."""

from collections.abc import Iterable

from coordinator.domain.scenario import LISTED
from coordinator.scenario_file.setting import Setting, interpret
from coordinator.scenario_file.shape import WrittenFee, WrittenOffer, filled_in
from shared.models import Json
from shared.protocol.offers import Offer
from shared.written.mistakes import Mistake, build, inside, quoted


def resolve_offers(written: Iterable[WrittenOffer], setting: Setting) -> tuple[Offer, ...]:
    offers = []
    for offer in written:
        try:  # Not `inside`, which would cost as much as the offer.
            offers.append(resolve_offer(offer, setting))
        except Mistake as mistake:
            raise mistake.within(f"offers[{offer['id']}]") from None
    return tuple(offers)


def resolve_offer(written: WrittenOffer, setting: Setting) -> Offer:
    fields = filled_in(written)
    if "currency" in fields and fields["currency"].strip().upper() != setting.currency:
        cause = f"{quoted(fields['currency'])} is not {setting.currency}, the scenario's currency"
        fix = f"Convert the price to {setting.currency}; currencies cannot be mixed."
        raise Mistake(cause, fix, "currency")
    at_start = setting.in_zone(fields["zone"]) if "zone" in fields else setting
    at_end = setting.in_zone(fields["end_zone"]) if "end_zone" in fields else at_start
    interpret(
        fields,
        price=setting.money,
        cancel_fee=setting.money,
        start=at_start.moment,
        end=at_end.moment,
        final_from=at_start.earliest,
    )
    if "cancel_fees" in fields:
        fields["cancel_fees"] = [_fee(step, n, at_start) for n, step in enumerate(fields["cancel_fees"], 1)]
    if "tags" in fields:
        fields["tags"] = {tag: values for tag, values in fields["tags"].items() if values}
    fields["currency"] = setting.currency
    fields.setdefault("provider", LISTED)
    fields.setdefault("title", fields["id"])
    return build(Offer, fields)


def _fee(step: WrittenFee, number: int, setting: Setting) -> Json:
    with inside(f"cancel_fees[#{number}]"):
        return interpret(
            {"from": step.since, "fee": step.fee}, fee=setting.money, **{"from": setting.earliest}
        )
