"""Recordings of the 25 scripted TORCS drivers, and the paper's ways of scoring states on them."""

from dataclasses import dataclass

import numpy as np
from harness import WORK

import playprint
from playprint.style.measures import Measure, against
from playprint.style.profiles import Profiles

STEPS = 1024
# Three separate sets of runs, with the seed and length of each. The encoder learns only from the first.
ROLES = {"training": (1, STEPS), "known": (2, STEPS), "unknown": (3, 3 * STEPS)}
POOLED_TRIALS = 100
STYLE = np.arange(25).reshape(5, 5)  # by speed and noise, as the players sort


def recorded(role):
    seed, steps = ROLES[role]
    path = WORK / f"torcs-{role}.parquet"
    if not path.exists():
        print(f"Recording {path.name}", flush=True)
        playprint.record("torcs", steps=steps, seed=seed, out=path)
    return path


@dataclass(frozen=True)
class Coded:
    """Shapes (drivers, steps) and (drivers, steps, axes). As in the paper, actions count as given."""

    states: np.ndarray
    actions: np.ndarray

    @classmethod
    def of(cls, recording, play, states):
        actions = np.column_stack([play.numbers(action.name) for action in recording.schema.actions])
        return cls(states.reshape(STYLE.size, -1), actions.reshape(STYLE.size, -1, actions.shape[1]))

    def part(self, steps):
        """`steps` has a row for each driver, or one row for all."""
        drivers = np.arange(STYLE.size)[:, None]
        return Coded(self.states[drivers, steps], self.actions[drivers, steps])

    def runs(self):
        return [self.part(steps) for steps in np.arange(self.states.shape[1]).reshape(-1, STEPS)]

    def profiles(self, first_owner):
        owner = first_owner + np.repeat(np.arange(STYLE.size), self.states.shape[1])
        axes = self.actions.reshape(len(owner), -1)
        return Profiles.of_steps(owner, self.states.reshape(-1, 1), np.zeros(len(owner), np.uint64), axes)


def distances(targets, candidates, threshold=2, weighting="expected"):
    measure = Measure("distance", "w2", weighting, threshold, discrete=False, scales=np.ones(2))
    return against(
        targets.profiles(0) + candidates.profiles(STYLE.size), STYLE.size, STYLE.size, measure
    ).value


def accuracies(matrices):
    """In %, from distances of shape (trials, targets, candidates). Five styles share the other factor."""
    matrices = np.nan_to_num(matrices, nan=np.inf)

    def among(groups):
        nearest = [
            matrices[:, group][:, :, group].argmin(axis=2) == np.arange(len(group)) for group in groups
        ]
        return 100 * float(np.mean(nearest))

    return {"25 styles": among([STYLE.ravel()]), "5 speeds": among(STYLE.T), "5 noise levels": among(STYLE)}


def separate_distances(known, unknown, **options):
    return np.array([distances(run, known, **options) for run in unknown.runs()])


def separate_runs(known, unknown, **options):
    return accuracies(separate_distances(known, unknown, **options))


def pooled(play, pool=None, **options):
    """The authors' protocol: both sides are drawn from a driver's first `pool` frames, so neighbours land on both."""
    random, matrices = np.random.default_rng(0), []
    steps = np.tile(np.arange(pool or play.states.shape[1]), (STYLE.size, 1))
    for _ in range(POOLED_TRIALS):
        drawn = random.permuted(steps, axis=1)
        matrices.append(
            distances(play.part(drawn[:, :STEPS]), play.part(drawn[:, STEPS : 2 * STEPS]), **options)
        )
    return accuracies(matrices)


def by_separation(known, unknown):
    """Score separate runs by `separation`, when `compare` is given these states and nothing else to look at."""
    runs = [known, *unknown.runs()]
    steer, throttle = np.concatenate([run.actions.reshape(-1, 2) for run in runs]).T
    play = {
        "player": np.repeat([f"{number:03}" for number in range(len(runs) * STYLE.size)], STEPS),
        "obs_state": np.concatenate([run.states.ravel() for run in runs]).astype(str),
        "act_steer": steer,
        "act_throttle": throttle,
    }
    apart = playprint.compare(play, states="exact", resamples=0).separation
    return accuracies(apart[STYLE.size :, : STYLE.size].reshape(-1, STYLE.size, STYLE.size))
