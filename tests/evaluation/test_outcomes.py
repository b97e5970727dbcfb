"""Episodes' outcomes, from logs as users write them."""

import pandas as pd
import pytest

import playprint
from playprint.evaluation.outcomes import compare_outcomes
from playprint.recordings.outcomes import EpisodeOutcomes


def tries(wins):
    """Each is of four steps, on a level of its own. Only a death is marked as an end."""
    return pd.DataFrame(
        {
            "player": "ann",
            "episode": number,
            "level": f"map{number}",
            "time": 0.1 * step,
            "act_key": step % 2,
            "success": step == 3 and is_won,
            "terminated": step == 3 and not is_won,
            "truncated": False,
        }
        for number, is_won in enumerate(wins)
        for step in range(4)
    )


@pytest.mark.parametrize("name", ["success", "Success"])
@pytest.mark.parametrize("options", [{}, {"tick": 0.2}, {"tick": 0.3}])
def test_successes_in_a_csv_are_all_counted(name, options, tmp_path):
    tries([True, False, True]).rename(columns={"success": name}).to_csv(tmp_path / "log.csv", index=False)
    outcomes = EpisodeOutcomes.of(playprint.read(tmp_path / "log.csv", **options))
    assert outcomes.success.tolist() == [True, False, True]
    assert outcomes.is_finished.all()


def test_what_cannot_be_counted_is_noted():
    outcomes = EpisodeOutcomes.of(playprint.read(tries([True, False, True]).assign(success="so-so")))
    assert outcomes.success is None
    assert [note[:22] for note in outcomes.notes] == ["The column success was", "2 of 3 episodes are ne"]


def test_skill_is_judged_by_success_from_one_try_at_each_level():
    people, clones = (
        playprint.read(tries([number != 0 and is_good for number in range(20)])) for is_good in (True, False)
    )
    assert compare_outcomes(people, clones, ["ann"])[0]["ann"][1] == "worse"
