"""Connectors that a mapping file describes: any HTTP API or MCP server."""
