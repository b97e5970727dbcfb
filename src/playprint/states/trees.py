"""States as the leaves of trees that predict the action. The trees never see who is playing."""

import msgspec
import numpy as np

from playprint.features.actions import ActionCoder
from playprint.features.coding import one_hot, side_by_side
from playprint.features.observations import ObservationCoder
from playprint.recordings.batch import Batch
from playprint.states.forest import Forest, content_order
from playprint.support.arrays import Array, Floats, Hashes

MOST_LEAVES = 128
FINE_FACTOR = 8
LEAVES_FOR_ALL, FEWEST_LEAVES = 160_000, 16  # every player has counts in each, so a crowd gets fewer
MOST_ROWS = 100_000
MOST_CELLS = 4_000_000
PREDICTED_SYMBOLS = 24


class TreeStates(msgspec.Struct, frozen=True):
    observations: ObservationCoder
    actions: ActionCoder
    history: int
    forest: Forest

    @classmethod
    def fit(
        cls,
        sample: Batch,
        observations: ObservationCoder,
        actions: ActionCoder,
        history: int,
        players: int,
        seed: int,
    ) -> "TreeStates":
        """Grow two regression trees (CART) from the observations to the action.

        The main one has sqrt(steps) / 3 leaves, and the fine one `FINE_FACTOR` times as many.
        """
        from sklearn.tree import DecisionTreeRegressor

        features = _features(sample, observations, actions, history)
        if not features.shape[1]:
            return cls(observations, actions, history, Forest.stumps(2))
        target = _action_vectors(sample, actions)
        most_rows = min(MOST_ROWS, MOST_CELLS // features.shape[1])
        rows = content_order(features, target, sample.depth)[:most_rows]
        most_leaves = np.clip(LEAVES_FOR_ALL // players, FEWEST_LEAVES, MOST_LEAVES)
        leaves = int(np.clip(np.sqrt(len(sample)) / 3, 2, most_leaves))
        fine_leaves = FINE_FACTOR * leaves
        if players * leaves >= LEAVES_FOR_ALL:
            fine_leaves //= 2
        trees = [
            DecisionTreeRegressor(
                max_leaf_nodes=size,
                min_samples_leaf=max(1, len(rows) // (4 * size)),
                random_state=seed % 2**32,
            ).fit(features[rows], target[rows])
            for size in (leaves, fine_leaves)
        ]
        return cls(observations, actions, history, Forest.of(trees))

    @property
    def fields(self) -> tuple[str, ...]:
        return self.observations.fields

    @property
    def number_fields(self) -> tuple[str, ...]:
        return self.observations.number_fields

    def encode(self, batch: Batch) -> Hashes:
        """Return shape (steps, 3): the main tree's leaf, the fine tree's leaf, and one state for all."""
        leaves = self.forest.apply(_features(batch, self.observations, self.actions, self.history))
        return np.column_stack([leaves, np.full(len(batch), self.forest.leaves)]).astype(np.uint64)


def _features(batch: Batch, observations: ObservationCoder, actions: ActionCoder, history: int) -> Array:
    observed = observations.encode(batch)
    if not history:
        return observed
    step = side_by_side([observed, 255 * _action_vectors(batch, actions)], len(batch))
    return side_by_side(
        [observed, *(batch.earlier(step, lag, 0) for lag in range(1, history + 1))], len(batch)
    )


def _action_vectors(batch: Batch, actions: ActionCoder) -> Floats:
    """Return the action as numbers from 0 to 1: its symbol, one-hot, and each axis's rank."""
    symbols = one_hot(actions.symbols(batch), min(len(actions.vocabulary.values), PREDICTED_SYMBOLS))
    return np.column_stack([symbols, actions.axis_ranks(batch)])
