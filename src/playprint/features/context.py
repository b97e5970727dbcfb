"""Everything that a player's next action may depend on, in named groups of features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

import msgspec
import numpy as np

from playprint.features import history
from playprint.features.actions import ActionCoder
from playprint.features.coding import Ranks, one_hot, side_by_side
from playprint.features.observations import ObservationCoder
from playprint.recordings.batch import Batch
from playprint.support.arrays import Array, Ints

# Stored models name these, and their trees depend on the order of the columns in each.
Group = Literal[
    "seen",  # the observations
    "changes",  # how many steps ago each observation changed
    "inputs",  # the last four symbols, and each axis's last value and change
    "durations",  # of the last three holds, and of the last three pauses
    "beats",  # whether each of the last eight steps was idle, a repeat or a new input
    "symbol",  # this step's own, for the views that watch an axis
    "strokes",  # this keystroke and the last three, with the time between those
    "effects",  # which observations changed right after the last keystroke
]
SymbolTarget = Literal[
    "symbol",  # the joint choice of all the discrete actions
    "turn",  # the same, only on the steps where it differs from the last
    "beat",  # idle, a repeat or a new input
    "latency",  # how soon an input came after the one before
]

COMMON_SYMBOLS = 12
MOST_WATCHED = 32


Name = TypeVar("Name")


class _OnDemand(dict[Name, Array]):
    """Computes each array when it is first asked for. Views of exact states ask for hardly any."""

    def __init__(self, makers: dict[Name, Callable[[], Array]]) -> None:
        self.makers = makers

    def __missing__(self, name: Name) -> Array:
        return self.setdefault(name, self.makers[name]())


@dataclass(frozen=True)
class Context:
    """An encoded batch: each target's codes, and each group's features as bytes, with a row for each step."""

    batch: Batch
    targets: dict[SymbolTarget, Ints]
    groups: dict[Group, Array]

    def features(self, groups: tuple[Group, ...]) -> Array:
        return side_by_side([self.groups[group] for group in groups], len(self.batch))


class ContextCoder(msgspec.Struct, frozen=True):
    observations: ObservationCoder
    actions: ActionCoder
    watched: tuple[str, ...]  # the observations that change now and then
    axis_steps: tuple[Ranks, ...]

    @classmethod
    def fit(cls, sample: Batch, observations: ObservationCoder, actions: ActionCoder) -> "ContextCoder":
        rates = {name: history.changed(sample, name).mean() for name in observations.fields}
        watched = sorted((name for name in rates if 0 < rates[name] < 0.9), key=lambda name: -rates[name])
        steps = tuple(Ranks.fit(_last_step(sample, axis.values(sample))) for axis in actions.axes)
        return cls(observations, actions, tuple(watched[:MOST_WATCHED]), steps)

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.observations.fields, *self.actions.fields)

    def size(self, target: SymbolTarget) -> int:
        """Return how many codes the target has."""
        if target == "beat":
            return history.BEATS
        if target == "latency":
            return history.LATENCIES
        return self.actions.vocabulary.size

    def encode(self, batch: Batch) -> Context:
        symbols = self.actions.symbols(batch)
        common = min(len(self.actions.vocabulary.values), COMMON_SYMBOLS)
        targets: _OnDemand[SymbolTarget] = _OnDemand(
            {
                "symbol": lambda: symbols,
                "turn": lambda: np.where(symbols != batch.earlier(symbols, 1, -1), symbols, -1),
                "beat": lambda: history.beats(batch, symbols),
                "latency": lambda: history.latencies(batch, symbols),
            }
        )
        groups: _OnDemand[Group] = _OnDemand(
            {
                "seen": lambda: self.observations.encode(batch),
                "changes": lambda: history.freshness(batch, self.watched),
                "inputs": lambda: self._inputs(batch, symbols, common),
                "durations": lambda: history.durations(batch, symbols),
                "beats": lambda: history.recent(batch, targets["beat"], history.BEATS, steps=8),
                "symbol": lambda: one_hot(symbols, common),
                "strokes": lambda: history.strokes(batch, symbols, common),
                "effects": lambda: history.effects(batch, symbols, self.watched),
            }
        )
        return Context(batch, targets, groups)

    def _inputs(self, batch: Batch, symbols: Ints, common: int) -> Array:
        axes = []
        for axis, steps in zip(self.actions.axes, self.axis_steps, strict=True):
            values = axis.values(batch)
            axes += [batch.earlier(axis.ranks.encode(values), 1, 0), steps.encode(_last_step(batch, values))]
        return side_by_side([history.recent(batch, symbols, common, steps=4), *axes], len(batch))


def _last_step(batch: Batch, values: Array) -> Array:
    return np.asarray(batch.earlier(values, 1, np.nan) - batch.earlier(values, 2, np.nan))
