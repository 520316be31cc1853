"""The person's tools for a team's own project: sheets in, and the task sheet out again."""

from base64 import b64encode
from datetime import UTC, datetime
from typing import Literal

from pydantic import Base64Bytes, Field

from coordinator.app.services import HomeCall, WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain.workspace import Workspace
from coordinator.project_sheets import Terms, Upload, exported_rows, read_project
from coordinator.wording.situation import headline
from shared.models import Label, Model
from shared.sheets import write_csv, write_xlsx
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

home_tools = Toolset[HomeCall]()
tools = Toolset[WorkspaceCall]()


class SheetFile(Model):
    filename: Label
    content: Base64Bytes = Field(description="The file's bytes, in base64.")


class OpenProject(Terms):
    team: SheetFile
    tasks: SheetFile


class ExportTasks(Model):
    format: Literal["csv", "xlsx"] = "csv"


@home_tools.add("Open a team's project", human_only=True)
def open_project(call: HomeCall, arguments: OpenProject) -> Reply:
    """Start a launch recovery from a team sheet and a task sheet, each CSV or xlsx."""
    team, tasks = (Upload(each.filename, each.content) for each in (arguments.team, arguments.tasks))
    file = read_project(team, tasks, arguments, datetime.now(UTC).date())
    state = call.services.workspaces.open(file, call.caller)
    said = f"{state.scenario.description} {headline(situation_of(state))}"
    return Reply(said, {"workspace_id": state.id, "page": call.services.page(state.id)})


def task_sheet(state: Workspace, kind: str) -> bytes:
    rows = exported_rows(state)
    return write_xlsx(rows, "Tasks") if kind == "xlsx" else write_csv(rows)


@tools.add("Export the task sheet", human_only=True, read_only=True)
def export_tasks(call: WorkspaceCall, arguments: ExportTasks) -> Reply:
    """The imported task sheet with the committed changes marked, in base64."""
    return Reply("Exported.", {"content": b64encode(task_sheet(call.state, arguments.format)).decode()})
