"""A dial for skill: a path through a clone's weights, along which its return was measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playprint.clones.runtime.expressions import Vector, join
from playprint.support.arrays import Array, Floats

_OF_FRAMES = ("eye", "sight")  # a frame is embedded outside the program, so its layers stay as they are


class Turns(NamedTuple):
    """The share of practice that is undone, and how far the style has moved along each of the two directions."""

    undone: float = 0
    down: float = 0
    up: float = 0

    @classmethod
    def at(cls, position: float, undoing: float) -> "Turns":
        undone = float(np.clip(-position / undoing, 0, 1)) if undoing else 0.0
        return cls(undone, max(-undoing - position, 0), max(position, 0))


@dataclass(frozen=True)
class SkillDial:
    """A *position* on the path is 0 for the clone as it is. Each skill has one, and between them it is linear.

    Going down, the first `undoing` of the way leads back to the weights from before practice.

    Attributes:
        directions: That in which the style moves for the rest of the way down, and that for going up.
        skills: They rise, and one of them is 1. Past either end, the clone stays as it is there.
        undoing: 0 if practice did not raise the clone's return.
    """

    directions: Floats
    undoing: float
    skills: Floats
    positions: Floats

    def __post_init__(self) -> None:
        is_a_table = self.skills.shape == self.positions.shape == (self.skills.size,)
        if not (is_a_table and self.skills.size > 1 and (np.diff(self.skills) > 0).all()):
            raise ValueError("a dial for skill needs rising skills, and a position for each")

    @classmethod
    def blended(cls, dials: Sequence["SkillDial"], shares: Floats) -> "SkillDial":
        skills = np.unique(np.concatenate([dial.skills for dial in dials]))
        positions = [np.interp(skills, dial.skills, dial.positions) for dial in dials]
        directions = np.tensordot(shares, np.array([dial.directions for dial in dials]), 1)
        undoing = float(shares @ [dial.undoing for dial in dials])
        # Past a parent's end, only the others' shares go on changing.
        reached = 1 + shares @ np.array([skills.clip(*dial.reach) - 1 for dial in dials])
        reached, first = np.unique(reached, return_index=True)
        return cls(directions.astype(np.float32), undoing, reached, (shares @ np.array(positions))[first])

    @property
    def reach(self) -> tuple[float, float]:
        return float(self.skills[0]), float(self.skills[-1])

    def turns(self, skill: float) -> Turns:
        return Turns.at(float(np.interp(skill, self.skills, self.positions)), self.undoing)

    def turns_program(self, skill: Vector) -> Vector:
        ramps = ((skill - self.skills[:-1]) / np.diff(self.skills)).clip(0, 1)
        position = ramps.dense(np.diff(self.positions)[:, None], float(self.positions[0]))
        undone = (position * (-1 / self.undoing if self.undoing else 0)).clip(0, 1)
        return join([undone, (-self.undoing - position).relu(), position.relu()])


def turned(
    weights: Mapping[str, Array], unpractised: Mapping[str, Array], directions: Floats, turns: Turns
) -> dict[str, Array]:
    """The style and the directions are one player's, or have a first axis of players."""
    own = dict(weights)
    if turns.undone:
        own |= {
            name: values + turns.undone * (unpractised[name] - values)
            for name, values in weights.items()
            if not name.startswith(_OF_FRAMES)
        }
    return own | {"style": own["style"] + np.array([turns.down, turns.up], np.float32) @ directions}
