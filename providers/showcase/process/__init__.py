"""The process studio: a workflow that a person edits on a canvas and an agent edits by meaning."""

from providers.showcase.process.tools import TOOLS, home
from providers.showcase.process.web.app import create_app
from shared.web.forwarded_routes import SiteTools

__all__ = ["AGENT_TOOLS", "create_app"]

AGENT_TOOLS = SiteTools(
    home.tools, TOOLS, None, "Edit and simulate workflows. open_process gives the id to pass as workspace_id."
)
