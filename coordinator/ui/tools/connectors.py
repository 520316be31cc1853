"""The owner's actions on connectors. None is a tool: an agent never supplies an address or a command."""

from coordinator.app.services import HomeCall
from coordinator.ui.tools.inputs import Guarded
from coordinator.wording.guarantees import GUARANTEES
from shared.canonical import sha256
from shared.connector_file import ConnectorFile
from shared.tools.dispatch import NoInput
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[HomeCall]()


class ConnectFile(ConnectorFile, Guarded):
    pass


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
    said = [f"Connected {known.title} as {known.name!r}.", found, GUARANTEES[known.guarantee]]
    return Reply(" ".join(filter(None, said)), known.as_json())
