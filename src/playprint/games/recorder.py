"""Running a game's jobs side by side, each into a file of its own."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa

from playprint.games.game import Cast, Game
from playprint.recordings import native
from playprint.support import progress
from playprint.support.compiled import thread_count


def record_parts(
    game: Game, cast: Cast, steps: int, seed: int, folder: Path, in_turn: bool = False
) -> list[Path]:
    jobs = game.jobs(cast, steps, seed)
    given_up = threading.Event()

    def tables(number: int) -> Iterator[pa.Table]:
        for table in jobs[number]():
            yield table
            advance(len(table))
            if given_up.is_set():
                return

    def run(number: int) -> Path:
        with (path := folder / f"{number}.parquet").open("wb") as file:
            native.write(file, game.schema, tables(number))
        return path

    with progress.task("Playing", steps * len(cast)) as advance:
        pool = ThreadPoolExecutor(1 if in_turn else thread_count())
        try:
            return list(pool.map(run, range(len(jobs))))
        finally:
            given_up.set()
            pool.shutdown(cancel_futures=True)
