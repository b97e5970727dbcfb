"""Learned play is known again by its whole content."""

import pytest
from helpers import scripted
from released import play_for, unpacked

import playprint
from playprint.recordings import recording as recordings
from playprint.recordings.holdout import TrainingManifest, hold_out

FIELDS = ["obs_place", "act_key"]


def unlearned_steps(learned, judged):
    """Return them for each episode."""
    known = playprint.read(learned)
    manifest = TrainingManifest.of(known, hold_out(known.episodes, 0), FIELDS, 2)
    return manifest.held_out(playprint.read(judged), 2)[0].steps


def renamed(table):
    return table.assign(episode=[f"take {999 - episode}" for episode in table.episode])


@pytest.mark.parametrize(("episodes", "steps"), [(10, 300), (10, 100), (50, 5), (500, 1)])
def test_renaming_makes_nothing_new(episodes, steps):
    table = scripted(0, episodes, steps, ann=0.2, bob=0)
    assert unlearned_steps(table, renamed(table)).sum() == len(table) // 5
    assert unlearned_steps(table, renamed(table[table.player == "ann"])).sum() == len(table) // 10


@pytest.mark.parametrize(("episodes", "steps"), [(10, 100), (50, 5), (500, 2), (500, 1)])
def test_new_play_is_new_even_where_short_episodes_agree_by_chance(episodes, steps):
    new = scripted(1, episodes // 2, steps, ann=0.2, bob=0)
    assert unlearned_steps(scripted(0, episodes, steps, ann=0.2, bob=0), new).sum() == len(new)


@pytest.mark.parametrize(("episodes", "steps"), [(1, 400), (10, 400), (10, 262)])
def test_an_idle_opening_makes_nothing_learned(episodes, steps):
    def idling(table):
        table.loc[table.step < 256, FIELDS] = 0, "left"
        return table

    new = idling(scripted(1, episodes, steps, ann=0))
    assert unlearned_steps(idling(scripted(0, episodes, 400, ann=0)), new).sum() == len(new)


def test_episodes_that_were_cut_or_have_grown(monkeypatch):
    table = scripted(0, 10, 700, ann=0)
    learned = table[table.step < 500]
    monkeypatch.setattr(recordings, "BATCH_STEPS", 333)
    assert sorted(unlearned_steps(learned, table[table.step < 123])) == [0] * 8 + [123] * 2
    assert sorted(unlearned_steps(learned, table)) == [200] * 8 + [700] * 2


def test_a_model_adds_only_what_it_lacks(tmp_path):
    table, path = scripted(0, 4, 100, ann=0.3, bob=-0.3), tmp_path / "known.model"
    playprint.fit(table[table.step < 70], out=path, states="exact")
    assert playprint.fit(renamed(table), out=path, add=True).steps == len(table)
    for known in table, table[table.step < 70]:
        with pytest.raises(playprint.PlayprintError, match="all of its episodes already"):
            playprint.fit(known, out=path, add=True)


def test_a_model_of_version_1_still_knows_its_play(tmp_path):
    path = unpacked(1, "keys-exact.model", tmp_path)
    known, unknown = play_for(path.name, "known"), play_for(path.name, "unknown")
    assert playprint.fit(unknown, out=path, add=True).steps == len(known) + len(unknown)
    for play in known, unknown:
        with pytest.raises(playprint.PlayprintError, match="all of its episodes already"):
            playprint.fit(play, out=path, add=True)


def test_score_says_when_its_play_chose_the_checkpoint():
    table, new = (scripted(seed, 5, 100, ann=0.3) for seed in (0, 1))
    clones = playprint.clone(table, train_steps=2)
    scores = playprint.score(clones, renamed(table), new)
    assert scores.players["ann"].steps == 600
    assert any(note.startswith("100 of the 600 steps") for note in scores.notes)
    assert playprint.score(clones, new).notes == []
