"""Tools that need no workspace."""

from datetime import timedelta
from urllib.parse import urlencode

from pydantic import Base64Bytes, Field

from coordinator import planner
from coordinator.accounts.keys import ticket
from coordinator.app.services import HomeCall, Services
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import bundled, read_scenario
from coordinator.ui.solution_report import solution_report
from coordinator.ui.tools import passkeys
from coordinator.ui.tools.inputs import Guarded
from coordinator.wording.situation import headline
from shared.models import Id, Label, Model
from shared.refusal import Refusal
from shared.tools.dispatch import NoInput
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, fitting
from shared.tools.registry import Toolset

LINK_LIFETIME = timedelta(hours=12)

tools = Toolset[HomeCall](passkeys.tools)


class OpenWorkspace(Model):
    scenario: Id | None = Field(default=None, description="Start a new workspace from this scenario.")
    workspace_id: Id | None = Field(default=None, description="Or go back to an existing workspace.")
    compete_with: Id | None = Field(
        default=None, description="Share this workspace's sandbox, and its slots."
    )


class ScenarioUpload(Model):
    filename: Label
    content: Base64Bytes = Field(description="The file's bytes, in base64.")
    compete_with: Id | None = None


class ListWorkspaces(Paged):
    limit: int = Field(default=50, ge=1, le=1000)


class OfWorkspace(Model):
    workspace_id: Id


class ConnectProvider(Guarded):
    url: str = Field(max_length=300, description="Its address in a browser.")
    address: str | None = Field(default=None, max_length=300, description="From the server, if that differs.")


class OfProvider(Model):
    provider: Id


class ReadLedger(OfProvider):
    workspace_id: Id | None = Field(default=None, description="Only the sandbox that this workspace uses.")


def sign_in_link(services: Services) -> str:
    token = ticket(services.key, "sign_in", "coordinator", LINK_LIFETIME)
    return f"{services.settings.origin}/signin?{urlencode({'ticket': token})}"


@tools.add("List scenarios", read_only=True, untrusted=True)
def list_scenarios(call: HomeCall, arguments: NoInput) -> Reply:
    """List the scenarios that a workspace can be opened from, and the latest workspaces. If one of those
    already holds the person's plan, go back to it: a new one would book everything again."""
    files = {name: read_scenario(path.read_bytes(), path.name).scenario for name, path in bundled().items()}
    scenarios = [{"scenario": name, "title": each.title} for name, each in files.items()]
    recent = fitting((each.as_json() for each in call.services.workspaces.recent(5)), 900)
    return Reply(f"{len(scenarios)} scenarios.", {"scenarios": scenarios, "workspaces": recent})


@tools.add("Open a workspace", untrusted=True, targets=lambda call: {"scenario": list(bundled())})
def open_workspace(call: HomeCall, arguments: OpenWorkspace) -> Reply:
    """Start a new workspace from a scenario, or go back to one by workspace_id. Its tools then take over.
    data.page is the link to give the person."""
    if arguments.workspace_id and not arguments.scenario:
        return _opened(call, call.services.workspaces.get(arguments.workspace_id))
    if not arguments.scenario or arguments.workspace_id:
        raise Refusal(
            "invalid_input", "Send either scenario or workspace_id.", "list_scenarios shows both kinds."
        )
    path = bundled()[arguments.scenario]
    file = read_scenario(path.read_bytes(), path.name)
    return _opened(call, call.services.workspaces.open(file, call.caller.actor, arguments.compete_with))


@tools.add("Open a scenario file", human_only=True)
def open_file(call: HomeCall, arguments: ScenarioUpload) -> Reply:
    """Start a workspace from a TOML or JSON scenario file."""
    file = read_scenario(arguments.content, arguments.filename)
    return _opened(call, call.services.workspaces.open(file, "human", arguments.compete_with))


@tools.add("Solve a scenario file", human_only=True, read_only=True)
def solve_file(call: HomeCall, arguments: ScenarioUpload) -> Reply:
    """Plan a scenario file with its providers' offers, and book nothing."""
    problem = call.services.workspaces.problem(read_scenario(arguments.content, arguments.filename))
    return Reply("Solved.", solution_report(problem, planner.plan(problem)))


def _opened(call: HomeCall, state: Workspace) -> Reply:
    return Reply(headline(Situation(state)), {"workspace_id": state.id, "page": call.services.page(state.id)})


@tools.add("List workspaces", human_only=True, read_only=True)
def list_workspaces(call: HomeCall, arguments: ListWorkspaces) -> Reply:
    """List workspaces, newest first."""
    found = call.services.workspaces.recent(arguments.limit, arguments.offset)
    return Reply(f"{len(found)} workspaces.", {"workspaces": [each.as_json() for each in found]})


@tools.add("Delete a workspace", human_only=True)
def delete_workspace(call: HomeCall, arguments: OfWorkspace) -> Reply:
    """Delete a settled workspace, with its journal and receipt."""
    call.services.workspaces.delete(arguments.workspace_id)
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
    """A bundled provider's own record of the coordinator's reservations."""
    sandbox = None
    if arguments.workspace_id:
        pinned = call.services.workspaces.get(arguments.workspace_id).providers.get(arguments.provider)
        sandbox = pinned.sandbox if pinned else arguments.workspace_id
    found = call.services.simulations.ledger(arguments.provider, sandbox)
    return Reply(f"{len(found)} reservations.", {"reservations": found})


@tools.add("Make a sign-in link", human_only=True, read_only=True)
def make_link(call: HomeCall, arguments: NoInput) -> Reply:
    """A link that signs a browser in as the owner."""
    return Reply("Open this link to sign in.", {"link": sign_in_link(call.services)})
