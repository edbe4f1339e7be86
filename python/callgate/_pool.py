"""The processes of one gate. Each call that is judged at the same time has one to itself."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from callgate._process import Process

T = TypeVar("T")


def start_thread(work: Callable[[], T]) -> "Future[T]":
    """Not in asyncio's own pool, which a few calls that wait for a person would fill."""
    executor = ThreadPoolExecutor(max_workers=1)
    future = executor.submit(contextvars.copy_context().run, work)
    executor.shutdown(wait=False)
    return future


class Pool:
    """A process is used again only if `read` has made sense of its last answer."""

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self._command = command
        self._seconds = seconds
        self._idle: list[Process] = []
        self._busy: set[Process] = set()
        self._lock = threading.RLock()

    def exchange(self, request: Mapping[str, Any], read: Callable[[Any], T]) -> T:
        process = self._take()
        try:
            outcome = read(process.exchange(request, self._seconds))
        except BaseException:
            self._discard(process)
            raise
        self._give_back(process)
        return outcome

    async def exchange_async(self, request: Mapping[str, Any], read: Callable[[Any], T]) -> T:
        process = self._take()
        work = start_thread(lambda: process.exchange(request, self._seconds))
        try:
            outcome = read(await asyncio.wrap_future(work))
        except BaseException:
            # After a cancel, this takes the call out of the inbox. The pipes stay open until the thread lets go.
            process.kill()
            work.add_done_callback(lambda _: self._discard(process))
            raise
        self._give_back(process)
        return outcome

    def close(self) -> None:
        """Calls that are still waiting end as errors."""
        with self._lock:
            while self._idle:
                self._idle.pop().close()
            for process in self._busy:
                process.kill()

    def _take(self) -> Process:
        with self._lock:
            while self._idle and not self._idle[-1].is_usable():
                self._idle.pop().close()
            process = self._idle.pop() if self._idle else Process(self._command)
            self._busy.add(process)
        return process

    def _give_back(self, process: Process) -> None:
        with self._lock:
            self._busy.discard(process)
            self._idle.append(process)

    def _discard(self, process: Process) -> None:
        with self._lock:
            self._busy.discard(process)
        process.close()
