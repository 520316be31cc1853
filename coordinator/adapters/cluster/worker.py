"""A Temporal worker: it retries what is unsettled, and takes over from replicas and workers that die."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from temporalio import activity
from temporalio.client import (
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    SchedulePolicy,
    ScheduleSpec,
)
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from coordinator.adapters.cluster.runner import TemporalRunner
from coordinator.adapters.cluster.workflows import DriveWorkspace, Sweep
from shared.refusal import Refusal

SWEEP_EVERY = timedelta(seconds=2)
DRIVERS = 64
log = logging.getLogger(__name__)


def work(runner: TemporalRunner, drive: Callable[[str], object], sweep: Callable[[], None]) -> None:
    with suppress(KeyboardInterrupt):
        asyncio.run_coroutine_threadsafe(_work(runner, drive, sweep), runner.loop).result()


async def _work(runner: TemporalRunner, drive: Callable[[str], object], sweep: Callable[[], None]) -> None:
    threads = ThreadPoolExecutor(DRIVERS)

    async def in_thread(task: Callable[[], object]) -> None:
        running = runner.loop.run_in_executor(threads, task)
        while not (await asyncio.wait([running], timeout=1))[0]:
            activity.heartbeat()
        try:
            running.result()
        except Refusal as refusal:
            raise ApplicationError(refusal.message, category=ApplicationErrorCategory.BENIGN) from None

    @activity.defn(name="drive")
    async def drive_activity(workspace: str) -> None:
        await in_thread(lambda: drive(workspace))

    @activity.defn(name="sweep")
    async def sweep_activity() -> None:
        await in_thread(sweep)

    worker = Worker(
        runner.client,
        task_queue=runner.task_queue,
        workflows=[DriveWorkspace, Sweep],
        activities=[drive_activity, sweep_activity],
        max_concurrent_activities=DRIVERS,
        # The sandbox imports the module again for each run, to guard against state that ours do not have.
        workflow_runner=UnsandboxedWorkflowRunner(),
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
    )
    await asyncio.gather(worker.run(), _keep_sweep_scheduled(runner))


async def _keep_sweep_scheduled(runner: TemporalRunner) -> None:
    """Again and again, since a Temporal server that comes back without its data has lost the schedule."""
    name = f"{runner.task_queue}-sweep"
    schedule = Schedule(
        ScheduleActionStartWorkflow(
            Sweep.run, id=name, task_queue=runner.task_queue, execution_timeout=timedelta(seconds=15)
        ),
        ScheduleSpec(intervals=[ScheduleIntervalSpec(every=SWEEP_EVERY)]),
        SchedulePolicy(catchup_window=timedelta(seconds=10)),
    )
    while True:
        try:
            await runner.client.create_schedule(name, schedule)
        except ScheduleAlreadyRunningError:
            pass
        except RPCError as error:
            log.warning("Temporal did not take the sweep's schedule: %s", error)
        await asyncio.sleep(20)
