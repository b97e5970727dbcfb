"""Every target against the Python clone, in ONNX Runtime, Mono and Godot."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from engines import RUNNERS, in_onnx_runtime, manifest_of, session_of
from helpers import ROOT, chased, left_to_play, piloted, require, scripted, shared
from msgspec.structs import replace

import playprint
from playprint import PlayprintError
from playprint.clones.runtime.skill import SkillDial
from playprint.clones.weights import CloneWeights, FineTuned

TILES = ["grass", 'a "road"\\\n*/ é😀 $x', "1"]
NAME = "../Zoë */ O'Neil"


def sights(random, shape):
    seen = {
        name: random.normal(size=shape).round(3)
        for name in ("obs_x", "obs_y", "obs_foe_x", "obs_foe_y", "obs_gap")
    }
    seen["obs_gap"][seen["obs_gap"] > 1] = np.nan
    return {"obs_tile": random.choice(TILES, shape)} | seen


@pytest.fixture(scope="module", params=["styled", "paper"])
def clones(request):
    return cloned(request.param)


@cache
def cloned(method):
    """Its actions depend on what it sees, on each other, and on the past."""
    random = np.random.default_rng(0)
    seen = sights(random, 3000)
    gear = np.where(random.random(3000) < 0.2, 7, np.where(np.roll(seen["obs_x"], 1) > 0, -1, 2))
    actions = {
        "act_turn": np.where(gear == 2, 0, 30 * seen["obs_foe_x"] + random.normal(size=3000)),
        "act_gear": gear,
        "act_say": np.where(seen["obs_tile"] == "grass", TILES[1], random.choice(["hi", "none"], 3000)),
        "act_horn": np.repeat(random.random(1000) < 0.3, 3),
    }
    return playprint.clone(seen | actions | {"player": [NAME] * 3000}, method=method, train_steps=300)


def both_ways(clones, path, seen, masks, is_greedy, **tuning):
    """Return what the export and the Python clone choose, shape (games, steps, outputs)."""
    manifest = manifest_of(path)
    if manifest["target"] == "unity":
        seen = seen | {"obs_gap": np.nan_to_num(seen["obs_gap"])}
    inputs = [
        np.vectorize(one["labels"].index)(seen[one["name"]]) if "labels" in one else seen[one["name"]]
        for one in manifest["inputs"]
    ]
    allowed = [
        masks.get(f"mask_{one['name'][4:]}_{value}", np.ones(inputs[0].shape))
        for one in manifest["outputs"]
        for value in one.get("values", [])
    ]
    exported = RUNNERS[manifest["target"]](path, np.transpose(inputs), np.transpose(allowed), is_greedy)
    flown = left_to_play(
        clones.player(NAME, **tuning | ({"temperature": 0} if is_greedy else {})), seen, masks
    )
    coded = [
        np.vectorize(dict(zip(one["values"], one["codes"], strict=True)).get)(flown[one["name"]])
        if "codes" in one
        else flown[one["name"]]
        for one in manifest["outputs"]
    ]
    return exported, np.transpose(coded)


@pytest.fixture
def dialled():
    """A stand-in for a clone that has practised: its changed weights and its dial's direction are random."""
    clones, random = cloned("styled"), np.random.default_rng(0)
    direction = random.normal(0, 0.2, (2, clones.weights.size_of("style", axis=1)))
    weights = clones.weights_of([NAME])
    changed = {
        name: weights.shared[name] * random.normal(1, 0.3, weights.shared[name].shape).astype(np.float32)
        for name in ("first", "gate", "out", "follow")
    }
    practised = CloneWeights(weights.shared | changed, {"style": 1.2 * weights.per_player["style"]})
    clones = clones.with_fine_tuned(FineTuned((NAME,), practised))
    dial = SkillDial(
        direction.astype(np.float32), 1.5, np.array([0.2, 0.6, 1, 1.3]), np.array([-3, -1, 0, 1.0])
    )
    return replace(clones, dials={NAME: dial})


@pytest.mark.parametrize("target", RUNNERS)
def test_an_export_plays_at_its_skill(dialled, tmp_path, target):
    seen, path = sights(np.random.default_rng(1), (40, 2)), exported(dialled, tmp_path, target, skill=0.4)
    theirs, ours = both_ways(dialled, path, seen, {}, True, skill=0.4)
    np.testing.assert_allclose(theirs, ours, atol=0.01)
    assert not np.allclose(theirs, both_ways(dialled, path, seen, {}, True)[1], atol=0.01)


@pytest.mark.parametrize("target", ["onnx", "unity"])
def test_skill_is_an_input_that_can_differ_on_every_step(dialled, tmp_path, target):
    options = {"skill_sensor": target == "unity"}
    session = session_of(exported(dialled, tmp_path / "adjustable", target, **options))
    name, skills = "obs_1" if target == "unity" else "skill", np.tile([0, 0.7, 1.2], 20)
    output = "deterministic_continuous_actions" if target == "unity" else "act_turn"

    def turns(session, **skill):
        feed = {one.name: np.zeros([60, *one.shape[1:]], np.float32) for one in session.get_inputs()}
        for key in feed.keys() - {"sample", "memory", "recurrent_in"}:
            feed[key] += 1 if key == "action_masks" else np.random.default_rng(0).normal(size=feed[key].shape)
        outputs = [one.name for one in session.get_outputs()]
        return session.run(None, feed | skill)[outputs.index(output)][:, 0]

    each = [
        turns(session_of(exported(dialled, tmp_path / f"{one:.0%}", target, skill=one))) for one in skills[:3]
    ]
    expected = np.choose(np.arange(60) % 3, each)
    np.testing.assert_allclose(turns(session, **{name: np.float32(skills)[:, None]}), expected, atol=0.01)
    assert not any(np.allclose(own, expected, atol=0.01) for own in each)
    if target == "unity":
        assert playprint.check_unity(next(tmp_path.glob("adjustable/*.onnx"))).sensors == [[6], [1]]


def exported(clones, folder, target, **options):
    (path,) = playprint.export(clones, target=target, out=folder, **options).files.values()
    return Path(path)


@pytest.mark.parametrize("target", RUNNERS)
@pytest.mark.parametrize("tuning", [{}, {"delay": 2, "forbid": "horn, act_gear=7"}], ids=["plain", "tuned"])
def test_greedy_play_matches_step_by_step(clones, tmp_path, target, tuning):
    random = np.random.default_rng(1)
    masks = {"mask_gear_2": random.random((60, 3)) < 0.7}
    theirs, ours = both_ways(
        clones, exported(clones, tmp_path, target, **tuning), sights(random, (60, 3)), masks, True, **tuning
    )
    np.testing.assert_allclose(theirs, ours, atol=0.01)
    assert all(len(np.unique(ours[..., output])) > 1 for output in range(3))


@pytest.mark.parametrize(
    ("target", "wild"), [("onnx", [np.nan, np.inf, -np.inf, 1e15]), ("unity", [1e15, -1e15])]
)
def test_a_wild_observation_spoils_no_other(clones, tmp_path, target, wild):
    random = np.random.default_rng(2)
    seen = sights(random, (30, 3))
    for name in ("obs_x", "obs_foe_y"):
        seen[name] = np.where(random.random((30, 3)) < 0.3, random.choice(wild, (30, 3)), seen[name])
    theirs, ours = both_ways(clones, exported(clones, tmp_path, target), seen, {}, True)
    np.testing.assert_allclose(theirs, ours, atol=0.01, equal_nan=False)


@pytest.mark.parametrize("target", ["onnx", "unity"])
def test_a_mask_rounds_no_close_choice_away(tmp_path, target):
    random = np.random.default_rng(0)
    play = {"obs_x": random.random(500), "act_key": random.integers(5, size=500)}
    clones, seen = playprint.clone(play, train_steps=10), random.random((4, 2000))
    flown = left_to_play(clones.player(clones.players[0], temperature=0), {"obs_x": seen})
    theirs = in_onnx_runtime(
        exported(clones, tmp_path, target), seen.T[..., None], np.ones((2000, 4, 5)), True
    )
    assert (theirs[..., 0] != flown["act_key"].T).any(axis=1).sum() <= 1  # single precision may tip one


@pytest.mark.parametrize("target", ["onnx", "unity"])
def test_each_further_button_takes_a_dozen_nodes_at_most(tmp_path, target):
    """The time of a decision goes with the nodes."""
    random, counts = np.random.default_rng(0), []
    for buttons in (2, 6):
        play = {"obs_x": random.random(200)} | {f"act_{n}": random.random(200) < 0.5 for n in range(buttons)}
        path = exported(playprint.clone(play, train_steps=1), tmp_path / str(buttons), target)
        counts.append(len(onnx.load(path).graph.node))
    assert counts[1] - counts[0] <= 4 * 12


@pytest.mark.parametrize("target", RUNNERS)
def test_sampled_play_matches_in_frequencies(clones, tmp_path, target):
    path = exported(clones, tmp_path, target, temperature=1.3)
    theirs, ours = both_ways(
        clones, path, sights(np.random.default_rng(1), (100, 50)), {}, False, temperature=1.3
    )

    def shares(chosen):
        turn, horn = chosen[..., 0], chosen[..., 3]
        each = [(chosen[..., n] == code).mean() for n in (1, 2, 3) for code in np.unique(ours[..., n])]
        return [*each, (turn == 0).mean(), (turn > 15).mean(), (np.diff(horn) != 0).mean(), turn.std() / 100]

    assert shares(theirs) == pytest.approx(shares(ours), abs=0.045)
    assert (theirs != ours).any(axis=2).mean() > 0.5


@pytest.mark.parametrize("target", ["onnx", "unity"])
def test_the_manifests_steps_hold_in_onnx_runtime(clones, tmp_path, target):
    path = exported(clones, tmp_path, target, delay=1)
    tests = pd.DataFrame(manifest_of(path)["tests"])
    inputs, allowed, outputs = (np.array([tests[part].tolist()]) for part in ("inputs", "allowed", "outputs"))
    np.testing.assert_allclose(in_onnx_runtime(path, inputs, allowed, True), outputs, atol=0.01)


@pytest.mark.parametrize("method", ["styled", "paper"])
@pytest.mark.parametrize("target", ["onnx", "unity"])
def test_frames_match(tmp_path, method, target):
    play = chased(steps=120, side=70, ann=(0, 3))
    play["act_tilt"] = play["obs_frames"][:, :, :20].mean(axis=(1, 2, 3))
    clones = playprint.clone(play, method=method, train_steps=30)
    frames = play["obs_frames"].reshape(60, 2, 70, 70, 3)
    flown = left_to_play(clones.player("ann", temperature=0), {"obs_frames": frames})
    theirs = in_onnx_runtime(
        exported(clones, tmp_path, target),
        np.empty((2, 60, 0)),
        np.ones((2, 60, 2)),
        True,
        frames.swapaxes(0, 1),
    )
    np.testing.assert_allclose(
        theirs, np.transpose([flown["act_key"] == "right", flown["act_tilt"]]), atol=0.01
    )
    with pytest.raises(PlayprintError, match="look at frames"):
        exported(clones, tmp_path, "csharp")


def test_what_a_designer_can_set():
    clones = playprint.clone(piloted(ann=(40, 3)), train_steps=200)
    seen = {"obs_target": np.random.default_rng(0).uniform(-1, 1, (200, 10))}
    plain, slow, quiet, wild = (
        left_to_play(clones.player("ann", **tuning), seen)
        for tuning in ({}, {"delay": 3}, {"forbid": "horn"}, {"temperature": 3})
    )
    assert np.corrcoef(slow["act_steer"][3:].ravel(), seen["obs_target"][:-3].ravel())[0, 1] > 0.9
    assert not quiet["act_horn"].any()
    assert wild["act_horn"].mean() > 2 * plain["act_horn"].mean() > 0
    assert (
        clones.player("ann", forbid="boost").act({"obs_target": [0]}, {"mask_gear_cruise": [False]})[
            "act_gear"
        ]
        == "boost"
    )
    for tuning, message in [
        ({"forbid": "steer"}, "act_gear=boost"),
        ({"forbid": "boost,cruise"}, "no value"),
        ({"delay": -1}, "--delay"),
        ({"temperature": np.nan}, "--temperature"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            clones.player("ann", **tuning)


def test_everyone_gets_a_file_of_their_own_inside_the_folder(tmp_path):
    clones = playprint.clone(
        scripted(episodes=1, **dict.fromkeys(["../a b", "A-B", "nul", "7", "李"], 0)), train_steps=1
    )
    files = playprint.export(clones, player="all", target="csharp", out=tmp_path).files
    assert {name: Path(path).relative_to(tmp_path).name for name, path in files.items()} == {
        "../a b": "a_b.cs",
        "7": "7.cs",
        "A-B": "A_B_2.cs",
        "nul": "nul_2.cs",
        "李": "李.cs",
    }
    assert len({re.search(r"class (\w+)", Path(path).read_text())[1] for path in files.values()}) == 5
    for options, message in [
        ({}, "Say whose"),
        ({"player": "all"}, "already exists"),
        ({"player": "7", "out": tmp_path / "a.gd"}, r"written as \.cs"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            playprint.export(clones, **{"target": "csharp", "out": tmp_path} | options)


@pytest.mark.parametrize("target", ["onnx", "unity"])
def test_an_export_can_be_recorded(picaboo_clones, tmp_path, target):
    path = exported(picaboo_clones, tmp_path, target, player="sniper", temperature=0)
    playprint.record("picaboo", player=path, steps=50, out=tmp_path / "play.parquet")
    play = pd.read_parquet(tmp_path / "play.parquet")
    seen = {name: play[[name]].to_numpy() for name in play.filter(like="obs_")}
    flown = left_to_play(playprint.Clones.load(picaboo_clones).player("sniper", temperature=0), seen)
    assert all((play[name] == chosen[:, 0]).all() for name, chosen in flown.items())


@pytest.mark.parametrize(
    ("name", "sensors", "continuous", "branches"),
    [
        ("ExpertPyramid", [[56], [56], [56], [4]], 0, [5]),
        ("test", [[8]], 2, []),
        ("ExpertFood_hybrid_2020-12", [[49], [4]], 3, [2]),
        ("testhybridvis", [[3, 84, 84], [1]], 3, [2]),
        ("ExpertGridWorld", [[3, 64, 84]], 0, [5]),
        ("multi_png", [[2, 6, 8], [5, 6, 8], [4, 6, 8], [3, 2]], 0, [3, 2]),
    ],
)
def test_from_a_demo_to_unity(tmp_path, name, sensors, continuous, branches):
    path = exported(
        playprint.clone(shared("unity", "demos", f"{name}.demo"), train_steps=10), tmp_path, "unity"
    )
    needs = playprint.check_unity(path)
    assert (needs.sensors, needs.continuous_actions, needs.branches) == (sensors, continuous, branches)
    # Unity gives an agent that is done nothing but zeros.
    session = session_of(path)
    outputs = session.run(
        None, {one.name: np.zeros([3, *one.shape[1:]], np.float32) for one in session.get_inputs()}
    )
    assert all(np.isfinite(output).all() for output in outputs)
    assert [list(output.shape) for output in outputs] == [
        [3 if size == "batch" else size for size in one.shape] for one in session.get_outputs()
    ]


@pytest.mark.parametrize("target", RUNNERS)
def test_a_stick_held_at_one_comes_out_at_one(tmp_path, target):
    side = np.random.default_rng(0).uniform(-1, 1, 2000)
    clones = playprint.clone({"obs_side": side, "act_stick": np.clip(3 * side, -1, 1)}, train_steps=300)
    chosen = RUNNERS[target](
        exported(clones, tmp_path, target), np.full((1, 100, 1), 0.9), np.empty((1, 100, 0)), False
    )
    assert np.mean(chosen == 1) > 0.9
    assert chosen.max() == 1


def test_unitys_own_policies_meet_the_contract():
    needs = {path.stem: playprint.check_unity(path) for path in shared("unity", "onnx").iterdir()}
    hallway = needs["Hallway_recurrent"]
    assert (len(needs), hallway.sensors, hallway.branches, hallway.memory_size) == (5, [[105], [3]], [5], 128)


def renamed(model, old, new):
    for names in (names for node in model.graph.node for names in (node.input, node.output)):
        names[:] = [new if name == old else name for name in names]
    for tensor in (*model.graph.input, *model.graph.output):
        tensor.name = new if tensor.name == old else tensor.name


def with_constant(model, name, values):
    source = next(node.input[0] for node in model.graph.node if name in node.output)
    next(one for one in model.graph.initializer if one.name == source).CopyFrom(
        onnx.numpy_helper.from_array(np.float32(values), source)
    )


BREAKAGES = {
    "lacks version_number": lambda model: model.graph.output.pop(0),
    "is 2.0, not 3": lambda model: with_constant(model, "version_number", [2]),
    r"recurrent_in must have the shape \[batch, 1, 5\]": lambda model: with_constant(
        model, "memory_size", [5]
    ),
    r"action_masks must have the shape \[batch, 12\]": lambda model: with_constant(
        model, "discrete_action_output_shape", [[3, 3, 3, 3]]
    ),
    "cannot fill obs_1": lambda model: renamed(model, "obs_0", "obs_1"),
    "lacks action_masks": lambda model: renamed(model, "action_masks", "epsilon"),
    "lacks recurrent_out": lambda model: renamed(model, "recurrent_out", "state"),
    "lacks discrete_actions": lambda model: renamed(model, "discrete_actions", "action"),
    "must be left open": lambda model: setattr(
        model.graph.input[0].type.tensor_type.shape.dim[0], "dim_value", 1
    ),
    "not valid ONNX": lambda model: model.graph.node.pop(0),
    "standard ones from 7 to 15": lambda model: model.opset_import.add(domain="com.microsoft", version=1),
}


def test_broken_models_do_not(picaboo_clones, tmp_path):
    path = exported(picaboo_clones, tmp_path, "unity", player="hunter")
    assert playprint.check_unity(path).branches == [3, 3, 2, 1]  # nobody here taunts
    for message, breakage in BREAKAGES.items():
        breakage(model := onnx.load(path))
        onnx.save(model, tmp_path / "broken.onnx")
        with pytest.raises(PlayprintError, match=message):
            playprint.check_unity(tmp_path / "broken.onnx")
    with pytest.raises(PlayprintError, match="cannot fill obs_x"):
        playprint.check_unity(exported(picaboo_clones, tmp_path, "onnx", player="sniper"))


def test_the_godot_example_works_as_written(tmp_path):
    require(shutil.which("godot3-server"), "Godot is missing: sudo apt-get install godot3-server")
    folder = shutil.copytree(ROOT / "examples" / "godot", tmp_path / "game")
    script = re.search(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.S)[1]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    ended = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert "3 of 3 clones are taken for their player" in ended.stdout, ended.stdout + ended.stderr
    assert "SCRIPT ERROR" not in ended.stdout + ended.stderr


def in_ml_agents(session, episodes):
    """Imitate ML-Agents for one agent, whose done record is decided in a batch of its own. Return its likeliest turns.

    For that record it gives zeros as sensors and memory, and it keeps the memory that comes out.
    """
    zeros = {one.name: np.zeros([1, *one.shape[1:]], np.float32) for one in session.get_inputs()}
    zeros["action_masks"] += 1
    memory, turns = zeros["recurrent_in"], []
    for episode in episodes:
        turns.append([])
        for seen in episode:
            feed = zeros | {"obs_0": np.float32([seen]), "recurrent_in": memory}
            memory, turn = session.run(["recurrent_out", "deterministic_continuous_actions"], feed)
            turns[-1].append((turn.item(), *memory[0, 0, (memory.size - 1) // 2 : -1]))
        (memory,) = session.run(["recurrent_out"], zeros)
    return np.array(turns)


@pytest.mark.parametrize("delay", [0, 2])
def test_unitys_run_on_a_done_agent_leaves_no_trace(tmp_path, delay):
    session = session_of(exported(cloned("styled"), tmp_path, "unity", delay=delay))
    episode = np.random.default_rng(0).normal(size=(8, 6))
    episode[3] = 0
    first, second = in_ml_agents(session, [episode, episode])
    np.testing.assert_array_equal(first, second)
    assert first[:, 1:].any(axis=1).all()
    # A game that shows only zeros does not keep the clone from remembering.
    assert in_ml_agents(session, [np.zeros((3, 6))])[0, 1:, 1:].any(axis=1).all()


def test_barracuda_2_finds_every_bias_stored_and_check_unity_says_where_not(clones, tmp_path):
    path = exported(clones, tmp_path, "unity")
    model = onnx.load(path)
    ranks = {one.name: len(one.dims) for one in model.graph.initializer}
    layers = [node for node in model.graph.node if node.op_type == "Gemm"]
    assert {(ranks.get(node.input[1]), ranks.get(node.input[2])) for node in layers} == {(2, 1)}
    assert "ML-Agents 2.0" in playprint.check_unity(path).versions[0]

    model.graph.node.insert(0, onnx.helper.make_node("Neg", [layers[0].input[2]], ["computed"]))
    next(node for node in model.graph.node if node.op_type == "Gemm").input[2] = "computed"
    onnx.save(model, path)
    checked = playprint.check_unity(path)
    assert [version[:13] for version in checked.versions] == ["ML-Agents 2.2", "ML-Agents 3.0"]
    assert "for zeros" in checked.notes[0]


def test_many_clones_share_an_assembly(tmp_path):
    require(shutil.which("mcs"), "Mono is missing: sudo apt-get install mono-mcs")
    names = ["Ольга", "🎲", "🎯", "ann", "Ann Clone", "x²", "𠮷"]
    clones = playprint.clone(scripted(episodes=1, **dict.fromkeys(names, 0)), train_steps=1)
    files = list(playprint.export(clones, player="all", target="csharp", out=tmp_path).files.values())
    files.append(exported(clones, tmp_path / "Пётр.cs", "csharp", player="ann"))
    subprocess.run(
        ["mcs", "-warnaserror", "-target:library", f"-out:{tmp_path / 'all.dll'}", *files], check=True
    )
    # An assembly's strings are in its stream "#US", whose size comes just before its name. The limit is 16 MB.
    assembly = (tmp_path / "all.dll").read_bytes()
    name_at = assembly.index(b"#US\0", assembly.index(b"BSJB"))
    assert 0 < int.from_bytes(assembly[name_at - 4 : name_at], "little") < 2000


LABELS_IN_GODOT = """extends SceneTree
func _init():
	var clone = load("clone.gd").new()
	for value in [1, 1.0, "1.0", true, "grass", 2, "sand"]:
		clone.act({"obs_tile": value, "obs_x": 0, "obs_y": 0, "obs_foe_x": 0, "obs_foe_y": 0, "obs_gap": 0})
		print("code ", clone._registers[clone._INPUT_AT[clone.inputs.find("obs_tile")]])
	quit()
"""


def test_a_numeric_label_is_known_however_godot_spells_it(tmp_path):
    """This is Godot 3, so the text "1.0" stands in for what `str(1.0)` gives from 4.4 on."""
    require(shutil.which("godot3-server"), "Godot is missing: sudo apt-get install godot3-server")
    path = exported(cloned("styled"), tmp_path / "clone.gd", "gdscript")
    labels = next(one["labels"] for one in manifest_of(path)["inputs"] if one["name"] == "obs_tile")
    (tmp_path / "driver.gd").write_text(LABELS_IN_GODOT)
    said = subprocess.check_output(["godot3-server", "-s", "driver.gd"], cwd=tmp_path, text=True, timeout=60)
    codes = list(map(int, re.findall(r"code (-?\d+)", said)))
    assert codes == [*[labels.index("1")] * 4, labels.index("grass"), -1, -1]
