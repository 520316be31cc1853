"""The workflows only schedule. Every decision and every result is in the journal, not in their history."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy


@workflow.defn
class DriveWorkspace:
    def __init__(self) -> None:
        self._owed = True

    @workflow.signal
    def nudge(self) -> None:
        self._owed = True

    @workflow.run
    async def run(self, workspace: str) -> None:
        # If the history grows long during an outage, it ends here and the sweep starts a fresh one.
        while self._owed and not workflow.info().is_continue_as_new_suggested():
            self._owed = False
            await workflow.execute_activity(
                "drive",
                workspace,
                start_to_close_timeout=timedelta(minutes=15),
                heartbeat_timeout=timedelta(seconds=5),
                retry_policy=RetryPolicy(timedelta(seconds=0.5), maximum_interval=timedelta(seconds=5)),
            )


@workflow.defn
class Sweep:
    @workflow.run
    async def run(self) -> None:
        await workflow.execute_activity(
            "sweep",
            start_to_close_timeout=timedelta(seconds=10),
            retry_policy=RetryPolicy(maximum_attempts=1),
        )
