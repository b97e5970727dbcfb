"""What an engine must know to use an exported clone, and steps by which to check that it does."""

from typing import Any

import msgspec
import numpy as np

from playprint.clones.bots import Bot
from playprint.clones.collection import Clones
from playprint.clones.encoding.actions import ActionHead, ActionValue
from playprint.clones.encoding.observations import ObservationEncoder
from playprint.clones.runtime.runner import PolicyRunner
from playprint.clones.runtime.skill import SkillDial
from playprint.clones.runtime.tuning import Tuning
from playprint.protocols.unity import GAME as UNITY
from playprint.recordings.schema import Field
from playprint.recordings.values import spelt

TEST_STEPS = 12


class Input(msgspec.Struct, omit_defaults=True):
    name: str
    labels: tuple[str, ...] | None = None  # each is given as its place here, and any other as -1


class Output(msgspec.Struct, omit_defaults=True):
    """A choice comes out as one of `codes`, which stand for `values`. An axis comes out within `range`."""

    name: str
    values: tuple[ActionValue, ...] | None = None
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
    blend: dict[str, float] | None
    skill: float  # at which the tests are played
    skill_range: tuple[float, float] | None  # within which it can be changed in play
    graph: dict[str, Any] | None = None  # for ONNX, which inputs and outputs each tensor has


def describe(clones: Clones, bot: Bot, target: str, tuning: Tuning, dial: SkillDial | None) -> ExportManifest:
    """`dial` is the one that the export has an input for."""
    pipeline = clones.pipeline
    encoder = pipeline.observation_encoder
    labels = dict(zip((field.name for field in encoder.label_fields), encoder.labels, strict=True))
    heads = dict(zip(pipeline.action_encoder.names, pipeline.action_encoder.heads, strict=True))
    inputs = [
        Input(field.name, labels.get(field.name)) for field in clones.schema.observations if not field.shape
    ]
    # A game that recorded in Unity gets back the numbers that it wrote, even those outside a branch.
    needs_branches = target == "unity" and clones.schema.game != UNITY
    outputs = [_output(heads[action.name], needs_branches) for action in clones.schema.actions]
    forbidden = [(pipeline.action_encoder.heads[place], value) for place, value in sorted(tuning.forbidden)]
    greedy = PolicyRunner(clones.policy_of(bot.who, bot.skill), Tuning(0, tuning.delay, tuning.forbidden))
    return ExportManifest(
        bot.name,
        target,
        clones.schema.step_seconds,
        tuning.temperature,
        tuning.delay,
        [f"{head.action.name}={spelt(head.values[value])}" for head, value in forbidden],
        inputs,
        pipeline.observations[-1] if pipeline.frame_encoder else None,
        outputs,
        _tests(greedy, inputs, outputs),
        bot.who if isinstance(bot.who, dict) else None,
        float(bot.skill),
        dial.reach if dial else None,
    )


def _output(head: ActionHead, needs_branches: bool) -> Output:
    """Numbers stand for themselves. But Unity's branches count from 0, so there only such numbers can."""
    if head.axis:
        return Output(head.action.name, range=(head.axis.low, head.axis.high))
    numbers = [float(value) for value in head.values if isinstance(value, int | float) and abs(value) < 2**24]
    fits_a_branch = all(number in range(max(head.action.choices or 0, 64)) for number in numbers)
    is_plain = len(numbers) == len(head.values) and (fits_a_branch or not needs_branches)
    return Output(head.action.name, head.values, numbers if is_plain else list(range(len(head.values))))


def _tests(runner: PolicyRunner, inputs: list[Input], outputs: list[Output]) -> list[TestStep]:
    pipeline, random, tests = runner.policy.pipeline, np.random.default_rng(0), []
    choices = [output for output in outputs if output.codes]
    places = {name: place for place, name in enumerate(pipeline.action_encoder.names)}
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
        actions = runner.step(seen, np.array([allowed]))[0]
        chosen = [float(actions[places[one.name]]) for one in outputs]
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
