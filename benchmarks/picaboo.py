"""Pic-a-boo: how well its scripted personas are told apart, how fast it steps, and whether a live match keeps time."""

import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import accuracy, print_table
from websockets.sync.client import connect

import playprint

MATCHES, TICKS = 1024, 1000
LIVE_SECONDS = 15
METHODS = {
    "`identify`": {},
    "`--observations none`": {"observations": "none"},
    "Action counts alone": {"states": "none"},
    "2021 distance": {"measure": "distance"},
}


def identification(folder):
    known, unknown = folder / "known.parquet", folder / "unknown.parquet"
    playprint.record("picaboo", steps=6000, seed=11, out=known)
    playprint.record("picaboo", steps=20_000, seed=12, out=unknown)
    columns = {}
    for name, options in METHODS.items():
        matches = playprint.identify(known, unknown, window=1000, **options).matches
        columns[name] = {
            "Right, %": accuracy([one.unknown for one in matches], [one.player for one in matches])
        }
    return columns


def ticks_per_second(observe, count):
    """One tick is one step of one match, with all four seats' observations. It runs on one thread."""
    matches = playprint.PicabooMatches(count, observe=observe)
    actions = np.random.default_rng(0).integers([3, 3, 2, 2], size=(TICKS // 10, count, 4, 4))
    matches.step(actions[0])
    started = time.perf_counter()
    for tick in range(TICKS):
        matches.step(actions[tick // 10])
    return f"{count * TICKS / (time.perf_counter() - started):,.0f}"


def live(folder):
    """Time the scenes as they reach a page, while the server plays three personas and saves every tick."""
    words = [
        sys.executable,
        "-m",
        "playprint",
        "play",
        "--out",
        folder,
        "--no-browser",
        "--seconds",
        str(LIVE_SECONDS),
    ]
    arrivals = []
    with subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with connect(f"ws://{address}/game", proxy=None) as page:
                page.send(json.dumps({"type": "start", "names": ["idle", None, None, None]}))
                while (kind := json.loads(page.recv())["type"]) != "end":
                    arrivals += [time.perf_counter()] * (kind == "scene")
        finally:
            server.send_signal(signal.SIGINT)
    gaps = np.diff(arrivals[1:])
    return (
        f"A live match: {1 / gaps.mean():.2f} ticks a second; the longest gap was {1000 * gaps.max():.0f} ms."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(identification(Path(scratch)))
        speeds = {
            f"{count:,} at once": {f"`{kind}`": ticks_per_second(kind, count) for kind in ("fair", "paper")}
            for count in (1, MATCHES)
        }
        speeds["1 at once"]["`pixels`"] = ticks_per_second("pixels", 1)
        print_table(speeds, "Ticks a second")
        print("\n" + live(Path(scratch, "live")))
