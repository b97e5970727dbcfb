"""The direction in which a style gains the most return for the least change in what it does.

That is the natural policy gradient (Kakade, 2001), taken in the style alone.
"""

import numpy as np
from scipy.sparse import csr_array

from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.methods.likelihood import Minibatch
from playprint.clones.methods.styled.training_loop import StyledTrainer
from playprint.support.arrays import Floats, Ints

BATCH_SIZE = 1024
FISHER_STRIDE = 4  # the Fisher matrix needs far fewer steps than the gradient does
DAMPING = 1.0  # of the matrix's mean diagonal; with much less, a direction dwells on rare steps and does not reach far
UNIT_DIVERGENCE = 0.01  # in nats a step, between a style and the one that is a direction further on


class SkillGradient:
    """Sums, over steps, the score s times the game's advantage, and s s'. A score is d log probability / d style."""

    def __init__(self, players: int, size: int) -> None:
        self.gradients, self.steps = np.zeros((2, players, size)), np.zeros(players)  # in two halves
        self.batches = 0
        self.fisher, self.fisher_steps = np.zeros((size, size)), 0

    def add(
        self,
        trainer: StyledTrainer,
        pipeline: FeaturePipeline,
        steps: EncodedSteps,
        rows: Ints,
        player: Ints,
        advantage: Floats,
    ) -> None:
        """`player` and `advantage` are of all the steps, of which `rows` count."""
        for start in range(0, len(rows), BATCH_SIZE):
            own = rows[start : start + BATCH_SIZE]
            scores = trainer.style_scores(pipeline, Minibatch.of(pipeline, steps, own), player[own])
            sample = scores[::FISHER_STRIDE]
            places = player[own], np.arange(len(own))
            by_player = csr_array((advantage[own], places), (len(self.steps), len(own)))
            self.gradients[self.batches % 2] += by_player @ scores.numpy()
            self.batches += 1
            self.steps += np.bincount(player[own], minlength=len(self.steps))
            self.fisher += (sample.T @ sample).numpy()
            self.fisher_steps += len(sample)

    def directions(self) -> Floats | None:
        """Return shape (players, style), or None if nothing was seen that changes the return.

        Each player's gradient is shrunk towards everyone's, as far as the two halves of the steps disagree on it.
        """
        if not self.gradients.any():
            return None
        fisher = self.fisher / self.fisher_steps
        damped = fisher + DAMPING * fisher.diagonal().mean() * np.eye(len(fisher))
        inverse = np.linalg.inv(damped)
        shared = self.gradients.sum(axis=1, keepdims=True) / self.steps.sum()
        first, second = self.gradients / np.maximum(self.steps, 1)[:, None] - shared
        own = first + second
        trust = max(4 * np.sum(first @ inverse * second), 0) / max(np.sum(own @ inverse * own), 1e-30)
        directions = (shared.sum(axis=0) + trust * own) @ inverse
        divergences = np.sum(directions @ damped * directions, axis=1, keepdims=True) / 2
        return np.asarray(directions * np.sqrt(UNIT_DIVERGENCE / divergences), np.float32)
