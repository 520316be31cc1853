"""First-come, first-served queues: how long each visit to one waits."""

from heapq import heappop, heappush, heapreplace
from math import inf

import numpy as np

from providers.showcase.process.domain.cases import Array, Visits


def waits(visits: Visits, arrivals: Array, capacities: Array) -> Array:
    """A wait for each visit. `capacities` go by step, with 0 for unlimited."""
    # When each visit would begin if nobody waited. Only visits to queues then need the clock.
    begun = np.cumsum(visits.minutes) - visits.minutes
    first = np.searchsorted(visits.case, np.arange(len(arrivals)))
    unhindered = begun + (arrivals - begun[first])[visits.case]
    queued = np.flatnonzero(capacities[visits.step])
    waited = np.zeros(len(visits.case))
    waited[queued] = _serve(Visits(*(column[queued] for column in visits)), unhindered[queued], capacities)
    return waited


def _serve(visits: Visits, unhindered: Array, capacities: Array) -> Array:
    entering = np.flatnonzero(np.diff(visits.case, prepend=-1))
    entering = entering[np.argsort(unhindered[entering], kind="stable")]
    goes_on = (np.diff(visits.case, append=-1) == 0).data
    result = np.zeros(len(unhindered))
    # A memoryview gives plain numbers, several times faster than indexing an array.
    step, minutes, due, waited = visits.step.data, visits.minutes.data, unhindered.data, result.data
    free_at = [[-inf] * capacity for capacity in capacities.tolist()]
    under_way: list[tuple[float, int]] = []

    def serve(now: float, visit: int) -> None:
        servers = free_at[step[visit]]
        start = max(now, servers[0])
        heapreplace(servers, start + minutes[visit])
        waited[visit] = start - now  # type: ignore[call-overload]
        if goes_on[visit]:
            heappush(under_way, (start + due[visit + 1] - due[visit], visit + 1))

    for visit in entering.data:
        while under_way and under_way[0][0] <= due[visit]:
            serve(*heappop(under_way))
        serve(due[visit], visit)
    while under_way:
        serve(*heappop(under_way))
    return result
