"""In a module of its own, so that only Temporal's turn imports its library."""

import asyncio
from datetime import timedelta

from temporalio import workflow


@workflow.defn
class CommitPlan:
    @workflow.run
    async def run(self, groups: list[list[dict]], local: bool) -> list[list[str]]:
        """One activity for each group of steps, all in parallel."""
        execute = workflow.execute_local_activity if local else workflow.execute_activity
        timeout = timedelta(seconds=30)
        return await asyncio.gather(
            *(execute("confirm", steps, start_to_close_timeout=timeout) for steps in groups)
        )
