"""Progress of long work. Silent unless a caller, such as the command line, listens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

Advance = Callable[[float], None]
Listener = Callable[[str, float], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_remark_listener: ContextVar[Callable[[str], None] | None] = ContextVar("remarks", default=None)


@contextmanager
def reported_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def remarks_to(listener: Callable[[str], None]) -> Iterator[None]:
    token = _remark_listener.set(listener)
    try:
        yield
    finally:
        _remark_listener.reset(token)


def remark(text: str) -> None:
    """Say how the work is going, where a share done does not tell enough."""
    if listener := _remark_listener.get():
        listener(text)


def task(title: str, total: float) -> AbstractContextManager[Advance]:
    """Announce `total` units of work. Call the value with each amount done."""
    listener = _listener.get()
    return listener(title, total) if listener else nullcontext(lambda amount: None)


def tracked(
    title: str, items: Iterable[Item], total: float, size: Callable[[Item], float] = lambda item: 1
) -> Iterator[Item]:
    with task(title, total) as advance:
        for item in items:
            yield item
            advance(size(item))


def each_in_threads(
    title: str, work: Callable[[Item], Output], items: Sequence[Item], threads: int
) -> Iterator[Output]:
    pool = ThreadPoolExecutor(threads)
    try:
        yield from tracked(title, pool.map(work, items), len(items))
    finally:
        pool.shutdown(cancel_futures=True)


def in_threads(
    title: str, work: Callable[[Item], Output], items: Sequence[Item], threads: int
) -> list[Output]:
    return list(each_in_threads(title, work, items, threads))
