"""The `paper` method, after Freitas, "Imitation-based Artificial Player for Pic-A-Boo"."""

import numpy as np

from playprint.clones.distribution import AxisRegression
from playprint.clones.encoding.pipeline import FeaturePipeline, InputDesign
from playprint.clones.methods.base import CloneMethod
from playprint.clones.methods.paper import network
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.runtime.expressions import Vector, join
from playprint.clones.runtime.policy import ClonePolicy, NetworkOutputs
from playprint.clones.weights import CloneWeights, WeightShapes
from playprint.support.arrays import Floats


class PaperMethod(CloneMethod):
    """Each player has a network of their own. It has no memory, and samples each action independently."""

    inputs = InputDesign(ramps=False, memory=False, frame_side=16)

    def weight_shapes(self, pipeline: FeaturePipeline, stored: CloneWeights) -> WeightShapes:
        layers = network.layer_shapes(pipeline, stored.size_of("first", axis=-1))
        return WeightShapes(shared=AxisRegression.shapes(pipeline), per_player=layers)

    def forward(
        self, policy: ClonePolicy, features: Floats, frame_embedding: Floats | None
    ) -> NetworkOutputs[Floats]:
        inputs = features if frame_embedding is None else np.concatenate([features, frame_embedding], axis=1)
        return NetworkOutputs(network.activations(policy.weights, inputs)[-1])

    def forward_program(
        self, policy: ClonePolicy, features: Vector, frame_embedding: Vector
    ) -> NetworkOutputs[Vector]:
        weights = policy.weights
        hidden = (
            join([features, frame_embedding]).dense(weights["first"], weights["first_bias"].ravel()).relu()
        )
        hidden = hidden.dense(weights["second"], weights["second_bias"].ravel()).relu()
        return NetworkOutputs(hidden.dense(weights["out"], weights["out_bias"].ravel()))

    def train(self, training_set: TrainingSet, steps: int | None, seed: int) -> CloneWeights:
        from playprint.clones.methods.paper import training_loop

        rows_by_network = [*training_set.training_rows_by_player, training_set.training_rows]
        return training_loop.train(training_set, rows_by_network, steps, seed)

    def add_players(
        self, weights: CloneWeights, training_set: TrainingSet, steps: int | None, seed: int
    ) -> CloneWeights:
        from playprint.clones.methods.paper import training_loop

        return training_loop.train(training_set, training_set.training_rows_by_player, steps, seed)
