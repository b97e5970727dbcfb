"""Independent pieces of work, on this machine's threads or on a Dask cluster. Either way, results come in order."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from playprint.support import progress
from playprint.support.compiled import thread_count
from playprint.support.errors import PlayprintError
from playprint.support.extras import extra

Item = TypeVar("Item")
Output = TypeVar("Output")

SECONDS_TO_CONNECT = 10

_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def spread_over(scheduler: Any) -> Iterator[None]:
    """Take a scheduler's address, a Dask client, or None for this machine alone."""
    with ExitStack() as cleanup:
        if scheduler is not None:
            client = extra("distributed", "dask").Client
            try:
                if not isinstance(scheduler, client):
                    scheduler = cleanup.enter_context(
                        client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
                    )
                scheduler.wait_for_workers(1, SECONDS_TO_CONNECT)
            except (OSError, ValueError) as error:
                raise PlayprintError(
                    f"--scheduler cannot be used ({error}). Give the address of a Dask cluster that has workers."
                ) from error
            cleanup.callback(_client.reset, _client.set(scheduler))
        yield


def each(
    title: str, work: Callable[[Item], Output], items: Sequence[Item], in_turn: bool = False
) -> Iterator[Output]:
    """`work` goes to a cluster once, with all that it refers to. With `in_turn`, this machine takes one at a time."""
    if client := _client.get():
        return progress.tracked(title, _on_cluster(client, work, items), len(items))
    if len(items) == 1:
        return map(work, items)
    return progress.each_in_threads(title, work, items, 1 if in_turn else thread_count())


def each_in_processes(title: str, work: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
    """Do as `each` does, for work that is not safe in threads. If it cannot be sent anywhere, it is done in turn."""
    from joblib import Parallel, delayed

    if _client.get():
        return each(title, partial(_opened_late, extra("cloudpickle", "dask").dumps(work)), items)
    if len(items) == 1 or thread_count() == 1 or not can_be_sent(work):
        return progress.tracked(title, map(work, items), len(items))
    outputs = Parallel(thread_count(), return_as="generator")(delayed(work)(item) for item in items)
    return progress.tracked(title, outputs, len(items))


def _opened_late(work: bytes, item: object) -> Any:
    """A worker that cannot import a user's code would die on receiving it. Within a task, that is only an error."""
    try:
        opened = extra("cloudpickle", "dask").loads(work)
    except ImportError as error:
        raise PlayprintError(
            f"The cluster's workers cannot load the game ({error}). Install it there, or give it as file.py:function."
        ) from error
    return opened(item)


class _Sealed:
    """Dask would look for tasks inside a list or a tuple."""

    def __init__(self, content: Any) -> None:
        self.content = content


def can_be_sent(thing: object) -> bool:
    """Whether a worker process can be given it. A user's own game may hold something that cannot go, or arrive."""
    from joblib import Parallel, delayed

    try:
        Parallel(thread_count())([delayed(id)(thing)])
    except Exception:  # whatever its parts raise
        return False
    return True


def _itself(work: _Sealed) -> _Sealed:
    return work


def _done(work: _Sealed, item: _Sealed) -> Any:
    return work.content(item.content)


def _on_cluster(client: Any, work: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
    """The work is a task's result, and not scattered data, so that Dask can make it again if a worker dies."""
    pending: deque[Any] = deque()
    ahead = 2 * max(sum(client.nthreads().values()), 1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_itself, _Sealed(work), pure=False)
    try:
        for item in items:
            pending.append(client.submit(_done, shared, _Sealed(item), pure=False))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except extra("distributed", "dask").KilledWorker as error:
        raise PlayprintError(
            "The cluster's workers keep dying on this work. Give each of them more memory."
        ) from error
    finally:
        client.cancel([shared, *pending])
