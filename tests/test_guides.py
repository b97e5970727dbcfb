"""Each section of a guide is run as written, in a folder with the files that it speaks of."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import small_games
from helpers import ROOT, scripted, shared, written
from makers import by_minari, filmed
from replay_makers import chess_club, go_club
from sb3_makers import SAC, SAC_LAYERS, network, saved_agent, tensors_of
from torch import nn
from typer.testing import CliRunner

import playprint
from playprint.cli.commands import app


def follow(text):
    """Return all that its commands print."""
    printed = []
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.S):
        if language == "python":
            exec(code, {})
        for words in (shlex.split(line, comments=True) for line in code.splitlines() if language == "sh"):
            if words[0] == "playprint":
                result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
                assert result.exit_code == 0, result.output
                printed.append(result.stdout)
    return "\n".join(printed)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def sections(name):
    parts = re.split(r"^## (.*)$", page(name), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def events(text, monkeypatch):
    written(Path(), "events.csv", re.search(r"```csv\n(.*?)```", text, re.S)[1])
    return "5 steps"


def playtests(text, monkeypatch):
    for (name, episode), own in scripted(ann=0.3, bob=-0.3).groupby(["player", "episode"]):
        written(
            Path("playtests"),
            f"map{episode % 2}/{name}_{episode}.csv",
            own.filter(regex="obs|act").to_csv(index=False),
        )
    return "map0, map1"


def demonstration(text, monkeypatch):
    shutil.copy(shared("unity", "demos", "ExpertPyramid.demo"), "Hallway.demo")
    return "hallway.parquet"


def policies(text, monkeypatch):
    written(Path(), "policies.py", "def steady(seen):\n    return int(seen[2] + seen[3] > 0)\n")
    return "leaner"


def data_set(text, monkeypatch):
    by_minari(Path("datasets").absolute(), monkeypatch, "hdf5")
    return "maze-v0"


def film(text, monkeypatch):
    written(Path("films"), "ann.csv", "time,event\n.2,+w\n.6,-w")
    filmed(Path("films/ann.mp4"), np.zeros((20, 64, 64, 3), np.uint8))
    return "20 steps"


def papers_folders(text, monkeypatch):
    for agent in "DQN/1", "IQN/2":
        (folder := Path("atari/testing/Pong", agent)).mkdir(parents=True)
        np.savez(folder / "0.npz", visual_obs=np.zeros((9, 84, 84, 1)), actions=np.arange(9) % 3)
    return "IQN/2"


ROUTES = {
    "Event logs": events,
    "Folders from playtests": playtests,
    "Unity demonstrations": demonstration,
    "Gymnasium": policies,
    "Arrays": lambda *_: "6 episodes",
    "Minari": data_set,
    "A screen video and an input log": film,
    "The 2021 paper's data": papers_folders,
}


@pytest.mark.parametrize("title", sections("bring-your-own.md"))
def test_bringing_your_own(title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = sections("bring-your-own.md")[title]
    expected = ROUTES[title](text, monkeypatch)
    assert expected in follow(text)


def test_the_manuals_queries_run():
    log = {
        "player": ["a", "b"],
        "episode": [1, 1],
        "game": [1, 1],
        "step": [0, 0],
        "hp": [3, 4],
        "act_0": [0, 1],
    }
    log |= {"phase": ["play"] * 2, "params": ['{"key": "w"}'] * 2, "moves": [["a"], ["b"]]}
    queries = re.findall(r"`(SELECT .*?)`", sections("recordings.md")["Shaping a log"])
    assert [playprint.read(log, query=query).steps for query in queries] == [2] * 5


def test_chess_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(Path(), "club.pgn", chess_club(days=28))
    written(Path(), "mystery.pgn", chess_club(1, days=4, white="?", black="who"))
    assert re.search(r"who +bob +bob", follow(sections("replays.md")["Chess"]))


def test_go_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(Path("games"), "march.sgf", go_club(days=28))
    written(Path(), "mystery.sgf", go_club(1, days=4, black="who", white="?"))
    assert re.search(r"who +ann +ann", follow(sections("replays.md")["Go"]))


def test_engines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    playprint.record("picaboo", player="hunter,masher", steps=2000, out="people.parquet")
    playprint.clone("people.parquet", out="clones", train_steps=200)
    playprint.record("picaboo", player="clones", steps=600, out="bots.parquet")
    assert "2 of 2 clones" in follow(page("engines.md"))
    assert "class HunterClone" in Path("Hunter.cs").read_text()


@pytest.mark.parametrize("method", ["styled", "paper"])
@pytest.mark.parametrize(
    "actions", [{"act_key": ["duck", "jump"] * 200}, {"act_stick": np.linspace(2, 3, 400)}]
)
def test_plain_onnx_suits_every_clone(tmp_path, monkeypatch, capsys, method, actions):
    monkeypatch.chdir(tmp_path)
    play = {"player": ["hunter"] * 400, "obs_x": np.linspace(0, 200, 400)} | actions
    playprint.clone(play, out="clones", method=method, train_steps=20)
    follow(sections("engines.md")["Plain ONNX"])
    assert re.fullmatch(r"act_key (duck|jump)\n|act_stick [23]\.\d+\n", capsys.readouterr().out)


def test_practice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    written(Path(), "my_game.py", Path(small_games.__file__).read_text() + "make = Lights")
    playprint.record("my_game.py:make", steps=600, out="people.parquet")
    printed = follow(page("practice.md").replace("--practice-minutes 10", "--practice-minutes 0.05"))
    assert all(words in printed for words in ("Return before practice", "Manner"))


def test_skill_and_blends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    written(Path(), "my_game.py", Path(small_games.__file__).read_text() + "make = Lights")
    playprint.record("my_game.py:make", steps=600, out="people.parquet")
    briefly = "--out clones --train-steps 150 --practice-steps 10000"
    assert "Dial for skill" in follow(page("skill-and-blends.md").replace("--out clones", briefly))
    assert "double Skill = 0.5;" in Path("EasyAnn.cs").read_text()
    assert playprint.read("lobby.parquet").players == ("bot 1", "bot 2", "bot 3", "bot 4")
    assert playprint.read("bots.parquet").players == ("easy", "mostly ann")


def test_playtest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("playprint.training.workers.MAX_ARENAS", 1)
    builds = (
        "LEVELS |= {'cave': 3, 'tower': 4}\nmake = Lights\nmake_harder = lambda level='day': Lights('day')"
    )
    written(Path(), "my_game.py", Path(small_games.__file__).read_text() + builds)
    playprint.record("my_game.py:make", level="night", steps=600, out="people.parquet")
    text = page("playtest.md").replace("--out clones", "--out clones --train-steps 150 --practice-steps 2000")
    printed = " ".join(
        follow(text.replace("--practice-minutes 10", "--practice-steps 2000 --episodes 30")).split()
    )
    assert all(words in printed for words in ("the hardest is cave", "it falls on 1 and rises on 0"))


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = follow(page("tutorial.md"))
    assert re.search(r"sniper +sniper", printed)
    assert "set lurker apart from the others." in printed
    assert "\nHabits\n1. " in printed


def test_explaining_styles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["play", "known"]):
        scripted(seed, ann=0.3, bob=-0.3, cyd=0).to_parquet(f"{name}.parquet")
    scripted(2, ann=0).to_parquet("bots.parquet")
    playprint.fit("known.parquet", out="players.model")
    printed = follow(page("styles.md"))
    assert all(
        words in printed
        for words in ("the clone of ann apart", "no stable types", "everyone", "in effect", "Likeness")
    )


def test_trained_agents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["ars", "sac", "tqc"]):
        saved_agent(Path(f"{name}.zip"), SAC, tensors_of(network([3, 8, 8, 1], nn.ReLU, seed), SAC_LAYERS))
    written(Path(), "playprint.toml", re.search(r"```toml\n(.*?)```", page("agents.md"), re.S)[1])
    printed = follow(page("agents.md").replace("Swimmer-v5", "Pendulum-v1").replace("20000", "800"))
    assert all(words in printed for words in ("All 3 players play differently", "front torque"))
    assert re.search(r"tqc +tqc +tqc", printed)


def test_telemetry(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (path, players) in enumerate(
        {"telemetry/a": {"ann": 0.3, "bob": 0}, "today/a": {"cyd": -0.3}, "mystery": {"who": -0.3}}.items()
    ):
        Path(path).parent.mkdir(exist_ok=True)
        scripted(seed, **players).to_parquet(f"{path}.parquet")
    assert re.search(r"who +cyd.*ann +bob \(", follow(page("scale.md")), re.S)


def test_every_link_between_pages_leads_somewhere():
    for source in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", source.read_text(encoding="utf-8")):
            target = source.parent / path if path else source
            assert target.exists(), (source.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)$", target.read_text(encoding="utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in titles], (
                    source.name,
                    anchor,
                )
