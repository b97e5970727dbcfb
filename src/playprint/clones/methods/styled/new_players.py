"""Adding players who may have played for only a few minutes.

A new player's style starts from those of the known players who predict them best, as in Maia4All (arXiv
2507.21488), and is trained with the network frozen. A copy of the whole network is then fine-tuned, for whatever the
known players never did.
"""

import numpy as np

from playprint.clones.methods.styled.training_loop import (
    StyledSettings,
    StyledTrainer,
    action_loss_weights,
    training_loop,
)
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.weights import CloneWeights
from playprint.support.arrays import Floats

STYLES = StyledSettings(
    batch_size=256, learning_rate=1e-2, weight_decay=1.0, l1_penalty=0, dropout=0, input_dropout=0
)
WHOLE_NETWORK = StyledSettings(batch_size=256, learning_rate=1e-3, l1_penalty=0)
STEPS_PER_PLAYER = 300
NEIGHBOURS = 3
MOST_CANDIDATES = 64  # known players
STEPS_TO_COMPARE = 512
LEAST_GAIN = 0.02  # a share of the held-out loss, which earns a network of one's own


def train_styles(
    weights: CloneWeights, training_set: TrainingSet, steps: int | None, seed: int
) -> CloneWeights:
    random = np.random.default_rng(seed)
    base_style = weights.per_player["style"].mean(axis=0)
    start = _neighbours_styles(weights, training_set, random)
    trained = {
        "player_embeddings": (start - base_style) @ np.linalg.pinv(weights.shared["manner"]),
        "style_residuals": np.zeros_like(start),
    }
    trainer = StyledTrainer(
        weights.shared | {"base_style": base_style} | trained,
        list(trained),
        training_set.pipeline,
        STYLES,
        random,
    )
    best = training_loop(trainer, training_set, steps or STEPS_PER_PLAYER * training_set.players)
    return CloneWeights(weights.shared, best.per_player)


def fine_tune(
    weights: CloneWeights, training_set: TrainingSet, steps: int | None, seed: int
) -> CloneWeights | None:
    """Return None unless that predicts the held-out play clearly better."""
    if not len(training_set.validation_rows):
        return None
    random = np.random.default_rng(seed)
    trainer = StyledTrainer.continuing(weights, training_set.pipeline, WHOLE_NETWORK, random)
    tuned = training_loop(trainer, training_set, steps or STEPS_PER_PLAYER * training_set.players)
    before, after = (
        StyledTrainer.continuing(one, training_set.pipeline, WHOLE_NETWORK, random).validation_loss(
            training_set, action_loss_weights(training_set), training_set.validation_rows
        )
        for one in (weights, tuned)
    )
    return tuned if after < before - LEAST_GAIN * abs(before) else None


def _neighbours_styles(
    weights: CloneWeights, training_set: TrainingSet, random: np.random.Generator
) -> Floats:
    """Return, for each new player, the mean of the known styles under which their play is likeliest."""
    candidates = weights.take(random.permutation(len(weights.per_player["style"]))[:MOST_CANDIDATES])
    known_styles = candidates.per_player["style"]
    network = StyledTrainer.continuing(candidates, training_set.pipeline, STYLES, random)
    loss_weights = action_loss_weights(training_set)
    styles = []
    for own_rows in training_set.training_rows_by_player:
        rows = random.permutation(own_rows)[:STEPS_TO_COMPARE]
        losses = [
            network.validation_loss(training_set, loss_weights, rows, as_player=known)
            for known in range(len(known_styles))
        ]
        styles.append(known_styles[np.argsort(losses)[:NEIGHBOURS]].mean(axis=0))
    return np.array(styles)
