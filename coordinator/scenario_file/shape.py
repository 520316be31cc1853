"""The shape of a scenario file, before its amounts and times are read. The JSON Schema comes from here."""

from collections import ChainMap, defaultdict
from collections.abc import Mapping
from typing import Annotated, Any, Required

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, WithJsonSchema, with_config
from typing_extensions import TypedDict

from coordinator.domain.constraining import MAX_RULES
from coordinator.domain.rules import KINDS
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.scenario import MAX_NEEDS, Policy, StoryStep
from coordinator.scenario_file.spellings import SYNTAX
from shared.models import Id, Json, Label, Model, Text
from shared.protocol.messages import Details
from shared.protocol.offers import Amounts, Place, Resource
from shared.times import Zone

MAX_OFFERS_PER_NEED = 2_000

Amount = Annotated[Any, WithJsonSchema({"type": ["string", "number"]})]
Spelt = Annotated[Any, WithJsonSchema({"type": "string"})]
"""A date or a time: text, or one of TOML's own types."""


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a whole number")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Names = Annotated[
    list[Id], Field(max_length=MAX_NEEDS), BeforeValidator(lambda n: [n] if isinstance(n, str) else n)
]


WrittenDetails = Annotated[
    Details, WithJsonSchema({"type": "object", "additionalProperties": {"type": "string"}})
]
Words = Annotated[
    list[Label],
    BeforeValidator(lambda words: words if isinstance(words, list) else [words]),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}}),
]
Tags = dict[Id, Words]
# A model's placeholder has no name and lies at 0, 0.
WrittenPlace = Annotated[
    Place | None, BeforeValidator(lambda p: None if isinstance(p, dict) and not any(p.values()) else p)
]


def _compact(schema: Json) -> None:
    """Agents pay for every token of a tool's schema, and null only means "not given"."""
    schema.pop("title", None)
    for field in schema["properties"].values():
        field.update(field.pop("anyOf", [{}])[0])
        field.pop("title", None)
        if not field.get("default"):
            field.pop("default", None)


def filled_in(fields: Mapping[str, Any]) -> Json:
    """A form sends a blank for a field that was not."""
    return {name: value for name, value in fields.items() if value is not None and value != ""}


class Written(Model):
    model_config = ConfigDict(json_schema_extra=_compact, coerce_numbers_to_str=True)

    def given(self) -> Json:
        written, values = self.model_fields_set, vars(self) | (self.model_extra or {})
        return filled_in({name: value for name, value in values.items() if name in written})


def _with_rule_fields(schema: Json) -> None:
    """One flat object serves every kind; each field's description says which kinds take it."""
    _compact(schema)
    uses: dict[str, dict[RuleField, list[str]]] = defaultdict(lambda: defaultdict(list))
    for kind, rule in KINDS.items():
        for name, how in rule.written_fields().items():
            uses[name][how].append(kind)
    for name, kinds_by_use in uses.items():
        description = " ".join(_field_use(how, kinds) for how, kinds in kinds_by_use.items())
        schemas = [SYNTAX[how.spelling].schema for how in kinds_by_use]
        types = list(dict.fromkeys(each for one in schemas for each in _as_list(one["type"])))
        merged = dict(ChainMap(*schemas)) | {"type": types if types[1:] else types[0]}
        schema["properties"][name] = merged | {"description": description}
    schema["properties"]["kind"]["enum"] = list(KINDS)
    schema["additionalProperties"] = False


def _as_list(types: str | list[str]) -> list[str]:
    return [types] if isinstance(types, str) else types


def _field_use(how: RuleField, kinds: list[str]) -> str:
    example = f', such as "{how.example}"' if how.example else ""
    others = [kind for kind in KINDS if kind not in kinds]
    which = ", ".join(kinds) if len(kinds) <= len(others) else f"All but {', '.join(others)}"
    return (f"{which}: " if others else "") + f"{how.label}{example}."


class WrittenRule(Written):
    # The class of its kind checks the other fields.
    model_config = ConfigDict(extra="allow", json_schema_extra=_with_rule_fields)

    id: Id
    kind: str


class WrittenFee(Written):
    since: Spelt = Field(alias="from")
    fee: Amount


# A model would fill in some twenty defaults for each of thousands of offers, only for `Offer` to do it again.
@with_config(Written.model_config)
class WrittenOffer(TypedDict, total=False):
    id: Required[Id]
    price: Required[Annotated[Amount, Field(description="For the whole quantity.")]]
    provider: Id | None
    title: Label | None
    detail: Text
    currency: Annotated[str | None, Field(description="Must be the scenario's.")]
    quantity: Annotated[Whole, Field(json_schema_extra={"default": 1})]
    start: Spelt
    end: Spelt
    zone: Annotated[Zone | None, Field(description="Where it starts, if not in the scenario's zone.")]
    end_zone: Annotated[Zone | None, Field(description="Where it ends, if not where it starts.")]
    final: Annotated[bool, Field(description="A booking cannot be cancelled.")]
    cancel_fee: Amount
    standing: Annotated[bool, Field(description="How things are with no booking.")]
    loads: Annotated[Amounts, Field(description="Work put on each resource.")]
    supplies: Annotated[Amounts, Field(description="Capacity added to each resource.")]
    skill: Id | None
    attributes: Annotated[dict[Id, Whole], Field(description="Whole numbers for limits and objectives.")]
    tags: Annotated[Tags, Field(description="Facts in words, one or a list each, such as a cuisine.")]
    place: WrittenPlace
    end_place: Annotated[WrittenPlace, Field(description="Where it ends, if elsewhere.")]
    cancel_fees: Annotated[
        list[WrittenFee], Field(max_length=20, description="Fees that rise as time passes.")
    ]
    final_from: Annotated[Spelt, Field(description="From then on it cannot be cancelled.")]


class WrittenQuery(Written):
    item: Id | None = Field(None, description="One of the provider's items. Default: any.")
    earliest: Spelt = Field(None, description='Starts no sooner: "2027-03-05", "2027-03-05 14:00" or "+7d".')
    latest: Spelt = Field(
        None,
        description="Ends no later. A date alone means the end of that day. For an overnight flight give the "
        "day it lands, and keep it to the day it departs with a daily_window rule's weekdays.",
    )
    quantity: Whole = Field(1, description="How many units, such as seats, tickets or rooms.")


class WrittenArranged(Written):
    title: Label | None = None
    start: Spelt = Field(None, description='Such as "2027-03-05 14:00".')
    end: Spelt = None
    zone: Zone | None = Field(None, description="Where it starts, if not in the scenario's zone.")
    end_zone: Zone | None = Field(None, description="Where it ends, if not where it starts.")
    price: Amount = Field(None, description="Only if it should count towards the total and the budget.")
    place: WrittenPlace = None
    end_place: WrittenPlace = None
    tags: Tags = Field({})


class WrittenNeed(Written):
    id: Id
    label: Label | None = None
    optional: bool = False
    provider: Annotated[Names, WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}})] = (
        Field([], description="One provider, or several that compete.")
    )
    query: WrittenQuery = WrittenQuery()
    after: Annotated[Names, WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}})] = (
        Field([], description="Needs that must be booked before this one is tried.")
    )
    split: bool = Field(False, description="The quantity may be spread over several offers, such as hotels.")
    arranged: WrittenArranged | None = Field(
        None, description="In place of a provider: it is settled already, and only rules refer to it."
    )
    details: WrittenDetails = Field(
        {}, description="Those that differ from the top-level ones for this need."
    )
    offers: list[WrittenOffer] | None = Field(None, max_length=MAX_OFFERS_PER_NEED, fail_fast=True)


class WrittenResource(Resource):
    label: Label = ""


class WrittenPolicy(Policy):
    label: Label = ""
    objectives: tuple[str, ...] = Field(
        min_length=1,
        max_length=10,
        description="cost, changes, peak_load, finish, attribute:NAME (least) or most:NAME.",
    )


class WrittenStep(StoryStep):
    arguments: dict[str, JsonValue] = Field({})


class WrittenScenario(Written):
    """A Planpact scenario: needs to settle, and rules that the whole plan must keep."""

    schema_address: str | None = Field(None, alias="$schema")
    title: Label = Field(min_length=1)
    description: Text = ""
    currency: str = Field(description="An ISO 4217 code, such as INR.")
    timezone: Zone = Field(description="An IANA name, such as Asia/Kolkata.")
    today: Spelt = Field(None, description="What relative dates count from; the real date if left out.")
    already_spent: Amount = Field(None, description="Counts towards the total and the budget.")
    facts_from: Names = Field([], description="Providers whose resources the rules rely on.")
    details: WrittenDetails = Field(
        {}, description="Whom it is for: name, email, phone, address, and what providers ask."
    )
    needs: list[WrittenNeed] = Field(min_length=1, max_length=MAX_NEEDS, fail_fast=True)
    rules: list[WrittenRule] = Field([], max_length=MAX_RULES, fail_fast=True)
    resources: list[WrittenResource] = Field([], max_length=1_000, fail_fast=True)
    policies: list[WrittenPolicy] = Field([], max_length=20, fail_fast=True)
    story: list[WrittenStep] = Field([], max_length=100, fail_fast=True)


def json_schema() -> Json:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Planpact scenario"}
    return dialect | WrittenScenario.model_json_schema()
