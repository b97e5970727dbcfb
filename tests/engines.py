"""Exported clones in their real runtimes. Each runner returns the outputs, shape (games, steps, outputs).

It is given the export's path, inputs of shape (games, steps, inputs), and flags of shape (games, steps, choices).
"""

import json
import re
import shutil
import subprocess

import numpy as np
import onnxruntime
from helpers import FIXTURES, require


def manifest_of(path):
    return json.loads(path.with_name(f"{path.name}.json").read_text(encoding="utf-8"))


def session_of(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def in_onnx_runtime(path, inputs, allowed, is_greedy, frames=None):
    """All the games are one batch."""
    manifest, session = manifest_of(path), session_of(path)
    layout, is_unity, games = manifest["graph"], manifest["target"] == "unity", len(inputs)
    places = {one["name"]: place for place, one in enumerate(manifest["inputs"])}
    feed = {one.name: np.zeros([games, *one.shape[1:]], np.float32) for one in session.get_inputs()}
    starts = np.cumsum([0, *layout.get("branch_sizes", [])])
    choices = [one for one in manifest["outputs"] if "codes" in one]
    flags = (
        [start + int(code) for start, one in zip(starts, choices, strict=False) for code in one["codes"]]
        if is_unity
        else slice(None)
    )
    steps = []
    for step in range(inputs.shape[1]):
        for name in feed:
            if name == "action_masks":
                feed[name][:, flags] = allowed[:, step]
            elif name == "sample":
                feed[name][:] = not is_greedy
            elif layout.get(name, [name]) == [(manifest["frames"] or {}).get("column")]:
                feed[name] = (
                    np.moveaxis(frames[:, step], 3, 1) / np.float32(255) if is_unity else frames[:, step]
                )
            elif name in layout and layout[name][0] in places:
                feed[name] = (
                    inputs[:, step, [places[own] for own in layout[name]]]
                    .reshape(feed[name].shape)
                    .astype(np.float32)
                )
        results = dict(zip((one.name for one in session.get_outputs()), session.run(None, feed), strict=True))
        feed |= {
            name: results[source]
            for name, source in (("memory", "next_memory"), ("recurrent_in", "recurrent_out"))
            if name in feed
        }
        prefix = "deterministic_" * (is_unity and is_greedy)
        chosen = {
            own: column
            for name in layout.keys() & results
            for own, column in zip(layout[name], results[prefix + name].T, strict=True)
        }
        steps.append([chosen[one["name"]] for one in manifest["outputs"]])
    return np.transpose(steps, (2, 0, 1))


def _through_files(words, folder, inputs, allowed):
    """The drivers read a step from each line, and reset the clone at an empty one."""
    lines = [
        "\n".join(",".join(map(str, [0, *row])) for row in game) + "\n"
        for game in np.dstack([inputs, allowed]).tolist()
    ]
    (folder / "steps.txt").write_text("\n".join(lines))
    ended = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=300, check=False)
    assert "self-test passed" in ended.stdout, ended.stdout + ended.stderr
    assert "SCRIPT ERROR" not in ended.stderr + ended.stdout
    return np.loadtxt(folder / "chosen.txt", delimiter=",").reshape(*inputs.shape[:2], -1), float(
        re.search(r"([\d.]+) us", ended.stdout)[1]
    )


def timed_in_mono(path, inputs, allowed, is_greedy):
    """Also return the microseconds that a decision took."""
    require(shutil.which("mcs"), "Mono is missing: sudo apt-get install mono-mcs")
    name = re.search(r"public sealed class (\w+)", path.read_text())[1]
    (path.parent / "Driver.cs").write_text(
        (FIXTURES / "Driver.cs").read_text().replace("ExportedClone", name)
    )
    subprocess.run(
        ["mcs", "-optimize+", "-warnaserror", "-langversion:4", "-out:driver.exe", "Driver.cs", path.name],
        cwd=path.parent,
        check=True,
    )
    return _through_files(["mono", "driver.exe", *["greedy"] * is_greedy], path.parent, inputs, allowed)


def timed_in_godot(path, inputs, allowed, is_greedy):
    require(shutil.which("godot3-server"), "Godot is missing: sudo apt-get install godot3-server")
    shutil.copy(FIXTURES / "driver.gd", path.parent)
    words = ["godot3-server", "-s", "driver.gd", *["--greedy"] * is_greedy, f"--clone={path.name}"]
    return _through_files(words, path.parent, inputs, allowed)


RUNNERS = {
    "onnx": in_onnx_runtime,
    "unity": in_onnx_runtime,
    "csharp": lambda *arguments: timed_in_mono(*arguments)[0],
    "gdscript": lambda *arguments: timed_in_godot(*arguments)[0],
}
