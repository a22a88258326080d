"""Runs independent jobs on several cores."""

import mmap
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from bngen import progress

T = TypeVar("T")


def results_of(jobs: Sequence[Callable[[], T]], workers: int | None = None) -> list[T]:
    """Each worker takes the next job that is free, so a long job has a core to itself. Two that
    take the same job at once only waste time. By default there is one for each core.

    A failure stops them. What is left then runs here in order, so the error is always the first.
    """
    with progress.split(jobs) as watched, mmap.mmap(-1, len(jobs) + 1) as taken:

        def work() -> dict[int, T]:
            own = {}
            try:
                for j, job in enumerate(watched):
                    if not taken[j]:
                        taken[j] = True
                        own[j] = job()
            except Exception:
                taken[:] = b"\1" * len(taken)
            return own

        count = min(workers or len(os.sched_getaffinity(0)), len(jobs)) if can_fork() else 1
        shares = _side_by_side(work, count) if count > 1 else []
        done = {j: x for own in shares for j, x in own.items()}
        return [done[j] if j in done else job() for j, job in enumerate(watched)]


def _side_by_side(job: Callable[[], T], count: int) -> list[T]:
    """It runs here, and in `count` − 1 other processes."""
    context = multiprocessing.get_context("fork")
    children, receivers = [], list[Connection]()
    try:
        for _ in range(count - 1):
            receiver, sender = context.Pipe(duplex=False)
            receivers.append(receiver)
            with sender, suppress(OSError):
                child = context.Process(target=_send_result, args=(job, sender, receivers))
                child.start()
                children.append(child)
        return [job(), *(_receive_result(job, x) for x in receivers)]
    finally:
        for child in children:
            child.kill()
            child.join()
        for receiver in receivers:
            receiver.close()


def can_fork() -> bool:
    """Forking is unsafe beside threads and on macOS. A fresh interpreter costs what it saves."""
    if sys.platform != "linux":
        return False
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return alone and len(os.sched_getaffinity(0)) > 1


def _send_result(job: Callable[[], T], sender: Connection, receivers: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for receiver in receivers:
        receiver.close()  # or the send would wait for ever on a parent that was killed
    with suppress(Exception):
        sender.send(job())


def _receive_result(job: Callable[[], T], receiver: Connection) -> T:
    with suppress(EOFError, OSError):
        result: T = receiver.recv()
        return result
    return job()
