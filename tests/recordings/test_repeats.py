"""Play that was given twice counts once, and play that is really alike all counts."""

import numpy as np
import pandas as pd
import pytest
from helpers import chased, piloted, scripted

import playprint

SHAPES = [(6, 150), (1, 200), (300, 2), (900, 1)]


def read(*play):
    recording = playprint.read(*play)
    return recording.steps, " ".join(recording.notes)


@pytest.mark.parametrize(("episodes", "steps"), [*SHAPES, (4, 3)])
def test_a_file_that_is_there_twice(tmp_path, episodes, steps):
    table = scripted(0, episodes, steps, ann=0.2, bob=0)
    for name in "log.csv", "log (1).csv":
        table.to_csv(tmp_path / name, index=False)
    kept, notes = read(tmp_path)
    assert kept == len(table)
    assert f"Skipped {2 * episodes:,} episodes" in notes
    assert playprint.read(tmp_path).to_table().select(["obs_place", "act_key"]) == playprint.read(
        table
    ).to_table().select(["obs_place", "act_key"])


@pytest.mark.parametrize(("episodes", "steps"), SHAPES)
def test_the_same_play_under_other_names(episodes, steps):
    table = scripted(0, episodes, steps, ann=0.2, bob=0)
    again = table.assign(episode=table.episode + 5000)
    assert read(table, again)[0] == len(table)
    if episodes > 1:
        assert read(pd.concat([table, again]))[0] == len(table)
        assert read(table, again[again.episode < 5000 + episodes // 2])[0] == len(table)


def test_a_conversion_inside_its_own_folder(tmp_path):
    table = piloted(0, 3, 200, ann=(9, 3), bob=(20, 5))
    for (player, episode), own in table.groupby(["player", "episode"]):
        (tmp_path / player).mkdir(exist_ok=True)
        own.filter(regex="obs_|act_").to_csv(tmp_path / player / f"{episode}.csv", index=False)
    playprint.convert(tmp_path, out=tmp_path / "all.parquet")
    kept, notes = read(tmp_path)
    assert (kept, "Skipped 6 episodes" in notes) == (len(table), True)


@pytest.mark.parametrize(("episodes", "steps"), [(3000, 1), (1000, 2), (300, 5)])
def test_short_episodes_agree_by_chance(episodes, steps):
    tables = [scripted(seed, episodes, steps, ann=0.45, bob=0) for seed in (0, 1)]
    assert read(*tables) == (4 * episodes * steps, "")
    cycling = tables[0].assign(obs_place=tables[0].episode % 3, act_key="left")
    assert read(cycling) == (len(cycling), "")


def test_the_same_actions_in_other_situations_are_no_repeat():
    table = scripted(0, 2, 100, ann=0)
    assert read(table, table.assign(obs_place=table.obs_place[::-1].to_numpy()))[0] == 400
    frames = chased(0, 60, ann=[0, 1]) | {"act_key": np.arange(60) % 3}
    assert read(frames, frames | {"obs_frames": frames["obs_frames"][::-1]})[0] == 120
    assert read(frames, frames)[0] == 60


def test_a_constant_player_and_a_deterministic_bot_keep_their_episodes():
    idle = scripted(0, 5, 100, ann=0).assign(obs_place=lambda table: table.step, act_key="wait")
    assert read(idle) == (500, "")
    starts = scripted(0, 3, 100, bot=0)
    for order in [0, 0], [0] * 9, [0, 1, 1, 2, 0, 0, 2, 0]:
        table = pd.concat(starts[starts.episode == start].assign(episode=n) for n, start in enumerate(order))
        kept, notes = read(table)
        assert (kept, "deterministic bot" in notes) == (len(table), True)


def test_a_copy_under_another_player_is_kept_and_noted():
    table = scripted(0, 3, 100, ann=0)
    kept, notes = read(table, table.assign(player="twin"))
    assert (kept, "ann and twin" in notes) == (600, True)
