"""From each view's evidence to probabilities that can be trusted, learned on rehearsals."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from playprint.identification.folds import USUAL_RUN
from playprint.support.arrays import Flags, Floats, Ints

# Beliefs before any rehearsal, as a mean and a spread. With little known play they decide.
TOTAL_WEIGHT = 0.5
WEIGHT_SPREAD = 0.25
TIED_FREEDOM = 0.15
LOG_SCALE_SPREAD = 0.7
LENGTH_POWER_SPREAD = 0.1
LEVEL_BONUS_SPREAD = 0.5
STRANGER_PRIOR = np.array([1.5, 1.0, 0.0, 1.5, 0.0])
STRANGER_SPREAD = np.array([3.0, 1.0, 1.0, 1.0, 0.5])


@dataclass(frozen=True)
class Evidence:
    pooled: Floats  # (runs, players): the views' log-ratios, weighted and summed
    misfit: Floats  # (runs, players)
    familiar: Floats  # (runs, players): the share of the run spent on levels that the player is known on
    steps: Ints  # (runs,)

    @property
    def log_length(self) -> Floats:
        return np.log(np.maximum(self.steps, 16) / USUAL_RUN)


@dataclass(frozen=True)
class Rehearsal:
    log_ratios: Floats  # (runs, players, views)
    misfit: Floats
    familiar: Floats
    steps: Ints
    candidates: Flags  # (runs, players): who had play left to be known by
    truth: Ints
    weight: Floats

    @cached_property
    def features(self) -> Floats:
        """Each view's evidence on familiar levels, then on new ones. The two get separate weights."""
        familiar = self.familiar[:, :, None]
        return np.concatenate([self.log_ratios * familiar, self.log_ratios * (1 - familiar)], axis=2)

    def evidence(self, weights: Floats) -> Evidence:
        return Evidence(self.features @ weights, self.misfit, self.familiar, self.steps)


class Calibration(msgspec.Struct, frozen=True):
    weights: Floats
    length_power: float
    level_bonus: float
    stranger_weights: Floats

    @classmethod
    def default(cls, tied: Flags) -> "Calibration":
        """`tied` marks the views that are tied to levels. They start with no weight on new ones."""
        return cls(
            np.append(np.ones(len(tied)), ~tied).astype(float) * TOTAL_WEIGHT / len(tied),
            0.0,
            0.0,
            np.tile(STRANGER_PRIOR, 2),
        )

    @classmethod
    def fit(cls, rehearsal: Rehearsal, tied: Flags) -> "Calibration":
        ranking = _fit_ranking(rehearsal, tied)
        return msgspec.structs.replace(ranking, stranger_weights=_fit_strangers(rehearsal, ranking))

    def scores(self, evidence: Evidence) -> Floats:
        """Return shape (runs, players). Their softmax is the probability of each known player."""
        tempered = np.exp(self.length_power * evidence.log_length)[:, None]
        return np.asarray(tempered * evidence.pooled + self.level_bonus * evidence.familiar)

    def acquaintance(self, evidence: Evidence) -> Floats:
        """Return the log of how much likelier each run is from a known player than from a stranger."""
        signs = _signs_of_acquaintance(
            self.scores(evidence), np.ones(evidence.familiar.shape, dtype=bool), evidence
        )
        return np.asarray((signs * self.stranger_weights).sum(axis=1))


def _fit_ranking(rehearsal: Rehearsal, tied: Flags) -> Calibration:
    """Minimise the log-loss of the true players, with no view counting against its own evidence."""
    default = Calibration.default(tied)
    evidence, weight = rehearsal.evidence(default.weights), rehearsal.weight
    features, log_length = rehearsal.features, evidence.log_length
    runs, views = np.arange(len(features)), len(tied)
    mean = np.append(default.weights, [0, 0, 0])
    # The trees have seen the level that a rehearsal holds out, so it flatters the views tied to levels.
    freedom = np.append(np.ones(views), np.where(tied, TIED_FREEDOM, 1))
    spread = np.append(
        freedom * WEIGHT_SPREAD / np.sqrt(views), [LOG_SCALE_SPREAD, LENGTH_POWER_SPREAD, LEVEL_BONUS_SPREAD]
    )
    barred = np.where(rehearsal.candidates, 0, -np.inf)

    def loss(standard: Floats) -> tuple[float, Floats]:
        *weights, log_scale, power, bonus = mean + spread * standard
        tempered = np.exp(log_scale + power * log_length)[:, None]
        pooled = tempered * (features @ weights)
        scores = pooled + bonus * evidence.familiar + barred
        log_p = scores - logsumexp(scores, axis=1, keepdims=True)
        error = np.exp(log_p)
        error[runs, rehearsal.truth] -= 1
        error *= weight[:, None]
        slopes = [
            *np.tensordot(error * tempered, features, axes=2),
            (error * pooled).sum(),
            (error * pooled).sum(axis=1) @ log_length,
            (error * evidence.familiar).sum(),
        ]
        return standard @ standard / 2 - weight @ log_p[runs, rehearsal.truth], standard + spread * slopes

    lowest = (np.append(np.zeros(2 * views), [-5, -0.5, 0]) - mean) / spread
    highest = (np.append(np.full(2 * views, np.inf), [5, 0.25, np.inf]) - mean) / spread
    found = minimize(loss, 0 * mean, jac=True, bounds=list(zip(lowest, highest, strict=True)))
    *weights, log_scale, power, bonus = mean + spread * found.x
    return Calibration(
        np.maximum(weights, 0) * np.exp(log_scale), float(power), float(bonus), default.stranger_weights
    )


def _fit_strangers(rehearsal: Rehearsal, ranking: Calibration) -> Floats:
    """Fit a logistic regression on each run twice: with its player among the known, and without."""
    mean, spread = ranking.stranger_weights, np.tile(STRANGER_SPREAD, 2)
    scores = ranking.scores(evidence := rehearsal.evidence(ranking.weights))
    others = rehearsal.candidates.copy()
    others[np.arange(len(others)), rehearsal.truth] = False
    as_known = _signs_of_acquaintance(scores, rehearsal.candidates, evidence)
    as_stranger = _signs_of_acquaintance(scores, others, evidence)
    signed, weight = np.vstack([as_known, -as_stranger]), np.tile(rehearsal.weight, 2)

    def loss(standard: Floats) -> tuple[float, Floats]:
        margin = signed @ (mean + spread * standard)
        slopes = -(weight * expit(-margin)) @ signed
        return standard @ standard / 2 + weight @ np.logaddexp(0, -margin), standard + spread * slopes

    # Poor evidence for everyone must always count towards a stranger, however the rehearsals went.
    lowest = (np.tile([-np.inf, 0.5, 0, 0.5, -np.inf], 2) - mean) / spread
    return np.asarray(
        mean + spread * minimize(loss, 0 * mean, jac=True, bounds=[(low, None) for low in lowest]).x
    )


def _signs_of_acquaintance(scores: Floats, candidates: Flags, evidence: Evidence) -> Floats:
    """Return a constant, the fit against a stranger, how clearly one leads, their misfit, and the length."""
    scores = np.where(candidates, scores, -np.inf)
    total = logsumexp(scores, axis=1)
    fit = np.arcsinh(total - np.log(candidates.sum(axis=1)))
    lead = np.exp(scores.max(axis=1) - total)
    misfit = evidence.misfit[np.arange(len(scores)), scores.argmax(axis=1)]
    signs = np.column_stack([np.ones(len(scores)), fit, lead, -misfit, evidence.log_length])
    familiar = evidence.familiar.max(axis=1, keepdims=True)
    return np.hstack([signs * familiar, signs * (1 - familiar)])
