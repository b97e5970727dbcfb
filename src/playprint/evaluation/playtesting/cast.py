"""The clones as they are once they have met some levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from playprint.clones.collection import Clones
from playprint.recordings.player import Columns
from playprint.support.arrays import Array, Floats, Ints, rows_by_group
from playprint.training.acting import BatchedClones
from playprint.training.routes import Routes


@dataclass(frozen=True)
class Cast:
    """On a level that has `routes`, they steer each clone, but for its player's share of `lapses`."""

    clones: Clones
    routes: Mapping[str | None, Routes] = field(default_factory=dict)
    lapses: Mapping[str, float] = field(default_factory=dict)

    def on(self, level: str | None) -> "Cast":
        """Leave out what other levels need, since it would be sent to every worker."""
        return replace(self, routes={level: self.routes[level]} if level in self.routes else {})


class SeatedCast:
    """The clone in each of many slots on one level. Those that share a network decide together."""

    def __init__(self, cast: Cast, level: str | None, names: Sequence[str | None]) -> None:
        clones, routes = cast.clones, cast.routes.get(level)
        by_network: dict[int, list[str]] = {}
        for name in dict.fromkeys(name for name in names if name is not None):
            by_network.setdefault(id(clones.weights_of([name]).shared), []).append(name)
        places = {
            name: (network, row)
            for network, own in enumerate(by_network.values())
            for row, name in enumerate(own)
        }
        self.network, self.row = np.array([(0, 0) if name is None else places[name] for name in names]).T
        self.deciders = [BatchedClones(clones.pipeline, len(names)) for _ in by_network]
        for decider, own in zip(self.deciders, by_network.values(), strict=True):
            lapses = np.array([cast.lapses.get(name, 0.0) for name in own])
            decider.use(clones.weights_of(own), routes.steering(lapses) if routes else None)
        self.actions = len(clones.pipeline.action_encoder.heads)

    def act(self, slots: Ints, observed: Columns, masks: Columns, random: np.random.Generator) -> Floats:
        actions = np.empty((len(slots), self.actions))
        for network, rows in rows_by_group(self.network[slots]):
            own, (seen, allowed) = slots[rows], (rows_of(columns, rows) for columns in (observed, masks))
            actions[rows] = (
                self.deciders[network].act(own, self.row[own], seen, allowed, random).steps.actions
            )
        return actions


class CastMember:
    """One of them as a `Player`, in one game at a time."""

    def __init__(self, cast: Cast, level: str | None, name: str) -> None:
        self.cast, self.level, self.name = cast, level, name
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.seated, self.random = SeatedCast(self.cast, self.level, [self.name]), np.random.default_rng(seed)

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        actions = self.seated.act(np.zeros(1, np.int64), observations, masks or {}, self.random)
        return self.cast.clones.pipeline.action_encoder.as_columns(actions)


def rows_of(columns: Columns, rows: Array) -> Columns:
    return {name: values[rows] for name, values in columns.items()}
