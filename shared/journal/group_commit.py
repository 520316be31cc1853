"""Lets writers that arrive together share one transaction, and so one fsync."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class GroupCommit(Generic[T, R]):
    def __init__(self, write: Callable[[list[T]], Sequence[R]]) -> None:
        """`write` makes all its items durable or none, and gives a result for each."""
        self._write = write
        self._waiting: deque[tuple[T, Future[R]]] = deque()
        self._turn = threading.Lock()

    def __call__(self, item: T) -> R:
        """Returns once the item is durable. Nobody waits for company: a group is whoever has queued up."""
        result: Future[R] = Future()
        self._waiting.append((item, result))
        with self._turn:
            if not result.done():
                self._write_waiting()
        return result.result()

    def _write_waiting(self) -> None:
        group = [self._waiting.popleft() for _ in range(len(self._waiting))]
        try:
            results = self._write([item for item, _ in group])
        except BaseException as error:
            for _, future in group:
                future.set_exception(error)
        else:
            for (_, future), result in zip(group, results, strict=True):
                future.set_result(result)
