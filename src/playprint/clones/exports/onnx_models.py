"""The two ONNX targets: a plain graph, and one that meets the contract of Unity's ML-Agents."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playprint.clones.exports import onnx_frames
from playprint.clones.exports.manifest import ExportManifest, Output
from playprint.clones.exports.onnx_nodes import FLOAT, INT64, UINT8, Graph
from playprint.clones.exports.onnx_programs import translated
from playprint.clones.exports.repeats import with_repeats_as_choices
from playprint.clones.runtime.dialled import exported_program
from playprint.clones.runtime.expressions import Op, Vector, apply, join
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.program import Program
from playprint.clones.runtime.tuning import Tuning
from playprint.protocols.unity import GAME as UNITY
from playprint.protocols.unity_sensors import grid_shape
from playprint.recordings.schema import Schema, Sensor

UNITY_CONTRACT = 3


def plain(
    policy: ClonePolicy, schema: Schema, tuning: Tuning, manifest: ExportManifest
) -> tuple[Graph, dict[str, Any]]:
    """Return the graph, and what each of its tensors holds."""
    graph, step = Graph(), with_repeats_as_choices(exported_program(policy, tuning))
    columns: dict[str, list[str]] = defaultdict(list)
    actions: dict[str, list[Output]] = defaultdict(list)
    for field in schema.observations:
        columns[field.column] += [] if field.shape else [field.name]
    for action, output in zip(schema.actions, manifest.outputs, strict=True):
        actions[action.column].append(output)
    numbers = {graph.input(column, len(names)): names for column, names in columns.items() if names}
    frames = None
    if manifest.frames and manifest.frames.shape:
        stored = graph.input(manifest.frames.column, *manifest.frames.shape, kind=UINT8)
        frames = graph.node("Transpose", graph.node("Cast", stored, to=1), perm=[0, 3, 1, 2])
    sizes = step.memory.size, onnx_frames.memory_size(policy)
    given = (
        {"allowed": graph.input("action_masks", step.inputs["allowed"].size)}
        if step.inputs["allowed"].size
        else {}
    )
    memory = graph.input("memory", sum(sizes)) if sum(sizes) else None
    sample = graph.input("sample", 1)
    given["temperature"] = (
        sample if tuning.temperature == 1 else graph.node("Mul", sample, tuning.temperature)
    )
    if step.inputs["skill"].size:
        skill = graph.optional_input("skill", manifest.skill)
        given["skill"] = graph.node("Add", graph.node("Mul", sample, 0), skill)  # a row for each game
    observed, frame_memory = _observed(graph, policy, numbers, frames, memory, sizes)
    if memory:
        given["memory"] = graph.take(memory, sum(sizes), range(sizes[0]))
    wanted = {column: _coded(policy, step, outputs) for column, outputs in actions.items()}
    made = translated(graph, step, given | observed, wanted | {"memory": step.memory}, sample)
    for column, outputs in actions.items():
        graph.output(column, made[column], ["batch", len(outputs)])
    if memory:
        graph.output("next_memory", graph.join([made["memory"], *frame_memory]), ["batch", sum(sizes)])
    return graph, {
        **numbers,
        **{column: [one.name for one in outputs] for column, outputs in actions.items()},
    }


def unity(
    policy: ClonePolicy, schema: Schema, tuning: Tuning, manifest: ExportManifest
) -> tuple[Graph, dict[str, Any]]:
    """A clone remembers its actions, and the graph cannot know whether Unity took the sampled or the deterministic.

    So each agent is run as two rows, one of each kind, which have half of the memory each. After that comes
    the memory of frames, and last a flag for `_kept_unless_done`.
    """
    graph = Graph(for_barracuda=True)
    step = with_repeats_as_choices(exported_program(policy, tuning, may_be_missing=False))
    numbers, frames, layout = _unity_sensors(graph, schema, manifest)
    skill = graph.input(f"obs_{len(graph.inputs)}", 1) if step.inputs["skill"].size else None
    choices, axes = ([one for one in manifest.outputs if bool(one.codes) == kind] for kind in (True, False))
    declared = {action.name: action.choices or 0 for action in schema.actions}
    branches = [
        declared[one.name] if schema.game == UNITY else max(int(max(one.codes or ())) + 1, declared[one.name])
        for one in choices
    ]
    sizes = 2 * step.memory.size, onnx_frames.memory_size(policy)
    memory_size = sum(sizes) + 1 if sum(sizes) else 0
    sensors = [one.name for one in graph.inputs]
    masks = graph.input("action_masks", sum(branches)) if choices else None
    memory = graph.node("Flatten", graph.input("recurrent_in", 1, memory_size)) if memory_size else None
    any_column = graph.node(
        "Slice", masks or memory or graph.node("Flatten", "obs_0"), axes=[1], starts=[0], ends=[1]
    )

    with_frames = graph.take(memory, memory_size, range(sum(sizes))) if memory and sizes[1] else None
    once, frame_memory = _observed(graph, policy, numbers, frames, with_frames, sizes)
    if skill:
        once["skill"], layout[skill] = skill, ["skill"]
    if masks:
        once["allowed"] = _allowed(graph, masks, branches, choices, any_column)
    given = {
        name: graph.reshape(graph.join([tensor, tensor]), step.inputs[name].size)
        for name, tensor in once.items()
    }
    if memory:
        given["memory"] = graph.reshape(graph.take(memory, memory_size, range(sizes[0])), step.memory.size)
    given["temperature"] = graph.reshape(graph.repeated(any_column, [tuning.temperature, 0]), 1)
    wanted = {"continuous": _coded(policy, step, axes), "discrete": _coded(policy, step, choices)}
    made = translated(graph, step, given, wanted | {"memory": step.memory}, given["temperature"])

    graph.output("version_number", graph.constant([UNITY_CONTRACT]), [1])
    graph.output("memory_size", graph.constant([memory_size]), [1])
    for kind, outputs, shape in ("continuous", axes, [len(axes)]), ("discrete", choices, [branches]):
        if count := len(outputs):
            both, number_type = graph.reshape(made[kind], 2 * count), 1
            if kind == "discrete":
                both, number_type = graph.node("Cast", both, to=INT64), INT64
            graph.output(f"{kind}_action_output_shape", graph.constant(np.array(shape)), np.shape(shape))
            for name, start in (f"{kind}_actions", 0), (f"deterministic_{kind}_actions", count):
                graph.output(
                    name,
                    graph.take(both, 2 * count, range(start, start + count)),
                    ["batch", count],
                    number_type,
                )
            layout[f"{kind}_actions"] = [one.name for one in outputs]
    if memory:
        remembered = graph.join([graph.reshape(made["memory"], sizes[0]), *frame_memory])
        has_run = graph.take(memory, memory_size, [memory_size - 1])
        kept = _kept_unless_done(graph, remembered, sensors, has_run)
        graph.output("recurrent_out", graph.reshape(kept, 1, memory_size), ["batch", 1, memory_size])
    return graph, layout | {"branch_sizes": branches}


def _kept_unless_done(graph: Graph, remembered: str, sensors: Sequence[str], has_run: str) -> str:
    """Return the next memory, which ends with a 1 that comes back as `has_run`.

    ML-Agents runs the model once more for an agent that is done, on zeros for its sensors and its memory, and starts
    the next episode from the memory that comes out. So that run must leave nothing behind. A first step that really
    shows only zeros looks the same and is forgotten too, but the flag keeps any later one from being.
    """
    node = graph.node
    given = graph.join([*(node("Flatten", sensor) for sensor in sensors), has_run])
    is_playing = node("Cast", node("Less", 0, node("ReduceSum", node("Abs", given), axes=[1])), to=FLOAT)
    return graph.join([node("Mul", remembered, is_playing), graph.repeated(has_run, [1])])


def _allowed(graph: Graph, masks: str, branches: list[int], choices: Sequence[Output], column: str) -> str:
    """Return a flag for each of the clone's values. Unity has none for a value outside its branch, such as -1."""
    always = sum(branches)
    places = [
        start + int(code) if 0 <= code < size else always
        for start, size, one in zip(np.cumsum([0, *branches]), branches, choices, strict=False)
        for code in one.codes or ()
    ]
    if always in places:
        return graph.take(graph.join([masks, graph.repeated(column, [1])]), always + 1, places)
    return graph.take(masks, always, places)


def _unity_sensors(
    graph: Graph, schema: Schema, manifest: ExportManifest
) -> tuple[dict[str, list[str]], str | None, dict[str, Any]]:
    """Play that was not recorded in Unity gets a camera, if it has frames, and then one vector."""
    names = [one.name for one in manifest.inputs]
    camera = (
        manifest.frames
        and manifest.frames.shape
        and Sensor(manifest.frames.column, (), manifest.frames.shape)
    )
    sensors = {
        sensor: [f"{sensor.column}_{n}" for n in range(math.prod(sensor.shape))] for sensor in schema.sensors
    }
    if not sensors or not set(names) <= {name for own in sensors.values() for name in own}:
        sensors = ({camera: []} if camera else {}) | ({Sensor("", (len(names),)): names} if names else {})
    numbers, frames, layout = {}, None, {}
    for sensor, own in ((sensor, own) for sensor, own in sensors.items() if own or sensor.frame):
        name = f"obs_{len(graph.inputs)}"
        layout[name] = [sensor.column] if sensor.frame else own
        if sensor.frame:
            height, width, channels = sensor.frame
            graph.input(name, channels, height, width)
            if camera and camera.column == sensor.column:
                frames = graph.node("Floor", graph.node("Add", graph.node("Mul", name, 255), 0.5))
        elif len(sensor.shape) == 3:
            # A grid is recorded cell by cell, but a model is given it channel by channel.
            height, width, channels = grid_shape(sensor.shape)
            layout[name] = np.reshape(own, (height, width, channels)).transpose(2, 0, 1).ravel().tolist()
            numbers[graph.node("Flatten", graph.input(name, channels, height, width))] = layout[name]
        else:
            graph.input(name, *sensor.shape)
            numbers[name if len(sensor.shape) == 1 else graph.node("Flatten", name)] = own
    return numbers, frames, layout


def _observed(
    graph: Graph,
    policy: ClonePolicy,
    numbers: Mapping[str, list[str]],
    frames: str | None,
    memory: str | None,
    sizes: tuple[int, int],
) -> tuple[dict[str, str], list[str]]:
    """Return the program's `observations` and `frame_embedding`, and the next memory of frames if there is one."""
    given, frame_memory = {}, []
    if fields := policy.pipeline.observation_encoder.fields:
        places = {
            name: place for place, name in enumerate(name for names in numbers.values() for name in names)
        }
        given["observations"] = graph.take(
            graph.join(list(numbers)), len(places), [places[field.name] for field in fields]
        )
    if frames:
        last = graph.take(memory, sum(sizes), range(sizes[0], sum(sizes))) if memory and sizes[1] else None
        given["frame_embedding"], grey = onnx_frames.embed_frames(graph, policy, frames, last)
        if last:
            frame_memory.append(grey)
    return given, frame_memory


def _coded(policy: ClonePolicy, step: Program, outputs: Sequence[Output]) -> Vector:
    places = {name: place for place, name in enumerate(policy.pipeline.action_encoder.names)}
    parts = []
    for output in outputs:
        action, codes = step.actions[places[output.name]], np.array(output.codes or [])
        is_its_place = np.array_equal(codes, np.arange(len(codes)))
        parts.append(
            action if is_its_place else (apply(Op.EQUAL, action, np.arange(len(codes))) * codes).total()
        )
    return join(parts)
