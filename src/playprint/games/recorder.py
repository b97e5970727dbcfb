"""Running a game's jobs side by side, each into a file of its own."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
from joblib import Parallel, delayed

from playprint.games.game import Apart, Cast, Game, Job
from playprint.recordings import native
from playprint.recordings.schema import Schema
from playprint.support import progress
from playprint.support.compiled import thread_count
from playprint.support.files import written_atomically


def record_parts(
    game: Game, cast: Cast, steps: int, seed: int, folder: Path, in_turn: bool = False
) -> list[Path]:
    jobs = {folder / f"{number}.parquet": job for number, job in enumerate(game.jobs(cast, steps, seed))}
    workers = 1 if in_turn else min(thread_count(), len(jobs))
    apart = {path: job for path, job in jobs.items() if isinstance(job, Apart) and workers > 1}
    given_up = threading.Event()

    def tables(job: Job) -> Iterator[pa.Table]:
        for table in job():
            yield table
            advance(len(table))
            if given_up.is_set():
                return

    with progress.task("Playing", steps * len(cast)) as advance:
        pool = ThreadPoolExecutor(workers)
        try:
            here = (path for path in jobs if path not in apart)
            list(pool.map(lambda path: _write(path, game.schema, partial(tables, jobs[path])), here))
        finally:
            given_up.set()
            pool.shutdown(cancel_futures=True)
        if apart:
            # Unlike multiprocessing's, these processes do not run the user's script again.
            calls = (delayed(_write)(path, game.schema, job) for path, job in apart.items())
            for path in Parallel(workers, return_as="generator", batch_size=1)(calls):
                advance(apart[path].steps)
    return list(jobs)


def _write(path: Path, schema: Schema, job: Job) -> Path:
    with written_atomically(path) as file:
        native.write(file, schema, job())
    return path
