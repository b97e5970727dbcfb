"""Whatever is done to a file, reading it gives a recording or a `PlayprintError`."""

import os
from contextlib import suppress

import numpy as np
import pytest
from helpers import shared
from PIL import Image

import playprint

ROUNDS = int(os.environ.get("PLAYPRINT_FUZZ_ROUNDS", "60"))
EVENTS = b"player,time,event,key,value,obs_x\n" + b"".join(
    b"ann,%d.0,state,,,%d\nann,%d.2,press,w,,\nann,%d.5,axis,turn,0.5,\nann,%d.7,release,w,,\n" % ((n,) * 5)
    for n in range(4)
)
OPTIONS = b'tick = 0.5\nactions = ["w", "turn"]\npath-pattern = "{session}.csv"\ngap = 3\n'


def mutations(data):
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        changed = bytearray(data)
        for _ in range(random.integers(1, 4)):
            # Headers matter most, so early places are likelier.
            place, other = (int(len(changed) * random.random() ** power) for power in (2, 1))
            spliced = [
                b"",
                random.bytes(1),
                b"\xff\xff\xff\xff\x0f",
                data[other : other + 9],
                data[other : other + 1],
            ]
            changed[place : place + random.choice([0, 1, 1, 1, 5, len(data)])] = spliced[random.integers(5)]
        yield changed


def survives(path, data, **options):
    read = 0
    for changed in mutations(data):
        path.write_bytes(changed)
        with suppress(playprint.PlayprintError):
            play = playprint.read(path.parents[4] if path.suffix == ".txt" else path.parent, **options)
            assert len(play.to_table()) == play.steps
            read += 1
    return 0 < read < ROUNDS


@pytest.mark.parametrize(
    "name", ["multi_png", "test4", "A_test_2018-10", "ExpertGrid_2019-11", "C_ExpertBasic_2019-11-07"]
)
def test_demos(tmp_path, name):
    assert survives(tmp_path / "a.demo", shared("unity", "demos", f"{name}.demo").read_bytes())


def test_events(tmp_path):
    assert survives(tmp_path / "a.csv", EVENTS, tick=0.25, event_column="event")


def test_options(tmp_path):
    (tmp_path / "a.csv").write_bytes(EVENTS)
    assert survives(tmp_path / "playprint.toml", OPTIONS)


def test_npz(tmp_path):
    np.savez(tmp_path / "a.npz", obs=np.eye(3), actions=[0, 1, 2], done=[0, 1, 0])
    assert survives(tmp_path / "a.npz", (tmp_path / "a.npz").read_bytes())


def test_torcs_labels(tmp_path):
    folder = tmp_path / "style" / "demo_data" / "label" / "0"
    folder.mkdir(parents=True)
    Image.new("RGB", (8, 8)).save(tmp_path / "style" / "a.jpg")
    assert survives(folder / "1.txt", b"a.jpg 60.5 0.1 0.2 0 0.5 -0.25\n" * 3)
