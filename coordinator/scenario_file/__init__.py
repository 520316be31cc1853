"""Scenario files: TOML or JSON as people write it, read into exact amounts and instants."""

from pathlib import Path

from coordinator.scenario_file.reader import ScenarioFile, listed_problem, read_scenario
from coordinator.scenario_file.rules import read_rule, write_rule
from coordinator.scenario_file.shape import WrittenRule, json_schema
from coordinator.scenario_file.syntax import MAX_BYTES

__all__ = [
    "MAX_BYTES",
    "ScenarioFile",
    "WrittenRule",
    "bundled",
    "json_schema",
    "listed_problem",
    "read_rule",
    "read_scenario",
    "write_rule",
]


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted((Path(__file__).parents[1] / "scenarios").glob("*.toml"))}
