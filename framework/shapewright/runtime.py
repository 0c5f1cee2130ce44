"""How work is run: compiled kernels, threads and progress. Plugins use the same means."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property, update_wrapper
from typing import Any, ParamSpec, TypeVar, cast

__all__ = ["in_chunks", "kernel", "one_blas_thread", "progress"]

P = ParamSpec("P")
T = TypeVar("T")


def progress(message: str) -> None:
    """Say what is being done, to the logger "shapewright". The command line shows it."""
    logging.getLogger("shapewright").info(message)


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    @cached_property
    def compiled(self) -> Any:
        with _making:  # or two threads would each compile their own
            return _jitted(self.function)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self.compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function of arrays with numba at its first call, cached and free of the GIL.

    Write scalar loops, and allocate in the caller: both compile far faster. Pass writable
    C-ordered arrays of one type, since each other sort compiles again. Call only kernels of the
    same file, or the cache goes stale.
    """
    return cast(Callable[P, T], _Kernel(function))


_making = threading.Lock()


@cache
def _jitted(function: Callable[..., Any]) -> Any:
    # Sums may be reordered, which lets them use vector instructions. NaN and inf still count.
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    try:
        return _numba().njit(cache=True, **options)(function)
    except RuntimeError:  # there is no folder that a cache can be written to
        return _numba().njit(**options)(function)


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, compilation: Any) -> None:
            ours = compilation.data["dispatcher"].py_func.__module__.startswith("shapewright")
            if ours and not self.said:
                self.said = True
                logging.getLogger("shapewright.compiler").info("Compiling; later runs are faster.")

        def on_end(self, compilation: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    return numba


def _thread_count() -> int:
    # joblib sets OMP_NUM_THREADS in its workers, so that nested work does not swamp the machine.
    for variable in ("SHAPEWRIGHT_THREADS", "OMP_NUM_THREADS"):
        if (value := os.environ.get(variable, "")).isdigit():
            return max(int(value), 1)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


_worker = threading.local()


def in_chunks(work: Callable[[slice], T], count: int, size: int, doing: str = "") -> list[T]:
    """Run `work` on slices of range(count), of about `size` each, on a pool of threads.

    The slices do not depend on the number of threads, and so neither does the result.
    """
    pieces = max(-(-count // size), 1)
    chunks = [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]
    results = []
    with one_blas_thread(), ExitStack() as stack:
        run: Any = map
        # Even a single thread is a pool's: numpy can round differently in the main one.
        if pieces > 1 and not hasattr(_worker, "busy"):
            threads = min(_thread_count(), pieces)
            pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "busy", 1))
            stack.callback(pool.shutdown, cancel_futures=True)
            run = pool.map
        for chunk, result in zip(chunks, run(work, chunks), strict=True):
            results.append(result)
            if doing:
                progress(f"{doing}: {chunk.stop} of {count}")
    return results


@cache
def _blas(with_scipy: bool) -> Any:
    """Find the loaded libraries, which is slow, once before and once after scipy brings its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """The limit belongs to the process, so the last thread to leave lifts it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limits: dict[bool, Any] = {}

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self.lock:
            self.users += 1
            if (with_scipy := "scipy.linalg" in sys.modules) not in self.limits:
                self.limits[with_scipy] = _blas(with_scipy).limit(limits=1)
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                while self.limits and not self.users:
                    self.limits.popitem()[1].restore_original_limits()


one_blas_thread = _BlasLimit()
"""A context in which BLAS uses one thread: faster for small matrices, and reproducible."""
