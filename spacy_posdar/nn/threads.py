"""Where torch's threads cost more than they save: they wait for each other at every step, above all on busy cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from threadpoolctl import LibController, ThreadpoolController


@cache
def _openmp() -> list[LibController]:
    return ThreadpoolController().select(user_api="openmp").lib_controllers


@contextmanager
def one_thread(wanted: bool = True) -> Iterator[None]:
    """OpenMP's limit binds the calling thread alone, whereas `torch.set_num_threads` would reach the host's others."""
    libraries = _openmp() if wanted and torch.get_num_threads() > 1 else []
    counts = [library.get_num_threads() for library in libraries]
    for library in libraries:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in zip(libraries, counts):
            library.set_num_threads(count)


def side_by_side(work: Callable[[Any], Any], tasks: Sequence, workers: int) -> list:
    """Do each task on one thread, several at a time."""

    def alone(task: Any) -> Any:
        with one_thread():
            return work(task)

    if workers == 1 or len(tasks) == 1:
        return list(map(alone, tasks))
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(alone, tasks))
