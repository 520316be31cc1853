"""Tools that need no workspace."""

from pydantic import Base64Bytes, Field
from pydantic.json_schema import SkipJsonSchema

from coordinator import planner
from coordinator.accounts.rules import HOME_TOOLS
from coordinator.app import simulating
from coordinator.app.needs import with_id
from coordinator.app.opening import open_plan
from coordinator.app.services import HomeCall
from coordinator.domain.evaluation import problem_of
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import PlanInput, bundled, read_scenario
from coordinator.ui.solution_report import solution_report
from coordinator.ui.tools import accounts, connectors, lost, passkeys, projects, providers, rotation, rows
from coordinator.ui.tools.inputs import Guarded
from coordinator.wording.planning import nothing_on_sale
from coordinator.wording.situation import headline
from shared.models import Id, Json, Label, Model
from shared.refusal import Refusal
from shared.tools.dispatch import NoInput
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, fitting
from shared.tools.registry import Toolset

tools = Toolset[HomeCall](
    providers.tools,
    passkeys.tools,
    rotation.tools,
    projects.home_tools,
    connectors.tools,
    lost.tools,
    accounts.tools,
    forbidden=lambda call, name: call.services.accounts.access.refusal(call.caller, HOME_TOOLS.get(name)),
)


class OpenWorkspace(Model):
    plan: PlanInput | SkipJsonSchema[None] = Field(
        default=None, description="The person's own request: what they need, and the rules that it must keep."
    )
    scenario: Id | None = Field(default=None, description="Or start from this bundled scenario.")
    workspace_id: Id | None = Field(default=None, description="Or go back to an existing workspace.")
    compete_with: Id | None = Field(
        default=None, description="Share this workspace's sandbox, and its slots."
    )


class StartPlan(Model):
    need: Json = Field(description="As for set_need, without an id.")
    title: Label = ""
    currency: Label | None = Field(default=None, description="Default: the provider's.")
    timezone: Label | None = Field(default=None, description="Default: the provider's.")


class ScenarioUpload(Model):
    filename: Label
    content: Base64Bytes = Field(description="The file's bytes, in base64.")
    compete_with: Id | None = None


class ListWorkspaces(Paged):
    limit: int = Field(default=50, ge=1, le=1000)
    search: Label = Field(default="", description="Only those with these words in their title or id.")


class OfWorkspace(Model):
    workspace_id: Id


class ConnectProvider(Guarded):
    url: str = Field(max_length=300, description="Its address in a browser.")
    address: str | None = Field(default=None, max_length=300, description="From the server, if that differs.")


class OfProvider(Model):
    provider: Id


class ReadLedger(OfProvider):
    workspace_id: Id | None = Field(default=None, description="Only the sandbox that this workspace uses.")


@tools.add("List scenarios", read_only=True, untrusted=True)
def list_scenarios(call: HomeCall, arguments: NoInput) -> Reply:
    """List the scenarios that a workspace can be opened from, and the latest workspaces. If one of those
    already holds the person's plan, go back to it: a new one would book everything again."""
    files = {name: read_scenario(path.read_bytes(), path.name).scenario for name, path in bundled().items()}
    scenarios = [{"scenario": name, "title": each.title} for name, each in files.items()]
    recent = fitting(
        (
            each.model_dump(mode="json", exclude={"standing"})
            for each in call.services.workspaces.recent(call.caller, 5)
        ),
        900,
    )
    return Reply(f"{len(scenarios)} scenarios.", {"scenarios": scenarios, "workspaces": recent})


@tools.add("Open a workspace", untrusted=True, targets=lambda call: {"scenario": list(bundled())})
def open_workspace(call: HomeCall, arguments: OpenWorkspace) -> Reply:
    """Start a workspace from a plan that you write, with one need for each thing to book at the providers of
    list_providers. Or start from a scenario, or go back by workspace_id. Books nothing: call create_proposal
    next. To change a request later use set_need, since a second workspace would book everything again.
    data.page is the link to give the person."""
    if [arguments.plan, arguments.scenario, arguments.workspace_id].count(None) != 2:
        fix = "list_scenarios shows the scenarios and the latest workspaces."
        raise Refusal("invalid_input", "Send exactly one of plan, scenario and workspace_id.", fix)
    if arguments.plan is not None:
        return _opened(call, *open_plan(call.services, arguments.plan, call.caller, arguments.compete_with))
    if arguments.workspace_id:
        return _opened(call, call.services.workspaces.get(arguments.workspace_id, call.caller))
    assert arguments.scenario
    path = bundled()[arguments.scenario]
    file = read_scenario(path.read_bytes(), path.name)
    return _opened(call, call.services.workspaces.open(file, call.caller, arguments.compete_with))


@tools.add("Start a plan", human_only=True)
def start_plan(call: HomeCall, arguments: StartPlan) -> Reply:
    """Start a workspace with its first need."""
    plan = arguments.model_dump(exclude={"need"}, exclude_none=True) | {"needs": [with_id(arguments.need)]}
    return _opened(call, *open_plan(call.services, plan, call.caller, None))


@tools.add("Open a scenario file", human_only=True)
def open_file(call: HomeCall, arguments: ScenarioUpload) -> Reply:
    """Start a workspace from a TOML or JSON scenario file."""
    file = read_scenario(arguments.content, arguments.filename)
    return _opened(call, call.services.workspaces.open(file, call.caller, arguments.compete_with))


@tools.add("Solve a scenario file", human_only=True, read_only=True)
def solve_file(call: HomeCall, arguments: ScenarioUpload) -> Reply:
    """Plan a scenario file with its providers' offers, and book nothing."""
    draft = call.services.workspaces.preview(
        read_scenario(arguments.content, arguments.filename), call.caller
    )
    problem = problem_of(draft)
    solution = planner.plan(problem)
    unsold = nothing_on_sale(draft, solution.impasse.without_offers) if solution.impasse else ""
    return Reply("Solved.", solution_report(problem, solution, unsold))


def _opened(call: HomeCall, state: Workspace, twin: Workspace | None = None) -> Reply:
    situation, scenario = Situation(state), state.scenario
    said = [headline(situation), nothing_on_sale(state)]
    data = {"workspace_id": state.id, "page": call.services.page(state.id), **rows.missing_row(situation)}
    data |= {
        "currency": scenario.currency,
        "timezone": scenario.timezone,
        "today": scenario.today.isoformat(),
    }
    if twin is state:
        said.insert(0, "This plan is open already, so this is the same workspace.")
    elif twin and twin.reservations:
        said.append(
            f"{twin.id} has reservations for this same plan. Go back to it, unless the person wants both."
        )
        data["same_plan_as"] = twin.id
    return Reply(" ".join(filter(None, said)), data)


@tools.add("List workspaces", human_only=True, read_only=True)
def list_workspaces(call: HomeCall, arguments: ListWorkspaces) -> Reply:
    """List workspaces, newest first."""
    found = call.services.workspaces.recent(call.caller, arguments.limit, arguments.offset, arguments.search)
    return Reply(f"{len(found)} workspaces.", {"workspaces": [each.as_json() for each in found]})


@tools.add("Delete a workspace", human_only=True)
def delete_workspace(call: HomeCall, arguments: OfWorkspace) -> Reply:
    """Delete a settled workspace, with its journal and receipt."""
    call.services.workspaces.delete(arguments.workspace_id, call.caller)
    return Reply(f"Deleted {arguments.workspace_id}.")


@tools.add("Connect a provider", human_only=True)
def connect_provider(call: HomeCall, arguments: ConnectProvider) -> Reply:
    """Trust the provider at an address, and pin its key."""
    decision = {"action": "connect_provider", "url": arguments.url, "address": arguments.address}
    call.services.guard.consent(call.caller, decision, arguments.passkey)
    known = call.services.directory.connect(arguments.url, arguments.address)
    return Reply(f"Connected {known.title} as {known.name!r}, with key {known.key}.", known.as_json())


@tools.add(
    "Disconnect a provider",
    human_only=True,
    targets=lambda call: {"provider": list(call.services.directory.connected())},
)
def disconnect_provider(call: HomeCall, arguments: OfProvider) -> Reply:
    """Stop calling a provider. Unsettled steps there stay unknown until it is connected again."""
    call.services.directory.disconnect(arguments.provider)
    return Reply(f"Disconnected {arguments.provider}.")


@tools.add("Read a simulation's ledger", human_only=True, read_only=True)
def read_ledger(call: HomeCall, arguments: ReadLedger) -> Reply:
    """A bundled provider's own record of the reservations of the person's workspaces."""
    found = simulating.ledger(call, arguments.provider, arguments.workspace_id)
    return Reply(f"{len(found)} reservations.", {"reservations": found})
