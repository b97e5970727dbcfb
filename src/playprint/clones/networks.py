"""Trained weights, for several players."""

import msgspec
import numpy as np

from playprint.clones import network
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.runtime.policy import ClonePolicy
from playprint.support.arrays import Array, Ints

POPULATION = -1


class Networks(msgspec.Struct, frozen=True):
    """Each array of `own` has a row for each player, and a last one for the population."""

    shared: dict[str, Array]
    own: dict[str, Array]

    def policy(self, pipeline: FeaturePipeline, player: int) -> ClonePolicy:
        weights = self.shared | {name: rows[player] for name, rows in self.own.items()}
        if "style" in weights:
            weights |= network.style_parts(weights, weights.pop("style"))
            # Folding the standardisation into the first layer saves doing it on every step.
            weights["first"] = weights["first"] * weights.pop("scale")[:, None]
            shift = weights.pop("mean") @ weights["first"] * weights["first_scale"]
            weights["first_bias"] = weights["first_bias"] - shift
        return ClonePolicy(pipeline, weights)

    def take(self, players: Ints) -> "Networks":
        return Networks(self.shared, {name: rows[players] for name, rows in self.own.items()})

    def __add__(self, other: "Networks") -> "Networks":
        return Networks(
            self.shared, {name: np.concatenate([rows, other.own[name]]) for name, rows in self.own.items()}
        )
