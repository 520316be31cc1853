"""The same tools over MCP, for agents that have no browser."""
