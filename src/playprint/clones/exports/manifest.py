"""What an engine must know to use an exported clone, and steps by which to check that it does."""

from typing import Any

import msgspec
import numpy as np

from playprint.clones.collection import Clones
from playprint.clones.encoding.actions import ActionHead, Value
from playprint.clones.encoding.observations import ObservationEncoder
from playprint.clones.runtime.player import Clone
from playprint.clones.runtime.tuning import Tuning
from playprint.recordings.schema import Field
from playprint.recordings.values import spelt

TEST_STEPS = 12


class Input(msgspec.Struct, omit_defaults=True):
    name: str
    labels: tuple[str, ...] | None = None  # each is given as its place here, and any other as -1


class Output(msgspec.Struct, omit_defaults=True):
    """A choice comes out as one of `codes`, which stand for `values`. An axis comes out within `range`."""

    name: str
    values: tuple[Value, ...] | None = None
    codes: list[float] | None = None
    range: tuple[float, float] | None = None


class TestStep(msgspec.Struct, omit_defaults=True):
    """One step of an episode, played with the likeliest actions."""

    inputs: list[float]
    allowed: list[int]  # for each value of each choice
    outputs: list[float]
    pixels: int | None = None  # the value, 0 to 255, of every pixel of the frame


class ExportManifest(msgspec.Struct):
    player: str | None
    target: str
    tick_seconds: float | None
    temperature: float
    delay: int
    forbidden: list[str]
    inputs: list[Input]
    frames: Field | None
    outputs: list[Output]
    tests: list[TestStep]
    graph: dict[str, Any] | None = None  # for ONNX, which inputs and outputs each tensor has


def describe(clones: Clones, player: str | None, target: str, tuning: Tuning) -> ExportManifest:
    pipeline = clones.pipeline
    labels = dict(
        zip(
            (
                field.name
                for field in pipeline.observation_encoder.fields[pipeline.observation_encoder.numbers :]
            ),
            pipeline.observation_encoder.labels,
            strict=True,
        )
    )
    action_encoder = {control.action.name: control for control in pipeline.action_encoder.each}
    inputs = [
        Input(field.name, labels.get(field.name)) for field in clones.schema.observations if not field.shape
    ]
    outputs = [_output(action_encoder[action.name], target) for action in clones.schema.actions]
    forbidden = [(pipeline.action_encoder.each[place], value) for place, value in sorted(tuning.forbidden)]
    greedy = Clone(clones.policy(player), Tuning(0, tuning.delay, tuning.forbidden))
    return ExportManifest(
        player,
        target,
        clones.schema.step_seconds,
        tuning.temperature,
        tuning.delay,
        [f"{control.action.name}={spelt(control.values[value])}" for control, value in forbidden],
        inputs,
        pipeline.observations[-1] if pipeline.frame_encoder else None,
        outputs,
        _tests(greedy, inputs, outputs),
    )


def _output(control: ActionHead, target: str) -> Output:
    """Numbers stand for themselves. But Unity's branches count from 0, so there only such numbers can."""
    if control.travel:
        return Output(control.action.name, range=(control.travel.low, control.travel.high))
    numbers = [
        float(value) for value in control.values if isinstance(value, int | float) and abs(value) < 2**24
    ]
    fits_a_branch = all(number in range(max(control.action.choices or 0, 64)) for number in numbers)
    is_plain = len(numbers) == len(control.values) and (target != "unity" or fits_a_branch)
    return Output(
        control.action.name, control.values, numbers if is_plain else list(range(len(control.values)))
    )


def _tests(clone: Clone, inputs: list[Input], outputs: list[Output]) -> list[TestStep]:
    pipeline, random, tests = clone.policy.pipeline, np.random.default_rng(0), []
    choices = [output for output in outputs if output.codes]
    places = {control.action.name: place for place, control in enumerate(pipeline.action_encoder.each)}
    for step in range(TEST_STEPS):
        numbers = [_plausible(pipeline.observation_encoder, one, random) for one in inputs]
        seen = {
            one.name: np.array([[*one.labels, None][int(number)] if one.labels is not None else number])
            for one, number in zip(inputs, numbers, strict=True)
        }
        pixels = int(random.integers(256)) if pipeline.frame_encoder else None
        if pipeline.frame_encoder:
            seen[pipeline.frame_encoder.column] = np.full(
                (1, *pipeline.frame_encoder.shape), pixels, np.uint8
            )
        sizes = [len(choice.codes or ()) for choice in choices]
        allowed = [
            int(size == 1 or step % 3 < 2 or value != step // 3 % size)
            for size in sizes
            for value in range(size)
        ]
        readings = clone.readings(seen, np.array([allowed]))[0]
        chosen = [float(readings[places[one.name]]) for one in outputs]
        coded = [
            one.codes[int(value)] if one.codes else value for one, value in zip(outputs, chosen, strict=True)
        ]
        tests.append(TestStep(numbers, allowed, coded, pixels))
    return tests


def _plausible(observation_encoder: ObservationEncoder, one: Input, random: np.random.Generator) -> float:
    if one.labels is not None:
        return float(random.integers(len(one.labels))) if one.labels else -1
    place = next(place for place, field in enumerate(observation_encoder.fields) if field.name == one.name)
    spread = 1 / observation_encoder.scale[place] if observation_encoder.scale[place] else 0
    return float(np.float32(observation_encoder.centre[place] + spread * random.uniform(-1.5, 1.5)))
