"""Many `styled` clones deciding at once, in NumPy, in the form that training needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
from scipy.special import log_softmax, logsumexp

from playprint.clones.distribution import AxisMixture
from playprint.clones.encoding.actions import AXIS_VALUE
from playprint.clones.encoding.masks import MaskLayout
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.layers import NUMPY
from playprint.clones.methods.styled.method import StyledMethod
from playprint.clones.methods.styled.network import STYLE_PARTS
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.weights import CloneWeights
from playprint.recordings.player import Columns
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.errors import PlayprintError

_NEGLIGIBLE = 1e-9

# From the players, their raw observations and an action's log-probabilities, to those that it is drawn from.
Steering = Callable[[Ints, Floats, Floats], Floats]


@dataclass(frozen=True)
class Decisions:
    """In `steps.encoded`, an axis that moved has the value that was drawn, before it was rounded and clipped."""

    steps: EncodedSteps
    log_probability: Floats  # (steps,), with the same constant left out as in `negative_log_likelihood`
    raw: Floats  # the observations, as in `ObservationEncoder`

    def __getitem__(self, rows: Flags) -> "Decisions":
        return Decisions(self.steps[rows], self.log_probability[rows], self.raw[rows])


class BatchedClones:
    """It has a number of *slots*, each of which holds the memory of one clone in one episode."""

    def __init__(self, pipeline: FeaturePipeline, slots: int) -> None:
        assert pipeline.memory
        encoder = pipeline.action_encoder
        self.pipeline = pipeline
        self.memory = pipeline.memory
        self.state = self.memory.initial_state(slots)
        self.previous_actions = np.full((slots, len(encoder.heads)), np.nan)
        self.previous_encoded = np.zeros((slots, len(encoder.heads), encoder.encoded_size), np.float32)
        frame_shape = pipeline.frame_encoder.mean_frame.shape if pipeline.frame_encoder else (0,)
        self.previous_frames = np.zeros((slots, *frame_shape), np.uint8)
        self._label_index = lru_cache(4096)(self._look_up_label)
        self._mask_layout: MaskLayout | None = None

    def use(self, weights: CloneWeights, steering: Steering | None = None) -> None:
        self.policy, self.steering = policy_of_all(self.pipeline, weights), steering

    def reset(self, slots: Ints | slice) -> None:
        self.state[slots] = 0
        self.previous_actions[slots] = np.nan
        self.previous_encoded[slots] = 0

    def act(
        self, slots: Ints, players: Ints, observations: Columns, masks: Columns, random: np.random.Generator
    ) -> Decisions:
        """`observations` has each field under its own name. Every argument has a row for each of `slots`."""
        encoder = self.pipeline.observation_encoder
        raw = self._raw(observations, len(slots))
        plain, state = encoder.plain(raw), self.state[slots]
        change, remembered = self.memory.read(state, plain)
        previous = self.previous_actions[slots]
        steps = EncodedSteps(
            index=slots,
            features=np.concatenate([plain, encoder.expanded(raw), change, remembered], axis=1),
            frame_pairs=self._frame_pairs(slots, observations, is_first=np.isnan(previous[:, 0])),
            allowed=self._allowed(masks, len(slots)),
            previous_actions=previous,
            previous_encoded=self.previous_encoded[slots],
            actions=np.empty(previous.shape),
            outcome=np.empty(previous.shape, np.int64),
            encoded=np.empty((len(slots), *self.previous_encoded.shape[1:]), np.float32),
        )
        steer = self.steering and partial(self.steering, players, raw)
        log_probability = sample(self.policy, players, steps, random, steer)

        action_encoder, encoded = self.pipeline.action_encoder, steps.encoded
        if action_encoder.components:
            # What is remembered is what was done: a move may have been clipped onto a listed value.
            outcome = action_encoder.outcome_of(steps.actions, previous)
            encoded = action_encoder.encode(outcome, steps.actions, previous)
        state = self.memory.next_state(state, plain, change, encoded)
        # A trace that fades into subnormal numbers makes every product with it many times slower.
        self.state[slots] = state * (np.abs(state) > _NEGLIGIBLE)
        self.previous_actions[slots] = steps.actions
        self.previous_encoded[slots] = encoded
        return Decisions(steps, log_probability, raw.astype(np.float32))

    def _raw(self, observations: Columns, count: int) -> Floats:
        encoder = self.pipeline.observation_encoder
        columns = [observations[field.name] for field in encoder.numeric_fields]
        for number, field in enumerate(encoder.label_fields):
            labels = observations[field.name].tolist()
            indices = {label: self._label_index(number, label) for label in set(labels)}
            columns.append(np.fromiter(map(indices.__getitem__, labels), float, count))
        raw = np.array(columns, dtype=float).reshape(len(columns), count).T
        return np.where(np.isinf(raw), np.nan, raw)

    def _look_up_label(self, field: int, label: object) -> int:
        hashes = content_hashes(pa.array([label], from_pandas=True))
        return int(self.pipeline.observation_encoder.vocabularies[field].encode(hashes)[0])

    def _frame_pairs(self, slots: Ints, observations: Columns, is_first: Flags) -> Array:
        encoder = self.pipeline.frame_encoder
        if not encoder:
            return np.empty((len(slots), 0), np.uint8)
        current = encoder.downsample(observations[encoder.column])
        previous = np.where(is_first[:, None, None, None], current, self.previous_frames[slots])
        self.previous_frames[slots] = current
        return encoder.frame_pairs(current, previous)

    def _allowed(self, masks: Columns, count: int) -> Flags:
        encoder = self.pipeline.action_encoder
        if not masks:
            return np.tile(encoder.possible, (count, 1, 1))
        self._mask_layout = self._mask_layout or MaskLayout.find(encoder, masks)
        allowed = self._mask_layout.allowed(masks) & encoder.possible
        has_a_choice = allowed.any(axis=2).all(axis=0)
        if not has_a_choice.all():
            name = encoder.names[has_a_choice.argmin()]
            raise PlayprintError(f"The mask forbids every value of {name} that the clone knows. Allow one.")
        return allowed


def policy_of_all(pipeline: FeaturePipeline, weights: CloneWeights) -> ClonePolicy:
    """Its biases and gains have a row for each player."""
    return StyledMethod().policy(pipeline, weights.shared | weights.per_player)


def sample(
    of_all: ClonePolicy,
    players: Ints,
    steps: EncodedSteps,
    random: np.random.Generator,
    steer: Callable[[Floats], Floats] | None = None,
) -> Floats:
    """Fill in the steps' `actions`, `outcome` and `encoded`, a head at a time. Return the log-probabilities."""
    styles = {part: of_all.weights[part][players] for part in STYLE_PARTS}
    policy = replace(of_all, weights=of_all.weights | styles)
    encoder, autoregression = policy.pipeline.action_encoder, policy.autoregression
    activations = policy.activations(steps)
    context = activations.context
    assert autoregression
    assert context is not None
    rows = np.arange(len(steps))
    log_probability = np.zeros(len(steps), np.float32)
    for index, action in enumerate(encoder.heads):
        head = slice(index, index + 1)
        outputs = activations.outputs[:, head] + autoregression.correction(NUMPY, context.copy(), head)
        distribution = policy.head_distribution(outputs, activations, steps, head)
        log_probabilities = log_softmax(distribution.logits[:, 0], axis=1)
        if steer:
            log_probabilities = steer(log_probabilities)
        outcome = _draw(log_probabilities, random)
        log_probability += log_probabilities[rows, outcome]

        previous = steps.previous_actions[:, head]
        values = np.where(outcome == encoder.hold, previous[:, 0], encoder.listed[index, outcome])
        moves = np.flatnonzero(outcome > encoder.hold)
        if action.axis and distribution.mixture:
            mixture = AxisMixture(*(part[moves, 0] for part in distribution.mixture))
            drawn, log_density = _draw_from_mixture(mixture, random)
            log_probability[moves] += log_density
            moved = action.axis.rounded(action.axis.mean + action.axis.std * drawn)
            values[moves] = moved.clip(action.axis.low, action.axis.high)

        steps.outcome[:, index] = outcome
        steps.actions[:, index] = values
        steps.encoded[:, head] = encoder.encode(outcome[:, None], values[:, None], previous, head)
        if action.axis:
            steps.encoded[moves, index, AXIS_VALUE] = drawn
        context = context + autoregression.embed(steps.encoded[:, head], head)[0]
    return log_probability


def _draw(logits: Floats, random: np.random.Generator) -> Ints:
    """The Gumbel-max trick."""
    return np.asarray((logits + random.gumbel(size=logits.shape)).argmax(axis=1))


def _draw_from_mixture(mixture: AxisMixture, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Take arrays of the shape (steps, components). Return standardised values, and their log-densities."""
    chosen = np.arange(len(mixture.logits)), _draw(mixture.logits, random)
    drawn = mixture.means[chosen] + mixture.stds[chosen] * random.standard_normal(len(mixture.logits))
    z_scores = (drawn[:, None] - mixture.means) / mixture.stds
    log_terms = mixture.logits - z_scores**2 / 2 - np.log(mixture.stds)
    return drawn, logsumexp(log_terms, axis=1) - logsumexp(mixture.logits, axis=1)
