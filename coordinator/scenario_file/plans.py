"""A plan as an agent writes it: a scenario file's shape and limits, with fewer things that must be said."""

import json
from contextlib import suppress
from datetime import date
from pathlib import PurePath
from typing import Annotated

from pydantic import Field, WithJsonSchema

from coordinator.scenario_file.needs import resolve_query
from coordinator.scenario_file.reader import ScenarioFile, resolve_scenario
from coordinator.scenario_file.setting import Setting
from coordinator.scenario_file.shape import Written, WrittenNeed, WrittenScenario
from coordinator.scenario_file.syntax import parse
from shared.models import Json, Label
from shared.protocol.offers import Query
from shared.times import Zone
from shared.tools.schemas import plain_schema
from shared.words import listed
from shared.written.mistakes import Mistake, build

# They are read as in a file, but few plans use them and every agent pays for the schema.
_UNLISTED = {"$schema", "description", "today", "facts_from", "resources", "policies", "story", "offers"}
_KEYWORDS = {"type", "enum", "description", "required", "minItems", "additionalProperties"}


class WrittenPlan(WrittenScenario):
    title: Label = Field("", description="A few words that the person will recognise.")
    currency: str = Field("", description="ISO 4217. Default: that of the providers.")
    timezone: Zone = Field(
        "", description="IANA name, in which times are read. Default: that of the providers."
    )


def parse_plan(raw: Json) -> WrittenPlan:
    try:
        plan = build(
            WrittenPlan, parse(json.dumps(raw, ensure_ascii=False).encode(errors="replace"), ".json")
        )
        if plan.story:
            raise Mistake(
                "only a file may have one, since it makes calls as the person", "Remove it.", "story"
            )
    except Mistake as mistake:
        raise mistake.refusal("invalid_input", "plan") from None
    return plan


def rough_queries(plan: WrittenPlan, today: date) -> list[tuple[str, Query]]:
    """What each provider will be asked, near enough to learn its currency and zone from the answer."""
    asked = []
    for need in plan.needs:
        query = Query(item=need.query.item)
        with suppress(Mistake):  # It is reported when the plan is read in earnest.
            query = resolve_query(need.query, Setting("", plan.timezone or "UTC", today))
        asked += [(name, query.model_copy(update={"quantity": 1})) for name in need.provider]
    return list(dict.fromkeys(asked))


def resolve_plan(plan: WrittenPlan) -> ScenarioFile:
    """Its currency and zone have been filled in."""
    title = plan.title or listed([need.label or need.id for need in plan.needs], 4)[:200]
    try:
        return resolve_scenario(plan.model_copy(update={"title": title}), PurePath("plan"))
    except Mistake as mistake:
        raise mistake.refusal("invalid_input", "plan") from None


def _for_agents(model: type[Written]) -> WithJsonSchema:
    """The reader checks the rest, and words its refusals better."""

    def compact(schema: Json) -> Json:
        kept = {word: value for word, value in schema.items() if word in _KEYWORDS and value is not False}
        if "items" in schema:
            kept["items"] = compact(schema["items"])
        if "properties" in schema:
            fields = schema["properties"].items()
            kept["properties"] = {name: compact(field) for name, field in fields if name not in _UNLISTED}
        return kept

    return WithJsonSchema(compact(plain_schema(model)))


PlanInput = Annotated[Json, _for_agents(WrittenPlan)]
NeedInput = Annotated[Json, _for_agents(WrittenNeed)]
