"""`--query`, and the first look at a table with no standard names."""

import shlex
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from helpers import written
from typer.testing import CliRunner

import playprint
from playprint import PlayprintError
from playprint.cli.commands import app

LOG = """Game;Round;Who;Move;hp;Notes
g1;1;007;rock;9,5;"{""bluff"": 1}"
g1;1;Bo's bot;paper;8;"{""bluff"": 0}"
g1;2;007;paper;7;"{""bluff"": 0}"
g1;2;Bo's bot;rock;7,5;"{""bluff"": 1}"
"""


def column(path, query, name="act_a"):
    return playprint.read(path, query=query).to_table()[name].to_pylist()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT move AS act_a FROM log WHERE hp > 7.5;", ["rock", "paper"]),
        (
            "SELECT hp - lag(hp) OVER (PARTITION BY who ORDER BY round) AS act_a FROM log",
            [None, None, -2.5, -0.5],
        ),
        (
            "SELECT b.move AS act_a FROM log a JOIN log b ON a.round = b.round AND a.who <> b.who",
            ["paper", "rock", "rock", "paper"],
        ),
        ("SELECT notes ->> 'bluff' AS act_a FROM log -- a cell", [1, 0, 0, 1]),
    ],
    ids=["filter", "difference", "opponent", "cell"],
)
def test_a_query_shapes_the_log_and_keeps_its_order(tmp_path, query, expected):
    assert column(written(tmp_path, "it's; a.csv", LOG), query) == expected


def test_a_query_keeps_names_and_is_saved(tmp_path):
    written(tmp_path, "a.csv", LOG)
    playprint.inspect(tmp_path, query="SELECT who AS player, move AS act_a FROM log", save=True)
    assert playprint.read(tmp_path).players == ("007", "Bo's bot")


def test_a_query_joins_a_databases_tables(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "a.db")) as connection:
        pd.DataFrame({"tester": [1, 2, 1], "act_a": [5, 6, 7]}).to_sql("in puts", connection, index=False)
        pd.DataFrame({"id": [1, 2], "name": ["ann", "bob"]}).to_sql("testers", connection, index=False)
    query = 'SELECT name AS player, act_a FROM "in puts" JOIN testers ON tester = id ORDER BY "in puts".rowid'
    assert playprint.inspect(path, query=query).player_steps == [2, 1]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM read_csv('{folder}/a.csv')", "disabled"),
        ("COPY log TO '{folder}/b.csv'", "one SELECT"),
        ("SELECT 1; SELECT 2", "one SELECT"),
        ("SELECT mvoe FROM log", "its columns are 'Game'"),
        ("SELECT move AS act_a FROM log WHERE hp < 0", "Check the query"),
    ],
)
def test_a_query_only_reads_the_log(tmp_path, query, message):
    with pytest.raises(PlayprintError, match=message):
        playprint.read(written(tmp_path, "a.csv", LOG), query=query.format(folder=tmp_path))
    assert not (tmp_path / "b.csv").exists()


@pytest.mark.parametrize(
    ("text", "options", "found"),
    [
        (LOG, "--player-column Who", "2 players, 2 episodes, 4 steps"),
        (
            "UserID,Time (ms),type,key\n7,0,KeyDown,w\n7,90,KeyUp,w\n",
            "--event-column type",
            "1 episode, 2 steps",
        ),
        ('"a, $b",-c\nx,1\ny,2\n', "--actions=-c", "2 steps"),
    ],
)
def test_the_first_look_shows_values_and_a_command_that_works(tmp_path, text, options, found):
    first = CliRunner().invoke(app, ["inspect", str(written(tmp_path, "my log.csv", text))])
    command = first.stderr.splitlines()[-1]
    assert (first.exit_code, options in command) == (2, True)
    assert any(values in first.stderr for values in ("rock, paper", "KeyDown, KeyUp", "x, y"))
    assert found in CliRunner().invoke(app, shlex.split(command)[1:]).stdout


def test_a_query_that_would_shuffle_the_play_is_refused(tmp_path):
    path, inner = (
        written(tmp_path, "a.csv", LOG),
        "SELECT lag(move) OVER (PARTITION BY who) AS act_a, rowid AS n FROM log",
    )
    with pytest.raises(PlayprintError, match="may shuffle"):
        column(path, f"WITH t AS ({inner}) SELECT * FROM t")
    assert column(path, f"WITH t AS ({inner}) SELECT * FROM t ORDER BY n") == [None, None, "rock", "paper"]
    assert column(path, f"{inner}; -- as it is") == [None, None, "rock", "paper"]


def test_a_query_merges_no_players_and_overwrites_none(tmp_path):
    path = written(tmp_path, "logs/a.csv", "player,act_a\n1.1,0\n1.10,1\n")
    assert playprint.read(path, query="SELECT * FROM log").players == ("1.1", "1.10")
    for _ in range(2):
        playprint.convert(path.parent, out=path.with_suffix(".parquet"), force=True)
    with pytest.raises(PlayprintError, match="is an input"):
        playprint.convert(
            path.parent, out=path.with_suffix(".parquet"), force=True, query="FROM log WHERE act_a"
        )
