"""Tables as people save them give the clean result, or a message that names the cause."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import written

import playprint

CLEAN = "player,step,obs_x,act_key\nZoë,0,1.5,up\nZoë,1,,down\n007,0,-2.25,up\n"
ROWS = [
    {"player": "007", "step": 0, "obs_x": -2.25, "act_key": "up"},
    {"player": "Zoë", "step": 0, "obs_x": 1.5, "act_key": "up"},
    {"player": "Zoë", "step": 1, "obs_x": None, "act_key": "down"},
]


def rows(*play, columns=tuple(ROWS[0]), **options):
    table = playprint.read(*play, **options).to_table()
    return table.sort_by([("player", "ascending")]).select(columns).to_pylist()


def column(name, *play, **options):
    return playprint.read(*play, **options).to_table()[name].to_pylist()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.csv", CLEAN),
        ("tabs.TSV", CLEAN.replace(",", "\t")),
        ("european.csv", CLEAN.replace(",", ";").replace(".", ",")),
        ("windows.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("title.csv", "Playtest, day 2\n\n" + CLEAN),
        ("hint.csv", "sep=;\n" + CLEAN.replace(",", ";")),
        ("gaps.csv", CLEAN.replace("\n", "\n,,,\n\n")),
        ("padded.csv", CLEAN.replace(",", ", ").replace("player, step, obs_x", "Player, STEP, Obs X")),
        ("unsorted.csv", "act_key,step,obs_x,player\ndown,1,NA,Zoë\nup,0,-2.25,007\nup,0,1.5,Zoe\u0308"),
        ("list.json", json.dumps(ROWS, indent=2)),
        ("wrapped.json", json.dumps({"version": 2, "steps": ROWS})),
        ("columns.json", json.dumps(pa.Table.from_pylist(ROWS).to_pydict())),
        ("lines.jsonl", "\n\n".join(map(json.dumps, ROWS))),
        ("nested.json", json.dumps(ROWS).replace('"act_key": "up"', '"act": {"key": "up"}')),
    ],
)
def test_one_table_saved_in_many_ways(tmp_path, name, text):
    assert rows(written(tmp_path, name, text)) == ROWS


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_data_frames(make):
    assert rows(make(ROWS)) == ROWS


def test_column_options_and_globs():
    log = {
        "Who": ["a", "a"],
        "Tick": [2, 1],
        "pos_x": [1, 2],
        "pos_y": [3, 4],
        "Key": ["l", "r"],
        "fps": [60, 59],
    }
    options = {"player_column": "who", "step_column": "tick", "observations": "pos_*", "actions": "Key"}
    summary = playprint.inspect(log, **options)
    assert (summary.players, list(summary.observations), summary.other_columns) == (
        ["a"],
        ["obs_pos_x", "obs_pos_y"],
        ["fps"],
    )
    assert column("act_key", log, **options) == ["r", "l"]
    assert playprint.inspect(log, **options | {"observations": "none"}).observations == {}


def test_players_are_named_after_folders_or_else_files(tmp_path):
    for name in "grouped/ann/1.csv", "grouped/ann/2.csv", "grouped/bob/1.csv", "loose/cy.csv", "loose/di.csv":
        written(tmp_path, name, "act_key\nup\n")
    grouped = playprint.inspect(tmp_path / "grouped")
    assert (grouped.players, grouped.player_episodes) == (["ann", "bob"], [2, 1])
    assert playprint.inspect(tmp_path / "loose").players == ["cy", "di"]
    assert playprint.inspect(tmp_path / "grouped/ann", tmp_path / "grouped/bob").players == ["ann", "bob"]


@pytest.mark.parametrize(("second_start", "episodes"), [(2, 1), (0, 2)])
def test_an_episode_goes_on_in_the_next_file_if_its_steps_do(tmp_path, second_start, episodes):
    for name, start in ("1.csv", 0), ("2.csv", second_start):
        written(tmp_path, name, f"player,episode,step,act_key\na,e,{start},up\na,e,{start + 1},up\n")
    assert playprint.inspect(tmp_path).episodes == episodes


@pytest.mark.parametrize(
    "times",
    [
        ["10.5", "9.5"],
        ["2024-02-01T00:00:00Z", "2024-01-31T23:59:59Z"],
        ["01.02.2024 00:00:00", "31.01.2024 23:59:59"],
        ["1/31/2024 1:00:00 PM", "1/31/2024 12:59:59 PM"],
        ["10:00", "9:59"],
    ],
)
def test_time_gives_the_order_and_the_length_of_a_step(tmp_path, times):
    path = written(tmp_path, "log.csv", f"time,act_key\n{times[0]},second\n{times[1]},first\n")
    assert column("act_key", path) == ["first", "second"]
    assert playprint.inspect(path).step_seconds == 1


def test_kinds_of_action_are_inferred_and_can_be_overridden():
    log = {"act_key": ["a", "b"] * 50, "act_gear": [1, 2] * 50, "act_steer": np.linspace(-1, 1, 100)}

    def kinds(**options):
        return [action.discrete for action in playprint.inspect(log, **options).actions]

    assert kinds() == [True, True, False]
    assert kinds(continuous="gear", discrete="act_steer") == [True, False, True]


def test_columns_that_only_some_files_have_are_set_aside(tmp_path):
    written(tmp_path, "a.csv", "obs_x,obs_y,act_key\n1,2,up\n")
    written(tmp_path, "b.csv", "obs_x,act_key\n1.5,up\n")
    written(tmp_path, "c.csv", "")
    summary = playprint.inspect(tmp_path)
    assert list(summary.observations) == ["obs_x"]
    assert "c.csv" in summary.notes[0]
    assert "obs_y" in summary.notes[-1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "who,key\nann,up\n", "no column holds actions.*'who', 'key'.*--actions"),
        ("a.csv", "obs_x,act_key\n1,up\n1,2,3\n", "row 3.*3 cells, but the header has 2"),
        (
            "a.csv",
            "obs_x,act_key\n1.5,up\n\noops,up\n2.5,up\n",
            "row 4, column obs_x: 'oops' is not a number",
        ),
        ("a.csv", "obs_x;act_key\n1,234;up\n", "row 2, column obs_x.*1234 or 1.234"),
        ("a.csv", "step,act_key\n0,up\n0,down\n", "row 3, column step: step 0 comes twice.*--episode-column"),
        ("a.csv", "player,act_key\nann,up\n,up\n", "row 3, column player: the cell is empty"),
        ("a.csv", "act_x\n0.5\ninf\n", "row 3, column act_x: the action is infinite"),
        ("a.csv", 'obs_x,act_key\n1,"up\n2,down\n', "row 2: a quote is opened"),
        ("a.csv", "act_key,act_key\nup,up\n", "two columns are named"),
        ("a.csv", "time,act_key\n01/02/2024,up\n02/01/2024,up\n", "day first or month first"),
        ("a.csv", "act_key\n", "empty"),
        ("a.jsonl", '{"act_key": 1}\n{"act_key"', "line 2.*not valid JSON"),
        (
            "a.jsonl",
            '{"act_v": [1, 2]}\n{"act_v": [1]}',
            "line 2, column act_v.*1 value, but earlier ones have 2",
        ),
        ("a.json", "[" * 100_000, "too deeply nested"),
        ("a.parquet", "act_key\nup\n", "not readable Parquet"),
        ("a.docx", "", "no known format"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_input_names_the_file_the_place_and_the_cause(tmp_path, name, text, message):
    with pytest.raises(playprint.PlayprintError, match=f"{name}.*{message}"):
        playprint.inspect(written(tmp_path, name, text))


def test_slips_get_a_suggestion(tmp_path):
    path = written(tmp_path, "play.csv", CLEAN)
    with pytest.raises(playprint.PlayprintError, match=r"Did you mean .*play\.csv"):
        playprint.inspect(tmp_path / "pley.csv")
    with pytest.raises(playprint.PlayprintError, match="Did you mean 'player'"):
        playprint.inspect(path, player_column="plyer")
    with pytest.raises(playprint.PlayprintError, match="Did you mean 'exact'"):
        playprint.compare(path, states="exakt")
