"""Scenario files: TOML or JSON as people write it, read into exact amounts and instants."""

from coordinator.scenario_file.needs import read_need
from coordinator.scenario_file.plans import (
    NeedInput,
    PlanInput,
    WrittenPlan,
    parse_plan,
    resolve_plan,
    rough_queries,
)
from coordinator.scenario_file.reader import ScenarioFile, listed_problem, read_scenario
from coordinator.scenario_file.rules import read_rule, write_rule
from coordinator.scenario_file.shape import WrittenDetails, WrittenRule, json_schema
from coordinator.scenario_file.writer import write_need, write_scenario
from coordinator.scenarios import MAX_BYTES, bundled

__all__ = [
    "MAX_BYTES",
    "NeedInput",
    "PlanInput",
    "ScenarioFile",
    "WrittenDetails",
    "WrittenPlan",
    "WrittenRule",
    "bundled",
    "json_schema",
    "listed_problem",
    "parse_plan",
    "read_need",
    "read_rule",
    "read_scenario",
    "resolve_plan",
    "rough_queries",
    "write_need",
    "write_rule",
    "write_scenario",
]
