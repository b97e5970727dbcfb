"""From what a clone sees and remembers to what it does. `Body.steps_of` and `ClonePolicy` are the same for batches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playprint.clones.encoding import observations as sensing
from playprint.clones.encoding.actions import FARTHEST, ActionHead, AxisRange
from playprint.clones.encoding.observations import ObservationEncoder
from playprint.clones.network import FORBIDDEN
from playprint.clones.runtime.graph import Op, Vector, each, join, vector
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.tuning import Tuning

_LEAST_NOISE = 1e-7  # keeps logarithms finite in single precision


@dataclass(frozen=True)
class Program:
    """The inputs are:

        reading: as `ObservationEncoder` has it;
        sight: `ClonePolicy.sight` of the screen;
        allowed: 1 or 0 for each value of each discrete action;
        temperature: 1 to play like the player, and 0 for the likeliest actions;
        noise: uniform between 0 and 1;
        memory: the last step's, or zeros at the start of an episode.

    `actions` has each choice's place among its values, and each axis's value.
    """

    inputs: dict[str, Vector]
    actions: Vector
    memory: Vector


def program(policy: ClonePolicy, tuning: Tuning, minds_gaps: bool = True) -> Program:
    """Without `minds_gaps`, every observation must be finite."""
    return _Writer(policy, tuning).program(minds_gaps)


@dataclass(frozen=True)
class _Turn:
    """What one action has to go by, besides the network's outputs."""

    place: int
    control: ActionHead
    barred: Vector  # added to the logits
    gumbel: Vector
    normal: Vector
    drift: Vector
    last_flags: Vector
    before: Vector


class _Writer:
    def __init__(self, policy: ClonePolicy, tuning: Tuning) -> None:
        self.tuning = tuning
        self.pipeline, self.weights, self.action_encoder = (
            policy.pipeline,
            policy.weights,
            policy.pipeline.action_encoder,
        )
        each_control, memory = self.action_encoder.each, self.pipeline.memory
        self.axes = int(self.action_encoder.is_axis.sum())
        self.flags = [len(one.values) + bool(one.travel) for one in each_control]
        self.draws = [
            len(one.values) + (2 + self.action_encoder.bells) * bool(one.travel) for one in each_control
        ]
        remembered = [
            size * bool(memory) for size in (len(memory.signal) if memory else 0, *self.flags, self.axes)
        ]
        sensed = (
            self.pipeline.observation_encoder.plain_size
            + len(self.pipeline.observation_encoder.ramp_field)
            + policy.sight_size
        )
        sizes = {
            "reading": len(self.pipeline.observation_encoder.fields),
            "sight": policy.sight_size,
            "allowed": sum(len(one.values) for one in each_control if not one.travel),
            "temperature": 1,
            "noise": sum(self.draws) + 2 * self.axes,
            "memory": sum(remembered) + (tuning.delay * sensed + 1) * bool(tuning.delay),
        }
        self.inputs = {name: Vector(Op.INPUT, size) for name, size in sizes.items()}
        self.cells, *self.last_flags, self.before, self.queue = self.inputs["memory"].split(*remembered)

    def program(self, minds_gaps: bool) -> Program:
        plain, ramps, sight, queue = self._delayed(
            *_sensed(self.pipeline.observation_encoder, self.inputs["reading"], minds_gaps)
        )
        memory = self.pipeline.memory
        if not memory:
            outputs, drift = self._paper(plain, sight)
            chosen_alone = (
                self._choose(turn, outputs[self._columns(turn.place)])[0] for turn in self._turns(drift)
            )
            return Program(self.inputs, join(chosen_alone), queue)

        recalled, last_seen, begun = self.cells.split(self.cells.size - plain.size - 1, plain.size)
        change = (plain - last_seen) * begun
        outputs, intent, drift = self._styled(join([plain, ramps, change, recalled]), ramps, sight)
        readings, flags, said = [], [], []
        for turn in self._turns(drift):
            columns = self._columns(turn.place)
            follow = self.weights["follow"][turn.place][:, columns % self.action_encoder.outputs]
            reading, chosen = self._choose(turn, intent.relu().dense(follow, outputs[columns]))
            chosen, told = self._said(turn, reading, chosen, begun)
            intent = told.dense(self.weights["hear"][turn.place], intent)
            readings.append(reading)
            flags.append(chosen)
            said.append(told)
        done = join(said)
        any_change = each(
            Op.MIN, done[self.action_encoder.hold + 2 :: self.action_encoder.hold + 3].total(), 1
        )
        signal = join([1, plain, change, done, any_change, self.cells])[memory.signal]
        cells = signal * (vector(memory.gain) - self.cells * memory.wipe) + self.cells * memory.keep
        return Program(
            self.inputs, join(readings), join([cells, *flags, *readings[len(readings) - self.axes :], queue])
        )

    def _delayed(self, plain: Vector, ramps: Vector) -> tuple[Vector, ...]:
        """A slow clone sees an earlier step, or the first. It still knows at once what it does itself."""
        sight = self.inputs["sight"]
        if not self.tuning.delay:
            return plain, ramps, sight, self.queue
        now = join([plain, ramps, sight])
        queue = self.queue[:-1] + join([now] * self.tuning.delay) * (1 - self.queue[-1])
        *oldest, rest = queue.split(plain.size, ramps.size, sight.size)
        return *oldest, join([rest, now, 1])

    def _paper(self, plain: Vector, sight: Vector) -> tuple[Vector, Vector]:
        weights = self.weights
        hidden = join([plain, sight]).dense(weights["first"], weights["first_bias"].ravel()).relu()
        hidden = hidden.dense(weights["second"], weights["second_bias"].ravel()).relu()
        return hidden.dense(weights["out"], weights["out_bias"].ravel()), self._drift(plain)

    def _styled(self, features: Vector, ramps: Vector, sight: Vector) -> tuple[Vector, Vector, Vector]:
        weights = self.weights

        def layers(hidden: Vector, *names: str) -> list[Vector]:
            matrix, bias = (
                np.concatenate([weights[name + end] for name in names], axis=-1) for end in ("", "_bias")
            )
            return hidden.dense(matrix, bias).split(*(weights[name].shape[1] for name in names[:-1]))

        bias = sight * weights["first_scale"] + weights["first_bias"] if sight.size else weights["first_bias"]
        hidden = features.dense(weights["first"] * weights["first_scale"], bias).relu()
        gate, value = layers(hidden, "gate", "value")
        outputs, intent, pulls = layers(
            (gate.relu() * value).dense(weights["back"], hidden), "out", "intent", "pull"
        )
        if count := len(self.pipeline.observation_encoder.geometry):
            side, heading, which = np.indices((2, pulls.size // count, count)).reshape(3, -1)
            pulled = pulls[heading * count + which] * ramps[ramps.size - (2 - side) * count + which]
            outputs = pulled.dense(np.repeat(weights["steer"], count, axis=0), outputs)
            intent = pulled.dense(np.repeat(weights["steer_intent"], count, axis=0), intent)
        return outputs, intent, self._drift(features)

    def _drift(self, features: Vector) -> Vector:
        is_axis = self.action_encoder.is_axis
        return features.dense(self.weights["drift"][:, is_axis], self.weights["drift_bias"][is_axis])

    def _columns(self, place: int) -> np.ndarray:
        """The network's outputs that are of use to this action: logits, the urge to repeat, and bells."""
        action_encoder = self.action_encoder
        rest = np.arange(
            action_encoder.outcomes,
            action_encoder.outputs if action_encoder.is_axis[place] else action_encoder.outcomes + 1,
        )
        return (
            np.append(np.flatnonzero(action_encoder.possible[place]), rest) + place * action_encoder.outputs
        )

    def _turns(self, drift: Vector) -> list[_Turn]:
        # Where a mask leaves only what the designer forbade, the mask wins.
        is_forbidden = [
            (place, value) in self.tuning.forbidden
            for place, one in enumerate(self.action_encoder.each)
            if not one.travel
            for value in range(len(one.values))
        ]
        barred = self.inputs["allowed"] * -FORBIDDEN + FORBIDDEN * (1 + np.array(is_forbidden) / 2)
        first_axis, values = len(self.flags) - self.axes, np.cumsum([0, *self.flags])
        gumbels, normals = self._noise
        turns = []
        for place, control in enumerate(self.action_encoder.each):
            axis = slice(place - first_axis, place - first_axis + 1) if control.travel else slice(0)
            own_barred = barred[slice(0) if control.travel else slice(*values[place : place + 2])]
            turns.append(
                _Turn(
                    place,
                    control,
                    own_barred,
                    gumbels[place],
                    normals[axis],
                    drift[axis],
                    self.last_flags[place],
                    self.before[axis],
                )
            )
        return turns

    @cached_property
    def _noise(self) -> tuple[list[Vector], Vector]:
        """Gumbel noise for each action's draws, and Box and Muller's normal noise for each axis."""
        noise, temperature = (
            self.inputs["noise"].clip(_LEAST_NOISE, 1 - _LEAST_NOISE),
            self.inputs["temperature"],
        )
        exponential, radius, _ = (0 - each(Op.LOG, noise)).split(sum(self.draws), self.axes)
        normal = each(Op.SQRT, radius * 2) * each(Op.COS, noise[noise.size - self.axes :] * (2 * np.pi))
        return (each(Op.LOG, exponential) * (0 - temperature)).split(*self.draws), normal * temperature

    def _choose(self, turn: _Turn, outputs: Vector) -> tuple[Vector, Vector]:
        """Return the action's reading, and a flag for each of its outcomes."""
        count, travel = len(turn.control.values), turn.control.travel
        logits, urge, bells = outputs.split(count + 2 * bool(travel), 1)
        if turn.last_flags.size:
            logits += urge * join([turn.last_flags, np.zeros(int(bool(travel)))])
        if not travel:
            chosen = each(Op.PICK, logits + turn.barred + turn.gumbel)
            return chosen.dense(np.arange(count)[:, None]), chosen
        cannot_hold = 1 - turn.last_flags[-1] if turn.last_flags.size else vector(1)
        logits += cannot_hold * np.where(np.arange(count + 2) == count, FORBIDDEN, 0)
        chosen = each(Op.PICK, logits + turn.gumbel[: count + 2])
        held = turn.before if turn.before.size else 0
        options = join(
            [np.array(turn.control.values), held, self._moved(turn, travel, bells, turn.gumbel[count + 2 :])]
        )
        return (chosen * options).total(), chosen

    def _moved(self, turn: _Turn, travel: AxisRange, bells: Vector, gumbel: Vector) -> Vector:
        logits, means, widths = bells.split(self.action_encoder.bells, self.action_encoder.bells)
        reach, sharpest = (
            float(self.weights["reach"][turn.place]),
            float(self.action_encoder.sharpest[turn.place]),
        )
        values = means * reach + (each(Op.EXP, each(Op.MIN, widths, 6)) * reach + sharpest) * turn.normal
        moved = (
            (each(Op.PICK, logits + gumbel) * values).total() + turn.drift
        ) * travel.spread + travel.centre
        if travel.decimals is not None:
            moved = each(Op.FLOOR, moved * 10**travel.decimals + 0.5) / 10**travel.decimals
        return moved.clip(travel.low, travel.high)

    def _said(self, turn: _Turn, reading: Vector, chosen: Vector, begun: Vector) -> tuple[Vector, Vector]:
        """Return the flags to remember, and what `Controls.say` does."""
        travel, padding = turn.control.travel, np.zeros(self.action_encoder.hold - len(turn.control.values))
        if not travel:
            return chosen, join([chosen, np.append(padding, [0, 0]), 1 - (chosen * turn.last_flags).total()])
        listed = each(Op.EQUAL, reading, np.array(turn.control.values))
        other, changed = 1 - listed.total(), 1 - each(Op.EQUAL, reading, turn.before) * begun
        standard = ((reading - travel.centre) / travel.spread).clip(-FARTHEST, FARTHEST)
        return join([listed, other]), join([listed, padding, other, standard, changed])


def _sensed(
    observation_encoder: ObservationEncoder, reading: Vector, minds_gaps: bool
) -> tuple[Vector, Vector]:
    """Return `ObservationEncoder.plain` and `ObservationEncoder.ramps`."""
    numbers = reading[: observation_encoder.numbers]
    if minds_gaps:
        numbers += numbers - numbers  # infinity becomes NaN
    geometry, count = observation_encoder.geometry, len(observation_encoder.geometry)
    sides = numbers[np.append(geometry.across, geometry.along)]
    squares = sides * sides
    length = each(Op.SQRT, squares[:count] + squares[count:])
    directions = sides / (length + 1e-9)[np.tile(np.arange(count), 2)]
    first, second = (directions[np.append(pair, pair + count)] for pair in geometry.pairs)
    along_x, along_y = (first * second).split(first.size // 2)

    measures = join([numbers, length, along_x + along_y, directions])[
        np.append(np.arange(numbers.size), observation_encoder.ramp_field)
    ]
    scaled = (measures - np.append(observation_encoder.centre, observation_encoder.ramp_centre)) * np.append(
        observation_encoder.scale, observation_encoder.ramp_scale
    )
    limit = np.where(np.arange(scaled.size) < numbers.size, sensing.FARTHEST, 1)
    standard, ramps = (
        (each(Op.KNOWN, scaled) if minds_gaps else scaled).clip(-limit, limit).split(numbers.size)
    )
    gappy, (field, code) = numbers[observation_encoder.with_gaps], observation_encoder.label_flags
    return join([standard, 1 - each(Op.EQUAL, gappy, gappy), each(Op.EQUAL, reading[field], code)]), ramps
