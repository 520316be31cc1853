"""What is timed. Each journey yields a feature and its step; a step with no feature is only carried out."""

import json
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from secrets import token_hex

from benchmarks import launch as launches
from benchmarks.interfaces import inputs
from benchmarks.interfaces.browser import download, press, reload, show, upload
from benchmarks.interfaces.steps import Step
from shared.models import Json
from tests.support.stack import Stack, Workspace, eventually

MEMBER, RATE = "asha", "250"
Journey = Iterator[tuple[str, Step]]


@dataclass(frozen=True)
class Size:
    needs: int
    quotes: int
    people: int
    """With ten tasks each."""
    steps: int
    bars: int


SMALL, LARGE = Size(4, 20, 3, 4, 4), Size(40, 200, 30, 40, 32)


@dataclass(frozen=True)
class Setting:
    stack: Stack
    folder: Path
    size: Size
    seed: int

    def file(self, suffix: str, content: bytes | None = None) -> Path:
        path = self.folder / f"f{token_hex(4)}{suffix}"
        if content is not None:
            path.write_bytes(content)
        return path

    def newest(self) -> Workspace:
        return Workspace(self.stack, self.stack.terminal.act("list_workspaces")["workspaces"][0]["id"])


def _sent(file: Path) -> Json:
    return {"filename": file.name, "content": b64encode(file.read_bytes()).decode()}


def _approved(workspace: Workspace, proposal: str) -> Journey:
    """The request is timed. The approval is the script's."""
    asked = Step("request_approval", {"proposal_id": proposal}, workspace.id, on_page=press)
    yield "Hold and ask for approval", asked
    workspace.approve(proposal)


def trip(at: Setting) -> Journey:
    plan = inputs.tour(at.size.needs, at.seed)
    plan["rules"][0]["id"] += token_hex(4)  # Asking for the very same plan again would only go back to it.
    named = sorted({need["provider"] for need in plan["needs"]})[: at.size.needs // 4]
    yield "List providers", Step("list_providers", {"provider": named})
    yield "Open with a plan", Step("open_workspace", {"plan": plan})
    file = at.file(".json", json.dumps(plan).encode())
    by_file = Step("open_file", _sent(file), by_person=True, on_page=upload({"#upload": file}))
    yield "Open a scenario file", replace(by_file, command=["new", file])
    workspace = at.newest()
    step = partial(Step, workspace=workspace.id, on_page=press)
    yield "Read, or load the page", step("get_workspace", on_page=reload)
    yield "List offers", step("list_offers", {"need": "room-0"}, on_page=show("?need=room-0"))
    for_three = plan["needs"][0] | {"query": plan["needs"][0]["query"] | {"quantity": 3}}
    yield "Change a need", step("set_need", {"need": for_three})
    yield "Give details", step("set_details", {"details": {"name": "Asha Rao"}})
    yield "Plan", step("create_proposal")
    higher = plan["rules"][1] | {"gap_minutes": 90}
    tried = step("try_rule", {"rule": higher})
    yield (
        "What if",
        step("create_proposal", {"what_if": [higher]}, on_page=lambda page, _: press(page, tried)),
    )
    yield "Five plans", step("create_proposal", {"count": 5})
    yield from _approved(workspace, "A")
    yield "Commit", step("commit_proposal", {"proposal_id": "A"})
    assert workspace.settled() == "committed"
    workspace.fault("restaurants", "provider-cancels")
    eventually(lambda: workspace.phase == "partial")
    yield "Repair after a withdrawal", step("propose_repair")
    yield "Share", step("share_workspace", {"name": MEMBER, "role": "viewer"}, by_person=True)
    saved = step("save_scenario", by_person=True, on_page=download("/scenario.toml"))
    yield "Save as a scenario", replace(saved, command=["save", workspace.id])
    receipt = step("get_receipt", command=["receipt", workspace.id], on_page=download("/receipt"))
    yield "Receipt", receipt
    signed = at.file(".json", at.stack.terminal.download(workspace.id, "/receipt.json"))
    yield "Verify a receipt", Step(command=["verify", signed])


def by_hand(at: Setting) -> Journey:
    sheet = at.file(".csv", inputs.quotes(at.size.quotes, at.seed))
    added = upload({"#connector-file": sheet}, "#add-connector button", "#connector-said[data-tone=good]")
    connect = Step("connect_file", _sent(sheet), by_person=True, command=["connect", sheet], on_page=added)
    yield "Connect a sheet of quotes", connect
    needs = [{"id": f"lunch-{n}", "provider": sheet.stem} for n in range(at.size.needs // 4)]
    rules = [{"id": "apart", "kind": "no_overlap"}]
    yield "Open a plan on the sheet", Step("open_workspace", {"plan": {"needs": needs, "rules": rules}})
    workspace = at.newest()
    workspace.ok("create_proposal")
    fingerprint = workspace.ok("request_approval")["fingerprint"]
    at.stack.terminal.act("approve", {"fingerprint": fingerprint}, workspace.id)
    workspace.ok("commit_proposal")
    recorded = Step("record_step", {"need": "lunch-0", "outcome": "booked"}, workspace.id, by_person=True)
    command = ["record", workspace.id, "lunch-0", "booked", "--yes"]
    yield "Record a step by hand", replace(recorded, command=command, on_page=press)


def launch(at: Setting) -> Journey:
    team, tasks = (at.file(".csv", each.content) for each in launches.sheets(at.size.people, 10, at.seed))
    fields: dict[str, Path | str] = {
        "[name=team]": team,
        "[name=tasks]": tasks,
        "[name=contractor_rate]": RATE,
    }
    imported = Step(
        "open_project",
        {"team": _sent(team), "tasks": _sent(tasks), "contractor_rate": RATE},
        by_person=True,
        command=["new", "launch-recovery", "--team", team, "--tasks", tasks, "--contractor-rate", RATE],
        on_page=upload(fields, "#project button"),
    )
    yield "Import a launch", imported
    workspace = at.newest()
    step = partial(Step, workspace=workspace.id, on_page=press)
    yield "Read a launch, or load its page", step("get_workspace", on_page=reload)
    away = {"resource": "person-0", "from": str(launches.AWAY.first), "until": str(launches.AWAY.last)}
    yield "Mark an absence", step("set_absence", away, by_person=True)
    yield "Recover a launch", step("create_proposal")
    yield "Risk", step("simulate_proposal")
    planned = workspace.ok("inspect_rule", rule_id="launch")["rule"]
    sooner = str(date.fromisoformat(planned["by"]) - timedelta(weeks=2))
    yield "", step("set_rule", {"rule": planned | {"planned": sooner, "by": sooner}}, by_person=True)
    yield "Trade-offs", step("create_proposal", refusal="impossible")
    exported = step("export_tasks", {"format": "xlsx"}, by_person=True, on_page=download("/tasks.xlsx"))
    yield "Export the task sheet", replace(exported, command=["export", workspace.id, at.file(".xlsx")])


def showcase(at: Setting) -> Journey:
    studio = at.stack.agent.at("process")
    name = studio.call(None, "open_process", {"name": token_hex(4)})["data"]["id"]
    step = partial(Step, workspace=name, site="process", on_page=press)
    yield "", step("edit_batch", {"operations": inputs.process(at.size.steps, at.seed)})
    yield "Simulate in the studio", step("simulate_process")
    lesson = {"bars": at.size.bars, "seed": int(token_hex(2), 16)}
    yield "Set a practice lesson", Step("set_lesson", lesson, "room", "practice", on_page=press)


def backup(at: Setting) -> Journey:
    """Of all that the journeys so far have left."""
    yield "Back up", Step(command=["backup", at.file(".tar")])


JOURNEYS = (trip, by_hand, launch, showcase, backup)
