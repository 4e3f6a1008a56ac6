"""Threads whose number never changes a result.

A threaded BLAS sums in an order that depends on its thread count, and the last bit can flip a
nearest neighbour. So jobs pin BLAS to one thread, and spread blocks of fixed size over this pool.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_this_thread = threading.local()


def use_threads(count: int) -> None:
    """Set the pool's size. It starts at the number of cores that this process may use."""
    global _threads
    _threads = count


def pin_libraries() -> None:
    """Keep BLAS and OpenCV to one thread each. It must be called before they are imported."""
    for name in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{name}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"


def blocks(length: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `range(length)`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def stream(
    work: Callable[[Item], Result], items: Iterable[Item], most: int | None = None
) -> Iterator[Result]:
    """`map` on at most `most` threads: in order, and only a few results ahead of the reader."""
    threads = min(_threads, most or _threads)
    if threads == 1 or getattr(_this_thread, "is_worker", False):
        yield from map(work, items)
        return
    with _one_blas_thread(), ThreadPoolExecutor(threads, initializer=_become_worker) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def each(
    work: Callable[[Item], Result], items: Iterable[Item], most: int | None = None
) -> list[Result]:
    """`stream`, collected. A lone item runs on the calling thread and may use the pool itself."""
    items = list(items)
    return list(stream(work, items, min(most or len(items), len(items))))


def _become_worker() -> None:
    _this_thread.is_worker = True


def _one_blas_thread() -> AbstractContextManager[object]:
    """In a notebook BLAS is not pinned, and its threads would compete with the pool's."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        return nullcontext()
    limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limit


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
