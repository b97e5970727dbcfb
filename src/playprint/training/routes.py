"""Learning the way around one level of a game on a grid, as a table of action values that steers the clones.

A clone keeps its own habit of when to wait. When it decides, the table tilts its choice:

    P(action) is proportional to habit(action) ** HABIT_POWER * exp(Q(step, action) / temperature).

Q is a sum over the step's tiles (Sutton and Barto, 2018, section 9.5.4), and is learned by Expected Sarsa from
replayed decisions. On a *lapse*, a clone goes by its habit alone.
"""

from collections import deque
from contextlib import closing
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, logsumexp

from playprint.clones.weights import CloneWeights
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.compiled import kernel
from playprint.training.acting import Steering
from playprint.training.arena import NO_ROW, Arena, Experience, PracticeSetting
from playprint.training.budget import Budget
from playprint.training.grid import NO_ACTION, TILES, Grid

MOST_STEPS = 600_000  # on one level
SLOTS, TICKS = 64, 64
REMEMBERED_UPDATES, REPLAYS = 32, 20
LEARNING_RATE = 0.1
HABIT_POWER = 0.5
OPTIMISM = 4  # Q at first, in rewards of the usual size, so that whatever is untried looks worth a try
TEMPERATURE = 0.1  # likewise, over the horizon
LEAST_LOG_PROBABILITY = -1000  # under this, a mask forbids the action
LAPSES_IN_LEARNING = 0.05


@dataclass(frozen=True)
class Routes:
    """`advantages` has the part of Q that differs between actions, with the shape (TILES, outcomes)."""

    grid: Grid
    advantages: Floats
    temperature: float
    steps: int = 0  # that they were found in

    def steering(self, lapses: Floats) -> Steering:
        """Take each player's share of lapses."""
        return partial(self._steer, lapses)

    def _steer(self, lapses: Floats, players: Ints, raw: Floats, habit: Floats) -> Floats:
        is_decision = np.arange(habit.shape[1]) != self.grid.idle
        choices = habit[:, is_decision]
        values = self.advantages[self.grid.tiles(raw)].sum(axis=1)[:, is_decision]
        tilted = np.where(
            choices > LEAST_LOG_PROBABILITY, HABIT_POWER * choices + values / self.temperature, -1e30
        )
        tilted = log_softmax(tilted, axis=1)
        probabilities, lapse = np.exp(habit), lapses[players, None]
        probabilities[:, is_decision] *= lapse
        probabilities[:, is_decision] += (1 - lapse) * np.exp(tilted + logsumexp(choices, 1, keepdims=True))
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(probabilities))


@dataclass(frozen=True)
class RouteSearch:
    """All the clones explore the one level of `setting`, and fill one table between them."""

    grid: Grid
    setting: PracticeSetting
    weights: CloneWeights

    def run(self, budget: Budget, seed: int) -> Routes:
        grid, setting, budget = self.grid, self.setting, copy(budget)
        budget.start(0, 0)
        random, outcomes = np.random.default_rng(seed), setting.pipeline.action_encoder.outcomes
        state_values = np.full(TILES, OPTIMISM / grid.strides.shape[1], np.float32)
        advantages, scratch = np.zeros((TILES, outcomes), np.float32), np.empty(outcomes, np.float32)
        routes = Routes(grid, advantages, TEMPERATURE / grid.horizon)
        steering = routes.steering(np.full(len(setting.players), LAPSES_IN_LEARNING))
        remembered: deque[_Decisions] = deque(maxlen=REMEMBERED_UPDATES)
        with closing(Arena(setting, max(SLOTS // setting.simulator.seats, 1), [seed])) as arena:
            while (done := max(budget.share_done, budget.steps / MOST_STEPS)) < 1:
                experience = arena.practise(self.weights, np.ones(len(setting.goals)), TICKS, steering)
                budget.steps += len(experience.goal)
                remembered.append(_Decisions.of(grid, experience))
                known = _Decisions(*map(np.concatenate, zip(*remembered, strict=True)))
                rows = random.integers(max(len(known.action), 1), size=REPLAYS * len(remembered[-1].action))
                rate = LEARNING_RATE * min(1, 2 * (1 - done) + 0.05)
                discount = 1 - 1 / grid.horizon
                _replay(state_values, advantages, *known, rows, discount, routes.temperature, rate, scratch)
        return replace(routes, steps=budget.steps)


class _Decisions(NamedTuple):
    """Each has all the reward until the next, whose tiles and choices it has too. After an end there are none."""

    tiles: Ints
    action: Ints
    reward: Floats
    next_tiles: Ints
    next_choices: Flags

    @classmethod
    def of(cls, grid: Grid, experience: Experience) -> "_Decisions":
        following, action = experience.following, experience.steps.outcome[:, 0]
        has_sequel = following != NO_ROW
        reward = experience.reward / grid.reward_size
        reward += has_sequel & grid.reaches_milestone(experience.raw, experience.raw[following])

        rows = np.flatnonzero(action != grid.idle)
        total, last = reward[rows], rows.copy()
        while len(waits := np.flatnonzero(has_sequel[last] & (action[following[last]] == grid.idle))):
            last[waits] = following[last[waits]]
            total[waits] += reward[last[waits]]
        is_whole = has_sequel[last] | experience.terminated[last]
        rows, total, last = rows[is_whole], total[is_whole], last[is_whole]

        choices = experience.steps.allowed[following[last], 0] & ~experience.terminated[last, None]
        if grid.idle != NO_ACTION:
            choices[:, grid.idle] = False
        tiles = grid.tiles(experience.raw)
        return cls(tiles[rows], action[rows], total, tiles[following[last]], choices)


@kernel
def _replay(
    state_values: Floats,
    advantages: Floats,
    tiles: Ints,
    action: Ints,
    reward: Floats,
    next_tiles: Ints,
    next_choices: Flags,
    rows: Ints,
    discount: float,
    temperature: float,
    rate: float,
    scratch: Array,
) -> None:
    tilings, outcomes = tiles.shape[1], len(scratch)
    for row in rows:
        next_value = 0.0
        for outcome in range(outcomes):
            scratch[outcome] = 0
        for tiling in range(tilings):
            tile = next_tiles[row, tiling]
            next_value += state_values[tile]
            for outcome in range(outcomes):
                scratch[outcome] += advantages[tile, outcome]
        best, weights, weighted = -np.inf, 0.0, 0.0
        for outcome in range(outcomes):
            if next_choices[row, outcome]:
                best = max(best, scratch[outcome])
        for outcome in range(outcomes):
            if next_choices[row, outcome]:
                weight = np.exp((scratch[outcome] - best) / temperature)
                weights += weight
                weighted += weight * scratch[outcome]

        error = reward[row] + (discount * (next_value + weighted / weights) if weights else 0.0)
        for tiling in range(tilings):
            error -= state_values[tiles[row, tiling]] + advantages[tiles[row, tiling], action[row]]
        for tiling in range(tilings):
            state_values[tiles[row, tiling]] += rate * error / tilings
            advantages[tiles[row, tiling], action[row]] += rate * error / tilings
