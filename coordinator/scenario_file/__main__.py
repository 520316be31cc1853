"""Prints the JSON Schema that is published as docs/scenario.schema.json."""

import json

from coordinator.scenario_file import json_schema

if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
