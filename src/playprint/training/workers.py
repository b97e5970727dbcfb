"""The arenas of one practice, each in a process of its own, so that they play while the learner learns."""

import math
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import reduce
from operator import add
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from playprint.clones.weights import CloneWeights
from playprint.games.rounds import Round
from playprint.support.arrays import Floats
from playprint.support.compiled import thread_count
from playprint.support.errors import PlayprintError
from playprint.training.arena import Arena, Experience, PracticeSetting, Trial

Output = TypeVar("Output")

MAX_ARENAS = 8  # with more, each one's batches are too small to pay
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_arenas: dict[int, Arena] = {}  # those of this process


class Arenas:
    """Use it as a context manager.

    Attributes:
        is_parallel: False if there is one core, or the game cannot be sent to another process.
    """

    def __init__(self, setting: PracticeSetting, slots: int, seed: Sequence[int]) -> None:
        tables = math.ceil(slots / setting.simulator.seats)
        count = min(thread_count(), MAX_ARENAS)
        self.key = id(self)
        self.executors: list[Executor] = []
        self.is_parallel = count > 1 and self._start_processes(
            setting, math.ceil(tables / count), seed, count
        )
        if not self.is_parallel:
            _arenas[self.key] = Arena(setting, tables, [*seed, 0])
            self.executors = [_InThisThread()]

    def __enter__(self) -> "Arenas":
        return self

    def __exit__(self, *error: object) -> None:
        for executor in self.executors:
            with suppress(BrokenExecutor):
                executor.submit(_close, self.key)
            executor.shutdown()

    def practise(self, weights: CloneWeights, priorities: Floats, ticks: int) -> Callable[[], Experience]:
        """Start the play, and return a function that waits for it."""
        futures = [
            executor.submit(_call, self.key, Arena.practise, weights, priorities, ticks)
            for executor in self.executors
        ]
        return lambda: Experience.join(_results(futures))

    def try_out(self, weights: CloneWeights, rounds: Sequence[Round], seed: Sequence[int]) -> Trial:
        count = len(self.executors)
        futures = [
            executor.submit(_call, self.key, Arena.try_out, weights, rounds[number::count], [*seed, number])
            for number, executor in enumerate(self.executors)
        ]
        trial: Trial = reduce(add, _results(futures))
        return trial

    def _start_processes(
        self, setting: PracticeSetting, tables: int, seed: Sequence[int], count: int
    ) -> bool:
        # Unlike multiprocessing's, loky's processes do not run the user's script again, and take its lambdas.
        self.executors = [
            ProcessPoolExecutor(1, initializer=_become_worker, env=_ONE_THREAD) for _ in range(count)
        ]
        opening = [
            executor.submit(_open, self.key, setting, tables, [*seed, number])
            for number, executor in enumerate(self.executors)
        ]
        if all(future.exception() is None for future in opening):
            return True
        for executor in self.executors:
            executor.shutdown()
        return False


class _InThisThread(Executor):
    def submit(self, work: Callable[..., Output], /, *arguments: Any, **keywords: Any) -> Future[Output]:
        future: Future[Output] = Future()
        future.set_result(work(*arguments, **keywords))
        return future


def _results(futures: Sequence[Future[Output]]) -> list[Output]:
    try:
        return [future.result() for future in futures]
    except BrokenExecutor as error:
        raise PlayprintError(
            "A process that was playing the game has died. Check that many copies of the game fit in memory."
        ) from error


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the learner's to handle
    if hasattr(os, "nice"):
        os.nice(10)  # everything waits for the learner, so it gets a core first


def _open(key: int, setting: PracticeSetting, tables: int, seed: Sequence[int]) -> None:
    _arenas[key] = Arena(setting, tables, seed)


def _call(key: int, method: Callable[..., Output], *arguments: object) -> Output:
    return method(_arenas[key], *arguments)


def _close(key: int) -> None:
    _arenas.pop(key).close()
