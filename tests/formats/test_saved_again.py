"""One step table and one event log, saved again as people, Windows, spreadsheets and data tools would."""

import bz2
import gzip
import lzma
import shutil
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import scripted, written

import playprint
from playprint import PlayprintError

STEPS = scripted(episodes=2, steps=30, **{"Søren": 0.3, "Zoë": -0.3}).assign(
    obs_gold=lambda play: 50 * play.index + 900, obs_speed=lambda play: play.index / 8
)
EVENTS = pd.DataFrame(
    {
        "player": "Zoë",
        "time": np.arange(40) * 0.125,
        "event": ["press", "state", "release", "state"] * 10,
        "key": ["jump", None, "jump", None] * 10,
        "obs_x": [None, 1.5, None, 2.25] * 10,
    }
)


def workbook(table, path, title=()):
    book = openpyxl.Workbook()
    book.active.append(["Ask Zoë about these"])
    sheet = book.create_sheet("play")
    for row in [*title, list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]:
        sheet.append(row)
    book.save(path)


def database(table, path):
    with closing(sqlite3.connect(path)) as connection:
        table.to_sql('odd "name"', connection, index=False)
        pd.DataFrame({"name": ["Zoë"], "age": [30]}).to_sql("testers", connection, index=False)


def zipped(table, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("logs/day 1.csv.gz", gzip.compress(table.to_csv(index=False).encode()))
        archive.writestr("__MACOSX/logs/._day 1.csv", b"\0\5")


def tarred(table, path):
    written(path.parent, "inside/a.csv", table.to_csv(index=False))
    shutil.make_archive(path.parent / "a", "gztar", path.parent, "inside")


def german(table, path):
    grouped = table.map(lambda cell: f"{cell:,}".replace(",", ".") if isinstance(cell, int) else cell)
    path.write_bytes(("sep=;\r\n" + grouped.to_csv(index=False, sep=";", decimal=",")).encode("cp1252"))


def as_text(**settings):
    return lambda table, path: table.to_csv(path, index=False, **settings)


def packed(compress):
    return lambda table, path: path.write_bytes(compress(table.to_csv(index=False).encode()))


SAVED = {
    "unicode.txt": as_text(sep="\t", encoding="utf-16", lineterminator="\r\n"),
    "windows.CSV": as_text(encoding="cp1252"),
    "marked.csv": as_text(encoding="utf-8-sig", quoting=1),
    "old mac.csv": as_text(lineterminator="\r"),
    "german.csv": german,
    "a.csv.gz": packed(gzip.compress),
    "a.csv.bz2": packed(bz2.compress),
    "a.csv.xz": packed(lzma.compress),
    "a.jsonl.gz": lambda table, path: table.to_json(path, orient="records", lines=True),
    "a.zip": zipped,
    "a.tar.gz": tarred,
    "a.xlsx": workbook,
    "titled.xlsx": lambda table, path: workbook(table, path, [["Playtest", "May"], []]),
    "a.sqlite": database,
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(
    ("table", "options"), [(STEPS, {}), (EVENTS, {"tick": 0.1})], ids=["steps", "events"]
)
def test_it_gives_the_same_steps(tmp_path, name, table, options):
    SAVED[name](table, tmp_path / name)
    clean, again = (
        playprint.read(play, **options).to_table().to_pandas().drop(columns=["episode"] * bool(options))
        for play in (table, tmp_path / name)
    )
    pd.testing.assert_frame_equal(again, clean, check_dtype=False)


def test_a_guessed_encoding_is_noted_and_a_given_one_is_obeyed(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("act_key,player\n1,Иван".encode("cp1251"))
    assert "windows-1252" in playprint.read(path).notes[0]
    assert playprint.read(path, encoding="cp1251").players == ("Иван",)
    with pytest.raises(PlayprintError, match="--encoding utf-8"):
        playprint.read(path, encoding="utf-8")
    STEPS.to_csv(path, encoding="utf-16-le")
    with pytest.raises(PlayprintError, match="utf-16-le"):
        playprint.read(path)


def test_points_that_may_part_thousands_are_refused_without_other_evidence(tmp_path):
    with pytest.raises(PlayprintError, match=r"could be 2500 or 2\.5"):
        playprint.read(written(tmp_path, "a.csv", "obs_gold;act_key\n2.500;a\n800;b\n"))
    decimals = playprint.read(written(tmp_path, "b.csv", "obs_x;act_key\n2.500;a\n8.000;b\n"))
    assert decimals.to_table()["obs_x"].to_pylist() == [2.5, 8]


def test_a_file_with_no_header_keeps_its_first_row(tmp_path):
    path = written(tmp_path, "a.csv", "ann;0,5;1\nann;1,5;0\n")
    with pytest.raises(PlayprintError, match=r"header seems to be missing.*--columns"):
        playprint.read(path)
    assert playprint.read(path, columns="player,obs_x,act_key").to_table()["obs_x"].to_pylist() == [0.5, 1.5]


def test_a_folder_is_read_whole_and_says_what_it_left(tmp_path):
    for name in "ann.csv", "bob.txt", "~$ann.xlsx", "_delta_log/0.json", "cyd":
        written(tmp_path, name, "act_key\nleft\n")
    (tmp_path / "dee.csv.gz").write_bytes(gzip.compress(b"act_key\nleft\n"))
    written(tmp_path, "README.txt", "Logs of May.")
    play = playprint.read(tmp_path)
    assert play.players == ("ann", "bob", "dee")
    assert [name in " ".join(play.notes) for name in ("cyd", "README.txt", "~$", "_delta")] == [1, 1, 0, 0]
    assert "cyd" in playprint.read(tmp_path / "cyd", format="csv").players


def test_a_format_that_is_given_overrules_the_suffix_and_is_kept(tmp_path):
    for name in "ann/run_1", "bob/run.2":
        written(tmp_path, name, "act_key\nleft\n")
    assert playprint.inspect(tmp_path, format="csv", save=True).players == ["ann", "bob"]
    assert playprint.read(tmp_path).steps == 2
    assert playprint.read(written(tmp_path, "a.csv", '{"act_key": 1}'), format="jsonl").steps == 1


@pytest.mark.parametrize("partitions", [["player", "episode"], ["obs_place"], ["date"]])
def test_partitions_are_columns(tmp_path, partitions):
    play = STEPS.assign(date=np.where(STEPS.episode, "2024-05-02", "2024-05-01"))
    if partitions == ["obs_place"]:
        play = play.assign(obs_place=play.episode)
    play.to_parquet(tmp_path / "table", partition_cols=partitions)
    found = playprint.inspect(tmp_path / "table")
    assert (found.players, found.episodes, found.steps) == (["Søren", "Zoë"], 4, 120)


def test_dates_do_not_split_one_player_and_agents_do(tmp_path):
    play = STEPS.drop(columns="player").assign(agent=STEPS.player.str[0], date=STEPS.episode)
    play[play.agent == "S"].drop(columns="agent").to_parquet(tmp_path / "ann", partition_cols=["date"])
    play.to_parquet(tmp_path / "both", partition_cols=["agent", "date"])
    assert playprint.read(tmp_path / "ann").players == ("ann",)
    assert playprint.read(tmp_path / "both").players == ("agent=S", "agent=Z")


def test_each_sheet_with_actions_is_a_player_and_one_can_be_chosen(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for name, own in STEPS.groupby("player"):
            own.drop(columns="player").to_excel(book, sheet_name=name, index=False)
    assert playprint.read(path).players == ("Søren", "Zoë")
    assert playprint.read(path, table="zoë").steps == 60
    with pytest.raises(PlayprintError, match="Choose from Søren, Zoë"):
        playprint.read(path, table="Sheet1")


def test_what_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("playprint.formats.unpacking.MOST_BYTES", 2000)
    monkeypatch.setattr("playprint.formats.readers.workbook.MOST_BYTES", 2000)
    for name in "a.csv.gz", "a.zip", "a.tar.gz", "a.xlsx":
        SAVED[name](STEPS, tmp_path / name)
        with pytest.raises(PlayprintError, match="which is the limit"):
            playprint.read(tmp_path / name)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.xlsx", "a.sqlite", "a.h5"])
def test_a_damaged_file_is_named(tmp_path, name):
    with pytest.raises(PlayprintError, match=name):
        playprint.read(written(tmp_path, name, "something else entirely"))


def test_a_fault_in_an_archive_names_the_archive(tmp_path):
    zipped(STEPS.assign(step=0), tmp_path / "a.zip")
    with pytest.raises(PlayprintError, match=r"a\.zip.day 1\.csv, row 3"):
        playprint.read(tmp_path / "a.zip")


@pytest.mark.parametrize("name", ["{}.zip", "{}.xlsx", "{}/date=1/part-0.parquet", "{}/level=a/log.csv"])
def test_players_whose_files_are_alike_inside_stay_apart(tmp_path, name):
    for player in "ann", "bob":
        own, path = pd.DataFrame({"act_key": [player] * 3}), tmp_path / name.format(player)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".xlsx":
            with pd.ExcelWriter(path) as book:
                for sheet in "first", "second":
                    own.to_excel(book, sheet_name=sheet, index=False)
        else:
            {".zip": zipped, ".parquet": pd.DataFrame.to_parquet, ".csv": as_text()}[path.suffix](own, path)
    assert playprint.read(tmp_path).players == ("ann", "bob")


def test_given_columns_lose_no_row_and_add_none(tmp_path):
    with pytest.raises(PlayprintError, match="row 1"):
        playprint.read(written(tmp_path, "a.csv", "1,2\n1,2,3\n"), columns="obs_a,obs_b,act_c")
    renamed = playprint.read(written(tmp_path, "a.csv", "a,b\n1,2\n"), columns="obs_a,act_b")
    assert (renamed.steps, "'a,b' was taken for" in renamed.notes[0]) == (1, True)


def test_r_gives_the_rows_names_no_heading(tmp_path):
    path = written(tmp_path, "a.csv", '"x","key"\n"ann",1,2\n"bob",3,4\n')
    assert playprint.read(path, player_column="row_name", actions="key").players == ("ann", "bob")
