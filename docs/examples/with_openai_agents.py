import os

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp

ADDRESS = {
    "url": f"{os.environ['PLANPACT_URL']}/mcp",
    "headers": {"Authorization": f"Bearer {os.environ['PLANPACT_TOKEN']}"},
}


async def arrange(request: str, model) -> str:
    # Planning and waiting can take longer than the SDK's default of 5 s.
    async with MCPServerStreamableHttp(ADDRESS, client_session_timeout_seconds=120) as planpact:
        instructions = planpact.session.instructions
        agent = Agent(name="Planner", instructions=instructions, model=model, mcp_servers=[planpact])
        return (await Runner.run(agent, request)).final_output
