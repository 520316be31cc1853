"""The practice room: a fretboard, a harmonica and a lesson that a person and an agent share."""

from providers.showcase.practice.tools import TOOLS
from providers.showcase.practice.web.app import ROOM, create_app
from shared.tools.registry import Toolset
from shared.web.forwarded_routes import SiteTools

__all__ = ["AGENT_TOOLS", "create_app"]

AGENT_TOOLS = SiteTools(
    Toolset(), TOOLS, ROOM, "Prepare the person's guitar and harmonica practice. There is one room."
)
