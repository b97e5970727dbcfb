"""Outputs against inputs, and two writers at once."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
from helpers import scripted

import playprint
from playprint import PlayprintError


@pytest.fixture
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logs").mkdir()
    scripted(ann=0.3, bob=-0.3).to_csv("logs/a.csv", index=False)
    scripted(seed=1, cy=0).to_parquet("logs/b.parquet")
    Path("groups.json").write_text('{"ann": "one"}')
    Path("logs/playprint.toml").write_text("")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("verb", "inputs", "options"),
    [
        ("fit", ["logs/a.csv"], {"out": "logs/a.csv"}),
        ("fit", ["logs/a.csv"], {"out": "logs/../logs/a.csv"}),
        ("fit", ["logs"], {"out": "logs/a.csv"}),
        ("fit", ["logs/*.csv"], {"out": "logs/a.csv"}),
        ("fit", ["logs/a.csv"], {"out": "logs/playprint.toml"}),
        ("convert", [["logs/a.csv", "logs/b.parquet"]], {"out": "logs/b.parquet"}),
        ("cluster", ["logs"], {"out": "groups.json", "groups": "groups.json"}),
        ("score", ["clones", "logs"], {"predictions": "logs/b.parquet"}),
        ("verify", ["clones", "logs/b.parquet"], {"game": "picaboo", "out": "logs/b.parquet"}),
    ],
)
def test_no_output_replaces_an_input(logs, verb, inputs, options):
    before = contents(logs)
    with pytest.raises(PlayprintError, match="is an input of this command"):
        getattr(playprint, verb)(*inputs, **options, force=True)
    assert contents(logs) == before


@pytest.mark.parametrize("verb", ["compare", "cluster", "diversity", "segment", "identify", "detect"])
def test_no_report_replaces_a_model(logs, verb):
    Path("model.html").write_text("a model may have any name")
    with pytest.raises(PlayprintError, match="is an input of this command"):
        getattr(playprint, verb)(
            "logs/a.csv", "logs/b.parquet", model="model.html", report="model.html", force=True
        )


def test_links_are_seen_through_and_outputs_must_differ(logs):
    Path("link.csv").symlink_to("logs/a.csv")
    with pytest.raises(PlayprintError, match="is an input"):
        playprint.convert("link.csv", out="logs/a.csv", force=True)
    with pytest.raises(PlayprintError, match="two outputs"):
        playprint.cluster("logs", out="types.html", report="./types.html")


def test_a_model_among_the_play_can_be_replaced(logs):
    playprint.fit("logs/a.csv", out="logs/model", states="exact")
    assert len(playprint.fit("logs", out="logs/model", states="exact", force=True).players) == 3


@contextmanager
def under_way(verb, play, **options):
    """Hold a call at the moment when it reads its play, which is after it has opened what it adds to."""
    is_reading, may_go_on = Event(), Event()

    class Slow(list):
        def __iter__(self):
            if list(Path().rglob(".*.lock")):
                is_reading.set()
                may_go_on.wait(120)
            return super().__iter__()

    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(verb, Slow([play]), **options)
        try:
            assert is_reading.wait(60)
            yield
        finally:
            may_go_on.set()
        call.result()


@pytest.mark.parametrize(
    ("verb", "kind", "options"),
    [("fit", "Model", {"states": "exact"}), ("clone", "Clones", {"train_steps": 2})],
)
def test_a_second_writer_is_refused_and_nothing_is_lost(tmp_path, monkeypatch, verb, kind, options):
    monkeypatch.chdir(tmp_path)
    verb, options = getattr(playprint, verb), options | {"out": "kept"}
    first = verb(scripted(ann=0.3, bob=-0.3), **options)
    late = scripted(seed=2, di=0.1)
    with under_way(verb, scripted(seed=1, cy=0), add=True, **options):
        for second in (
            lambda: verb(late, add=True, **options),
            lambda: verb(late, force=True, **options),
            lambda: first.save("kept", force=True),
        ):
            with pytest.raises(PlayprintError, match="being written by another"):
                second()
    verb(late, add=True, **options)
    assert list(getattr(playprint, kind).load("kept").players) == ["ann", "bob", "cy", "di"]
    assert not list(tmp_path.rglob(".*"))


HOLDER = """
import sys, pathlib
from playprint.support.locks import sole_writer
with sole_writer(pathlib.Path(sys.argv[1]), True):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_another_process_blocks_only_while_it_lives(tmp_path):
    model, path = playprint.fit(scripted(ann=0.3, bob=-0.3), states="exact"), tmp_path / "model"
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout.readline().strip() == b"held"
        with pytest.raises(PlayprintError, match="being written by another"):
            model.save(path)
        holder.kill()
    model.save(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_refusal_leaves_no_folder_behind(tmp_path):
    with pytest.raises(PlayprintError, match="no such file"):
        playprint.clone(tmp_path / "absent.csv", out=tmp_path / "new" / "clones")
    assert not list(tmp_path.iterdir())
