"""Unity's `.demo` files, against what Unity's own loader reads from them."""

import io
import json

import numpy as np
import pytest
from engines import session_of
from google.protobuf import proto
from helpers import shared

import playprint
from playprint import PlayprintError
from playprint.formats.readers.unity import container
from playprint.protocols import unity_sensors
from playprint.protocols.unity import MESSAGES
from playprint.recordings.frames import to_frames


def demo(name):
    return shared("unity", "demos", f"{name}.demo")


def matrix(table, prefix):
    columns = [
        np.array(table[name].to_pylist(), float) for name in table.column_names if name.startswith(prefix)
    ]
    return np.hstack(columns)


def test_every_file_agrees_with_unity(subtests):
    expected = json.loads(shared("unity", "expected.json").read_text())["demos"]
    assert sorted(expected) == sorted(path.name for path in shared("unity", "demos").iterdir())
    for name, facts in expected.items():
        with subtests.test(name):
            path = shared("unity", "demos", name)
            play = playprint.read(path)
            table = play.to_table()
            whole = {"rows": facts["header"]["steps"] - 1, "action_sum": None}
            if "action_sums_all_records" in facts or "stored_action_sum_all_records" in facts:
                whole["action_sum"] = facts.get(
                    "stored_action_sum_all_records", sum(facts.get("action_sums_all_records", {}).values())
                )
            wanted = facts.get("paired", whole)
            assert play.steps == wanted["rows"]
            assert wanted["action_sum"] in (None, pytest.approx(matrix(table, "act_").sum(), abs=1e-3))
            # The header counts an episode that has only just begun.
            assert facts["header"]["episodes"] - len(play.episodes) in (0, 1)
            assert bool(play.notes) == (name == "multi_png.demo")

            records, sums = container.load(path).records, []
            for place, sensor in enumerate(play.schema.sensors):
                decode, scale = (unity_sensors.frame, 255) if sensor.frame else (unity_sensors.vector, 1)
                sums.append(
                    sum(decode(sensor, one.agent.observations[place]).sum(dtype=float) for one in records)
                    / scale
                )
            old_total = facts.get("vector_obs_sum_all_records", 0) + facts.get(
                "visual_obs_sum_all_records", 0
            )
            if "obs_sums_all_records" in facts or old_total:
                assert sums == pytest.approx(facts.get("obs_sums_all_records", [old_total]), rel=1e-3)


def test_the_action_lines_up_with_the_platforms_next_movement():
    def correlation(**options):
        table = playprint.read(demo("test"), **options).to_table()
        is_inside = np.diff(np.array(table["step"])) == 1
        return np.corrcoef(
            np.diff(matrix(table, "obs_")[:, 0])[is_inside], matrix(table, "act_")[:-1, 0][is_inside]
        )[0, 1]

    assert correlation() > 0.99
    assert abs(correlation(pairing="same")) < 0.2


@pytest.mark.parametrize(
    ("old", "converted"),
    [
        ("C_ExpertBasic_2019-11-07", "ExpertBasic"),
        ("B_testdcvis_2019-10", "testdcvis"),
        ("C_testdcvis_2019-11-07", "testdcvis"),
    ],
)
def test_an_old_layout_reads_like_unitys_conversion_of_it(old, converted):
    first, second = (
        playprint.read(demo(name)).to_table().drop_columns(["player", "episode"]) for name in (old, converted)
    )
    assert first.equals(second)


@pytest.mark.parametrize("name", ["ExpertGridWorld", "ExpertGrid_2019-11"])
def test_no_action_is_one_that_its_mask_forbade(name):
    table = playprint.read(demo(name)).to_table()
    allowed, chosen = matrix(table, "mask_"), matrix(table, "act_").astype(int)
    assert not allowed.all()
    assert np.take_along_axis(allowed, chosen, axis=1).all()


def test_a_converted_file_keeps_its_sensors_and_can_be_compared(tmp_path):
    summary = playprint.convert(demo("multi_png"), out=tmp_path / "play.parquet")
    assert list(summary.observations.values()) == [
        "vector of 6",
        *(f"frames of 6 x 8 x {n}" for n in (2, 5, 4)),
    ]
    again, original = playprint.read(tmp_path / "play.parquet"), playprint.read(demo("multi_png"))
    assert (again.schema, again.to_table()) == (original.schema, original.to_table())
    assert playprint.compare(again, train_steps=2, resamples=0).players == ["multi_png"]


def made(path, is_aligned=False, is_closed=True, by_unity=True, steps=200):
    """A dot that moves by its action, with two episodes."""
    moves = np.random.default_rng(0).uniform(-1, 1, steps + 1).astype(np.float32)
    meta = MESSAGES["Meta"](version=1, name=b"dot", steps=steps * is_closed)
    file = io.BytesIO()
    proto.serialize_length_prefixed(meta, file)
    file.seek(33)
    proto.serialize_length_prefixed(MESSAGES["Brain"](spec={"continuous": 1}), file)
    for step, place in enumerate(moves.cumsum()[:-1]):
        agent = {"done": step == 99, "observations": [{"shape": [1], "floats": {"values": [place]}}]}
        proto.serialize_length_prefixed(
            MESSAGES["Record"](agent=agent, action={"continuous": [moves[step + is_aligned]]}), file
        )
    path.write_bytes(file.getvalue() + meta.SerializeToString() * (by_unity and is_closed))
    return path


@pytest.mark.parametrize("is_aligned", [False, True])
def test_a_file_from_another_tool_is_paired_by_its_movement(tmp_path, is_aligned):
    play = playprint.read(made(tmp_path / "a.demo", is_aligned, by_unity=False))
    table = play.to_table().slice(0, 99)
    np.testing.assert_allclose(np.diff(matrix(table, "obs_")[:, 0]), matrix(table, "act_")[:-1, 0], atol=1e-5)
    assert "--pairing" in play.notes[0]
    assert bool(playprint.read(made(tmp_path / "b.demo", is_aligned)).notes) == is_aligned


def test_crashed_cut_empty_and_mislabelled_files(tmp_path):
    whole, crashed = (
        made(tmp_path / "whole.demo").read_bytes(),
        made(tmp_path / "crashed.demo", is_closed=False).read_bytes(),
    )
    for name, data in ("crashed", crashed[:-5]), ("cut", whole[: len(whole) // 2]), ("zero", b""):
        (tmp_path / f"{name}.demo").write_bytes(data)
    made(tmp_path / "header.demo", steps=0)
    summary = playprint.inspect(tmp_path)
    assert dict(zip(summary.players, summary.player_steps, strict=True)) == {
        "crashed": 197,
        "cut": 98,
        "whole": 198,
    }
    empty, crash, cut = summary.notes
    assert "header.demo" in empty
    assert "zero.demo" in empty
    assert "199 records were salvaged" in crash
    assert "99 records of 200 were salvaged" in cut
    for data in b"player,act_key\nann,up\n" * 5, b"\x89PNG\r\n\x1a\n" + bytes(99), bytes(200), whole[:20]:
        (tmp_path / "other.demo").write_bytes(data)
        with pytest.raises(PlayprintError, match="not a demonstration"):
            playprint.read(tmp_path / "other.demo")


def with_branch(path, shape, observations, actions, is_masked=False):
    """One sensor, and one branch of three. Each record has the action that was chosen on the one before."""
    meta = MESSAGES["Meta"](version=1, name=b"made", steps=len(actions) + 1)
    file = io.BytesIO()
    proto.serialize_length_prefixed(meta, file)
    file.seek(33)
    proto.serialize_length_prefixed(MESSAGES["Brain"](spec={"discrete": 1, "branches": [3]}), file)
    for seen, action in zip([*observations, observations[-1]], [0, *actions], strict=True):
        agent = {"observations": [{"shape": shape, "floats": {"values": np.ravel(seen).tolist()}}]}
        agent["forbidden"] = [False, False, True] if is_masked else []
        proto.serialize_length_prefixed(MESSAGES["Record"](agent=agent, action={"discrete": [action]}), file)
    path.write_bytes(file.getvalue() + meta.SerializeToString())
    return path


def scene(height, width, channels):
    """A coloured box on a ramp."""
    picture = np.zeros((height, width, channels), np.uint8) + np.arange(height, dtype=np.uint8)[:, None, None]
    picture[5:15, 8:20] = np.linspace(250, 90, channels)
    return picture


@pytest.mark.parametrize("channels", [1, 3, 6])
@pytest.mark.parametrize("layout", ["as in 2.0", "as in 3.0", "by channel"])
def test_uncompressed_frames_are_not_scrambled(tmp_path, layout, channels):
    picture = scene(24, 32, channels)
    pictures = [picture, np.zeros_like(picture), picture[::-1]]
    if layout != "by channel":
        pictures.append(np.random.default_rng(0).integers(256, size=picture.shape))
    shape = picture.shape if layout == "as in 2.0" else (channels, 24, 32)
    written = [(np.moveaxis(one, 2, 0) if layout == "by channel" else one) / 255 for one in pictures]
    path = with_branch(tmp_path / "a.demo", shape, written, [1] * len(pictures))
    cells = playprint.read(path).to_table()["obs_sensor0"].combine_chunks()
    np.testing.assert_array_equal(to_frames(cells, picture.shape), pictures)
    # A live game has one frame at a time.
    live = container.load(path).records[0].agent.observations
    np.testing.assert_array_equal(unity_sensors.frame(*unity_sensors.describe(live), live[0]), picture)


def chosen_in_unity(path, folder, observations):
    clones = playprint.clone(path, train_steps=300)
    playprint.export(clones, target="unity", out=folder / "clone.onnx")
    assert playprint.check_unity(folder / "clone.onnx").branches == [3]
    session = session_of(folder / "clone.onnx")
    feed = {
        one.name: np.zeros([len(observations), *one.shape[1:]], np.float32) for one in session.get_inputs()
    }
    feed |= {"obs_0": np.float32(observations), "action_masks": feed["action_masks"] + 1}
    # The second step, since one episode teaches nothing of how the first depends on what is seen.
    (feed["recurrent_in"],) = session.run(["recurrent_out"], feed)
    return session.run(["deterministic_discrete_actions"], feed)[0][:, 0]


@pytest.mark.parametrize("is_masked", [False, True])
@pytest.mark.parametrize("values", [(-1, 0, 1), (0, 1, 7)])
def test_a_game_may_write_outside_its_branch_and_gets_the_same_back(tmp_path, values, is_masked):
    which = np.random.default_rng(0).integers(3, size=600)
    actions = np.array(values)[which].tolist()
    path = with_branch(tmp_path / "a.demo", [3], np.eye(3)[which], actions, is_masked)
    play = playprint.read(path)
    assert matrix(play.to_table(), "act_")[:, 0].tolist() == actions
    assert "declared as 0 to 2" in " ".join(play.notes)
    assert chosen_in_unity(path, tmp_path, np.eye(3)).tolist() == list(values)
    with pytest.raises(PlayprintError, match="is damaged"):
        playprint.read(with_branch(tmp_path / "b.demo", [1], [[0], [1]], [0, 2**30]))


@pytest.mark.parametrize("shape", [(2, 3, 3), (3, 3, 2)])
def test_a_grid_is_recorded_by_cell_and_given_to_a_model_by_channel(tmp_path, shape):
    grids = np.random.default_rng(0).integers(2, size=(800, 3, 3, 2))
    actions = grids[:, 0, 1, 1]
    path = with_branch(tmp_path / "a.demo", shape, grids, actions.tolist())
    assert (chosen_in_unity(path, tmp_path, np.moveaxis(grids, 3, 1)) == actions).mean() > 0.95
