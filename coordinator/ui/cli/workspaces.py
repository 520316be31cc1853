"""Commands for scenarios and workspaces."""

from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

import click

from coordinator.scenarios import bundled, start_of
from coordinator.ui.cli.options import data_option, json_option, token_option, url_option
from coordinator.ui.cli.output import print_json, report
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote
from shared.refusal import Refusal
from shared.tools.envelope import raise_if_refused

SHEET = click.Path(exists=True, dir_okay=False, path_type=Path)


def scenario_path(name: str) -> Path:
    """A file, or else the bundled scenario of that name."""
    if Path(name).is_file():
        return Path(name)
    if name not in bundled():
        fix = f"Give a file's path, or one of: {', '.join(bundled())}."
        raise Refusal("not_found", f"There is no scenario or file {name!r}.", fix)
    return bundled()[name]


def read_file(path: Path) -> bytes:
    if b".ics" not in (raw := start_of(path)).lower():
        return raw
    from coordinator.scenario_file.calendar_files import read_with_calendars

    return read_with_calendars(path)


def upload(path: Path) -> dict[str, Any]:
    return {"filename": path.name, "content": b64encode(read_file(path)).decode()}


def _sheet(path: Path) -> dict[str, Any]:
    from shared.sheets import MAX_BYTES

    with path.open("rb") as file:  # One byte too many is enough to be refused.
        return {"filename": path.name, "content": b64encode(file.read(MAX_BYTES + 1)).decode()}


@click.command(epilog="Examples: planpact new move; planpact new my-plan.toml")
@click.argument("scenario")
@click.option(
    "--compete-with", metavar="ID", help="Share that workspace's sandbox, and compete for its slots."
)
@click.option("--team", type=SHEET, help="For launch-recovery: your team sheet, CSV or xlsx.")
@click.option("--tasks", type=SHEET, help="With --team: your task sheet, or Jira's CSV export.")
@click.option("--launch", metavar="DATE", help="With --team: the launch date, if not the last end.")
@click.option("--budget", metavar="AMOUNT", help="With --team: the most that a recovery may spend.")
@click.option("--contractor-rate", metavar="AMOUNT", help="With --team: a contractor's price for a point.")
@click.option("--currency", metavar="CODE", help="With --team: of those amounts. Default: USD.")
@click.option("--holiday", "holidays", metavar="DATE", multiple=True, help="With --team: a day off for all.")
@json_option
@data_option
@url_option
@token_option
def new(
    scenario: str,
    compete_with: str | None,
    as_json: bool,
    data: Path,
    url: str | None,
    token: str | None,
    **own: Any,
) -> None:
    """Open a workspace from a bundled scenario or a file, for you or a token's person, and print its id."""
    own = {name: value for name, value in own.items() if value}
    if member := Remote.of_member(data, url, token):
        if own or Path(scenario).is_file():
            fix = "Open it on that member's home page. To open it as the owner, unset PLANPACT_TOKEN."
            raise Refusal("human_only", "This is a member's token, and no agent can open a file.", fix)
        asked = {"scenario": scenario, "compete_with": compete_with}
        opened = raise_if_refused(member.call(None, "open_workspace", asked))["data"]
    elif own:
        if scenario != "launch-recovery" or compete_with or not own.keys() >= {"team", "tasks"}:
            raise click.UsageError("For your own project, use: new launch-recovery --team FILE --tasks FILE")
        opened = Remote.as_owner(data).act(
            "open_project", own | {n: _sheet(own[n]) for n in ("team", "tasks")}
        )
    else:
        arguments = {**upload(scenario_path(scenario)), "compete_with": compete_with}
        opened = Remote.as_owner(data).act("open_file", arguments)
    if as_json:
        print_json({"id": opened["workspace_id"], "page": opened["page"]})
    else:
        click.echo(opened["workspace_id"])


@click.command("list", epilog="Example: planpact list --limit 5")
@click.option("--limit", default=50, show_default=True, help="At most this many.")
@click.option("--offset", default=0, help="Skip this many of the newest.")
@click.option("--search", default="", help="Only those with these words in their title.")
@json_option
@data_option
def list_workspaces(limit: int, offset: int, search: str, as_json: bool, data: Path) -> None:
    """List workspaces, newest first. Each one's page is /w/ID."""
    asked = {"limit": limit, "offset": offset, "search": search}
    found = Remote.as_owner(data).act("list_workspaces", asked)["workspaces"]
    if as_json:
        print_json(found)
    else:
        from coordinator.wording.labels import OVERVIEW

        for each in found:
            each["state"] = OVERVIEW[each["overview"]].label
            each["providers"] = "simulated" if each["simulated"] else "real"
        print_table(found, "id", "title", "state", "providers", "booked", "total", "updated_at")


@click.command(epilog="Example: planpact save w-1a2b3c4d5e my-plan.toml")
@click.argument("workspace", metavar="ID")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@json_option
@data_option
def save(workspace: str, file: Path | None, as_json: bool, data: Path) -> None:
    """Write a workspace's needs, rules and details to a new scenario FILE, or print them."""
    saved = Remote.as_owner(data).act("save_scenario", {}, workspace)
    if file:
        with file.open("x", encoding="utf-8") as new_file:
            new_file.write(saved["toml"])
    if as_json:
        print_json(saved)
    else:
        click.echo(f"Saved {file}." if file else saved["toml"].rstrip())


@click.command(epilog="Example: planpact export w-1a2b3c4d5e recovered.xlsx")
@click.argument("workspace", metavar="ID")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
@data_option
def export(workspace: str, file: Path, as_json: bool, data: Path) -> None:
    """Write an imported project's task sheet, with its changes marked, to a new CSV or xlsx FILE."""
    if (kind := file.suffix.lower()[1:]) not in ("csv", "xlsx"):
        raise click.UsageError("FILE must end in .csv or .xlsx.")
    sheet = Remote.as_owner(data).act("export_tasks", {"format": kind}, workspace)
    with file.open("xb") as new_file:
        new_file.write(b64decode(sheet["content"]))
    if as_json:
        print_json({"file": str(file)})
    else:
        click.echo(f"Saved {file}.")


@click.command(epilog="Example: planpact delete w-1a2b3c4d5e")
@click.argument("workspace", metavar="ID")
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
@data_option
def delete(workspace: str, yes: bool, as_json: bool, data: Path) -> None:
    """Delete a settled workspace, with its journal and receipt."""
    owner = Remote.as_owner(data)
    for each in [] if yes else owner.act("list_workspaces", {"search": workspace[:200]})["workspaces"]:
        if each["id"] == workspace:
            from coordinator.wording.bookings import deletion_question

            click.confirm(deletion_question(each["title"], each["standing"]), abort=True, err=True)
    report(owner.try_act("delete_workspace", {"workspace_id": workspace}), as_json)


@click.command(epilog="Example: planpact solve my-plan.toml --json")
@click.argument("file")
@json_option
@data_option
def solve(file: str, as_json: bool, data: Path) -> None:
    """Plan a scenario file without booking. A file that names providers needs the server running."""
    from rich.console import Console

    from coordinator import planner
    from coordinator.scenario_file import listed_problem, read_scenario
    from coordinator.ui.solution_report import solution_report

    path = scenario_path(file)
    with Console(stderr=True).status("Planning"):
        parsed = read_scenario(read_file(path), path.name)
        if parsed.needs_the_server:
            result = Remote.as_owner(data).act("solve_file", upload(path))
        else:
            problem = listed_problem(parsed)
            result = solution_report(problem, planner.plan(problem))
    if as_json:
        print_json(result)
    elif result["total"] is None:
        click.echo("\n".join([result["reason"], *(f"  - {each}" for each in result["relaxations"])]))
    else:
        print_table(result["itinerary"], "need", "offer", "when", "price", title=parsed.scenario.title)
        click.echo(f"Total {result['total_text']} ({result['gap_text'] or result['status']}).")
    click.get_current_context().exit(1 if result["total"] is None else 0)
