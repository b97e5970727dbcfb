"""What the benchmarks share: where things are, running the command line, intervals and tables."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playprint.support.files import written_atomically

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PLAYPRINT_DATA", ROOT.parent / "shared"))
WORK = Path(os.environ.get("PLAYPRINT_WORK", ROOT / "benchmarks" / "work"))
ONE_THREAD = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Finished:
    result: dict
    seconds: float
    gigabytes: float
    cpu_seconds: float


def command(*arguments, environment=None):
    """Run `playprint ... --json` in a process of its own, and measure that process."""
    return python("-m", "playprint", *arguments, "--json", environment=environment)


def python(*arguments, environment=None):
    """Run a Python program that prints JSON, and measure its process."""
    words = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, env=os.environ | (environment or {}))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, words)
        output.seek(0)
        return Finished(json.load(output), seconds, usage.ru_maxrss / 2**20, usage.ru_utime + usage.ru_stime)


def remembered(name, work, *arguments):
    """Return work(*arguments), from benchmarks/work if it was finished before."""
    path = WORK / (re.sub(r"\W+", "-", name).strip("-") + ".json")
    if not path.exists():
        print(f"Working on: {name}", file=sys.stderr, flush=True)
        text = json.dumps(work(*arguments))
        with written_atomically(path) as file:
            file.write(text.encode())
    return json.loads(path.read_text())


def require_data(*parts):
    path = DATA.joinpath(*parts)
    if not path.exists():
        sys.exit(f"{path} is missing. Set PLAYPRINT_DATA to the folder that holds the human play.")
    return path


def accuracy(truth, guesses):
    """Return the share right, averaged over players, in % with a 95% interval from resampling players."""
    truth = np.asarray(truth)
    right = truth == np.asarray(guesses)
    shares = np.array([right[truth == player].mean() for player in np.unique(truth)])
    resampled = np.random.default_rng(0).choice(shares, (10_000, len(shares))).mean(axis=1)
    low, high = 100 * np.quantile(resampled, [0.025, 0.975])
    return f"{100 * shares.mean():.1f} ({low:.0f}-{high:.0f})"


def over_seeds(values, digits=2):
    """Return the mean, with the lowest and the highest."""
    return f"{np.mean(values):.{digits}f} ({min(values):.{digits}f}-{max(values):.{digits}f})"


def print_table(columns, corner=""):
    """Print {column: {row: cell}} as Markdown."""
    rows = dict.fromkeys(row for cells in columns.values() for row in cells)
    print(f"\n| {corner} | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for row in rows:
        print(
            f"| {row} | " + " | ".join(str(cells.get(row, "")) for cells in columns.values()) + " |",
            flush=True,
        )
