"""The people site: staff facts for plans, and a desk where a person and an agent keep the files."""

from providers.simulated.people.tools import TOOLS
from providers.simulated.people.web.app import create_app
from providers.simulated.people.web.pages import HEAD_OFFICE
from shared.tools.registry import Toolset
from shared.web.forwarded_routes import SiteTools

__all__ = ["AGENT_TOOLS", "create_app"]

AGENT_TOOLS = SiteTools(
    Toolset(), TOOLS, HEAD_OFFICE, "Keep personnel files. For a launch's desk, pass its workspace_id."
)
