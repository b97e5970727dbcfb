"""Folders as playtests leave them."""

import pytest
from helpers import written

import playprint
from playprint import PlayprintError

PLAIN = "obs_x,act_key\n1,a\n2,b\n"


def folder_of(root, files):
    for name, text in files.items():
        written(root, name, text)
    return root


def test_a_path_pattern_names_players_and_levels(tmp_path):
    names = "Cave/ann_1.csv", "Cave/bob_1.CSV", "sky/ann_2.csv", "sky/007_1.csv", "summary.csv"
    folder_of(tmp_path, dict.fromkeys(names, PLAIN))
    summary = playprint.inspect(tmp_path, path_pattern="{level}/{Player}_*.csv")
    assert (summary.players, summary.player_episodes, summary.levels) == (
        ["007", "ann", "bob"],
        [1, 2, 1],
        ["Cave", "sky"],
    )
    assert summary.notes == [
        f"Skipped 1 file that the path pattern does not match: {tmp_path / 'summary.csv'}."
    ]
    assert playprint.inspect(tmp_path / names[0], path_pattern="{level}/{player}_{session}").levels == [
        "Cave"
    ]
    doubtful = written(tmp_path, "sky/ann_lee_1.csv", PLAIN)
    assert "read as ann, not ann_lee" in playprint.inspect(doubtful, path_pattern="{player}_*.csv").notes[0]
    for pattern, message in (
        ("{player}.tsv", "No file matches"),
        ("{player_*.csv", "cannot be"),
        ("{}.csv", "name in the braces"),
    ):
        with pytest.raises(PlayprintError, match=message):
            playprint.inspect(tmp_path, path_pattern=pattern)


def test_options_are_kept_beside_the_data(tmp_path):
    text = 'x,y,"the ""key"""\n1,5,a\n2,6,b\n'
    folder_of(tmp_path, {"cave/ann_1.csv": text, "cave/bob_1.csv": text})
    options = {"path_pattern": "{level}/{player}_*.csv", "actions": ['the "key"'], "observations": "x"}
    first = playprint.inspect(tmp_path, save=True, **options)
    again = playprint.inspect(tmp_path)
    assert (again.players, again.observations, again.actions) == (
        first.players,
        {"obs_x": "number"},
        first.actions,
    )
    assert playprint.inspect(tmp_path / "cave" / "bob_1.csv", observations="y").observations == {
        "obs_y": "number"
    }
    playprint.convert(tmp_path, out=tmp_path / "all.parquet")
    assert playprint.inspect(tmp_path / "all.parquet").players == ["ann", "bob"]
    with pytest.raises(PlayprintError, match="already exists"):
        playprint.inspect(tmp_path, save=True, observations="y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('player-colum = "x"', "Did you mean 'player_column'"),
        ("actions = key", "line 1"),
        ('tick = "fast"', r"\$\.tick"),
        ("tick = -1", "cannot be -1"),
    ],
)
def test_a_bad_options_file_is_named(tmp_path, text, message):
    with pytest.raises(PlayprintError, match=rf"playprint\.toml: .*{message}"):
        playprint.read(folder_of(tmp_path, {"ann.csv": PLAIN, "playprint.toml": text}))


def notes(root, files, **options):
    return " ".join(playprint.inspect(folder_of(root, files), **options).notes)


def test_builds_that_log_different_columns(tmp_path):
    newer = "obs_x,obs_y,act_key\n1,1,a\n"
    said = notes(tmp_path, {"ann/1.csv": PLAIN, "bob/1.csv": newer})
    assert "Not every file has obs_y" in said
    assert "Player and build cannot be told apart" in said
    assert "told apart" not in notes(tmp_path, {"ann/2.csv": newer})


@pytest.mark.parametrize("kind", ["level", "build"])
def test_players_who_share_no_level_or_build(tmp_path, kind):
    options = {"path_pattern": f"{{{kind}}}/{{player}}.csv"}
    files = dict.fromkeys(["v1/ann.csv", "v1/bob.csv", "v2/cy.csv"], PLAIN)
    assert f"no {kind} in common: ann, bob; cy." in notes(tmp_path, files, **options)
    assert not notes(tmp_path, {"v2/bob.csv": PLAIN}, **options)


def test_step_durations_that_differ(tmp_path):
    files = {
        f"{name}.csv": f"time,act_key\n0,a\n{step},b\n{2 * step},a"
        for name, step in (("ann", 0.02), ("bob", 0.05))
    }
    assert "Step durations differ, from 0.02 s" in notes(tmp_path, files)
    assert not notes(tmp_path, {}, tick=0.05)
