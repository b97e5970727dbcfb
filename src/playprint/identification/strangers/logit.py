"""Fitting each player's log-ratio against a stranger, by a multinomial logit with the stranger as one more class."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from playprint.identification.calibration import Calibration
from playprint.identification.cross_validation import CrossValidation, Trials
from playprint.identification.strangers.features import OVERALL, overall_features, view_features
from playprint.support.arrays import Flags, Floats

# The prior of the weights of `overall_features`. A poor fit always counts towards a stranger, however the folds went.
OVERALL_MEAN = np.array([1.5, 1.0, 1.5, 0.0, 0.0])
OVERALL_DEVIATION = np.array([3.0, 0.5, 1.0, 0.5, 0.5])
OVERALL_LOWEST = np.array([-np.inf, 0.3, 0.5, 0.0, -np.inf])
LEAST_SPREAD = 0.05

# The fit looks at the leading candidates, and at an even sample of the rest.
LEADERS, OTHERS = 8, 4


class Shortlist(NamedTuple):
    """Some candidates for each run, of whom the first is its true player."""

    features: Floats  # (runs, candidates, features)
    log_share: Floats  # (runs, candidates): the share of all the candidates that each stands for

    @classmethod
    def of(
        cls, validation: CrossValidation, trials: Trials, is_candidate: Flags, calibration: Calibration
    ) -> "Shortlist":
        evidence = calibration.evidence(validation, trials)
        scores, runs = calibration.scores(evidence), np.arange(len(is_candidate))[:, None]
        keys = np.where(is_candidate, -scores, np.inf)
        keys[runs[:, 0], validation.player] = -np.inf
        ranks = np.arange(keys.shape[1])
        groups = [
            group
            for group in (*ranks[:LEADERS, None], *np.array_split(ranks[LEADERS:], OTHERS))
            if len(group)
        ]
        ranked = np.argsort(keys, axis=1, kind="stable")
        chosen = runs, ranked[:, [group[len(group) // 2] for group in groups]]
        shares = is_candidate[chosen] * [len(group) for group in groups]

        features = [
            overall_features(
                scores[chosen], evidence.chi_squared[chosen], evidence.familiar[chosen], evidence.steps
            ),
            view_features(trials.log_ratios[chosen], trials.fit[chosen], evidence.steps),
        ]
        with np.errstate(divide="ignore"):
            log_share = np.log(shares / shares.sum(axis=1, keepdims=True))
        return cls(np.concatenate(features, axis=2, dtype=np.float32), log_share)

    @property
    def of_views(self) -> Floats:
        """The `view_features` of all who are candidates, shape (runs * candidates, features)."""
        return self.features[np.isfinite(self.log_share)][:, OVERALL:]

    def only(self, runs: Flags) -> "Shortlist":
        return Shortlist(self.features[runs], self.log_share[runs])


def fit_weights(known: Shortlist, strangers: Shortlist, weight: Floats, view_deviation: float) -> Floats:
    """Minimise the log-loss of the right answer, which is a player or a stranger, plus the prior.

    Args:
        view_deviation: The prior's, of what one standard deviation of one of `view_features` adds.
    """
    of_views = known.of_views
    centre = np.append(np.zeros(OVERALL), of_views.mean(axis=0))
    mean = np.append(OVERALL_MEAN, np.zeros(of_views.shape[1]))
    deviation = np.append(OVERALL_DEVIATION, view_deviation / (of_views.std(axis=0) + LEAST_SPREAD))
    sides = [(one.features - centre.astype(np.float32), one.log_share) for one in (known, strangers)]

    def loss_and_gradient(standardised: Floats) -> tuple[float, Floats]:
        loss, gradient = standardised @ standardised / 2, np.zeros_like(mean)
        weights = (mean + deviation * standardised).astype(np.float32)
        for (features, log_share), is_known in zip(sides, (True, False), strict=True):
            flat = features.reshape(-1, len(mean))
            # The last column is the stranger.
            logits = np.pad((flat @ weights).reshape(log_share.shape) + log_share, [(0, 0), (0, 1)])
            log_p = log_softmax(logits, axis=1)
            answer = 0 if is_known else -1
            loss -= weight @ log_p[:, answer]
            error = np.exp(log_p)
            error[:, answer] -= 1
            gradient += (weight[:, None] * error[:, :-1]).astype(np.float32).ravel() @ flat
        return float(loss), standardised + deviation * gradient

    bounds = [(low, None) for low in (OVERALL_LOWEST - OVERALL_MEAN) / OVERALL_DEVIATION]
    bounds += [(None, None)] * of_views.shape[1]
    found = minimize(loss_and_gradient, np.zeros_like(mean), jac=True, bounds=bounds, options={"maxiter": 60})
    weights = mean + deviation * found.x
    weights[0] -= weights @ centre
    return np.asarray(weights)
