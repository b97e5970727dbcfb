"""One decision of an exported clone in each target, beside one of Unity's own policies. One thread."""

import sys
import tempfile
import timeit
from itertools import product
from pathlib import Path

import numpy as np
from harness import ROOT, print_table, require_data

import playprint

sys.path.append(str(ROOT / "tests"))
from engines import manifest_of, session_of, timed_in_godot, timed_in_mono

ROUNDS, DECISIONS = 5, 2000


def in_onnx_runtime(path):
    session, random = session_of(path), np.random.default_rng(0)
    feed = {one.name: random.random([1, *one.shape[1:]], np.float32) for one in session.get_inputs()}
    feed["action_masks"][:] = 1
    return 1e6 * timeit.timeit(lambda: session.run(None, feed), number=DECISIONS) / DECISIONS


def in_engine(timed, path, steps):
    manifest = manifest_of(path)
    inputs = np.random.default_rng(0).random((1, steps, len(manifest["inputs"])))
    return timed(path, inputs, np.ones((1, steps, len(manifest["tests"][0]["allowed"]))), False)[1]


if __name__ == "__main__":
    hallway = require_data("unity", "onnx", "Hallway_recurrent.onnx")
    runners = {
        "onnx": in_onnx_runtime,
        "unity": in_onnx_runtime,
        "csharp": lambda path: in_engine(timed_in_mono, path, DECISIONS),
        "gdscript": lambda path: in_engine(timed_in_godot, path, DECISIONS // 20),
    }
    with tempfile.TemporaryDirectory() as out:
        playprint.record("picaboo", steps=3000, out=Path(out, "play.parquet"))
        random = np.random.default_rng(0)
        plays = {
            "Hallway's shape": {
                "player": ["hunter"] * 3000,
                "obs_rays": random.random((3000, 108)),
                "act_move": random.integers(5, size=3000),
            },
            "Pic-a-boo": Path(out, "play.parquet"),
        }
        columns = {}
        for number, (game, method) in enumerate(product(plays, ["styled", "paper"])):
            clones = playprint.clone(plays[game], method=method, train_steps=300)
            columns[f"{game}, `{method}`"] = cells = {}
            for target, run in runners.items():
                files = playprint.export(
                    clones, player="hunter", target=target, out=Path(out, str(number), target)
                ).files
                rounds = [(run(Path(files["hunter"])), in_onnx_runtime(hallway)) for _ in range(ROUNDS)]
                ours, theirs = np.min(rounds, axis=0)
                cells[f"`{target}`"] = f"{ours:.0f} µs against {theirs:.0f}: {ours / theirs:.1f} times"
        print_table(columns, "Beside Hallway_recurrent.onnx")
