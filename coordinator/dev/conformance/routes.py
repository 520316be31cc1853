"""`check-provider` for the home page's Test button. It is added from here, since no interface imports this."""

from flask import Flask
from pydantic import Field

from coordinator.app.services import HomeCall, Services
from coordinator.ui.tools.inputs import Guarded
from shared.models import Id, Text
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.web.toolset_routes import toolset_routes

tools = Toolset[HomeCall]()


class CheckProvider(Guarded):
    provider: Id
    agreed: Text = Field(default="", description="The warning of an earlier call, to allow test bookings.")


@tools.add(
    "Test a provider",
    human_only=True,
    targets=lambda call: {"provider": list(call.services.directory.connected())},
)
def check_provider(call: HomeCall, arguments: CheckProvider) -> Reply:
    """Run the checks that reserve nothing, and the others once their warning is agreed to."""
    from coordinator.dev.conformance.examination import examine

    services, warnings = call.services, []
    if arguments.agreed:  # These are real bookings, so they ask for as much as approving one does.
        decision = {"action": "check-provider", "provider": arguments.provider, "agreed": arguments.agreed}
        services.guard.consent(call.caller, decision, arguments.passkey, real=True)

    def consent(warning: str) -> bool:
        if warning != arguments.agreed:
            warnings.append(warning)
        return not warnings

    connected = services.directory.connected()
    report = examine(connected[arguments.provider].address, services.key, consent, connected=connected)
    is_by_terminal = services.guard.method(real=True) == "terminal"
    command = services.settings.command(f"check-provider {arguments.provider}") if is_by_terminal else ""
    return Reply("Tested.", report.as_json() | {"warning": "".join(warnings), "command": command})


def add_check_routes(app: Flask, services: Services) -> None:
    routes = toolset_routes(tools, app.extensions["gate"], lambda caller: HomeCall(services, caller))
    app.register_blueprint(routes, name="checks", url_prefix="/checks")
