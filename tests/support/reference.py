"""Writes docs/reference.md from the declarations of commands and tools. `make docs` runs it."""

from pathlib import Path

import click

from coordinator.domain.rules import KINDS
from coordinator.ui.cli import main
from coordinator.ui.cli.commands import COMMANDS
from coordinator.ui.tools import WORKSPACE_TOOLS, home

PATH = Path(__file__).parents[2] / "docs" / "reference.md"
INTRODUCTION = """# Commands and tools

Generated from their declarations by `make docs`.

## Commands

Commands find the running server through the data folder: `--data`, `PLANPACT_DATA`, or else your
platform's user data folder. With `--json` they print only JSON. Exit status: 0 done, 1 refused or
impossible, 2 bad input. `--help` explains each option and has an example.

| Command | Does | Options |
|---|---|---|
"""


def command_row(name, command):
    context = click.Context(command, info_name=name)
    usage = " ".join(["planpact", name, *command.collect_usage_pieces(context)[1:]])
    options = [f"`{each.opts[0]}`" for each in command.params if isinstance(each, click.Option)]
    first_paragraph = " ".join(command.help.split("\n\n")[0].split())
    cells = [f"`{usage}`", first_paragraph, " ".join(options)]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def tool_table(title, about, tools):
    text = f"\n## {title}\n\n{about}\n\n| Name | Does | Arguments (**required**) |\n|---|---|---|\n"
    for tool in tools:
        required = tool.schema.get("required", [])
        fields = [f"**`{name}`**" if name in required else f"`{name}`" for name in tool.schema["properties"]]
        text += f"| `{tool.name}` | {tool.description} | {' '.join(fields)} |\n"
    return text


def rule_table():
    text = (
        "\n## Kinds of rule\n\nEach rule has an `id` and a `kind`. With `soft = true` it is a preference.\n\n"
    )
    text += "| Kind | Means | Fields |\n|---|---|---|\n"
    for kind, rule in KINDS.items():
        fields = " ".join(f"`{name}`" for name in rule.written_fields() if name != "soft")
        text += f"| `{kind}` | {' '.join(rule.__doc__.split())} | {fields} |\n"
    return text


def reference():
    text = INTRODUCTION + "".join(command_row(name, main.get_command(None, name)) for name in COMMANDS)
    for place, prefix, tools in [
        ("of the home page", "", home.tools),
        ("of a workspace", "/w/ID", WORKSPACE_TOOLS),
    ]:
        about = f"`GET {prefix}/tools` lists them with their schemas; `POST {prefix}/tools/NAME` calls one."
        text += tool_table(f"Tools {place}", about, [tool for tool in tools if not tool.human_only])
        about = f"`POST {prefix}/actions/NAME`, from the owner's page or terminal. No agent can call them."
        text += tool_table(
            f"The person's actions {place}", about, [tool for tool in tools if tool.human_only]
        )
    return text + rule_table()


if __name__ == "__main__":
    PATH.write_text(reference())
