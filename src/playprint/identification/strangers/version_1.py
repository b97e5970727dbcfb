"""The detector for strangers that models of version 1 have. It is no longer fitted."""

import msgspec
import numpy as np
from scipy.special import logsumexp

from playprint.identification.calibration import Evidence, log_length
from playprint.support.arrays import Floats, Ints


class LeaderDetector(msgspec.Struct, frozen=True):
    """A logistic regression on the leading player."""

    weights: Floats  # (2 * 5,): on familiar levels, and then on new ones

    def parts(self, steps: Ints) -> Ints:
        return np.ones_like(steps)

    def log_ratios(self, scores: Floats, evidence: Evidence) -> Floats:
        """Return shape (runs, 1): one log-ratio for all the known players together.

        The features are 1; asinh(log(mean of exp(score))), for how well anyone fits; the leader's probability; minus
        the leader's `chi_squared`; and the run's log length.
        """
        total = logsumexp(scores, axis=1)
        fit = np.arcsinh(total - np.log(scores.shape[1]))
        lead = np.exp(scores.max(axis=1) - total)
        chi_squared = evidence.chi_squared[np.arange(len(scores)), scores.argmax(axis=1)]
        features = np.column_stack(
            [np.ones(len(scores)), fit, lead, -chi_squared, log_length(evidence.steps)]
        )
        familiar = evidence.familiar.max(axis=1, keepdims=True)
        return np.asarray(
            (np.hstack([features * familiar, features * (1 - familiar)]) * self.weights).sum(
                axis=1, keepdims=True
            )
        )

    def known_log_odds(self, log_ratios: Floats, familiar: float, steps: int, parts: int) -> float:
        return float(log_ratios[0])
