import os

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

planpact = MCPToolset(
    f"{os.environ['PLANPACT_URL']}/mcp",
    headers={"Authorization": f"Bearer {os.environ['PLANPACT_TOKEN']}"},
    include_instructions=True,
)


async def arrange(request: str, model) -> str:
    return (await Agent(model, toolsets=[planpact]).run(request)).output
