"""The `styled` method. `network.py` has its formulas, and `training_loop.py` trains it."""

from collections.abc import Mapping

import numpy as np

from playprint.clones.encoding.pipeline import FeaturePipeline, InputDesign
from playprint.clones.layers import NUMPY
from playprint.clones.methods.base import CloneMethod
from playprint.clones.methods.styled import network
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.runtime.expressions import Vector
from playprint.clones.runtime.policy import ClonePolicy, NetworkOutputs
from playprint.clones.weights import CloneWeights, WeightShapes
from playprint.support.arrays import Array, Floats


class StyledMethod(CloneMethod):
    """One network with memory, whose gains and biases are each player's own. It samples a step's actions jointly."""

    inputs = InputDesign(ramps=True, crosses=True, memory=True, frame_side=64)
    validates = True

    def weight_shapes(self, pipeline: FeaturePipeline, stored: CloneWeights) -> WeightShapes:
        return network.stored_shapes(pipeline, stored)

    def policy(self, pipeline: FeaturePipeline, weights: dict[str, Array]) -> ClonePolicy:
        folded = weights | network.split_style(weights, weights["style"])
        # Folding the standardisation into the first layer saves doing it on every step.
        folded["first"] = weights["first"] * weights["scale"][:, None]
        folded["first_bias"] = folded["first_bias"] - weights["mean"] @ folded["first"] * folded["first_gain"]
        return ClonePolicy(
            self,
            pipeline,
            folded,
            autoregression=network.autoregression(weights),
            convnet=network.convnet(weights) if pipeline.frame_encoder else None,
        )

    def forward(
        self, policy: ClonePolicy, features: Floats, frame_embedding: Floats | None
    ) -> NetworkOutputs[Floats]:
        weights = policy.weights
        directions = features[:, policy.pipeline.observation_encoder.directions]
        return NetworkOutputs(
            *network.forward(NUMPY, weights, weights, features, directions, frame_embedding)
        )

    def forward_program(
        self, policy: ClonePolicy, features: Vector, frame_embedding: Vector
    ) -> NetworkOutputs[Vector]:
        weights, observation_encoder = policy.weights, policy.pipeline.observation_encoder
        hidden = _first_layer(policy, features, frame_embedding).relu()
        gate, value = _dense_layers(weights, hidden, "gate", "value")
        hidden = (gate.relu() * value).dense(weights["back"], hidden)

        outputs, context, coefficients = _dense_layers(weights, hidden, "out", "intent", "pull")
        if vectors := len(observation_encoder.vectors):
            directions = features[observation_encoder.directions]
            coordinate, which_sum, vector = np.indices((2, network.DIRECTION_SUMS, vectors)).reshape(3, -1)
            terms = coefficients[which_sum * vectors + vector] * directions[coordinate * vectors + vector]
            # Repeating the matrices' rows does the sum over the vectors.
            outputs = terms.dense(np.repeat(weights["steer"], vectors, axis=0), outputs)
            context = terms.dense(np.repeat(weights["steer_intent"], vectors, axis=0), context)
        return NetworkOutputs(outputs, context)

    def train(self, training_set: TrainingSet, steps: int | None, seed: int) -> CloneWeights:
        from playprint.clones.methods.styled import rate_matching, training_loop

        return rate_matching.match_rates(self, training_loop.train(training_set, steps, seed), training_set)

    def add_players(
        self, weights: CloneWeights, training_set: TrainingSet, steps: int | None, seed: int
    ) -> CloneWeights:
        from playprint.clones.methods.styled import new_players, rate_matching

        added = new_players.train_styles(weights, training_set, steps, seed)
        return rate_matching.match_rates(self, added, training_set)

    def fine_tune(
        self, weights: CloneWeights, training_set: TrainingSet, steps: int | None, seed: int
    ) -> CloneWeights | None:
        from playprint.clones.methods.styled import new_players, rate_matching

        tuned = new_players.fine_tune(weights, training_set, steps, seed)
        return tuned and rate_matching.match_rates(self, tuned, training_set)


def _first_layer(policy: ClonePolicy, features: Vector, frame_embedding: Vector) -> Vector:
    first, gain, bias = (policy.weights[name] for name in ("first", "first_gain", "first_bias"))
    if policy.is_linear:
        centre = policy.weights["mean"] @ first
        centred = features.dense(first, frame_embedding - centre if frame_embedding.size else -centre)
        own_bias: Array = network.split_style(policy.weights, policy.weights["style"])["first_bias"]
        return centred * gain + own_bias
    return features.dense(first * gain, frame_embedding * gain + bias if frame_embedding.size else bias)


def _dense_layers(weights: Mapping[str, Array], inputs: Vector, *names: str) -> list[Vector]:
    """Apply several layers to the same inputs, in one matrix product."""
    matrix = np.concatenate([weights[name] for name in names], axis=-1)
    bias = np.concatenate([weights[f"{name}_bias"] for name in names])
    return inputs.dense(matrix, bias).split(*(weights[name].shape[1] for name in names[:-1]))
