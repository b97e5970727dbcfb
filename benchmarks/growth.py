"""How time and memory grow with ten times the columns, rows and files, and how soon oversized input is refused."""

import gzip
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, print_table


def table(rows, columns):
    random = np.random.default_rng(0)
    keys = {"player": np.arange(rows) * 4 // rows, "episode": np.arange(rows) // 100}
    seen = pd.DataFrame(random.normal(size=(rows, columns)).round(2)).add_prefix("obs_c")
    return seen.assign(**keys, act_key=random.integers(4, size=rows))


def one_file(suffix, rows, columns):
    def write(folder):
        path = folder / f"play{suffix}"
        save = pd.DataFrame.to_parquet if suffix == ".parquet" else pd.DataFrame.to_csv
        save(table(rows, columns), path, index=False)

    return write


def files(count):
    def write(folder):
        for episode, own in table(100 * count, 5).groupby("episode"):
            own.to_csv(folder / f"{episode}.csv", index=False)

    return write


EXPLAIN = ("explain", "--player", "0")
CASES = {
    "`explain`, 200 columns of Parquet": (EXPLAIN, lambda times: one_file(".parquet", 6000, 200 * times)),
    "`inspect`, 1,000 columns of CSV": (("inspect",), lambda times: one_file(".csv", 400, 1000 * times)),
    "`inspect`, 100,000 rows of CSV": (("inspect",), lambda times: one_file(".csv", 100_000 * times, 5)),
    "`inspect`, 200 files": (("inspect",), lambda times: files(200 * times)),
}


def measured(words, write):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        return command(words[0], folder, *words[1:])


def seconds_to_refuse(gigabytes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "play.csv.gz")
        path.write_bytes(gzip.compress(b"0\n" * 2**23) * 64 * gigabytes)
        started = time.perf_counter()
        try:
            command("inspect", path)
        except subprocess.CalledProcessError:
            return time.perf_counter() - started
    raise SystemExit("It was not refused.")


if __name__ == "__main__":
    columns = {"Seconds": {}, "Ten times that: time": {}, "Memory": {}}
    for title, (words, case) in CASES.items():
        small, large = (measured(words, case(times)) for times in (1, 10))
        figures = small.seconds, large.seconds / small.seconds, large.gigabytes / small.gigabytes
        for column, figure in zip(columns.values(), figures, strict=True):
            column[title] = f"{figure:.1f}"
    print_table(columns)
    print(f"A file that unpacks to 100 GB is refused in {seconds_to_refuse(100):.1f} s.")
