"""Training one network for all the players, with a small style vector for each."""

import math

import numpy as np

from playprint.clones.methods.rates import with_true_rates
from playprint.clones.methods.trainer import FIXED, Trainer, TrainerSettings, first_weights, styles_of
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.networks import Networks
from playprint.support import progress
from playprint.support.arrays import Array

RECIPE = TrainerSettings(
    batch=512, learning_rate=8e-3, weight_decay=0.2, sparsity=0.08, dropout=0.1, input_dropout=0.05
)
ADDING = TrainerSettings(batch=256, learning_rate=1e-2, weight_decay=1.0)
PASSES, LEAST_STEPS, MOST_STEPS = 32, 400, 6000
STEPS_FOR_ADDING = 300
CHECKS, PATIENCE = 20, 6
MOST_CHECKED = 16_384
_WARM_UP = 30


def train(training_set: TrainingSet, steps: int | None, seed: int) -> Networks:
    usual_steps = int(np.clip(PASSES * len(training_set.learned) / RECIPE.batch, LEAST_STEPS, MOST_STEPS))
    weights = _best_weights(new_trainer(training_set, RECIPE, seed), training_set, steps or usual_steps)
    return with_true_rates(as_networks(weights), training_set)


def add(networks: Networks, training_set: TrainingSet, steps: int | None, seed: int) -> Networks:
    """Find styles for new players. The network, and so every earlier clone, stays as it is."""
    population = networks.own["style"][-1]
    weights = networks.shared | {
        "usual": population,
        "codes": np.zeros((training_set.players, len(networks.shared["manner"])), np.float32),
        "quirks": np.zeros((training_set.players, len(population)), np.float32),
    }
    trainer = Trainer(weights, ["codes", "quirks"], ADDING, np.random.default_rng(seed))
    styles = styles_of(_best_weights(trainer, training_set, steps or STEPS_FOR_ADDING * training_set.players))
    return with_true_rates(Networks(networks.shared, {"style": styles}), training_set)


def new_trainer(training_set: TrainingSet, recipe: TrainerSettings, seed: int) -> Trainer:
    random = np.random.default_rng(seed)
    weights = first_weights(training_set, random)
    return Trainer(weights, [name for name in weights if name not in FIXED], recipe, random)


def as_networks(weights: dict[str, Array]) -> Networks:
    shared = {name: values for name, values in weights.items() if name not in ("usual", "codes")}
    return Networks(shared, {"style": styles_of(weights)})


def _best_weights(trainer: Trainer, training_set: TrainingSet, total: int) -> dict[str, Array]:
    """Train, and keep the weights that did best on the play that was held out."""
    held = np.flatnonzero(~training_set.is_learned)
    held = held[:: 1 + len(held) // MOST_CHECKED]
    best, kept, checks_since = math.inf, trainer.snapshot(), 0
    for step in progress.tracked("Training", range(1, total + 1), total):
        trainer.step(training_set, min(step / _WARM_UP, 1, 2 * (1 - step / total) + 0.02))
        if step * CHECKS % total < CHECKS:
            loss = trainer.loss(training_set, held) if len(held) else -step
            checks_since += 1
            if loss < best:
                best, kept, checks_since = loss, trainer.snapshot(), 0
            if checks_since == PATIENCE:
                break
    return kept
