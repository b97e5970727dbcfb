"""Play in many files, models that grow, crowds, and a real local Dask cluster."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from helpers import piloted, scripted

import playprint
from playprint import PlayprintError
from playprint.recordings import recording
from playprint.support import progress, workers


@pytest.fixture
def shards(tmp_path, monkeypatch):
    """Twenty files, cut in the middle of episodes too."""
    monkeypatch.setattr(recording, "SHARD_STEPS", (500, 500))
    play = piloted(**{f"p{n}": (20 + 5 * n, 2 + n % 3) for n in range(5)})
    (tmp_path / "play").mkdir()
    for first in range(0, len(play), 500):
        play[first : first + 500].to_parquet(tmp_path / "play" / f"{first}.parquet")
    return play, tmp_path / "play"


def results(play, **options):
    unknown = piloted(seed=1, episodes=3, a=(25, 3), b=(40, 2))
    found = (
        playprint.compare(play, resamples=49, **options),
        playprint.identify(play, unknown, window=200, **options),
    )
    return [json.loads(one.to_json()) for one in found]


def test_many_files_give_what_one_table_does(shards):
    table, folder = shards
    assert len(playprint.read(folder).shards()) == 10
    (compared, named), (compared_whole, named_whole) = results(folder), results(table)
    np.testing.assert_allclose(compared["distance"], compared_whole["distance"], atol=1e-9)
    assert named == named_whole


def test_a_cluster_gives_the_same_results_even_if_a_worker_is_killed(shards):
    _, folder = shards
    expected = results(folder)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "processes": True, "threads_per_worker": 1}
    local = {
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(n_workers=2, **settings, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        assert results(folder, scheduler=cluster.scheduler_address) == expected
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 20
        killed = threading.Event()

        @contextmanager
        def listener(title, total):
            def advance(amount):
                if title == "Encoding" and not killed.is_set():
                    killed.set()
                    cluster.workers[0].process.process.kill()

            yield advance

        with progress.reported_to(listener):
            assert results(folder, scheduler=client) == expected
        assert killed.is_set()


def test_a_bad_address_is_named(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_TO_CONNECT", 0.2)
    with pytest.raises(PlayprintError, match="--scheduler cannot be used"):
        playprint.compare(scripted(ann=0), scheduler="nonsense://")


def test_a_model_grows_without_its_old_play(tmp_path):
    old, new = (
        scripted(bob=0.3, dan=-0.3).assign(level="cave"),
        scripted(1, ann=0, dan=-0.3).assign(level="hill", episode=lambda play: play.episode + 8),
    )
    first = playprint.fit(old, out=tmp_path / "a.model")
    grown = playprint.fit(new, old[old.player == "bob"], out=tmp_path / "a.model", add=True)
    assert (grown.players, grown.steps, grown.notes[-1]) == (
        ("ann", "bob", "dan"),
        3840,
        "Skipped 8 episodes that the model already had.",
    )
    unknown = scripted(2, ann=0, bob=0.3, dan=-0.3).assign(
        level=lambda play: np.where(play.player == "bob", "cave", "hill")
    )
    assert [match.player for match in playprint.identify(tmp_path / "a.model", unknown).matches] == [
        "ann",
        "bob",
        "dan",
    ]
    for measure in "distance", "similarity":
        added, at_once = (
            playprint.identify(known, unknown, measure=measure, **options).to_json()
            for known, options in ((grown, {}), (pd.concat([old, new]), {"model": first}))
        )
        assert json.loads(added)["matches"] == json.loads(at_once)["matches"]
    for options, message in ({"out": tmp_path / "a.model"}, "all of its episodes"), ({}, "--out"):
        with pytest.raises(PlayprintError, match=message):
            playprint.fit(new, add=True, **options)


@pytest.mark.parametrize("measure", ["distance", "similarity"])
def test_the_nearest_few_are_those_of_the_matrix(measure):
    """With none of the measure's options changed, they are ranked by separation, which has a test of its own."""
    play = scripted(episodes=1, **{f"p{n}": n / 50 - 0.4 for n in range(40)})
    whole, few = (
        playprint.compare(play, measure=measure, threshold=1, resamples=0, nearest=nearest)
        for nearest in (0, 3)
    )
    for row, own in enumerate(few.nearest.values()):
        others = np.sort(np.delete(getattr(whole, measure)[row], row))
        assert [one.value for one in own] == pytest.approx(
            (others if measure == "distance" else others[::-1])[:3]
        )
    assert len(few.to_frame()) == 120


def test_a_crowd_gets_no_matrix(tmp_path):
    play = {"player": np.arange(2001).repeat(4), "act_key": np.random.default_rng(0).integers(2, size=8004)}
    result = playprint.compare(play, report=tmp_path / "a.html")
    assert (result.distance, len(result.nearest["7"])) == (None, 5)


@pytest.mark.parametrize(
    "end",
    ["resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))", "os.fsync = lambda _: os.kill(os.getpid(), 9)"],
    ids=["full", "killed"],
)
def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path, end):
    scripted(ann=0.3).to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "out.parquet").write_text("precious")
    script = (
        f"import os, resource, playprint; {end}; playprint.convert('in.csv', out='out.parquet', force=True)"
    )
    ended = subprocess.run(
        [sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert ended.returncode == -9 or "out.parquet could not be written" in ended.stderr
    assert (tmp_path / "out.parquet").read_text() == "precious"
