"""The owner's actions on connectors. None is a tool: an agent never supplies an address or a command."""

from pydantic import Field

from coordinator.app.services import HomeCall
from coordinator.ui.tools.inputs import Guarded
from coordinator.wording.guarantees import shortcomings
from shared.canonical import sha256
from shared.connector_file import ConnectorFile
from shared.models import Id, Text
from shared.refusal import Refusal
from shared.tools.dispatch import NoInput
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[HomeCall]()


class ConnectFile(ConnectorFile, Guarded):
    pass


class CheckProvider(Guarded):
    provider: Id
    agreed: Text = Field(default="", description="The warning of an earlier call, to allow test bookings.")


@tools.add("List connected providers", human_only=True, read_only=True)
def list_connected(call: HomeCall, arguments: NoInput) -> Reply:
    """The providers and connectors that the owner has connected, with their keys and addresses."""
    found = [each.as_json() for each in call.services.directory.connected().values()]
    return Reply(f"{len(found)} connected.", {"providers": found})


@tools.add("Add a connector", human_only=True)
def connect_file(call: HomeCall, arguments: ConnectFile) -> Reply:
    """Book on a service that a connector file describes, or from a spreadsheet of offers."""
    file = ConnectorFile.model_construct(
        **{name: getattr(arguments, name) for name in ConnectorFile.model_fields}
    )
    decision = {
        "action": "connect",
        "file": sha256(file.content),
        "attachment": sha256(file.attachment or b""),
    }
    # A file that starts a program asks for as much as a real booking does.
    call.services.guard.consent(call.caller, decision, arguments.passkey, real="command" in file.table())
    known, found = call.services.directory.connect_file(file)
    said = [
        f"Connected {known.title} as {known.name!r}.",
        found,
        shortcomings(known.guarantee, known.watched),
    ]
    return Reply(" ".join(filter(None, said)), known.as_json())


@tools.add(
    "Test a provider",
    human_only=True,
    targets=lambda call: {"provider": list(call.services.directory.connected())},
)
def check_provider(call: HomeCall, arguments: CheckProvider) -> Reply:
    """Run the checks that reserve nothing, and the others once their warning is agreed to."""
    services, warnings = call.services, []
    command = services.settings.command(f"check-provider {arguments.provider}")
    if services.examine is None:
        raise Refusal("unavailable", "This server cannot test providers.", f"Run `{command}`.")
    if arguments.agreed:  # These are real bookings, so they ask for as much as approving one does.
        decision = {"action": "check-provider", "provider": arguments.provider, "agreed": arguments.agreed}
        services.guard.consent(call.caller, decision, arguments.passkey, real=True)

    def consent(warning: str) -> bool:
        if warning != arguments.agreed:
            warnings.append(warning)
        return not warnings

    report = services.examine(services, arguments.provider, consent)
    is_by_terminal = services.guard.method(call.caller.person, real=True) == "terminal"
    return Reply(
        "Tested.", report | {"warning": "".join(warnings), "command": command if is_by_terminal else ""}
    )
