"""Letting clones play the rounds that their players played, with the same levels, partners and seats."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from playprint.games.probe import probe
from playprint.games.rounds import Round
from playprint.games.schedule import Schedule, episode_limits
from playprint.games.simulator import Simulator
from playprint.recordings.outcomes import EpisodeOutcomes
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError

USUAL_STEPS = 6000  # of each clone
MOST_STEPS_OVER_WANTED = 3


def rounds_to_replay(
    people: Recording,
    simulator: Simulator,
    names: Sequence[str],
    steps: int | None,
    level: str | None,
    seed: int,
) -> tuple[list[Round], list[str]]:
    """Return whole rounds, in which the median clone can expect `steps` steps or more, and notes.

    Every round is played equally often. Only if the people played far more than that is a sample taken.
    """
    found = probe(simulator, people, level)
    notes = [f"The game does not look like the recording: {mismatch}." for mismatch in found.mismatches]
    notes += found.notes
    if level and people.episodes.levels and level not in people.episodes.levels:
        notes.append(
            f"Nobody played {level!r}, so the players' figures are from other levels, and skill is undecided."
        )
    outcomes = EpisodeOutcomes.of(people)
    limits = episode_limits(people, outcomes, found.game_terminates)
    if limits is people.episodes.steps:
        notes.append(
            "Only the clock ended the people's episodes, so the clones' were cut at the same lengths."
        )
    schedule = Schedule.of(people, outcomes, simulator, names, limits, level)
    if not schedule.rounds:
        raise PlayprintError(f"Nobody who has a clone played {level!r}. Choose another --level.")

    steps = steps or USUAL_STEPS
    episodes, random = people.episodes, np.random.default_rng(seed)
    steps_by_player = np.bincount(episodes.player, episodes.steps * schedule.episodes)
    passes = steps / np.median(steps_by_player[steps_by_player > 0])
    rounds = schedule.rounds * math.ceil(passes)
    if passes < 1 / MOST_STEPS_OVER_WANTED:
        most_rounds = math.ceil(steps / episodes.steps[schedule.episodes].mean())
        rounds = _sample(schedule.rounds, most_rounds, random)
    by_level = sorted(rounds, key=lambda plan: plan.level or "")
    return schedule.seated(by_level, random), notes


def _sample(rounds: Sequence[Round], each: int, random: np.random.Generator) -> list[Round]:
    """Take rounds at random, until every player has so many or all of theirs."""
    taken: list[Round] = []
    had: Counter[str] = Counter()
    for index in random.permutation(len(rounds)):
        players = [seat.player for seat in rounds[index].seats.values()]
        if min(had[name] for name in players) < each:
            taken.append(rounds[index])
            had.update(players)
    return taken
