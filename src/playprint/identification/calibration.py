"""From the views' evidence to probabilities, by two logistic regressions fitted on cross-validated runs.

The first says which known player it is, and the second whether it is a known player at all. Both are fitted by
maximum a posteriori under normal priors, which decide where there is little known play. Both have separate weights
for levels that are familiar and for new ones.
"""

from dataclasses import dataclass

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from playprint.identification.cross_validation import CrossValidation
from playprint.identification.folds import USUAL_RUN
from playprint.support.arrays import Flags, Floats, Ints

# The priors' means and standard deviations.
TOTAL_WEIGHT_MEAN = 0.5
WEIGHT_DEVIATION = 0.25  # over the square root of the number of weights
TIED_DEVIATION_FACTOR = 0.15  # on new levels, for the views that are tied to levels
LOG_SCALE_DEVIATION = 0.7
LENGTH_POWER_DEVIATION = 0.1
LEVEL_BONUS_DEVIATION = 0.5
LUCKY_GAIN = 3.0  # nats by which the fitted weights may beat guessing among identical players
STRANGER_MEAN = np.array([1.5, 1.0, 0.0, 1.5, 0.0])
STRANGER_DEVIATION = np.array([3.0, 1.0, 1.0, 1.0, 0.5])


@dataclass(frozen=True)
class Evidence:
    """All the views' evidence on some runs."""

    pooled: Floats  # (runs, players): the views' log-ratios, weighted and summed
    chi_squared: Floats  # (runs, players): the mean over the views of log(1 + reduced chi-squared)
    familiar: Floats  # (runs, players): the share of the run spent on levels that the player is known on
    steps: Ints  # (runs,)

    @property
    def log_length(self) -> Floats:
        return np.log(np.maximum(self.steps, 16) / USUAL_RUN)


class Calibration(msgspec.Struct, frozen=True):
    weights: Floats  # (2 * kinds,): for each kind of evidence on familiar levels, and then on new ones
    length_power: float
    level_bonus: float
    stranger_weights: Floats  # (2 * 5,): for `_stranger_features`

    @classmethod
    def prior(cls, is_tied: Flags) -> "Calibration":
        """`is_tied` marks the kinds of evidence that are tied to levels. They start with no weight on new ones."""
        is_used = np.append(np.ones(len(is_tied)), ~is_tied).astype(float)
        return cls(is_used * TOTAL_WEIGHT_MEAN / len(is_tied), 0.0, 0.0, np.tile(STRANGER_MEAN, 2))

    @classmethod
    def fit(cls, validation: CrossValidation, is_tied: Flags) -> "Calibration":
        familiar = validation.familiar[:, :, None]
        features = np.concatenate(
            [validation.log_ratios * familiar, validation.log_ratios * (1 - familiar)], axis=2
        )
        among_known = _fit_among_known(validation, features, is_tied)
        stranger_weights = _fit_against_strangers(validation, features, among_known)
        return msgspec.structs.replace(among_known, stranger_weights=stranger_weights)

    def scores(self, evidence: Evidence) -> Floats:
        """Return shape (runs, players). Their softmax is the probability of each player, given that it is one of them.

        score = (steps / 256)^length_power * pooled + level_bonus * familiar.
        """
        length_factor = np.exp(self.length_power * evidence.log_length)[:, None]
        return np.asarray(length_factor * evidence.pooled + self.level_bonus * evidence.familiar)

    def known_log_odds(self, evidence: Evidence) -> Floats:
        """Return log p(run | a known player) - log p(run | a stranger), shape (runs,)."""
        everyone = np.ones(evidence.familiar.shape, dtype=bool)
        features = _stranger_features(self.scores(evidence), everyone, evidence)
        return np.asarray((features * self.stranger_weights).sum(axis=1))


def _fit_among_known(validation: CrossValidation, features: Floats, is_tied: Flags) -> Calibration:
    """Fit a conditional logit (McFadden, 1974): minimise the weighted log-loss of the true players, plus the prior.

    No weight may be negative, so that no view counts against its own evidence. A scale common to all the weights
    is fitted beside them, and folded in afterwards. So is the probability that the players differ at all, since
    the prior alone would keep the weights from reaching 0.

    Args:
        features: Shape (runs, players, 2 * kinds).
    """
    prior, kinds = Calibration.prior(is_tied), len(is_tied)
    log_length = _evidence(validation, features, prior.weights).log_length
    runs, true_player, weight = np.arange(len(features)), validation.player, validation.weight
    with np.errstate(divide="ignore"):
        log_prior = np.log(validation.prior)

    # The parameters are the weights, the log scale, the length's power and the level's bonus.
    mean = np.append(prior.weights, [0, 0, 0])
    # The trees have seen the level that a fold holds out, which flatters the views that are tied to levels.
    factors = np.append(np.ones(kinds), np.where(is_tied, TIED_DEVIATION_FACTOR, 1))
    deviation = np.append(
        factors * WEIGHT_DEVIATION / np.sqrt(kinds),
        [LOG_SCALE_DEVIATION, LENGTH_POWER_DEVIATION, LEVEL_BONUS_DEVIATION],
    )
    lowest = np.append(np.zeros(2 * kinds), [-5, -0.5, 0])
    highest = np.append(np.full(2 * kinds, np.inf), [5, 0.25, np.inf])

    def loss_and_gradient(standardised: Floats) -> tuple[float, Floats]:
        *weights, log_scale, power, bonus = mean + deviation * standardised
        scale = np.exp(log_scale + power * log_length)[:, None]
        pooled = scale * (features @ weights)
        scores = pooled + bonus * validation.familiar + log_prior
        log_p = scores - logsumexp(scores, axis=1, keepdims=True)
        error = np.exp(log_p)
        error[runs, true_player] -= 1
        error *= weight[:, None]
        gradient = [
            *np.tensordot(error * scale, features, axes=2),
            (error * pooled).sum(),
            (error * pooled).sum(axis=1) @ log_length,
            (error * validation.familiar).sum(),
        ]
        loss = standardised @ standardised / 2 - weight @ log_p[runs, true_player]
        return loss, standardised + deviation * gradient

    bounds = list(zip((lowest - mean) / deviation, (highest - mean) / deviation, strict=True))
    found = minimize(loss_and_gradient, np.zeros_like(mean), jac=True, bounds=bounds)
    *weights, log_scale, power, bonus = mean + deviation * found.x
    blind = bonus * validation.familiar + log_prior
    loss_of_guessing = weight @ (logsumexp(blind, axis=1) - blind[runs, true_player])
    players_differ = expit(loss_of_guessing - found.fun - LUCKY_GAIN)
    return Calibration(
        np.maximum(weights, 0) * np.exp(log_scale) * players_differ,
        float(power),
        float(bonus),
        prior.stranger_weights,
    )


def _fit_against_strangers(validation: CrossValidation, features: Floats, among_known: Calibration) -> Floats:
    """Fit a logistic regression on each run twice: as known, and as a stranger with its own player taken away.

    The two classes weigh the same, so its log-odds are a likelihood ratio, to which any prior can be added.
    """
    mean, deviation = among_known.stranger_weights, np.tile(STRANGER_DEVIATION, 2)
    evidence = _evidence(validation, features, among_known.weights)
    scores = among_known.scores(evidence)
    is_other = validation.is_candidate.copy()
    is_other[np.arange(len(is_other)), validation.player] = False
    as_known = _stranger_features(scores, validation.is_candidate, evidence)
    as_stranger = _stranger_features(scores, is_other, evidence)
    signed = np.vstack([as_known, -as_stranger])
    weight = np.tile(validation.weight, 2)

    def loss_and_gradient(standardised: Floats) -> tuple[float, Floats]:
        margin = signed @ (mean + deviation * standardised)
        gradient = -(weight * expit(-margin)) @ signed
        loss = standardised @ standardised / 2 + weight @ np.logaddexp(0, -margin)
        return loss, standardised + deviation * gradient

    # Poor evidence for everyone must always count towards a stranger, however the folds went.
    lowest = np.tile([-np.inf, 0.5, 0, 0.5, -np.inf], 2)
    bounds = [(low, None) for low in (lowest - mean) / deviation]
    found = minimize(loss_and_gradient, np.zeros_like(mean), jac=True, bounds=bounds)
    return np.asarray(mean + deviation * found.x)


def _evidence(validation: CrossValidation, features: Floats, weights: Floats) -> Evidence:
    return Evidence(features @ weights, validation.chi_squared, validation.familiar, validation.steps)


def _stranger_features(scores: Floats, is_candidate: Flags, evidence: Evidence) -> Floats:
    """Return shape (runs, 2 * 5): five features times how familiar the run's levels are, and then times how new.

    They are 1; asinh(log(mean of exp(score))), for how well anyone fits; the leader's probability; minus the
    leader's `chi_squared`; and the run's log length.
    """
    scores = np.where(is_candidate, scores, -np.inf)
    total = logsumexp(scores, axis=1)
    fit = np.arcsinh(total - np.log(is_candidate.sum(axis=1)))
    lead = np.exp(scores.max(axis=1) - total)
    chi_squared = evidence.chi_squared[np.arange(len(scores)), scores.argmax(axis=1)]
    features = np.column_stack([np.ones(len(scores)), fit, lead, -chi_squared, evidence.log_length])
    familiar = evidence.familiar.max(axis=1, keepdims=True)
    return np.hstack([features * familiar, features * (1 - familiar)])
