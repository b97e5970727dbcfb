"""Running a game's jobs side by side, each into a file of its own."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
from joblib import Parallel, delayed

from playprint.games.game import Job, ProcessJob
from playprint.recordings import native
from playprint.recordings.schema import Schema
from playprint.support import progress
from playprint.support.compiled import thread_count
from playprint.support.files import written_atomically


def record_parts(
    all_jobs: Sequence[Job], schema: Schema, steps: int, folder: Path, in_turn: bool = False
) -> list[Path]:
    """Record about `steps` steps in all into `folder`, and return the files. `in_turn` runs one job at a time."""
    jobs = {folder / f"{number}.parquet": job for number, job in enumerate(all_jobs)}
    workers = 1 if in_turn else min(thread_count(), len(jobs))
    process_jobs = {path: job for path, job in jobs.items() if isinstance(job, ProcessJob) and workers > 1}
    thread_jobs = {path: job for path, job in jobs.items() if path not in process_jobs}
    with progress.task("Playing", steps) as advance:
        _run_in_threads(thread_jobs, schema, workers, advance)
        if process_jobs:
            _run_in_processes(process_jobs, schema, workers, advance)
    return list(jobs)


def _run_in_threads(
    jobs: Mapping[Path, Job], schema: Schema, workers: int, advance: Callable[[int], object]
) -> None:
    stop = threading.Event()  # after an error or an interrupt, the other jobs end at their next table

    def tables(job: Job) -> Iterator[pa.Table]:
        for table in job():
            yield table
            advance(len(table))
            if stop.is_set():
                return

    pool = ThreadPoolExecutor(workers)
    try:
        list(pool.map(lambda path: _write(path, schema, partial(tables, jobs[path])), jobs))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _run_in_processes(
    jobs: Mapping[Path, ProcessJob], schema: Schema, workers: int, advance: Callable[[int], object]
) -> None:
    # Unlike multiprocessing's, joblib's processes do not run the user's script again.
    calls = (delayed(_write)(path, schema, job) for path, job in jobs.items())
    for path in Parallel(workers, return_as="generator", batch_size=1)(calls):
        advance(jobs[path].steps)


def _write(path: Path, schema: Schema, job: Job) -> Path:
    with written_atomically(path) as file:
        native.write(file, schema, job())
    return path
