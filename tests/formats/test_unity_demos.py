"""Unity's `.demo` files, against what Unity's own loader reads from them."""

import io
import json

import numpy as np
import pytest
from google.protobuf import proto
from helpers import shared

import playprint
from playprint import PlayprintError
from playprint.formats.readers.unity import container
from playprint.protocols import unity_sensors
from playprint.protocols.unity import MESSAGES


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
