"""One decision of a clone as a program: from observations and memory, to actions and the next memory.

It computes for one step what `FeaturePipeline.encode_batch` and `ClonePolicy` do for recorded batches.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playprint.clones.encoding.crosses import FeatureCrosses
from playprint.clones.encoding.geometry import LENGTH_EPSILON
from playprint.clones.encoding.observations import OBSERVATION_CLIP, ObservationEncoder
from playprint.clones.runtime.expressions import Op, Vector, apply, as_vector, join
from playprint.clones.runtime.policy import ClonePolicy, NetworkOutputs
from playprint.clones.runtime.sampling import ActionSampler, PreviousActions, SampledAction, noise_size
from playprint.clones.runtime.tuning import Tuning


@dataclass(frozen=True)
class Program:
    """The inputs are, in this order:

        observations: raw, as `ObservationEncoder` has them;
        frame_embedding: from `ClonePolicy.embed_frames`;
        allowed: 1 or 0 for each value of each discrete action;
        temperature: 1 to play like the player, and 0 for the likeliest actions;
        noise: uniform between 0 and 1;
        memory: the previous step's output of that name, or zeros at the start of an episode;
        skill: 1 to do as well as the player. It is empty unless the program is a `DialledPolicy`'s.

    `actions` has each discrete action's index among its values, and each axis's value.
    """

    inputs: dict[str, Vector]
    actions: Vector
    memory: Vector


class _Observed(NamedTuple):
    plain: Vector
    expanded: Vector
    frame_embedding: Vector


class _Carried(NamedTuple):
    """The parts of a program's memory. Any may be empty."""

    state: Vector  # of the pipeline's `Memory`
    previous: PreviousActions
    delay_queue: Vector


def build_program(policy: ClonePolicy, tuning: Tuning, may_be_missing: bool = True) -> Program:
    """Without `may_be_missing`, the program is shorter, but every observation must be finite."""
    pipeline = policy.pipeline
    inputs, carried = _declare_inputs(policy, tuning.delay)
    plain, expanded = _encode_observations(
        pipeline.observation_encoder, inputs["observations"], may_be_missing
    )
    observed = _Observed(plain, expanded, inputs["frame_embedding"])
    delay_queue = carried.delay_queue
    if tuning.delay:
        observed, delay_queue = _delayed(observed, delay_queue, tuning.delay)

    def sampler_for(features: Vector) -> ActionSampler:
        return ActionSampler(policy, tuning.forbidden, inputs, features, carried.previous)

    memory = pipeline.memory
    if not memory:
        features = join([observed.plain, observed.expanded])
        outputs = policy.network.forward_program(policy, features, observed.frame_embedding)
        sampled = _sample_actions(policy, sampler_for(features), outputs, has_begun=as_vector(0))
        return Program(inputs, join(action.value for action in sampled), delay_queue)

    # As in `Memory.read`.
    state, size = carried.state, observed.plain.size
    visible, previous_plain, has_begun = state.split(state.size - size - 1, size)
    change = (observed.plain - previous_plain) * has_begun

    features = join([observed.plain, observed.expanded, change, visible])
    outputs = policy.network.forward_program(policy, features, observed.frame_embedding)
    sampled = _sample_actions(policy, sampler_for(features), outputs, has_begun)

    # As in `Memory.next_state`.
    width = pipeline.action_encoder.encoded_size
    encoded = join(action.encoded for action in sampled)
    any_changed = apply(Op.MIN, encoded[width - 1 :: width].total(), 1)
    signal = join([1, observed.plain, change, encoded, any_changed, state])[memory.source]
    next_state = signal * (as_vector(memory.gain) - state * memory.reset) + state * memory.decay

    one_hots = [action.one_hot for action in sampled]
    axis_values = [sampled[index].value for index in np.flatnonzero(pipeline.action_encoder.is_axis)]
    next_memory = join([next_state, *one_hots, *axis_values, delay_queue])
    return Program(inputs, join(action.value for action in sampled), next_memory)


def _declare_inputs(policy: ClonePolicy, delay: int) -> tuple[dict[str, Vector], _Carried]:
    pipeline = policy.pipeline
    observation_encoder, heads = pipeline.observation_encoder, pipeline.action_encoder.heads

    if pipeline.memory:
        one_hot_sizes = [len(head.values) + 1 if head.axis else len(head.values) for head in heads]
        carried_sizes = [pipeline.memory.units, *one_hot_sizes, int(pipeline.action_encoder.is_axis.sum())]
    else:
        carried_sizes = [0] * (len(heads) + 2)
    observed_size = (
        observation_encoder.plain_size + observation_encoder.expanded_size + policy.frame_embedding_size
    )
    queue_size = delay * observed_size + 1 if delay else 0

    sizes = {
        "observations": len(observation_encoder.fields),
        "frame_embedding": policy.frame_embedding_size,
        "allowed": sum(len(head.values) for head in heads if not head.axis),
        "temperature": 1,
        "noise": noise_size(pipeline.action_encoder),
        "memory": sum(carried_sizes) + queue_size,
        "skill": 0,
    }
    inputs = {name: Vector(Op.INPUT, size) for name, size in sizes.items()}
    state, *one_hots, axis_values, delay_queue = inputs["memory"].split(*carried_sizes)
    return inputs, _Carried(state, PreviousActions(one_hots, axis_values), delay_queue)


def _encode_observations(
    encoder: ObservationEncoder, raw: Vector, may_be_missing: bool
) -> tuple[Vector, Vector]:
    """Return `ObservationEncoder.plain` and `ObservationEncoder.expanded`."""
    numbers = raw[: len(encoder.numeric_fields)]
    if may_be_missing:
        numbers += numbers - numbers  # infinity becomes NaN

    # As in `PlanarVectors.derived`.
    vectors, count = encoder.vectors, len(encoder.vectors)
    coordinates = numbers[np.append(vectors.x_index, vectors.y_index)]
    squares = coordinates * coordinates
    lengths = apply(Op.SQRT, squares[:count] + squares[count:])
    directions = coordinates / (lengths + LENGTH_EPSILON)[np.tile(np.arange(count), 2)]
    first, second = (directions[np.append(members, members + count)] for members in vectors.pairs)
    x_products, y_products = (first * second).split(first.size // 2)
    sources = join([numbers, lengths, x_products + y_products, directions])

    # Standardising and the ramps are both clip((x - centre) * scale), so they are done at once.
    taken = sources[np.append(np.arange(numbers.size), encoder.ramp_source)]
    scaled = (taken - np.append(encoder.centre, encoder.ramp_centre)) * np.append(
        encoder.scale, encoder.ramp_scale
    )
    if may_be_missing:
        scaled = apply(Op.KNOWN, scaled)
    limit = np.where(np.arange(scaled.size) < numbers.size, OBSERVATION_CLIP, 1)
    standardised, ramps = scaled.clip(-limit, limit).split(numbers.size)

    sometimes_missing = numbers[encoder.sometimes_missing]
    is_missing = 1 - apply(Op.EQUAL, sometimes_missing, sometimes_missing)
    field, index = encoder.one_hot_sources
    plain = join([standardised, is_missing, apply(Op.EQUAL, raw[field], index)])
    return plain, join(
        [ramps, _cross_flags(encoder.crosses, join([numbers, raw[numbers.size :]]), may_be_missing)]
    )


def _cross_flags(crosses: FeatureCrosses, raw: Vector, may_be_missing: bool) -> Vector:
    """Return `FeatureCrosses.flags`."""
    if not crosses:
        return as_vector(np.empty(0))
    values = raw[crosses.fields]
    if may_be_missing:
        values = apply(Op.KNOWN, values)
    codes = (values - crosses.offset).clip(0, crosses.top).dense(crosses.strides)
    return apply(Op.EQUAL, codes[crosses.cross], crosses.code)


def _delayed(observed: _Observed, queue: Vector, delay: int) -> tuple[_Observed, Vector]:
    """Return what was observed `delay` steps ago, or on the episode's first step, and the next queue.

    The queue holds the last `delay` observations, oldest first, and then 1 once it has been filled.
    """
    current = join(observed)
    filled = queue[:-1] + join([current] * delay) * (1 - queue[-1])
    *oldest, rest = filled.split(*(part.size for part in observed))
    return _Observed(*oldest), join([rest, current, 1])


def _sample_actions(
    policy: ClonePolicy, sampler: ActionSampler, outputs: NetworkOutputs[Vector], has_begun: Vector
) -> list[SampledAction]:
    """Sample the heads in turn. With an `Autoregression`, each is conditioned on those before it."""
    action_encoder, autoregression = policy.pipeline.action_encoder, policy.autoregression
    context = outputs.context
    sampled = []
    for index in range(len(action_encoder.heads)):
        columns = sampler.used_outputs(index)
        head_outputs = outputs.heads[index * action_encoder.head_size + columns]
        if autoregression and context is not None:
            head_outputs = context.relu().dense(autoregression.readout[index][:, columns], head_outputs)
        action = sampler.sample(index, head_outputs, has_begun)
        if autoregression and context is not None:
            context = action.encoded.dense(autoregression.embedding[index], context)
        sampled.append(action)
    return sampled
