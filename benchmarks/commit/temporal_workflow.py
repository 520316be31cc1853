"""In a module of its own, since Temporal's sandbox imports a workflow's module again for each run."""

import asyncio
from datetime import timedelta

from temporalio import workflow


@workflow.defn
class CommitPlan:
    @workflow.run
    async def run(self, steps: list[dict], local: bool) -> list[str]:
        execute = workflow.execute_local_activity if local else workflow.execute_activity
        timeout = timedelta(seconds=30)
        return await asyncio.gather(
            *(execute("confirm", one, start_to_close_timeout=timeout) for one in steps)
        )
