"""Run tasks here, in a pool of processes or on a Dask cluster."""

import ctypes
import logging
import math
import multiprocessing
import os
import platform
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    as_completed,
)
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from spacy_posdar.errors import InputError
from spacy_posdar.tagging.transcripts import BATCH_SIZE, FileTagger, Warn

Task = TypeVar("Task")
Done = TypeVar("Done")
# A forked worker has the model already. Elsewhere forking is unsafe, and each worker takes seconds to load it.
_START, _BYTES_A_WORKER = ("fork", BATCH_SIZE) if sys.platform == "linux" else ("spawn", 16 * BATCH_SIZE)
_TASKS_AHEAD = 4  # for each worker, where results wait for their turn
_RUN_AGAIN = "Finished files are kept: run the same command again to go on"
# A Dask worker may have several threads, and they share one model.
_one_task_at_a_time = threading.Lock()


def usable_cores() -> int:
    """Those that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def settle_workers(tagger: FileTagger, asked: int | None, size: int) -> int:
    """How many processes tag `size` bytes. The model is loaded, and any transformer fetched, before they start."""
    _keep_freed_memory()
    if tagger.component.model.attrs["description"].get("transformer"):
        return asked or 1  # It shares its windows out among threads, each of which works alone.
    import torch

    torch.set_num_threads(1)  # More threads would round otherwise than the workers do.
    return asked or max(1, min(usable_cores(), size // _BYTES_A_WORKER))


def _keep_freed_memory() -> None:
    """glibc would hand each batch's tensors back to the system, and pay for every page again in the next batch."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, mallopt = -1, -3, ctypes.CDLL(None).mallopt
        mallopt(mmap_threshold, 32 * 2**20)
        mallopt(trim_threshold, 2**30)


def in_order(function: Callable[[Task], Done], tasks: Iterable[Task], workers: int) -> Iterator[Done]:
    """The results in the tasks' order. Only a few tasks are taken ahead, so memory stays flat."""
    if workers == 1:
        yield from map(function, tasks)
        return
    with _processes(workers) as pool:
        waiting: deque[Future[Done]] = deque()
        for task in tasks:
            waiting.append(pool.submit(_alone, function, task))
            if len(waiting) > _TASKS_AHEAD * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def as_finished(
    function: Callable[[Task], Done], tasks: list[Task], workers: int, scheduler: str | None, warn: Warn
) -> Generator[Done, None, None]:
    """The results as they come, so that one long task holds up no other."""
    if workers == 1 and not scheduler:
        yield from map(function, tasks)
    elif scheduler:
        yield from _on_cluster(partial(_alone, function), tasks, scheduler, warn)
    else:
        with _processes(workers) as pool:
            for future in as_completed([pool.submit(_alone, function, task) for task in tasks]):
                yield future.result()


def _alone(function: Callable[[Task], Done], task: Task) -> Done:
    import torch

    with _one_task_at_a_time:
        torch.set_num_threads(1)
        return function(task)


@contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context(_START), initializer=_end_with_parent)
    try:
        yield pool
    except BrokenExecutor:
        raise InputError(f"a worker was killed, perhaps for want of memory. {_RUN_AGAIN}") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """Make this worker stop quietly on Ctrl-C, and when the command is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(function: Callable[[Any], Done], tasks: list, address: str, warn: Warn) -> Iterator[Done]:
    try:
        import distributed
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError, get_address_host_port
    except ImportError:
        raise InputError(
            "--scheduler needs the 'cluster' extra: run pip install 'spacy-posdar[cluster]'"
        ) from None
    try:
        get_address_host_port(address)  # A Client with a malformed address prints a traceback when collected.
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: cannot reach a Dask scheduler there: {error}") from None
    for logger in ("distributed", "distributed.client"):  # They log tracebacks for what we report in a line.
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        with client:
            if not client.nthreads():
                warn(f"{address} has no workers yet; waiting for one")
            for future in distributed.as_completed(client.map(function, tasks, pure=False), loop=client.loop):
                yield future.result()
    except distributed.KilledWorker:
        raise InputError(f"{address}: workers keep dying, perhaps for want of memory. {_RUN_AGAIN}") from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise InputError(f"{address}: the scheduler was lost, or dropped the work. {_RUN_AGAIN}") from None
