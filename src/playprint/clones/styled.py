"""Training one network for all the players, with a small style vector for each."""

import math

import numpy as np

from playprint.clones.lessons import Lessons
from playprint.clones.networks import Networks
from playprint.clones.rates import with_true_rates
from playprint.clones.student import FIXED, Recipe, Student, first_weights, styles_of
from playprint.support import progress
from playprint.support.arrays import Array

RECIPE = Recipe(
    batch=512, learning_rate=8e-3, weight_decay=0.2, sparsity=0.08, dropout=0.1, input_dropout=0.05
)
ADDING = Recipe(batch=256, learning_rate=1e-2, weight_decay=1.0)
PASSES, LEAST_STEPS, MOST_STEPS = 32, 400, 6000
STEPS_FOR_ADDING = 300
CHECKS, PATIENCE = 20, 6
MOST_CHECKED = 16_384
_WARM_UP = 30


def train(lessons: Lessons, steps: int | None, seed: int) -> Networks:
    usual_steps = int(np.clip(PASSES * len(lessons.learned) / RECIPE.batch, LEAST_STEPS, MOST_STEPS))
    weights = _best_weights(new_student(lessons, RECIPE, seed), lessons, steps or usual_steps)
    return with_true_rates(as_networks(weights), lessons)


def add(networks: Networks, lessons: Lessons, steps: int | None, seed: int) -> Networks:
    """Find styles for new players. The network, and so every earlier clone, stays as it is."""
    population = networks.own["style"][-1]
    weights = networks.shared | {
        "usual": population,
        "codes": np.zeros((lessons.players, len(networks.shared["manner"])), np.float32),
        "quirks": np.zeros((lessons.players, len(population)), np.float32),
    }
    student = Student(weights, ["codes", "quirks"], ADDING, np.random.default_rng(seed))
    styles = styles_of(_best_weights(student, lessons, steps or STEPS_FOR_ADDING * lessons.players))
    return with_true_rates(Networks(networks.shared, {"style": styles}), lessons)


def new_student(lessons: Lessons, recipe: Recipe, seed: int) -> Student:
    random = np.random.default_rng(seed)
    weights = first_weights(lessons, random)
    return Student(weights, [name for name in weights if name not in FIXED], recipe, random)


def as_networks(weights: dict[str, Array]) -> Networks:
    shared = {name: values for name, values in weights.items() if name not in ("usual", "codes")}
    return Networks(shared, {"style": styles_of(weights)})


def _best_weights(student: Student, lessons: Lessons, total: int) -> dict[str, Array]:
    """Train, and keep the weights that did best on the play that was held out."""
    held = np.flatnonzero(~lessons.is_learned)
    held = held[:: 1 + len(held) // MOST_CHECKED]
    best, kept, checks_since = math.inf, student.snapshot(), 0
    for step in progress.tracked("Training", range(1, total + 1), total):
        student.step(lessons, min(step / _WARM_UP, 1, 2 * (1 - step / total) + 0.02))
        if step * CHECKS % total < CHECKS:
            loss = student.loss(lessons, held) if len(held) else -step
            checks_since += 1
            if loss < best:
                best, kept, checks_since = loss, student.snapshot(), 0
            if checks_since == PATIENCE:
                break
    return kept
