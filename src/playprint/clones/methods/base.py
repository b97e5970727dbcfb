"""What a way of making clones must provide."""

from abc import ABC, abstractmethod

from playprint.clones.encoding.pipeline import FeaturePipeline, InputDesign
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.runtime.expressions import Vector
from playprint.clones.runtime.policy import ClonePolicy, NetworkOutputs
from playprint.clones.weights import CloneWeights, WeightShapes
from playprint.support.arrays import Array, Floats


class CloneMethod(ABC):
    """A network and the way to train it. `docs/extending/clone-methods.md` has a whole example.

    Stored clones name their method. So once a method is released, its weights' names and meanings and its forward
    pass never change, and a better network is a new method. How it trains may change freely.

    Only `train`, `add_players` and `fine_tune` may import torch, and they do so when they are called.
    """

    inputs: InputDesign
    validates = False  # whether the held-out play chooses among its weights

    @abstractmethod
    def weight_shapes(self, pipeline: FeaturePipeline, stored: CloneWeights) -> WeightShapes:
        """Return what `stored` should hold. The shared weights include `AxisRegression.shapes`.

        A size that the method is free to choose, such as a layer's width, is read from `stored`.
        """

    def policy(self, pipeline: FeaturePipeline, weights: dict[str, Array]) -> ClonePolicy:
        """Make a policy of the shared weights and one player's own. The arrays must not be changed."""
        return ClonePolicy(self, pipeline, weights)

    @abstractmethod
    def forward(
        self, policy: ClonePolicy, features: Floats, frame_embedding: Floats | None
    ) -> NetworkOutputs[Floats]:
        """Evaluate the network in NumPy, for scoring.

        Args:
            features: Shape (steps, pipeline.feature_size).
            frame_embedding: Shape (steps, policy.frame_embedding_size), or None if there is no screen.

        Returns:
            The heads' outputs, shape (steps, action_encoder.output_size), and any context.
        """

    @abstractmethod
    def forward_program(
        self, policy: ClonePolicy, features: Vector, frame_embedding: Vector
    ) -> NetworkOutputs[Vector]:
        """Write the same for one step, for playing and exporting. With no screen, `frame_embedding` is empty."""

    @abstractmethod
    def train(self, training_set: TrainingSet, steps: int | None, seed: int) -> CloneWeights:
        """Return a row for each player and a last one for the population. `steps` is the user's number of batches."""

    @abstractmethod
    def add_players(
        self, weights: CloneWeights, training_set: TrainingSet, steps: int | None, seed: int
    ) -> CloneWeights:
        """Return a row for each new player, and no other. The rows must work with `weights.shared` as it is."""

    def fine_tune(
        self, weights: CloneWeights, training_set: TrainingSet, steps: int | None, seed: int
    ) -> CloneWeights | None:
        """Take what `add_players` returned, and train the shared weights too. Return None if that does not help."""
        return None
