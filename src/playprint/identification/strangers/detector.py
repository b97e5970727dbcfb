"""From the views' evidence to the likelihood ratio of a known player against a stranger.

Each known player gets a log-ratio against a stranger, which is linear in some features, and the run's ratio is the
mean of those ratios. That is then corrected on players whom the weights were not fitted on.
"""

import msgspec
import numpy as np
from scipy.optimize import minimize

from playprint.identification.calibration import Calibration, Evidence, log_length
from playprint.identification.cross_validation import CrossValidation
from playprint.identification.folds import RUN_LENGTHS
from playprint.identification.strangers.features import (
    OVERALL,
    columns_of_view,
    overall_features,
    view_feature_count,
    view_features,
)
from playprint.identification.strangers.logit import OVERALL_MEAN, Shortlist, fit_weights
from playprint.recordings.episodes import Episodes
from playprint.support.arrays import Flags, Floats, Ints, first_rows

VIEW_DEVIATION = 0.5
PLAYER_FOLDS = 3
CORRECTION_DEVIATION = np.array([0.5, 0.3, 2.0, 1.0])
MOST_PARTS = 16  # of one stretch
PARTS_POWER = 1 / 3  # how their evidence grows with their number, since they are far from independent

# What cross-validation cannot show.
MOST_DISCOUNT = 0.5
LEAST_TRUST = 0.2  # in the log-odds on a new level
LOOK_ALIKES = 0.25  # strangers who play just like a known player, among as many as there are known players
OFF_DAYS = 0.02  # the share of a known player's runs that are like a stranger's
OFF_DAYS_UNSEEN = 0.1  # the same, where the players are known from one sitting each


class StrangerDetector(msgspec.Struct, frozen=True):
    """Each of the first three has a row for familiar levels, and one for new ones.

    Attributes:
        weights: Those of `overall_features`, and then those of `view_features` for all the views at once.
        corrections: The four parameters of `_corrected`.
        discounts: How much of the players' mean log-ratio is put down to the level, and so taken away.
        limits: The least and the most that was seen of each of `view_features`. Beyond, its weight means nothing.
        longest_run: About the most steps that it was fitted on at once. Longer play is judged in parts.
        off_days: The share of known players' runs that are taken to be like strangers'.
        look_alikes: The share of strangers' runs that are taken to be like known players'.
    """

    weights: Floats
    corrections: Floats
    discounts: Floats
    limits: Floats
    longest_run: int
    off_days: float
    look_alikes: float

    @classmethod
    def prior(cls, kinds: Ints) -> "StrangerDetector":
        """`kinds` is how many kinds of evidence each view has."""
        none = np.zeros((2, view_feature_count(kinds)))
        weights = np.hstack([[OVERALL_MEAN] * 2, none])
        corrections = np.array([np.zeros(4), _tempered(np.zeros(4), LEAST_TRUST)])
        return cls(
            weights,
            corrections,
            np.array([0, MOST_DISCOUNT]),
            none,
            max(RUN_LENGTHS),
            OFF_DAYS_UNSEEN,
            LOOK_ALIKES / 2,
        )

    @classmethod
    def fit(
        cls, validation: CrossValidation, calibration: Calibration, episodes: Episodes
    ) -> "StrangerDetector":
        """Learn from each run twice: as known, and as a stranger with its own player taken away.

        The two classes weigh the same, so the odds are a likelihood ratio, to which any prior can be applied.
        """
        is_other = validation.is_candidate.copy()
        is_other[np.arange(len(is_other)), validation.player] = False
        known = Shortlist.of(validation, validation.as_known, validation.is_candidate, calibration)
        strangers = Shortlist.of(validation, validation.as_stranger, is_other, calibration)
        seen = np.vstack([known.of_views, strangers.of_views])
        deviation = VIEW_DEVIATION * calibration.skill(validation)

        def weights_from(runs: Flags) -> Floats:
            if not runs.any():
                return np.append(OVERALL_MEAN, np.zeros(seen.shape[1]))
            return fit_weights(known.only(runs), strangers.only(runs), validation.weight[runs], deviation)

        def correction_from(runs: Flags, discount: float) -> Floats:
            fold, log_odds = validation.player % PLAYER_FOLDS, np.zeros((2, len(runs)))
            for held_out in (runs & (fold == one) for one in np.unique(fold[runs])):
                weights = weights_from(runs & ~held_out)
                for side, (features, log_share) in enumerate(
                    one.only(held_out) for one in (known, strangers)
                ):
                    log_odds[side, held_out] = _pooled(features @ weights, log_share, discount)
            return _fit_correction(log_odds[:, runs], validation.steps[runs], validation.weight[runs])

        is_familiar = validation.familiar.max(axis=1) >= 0.5
        # A new level shifts everyone's fit at once, and a few known levels say little about how far.
        levels = 1 if is_familiar.all() else max(len(episodes.levels), 1)
        discount, trust = min(1 / levels, MOST_DISCOUNT), max(1 - 1 / levels, LEAST_TRUST)
        return cls(
            np.array([weights_from(is_familiar), weights_from(~is_familiar)]),
            np.array(
                [correction_from(is_familiar, 0), _tempered(correction_from(~is_familiar, discount), trust)]
            ),
            np.array([0, discount]),
            np.array([seen.min(axis=0), seen.max(axis=0)], float),
            _longest_run(validation),
            OFF_DAYS if _spans_sessions(episodes) else OFF_DAYS_UNSEEN,
            LOOK_ALIKES / (is_other.shape[1] + 1),
        )

    def parts(self, steps: Ints) -> Ints:
        """Return into how many parts to cut stretches of these lengths."""
        return np.clip(np.round(steps / self.longest_run), 1, MOST_PARTS).astype(np.int64)

    def view_terms(self, log_ratios: Floats, fit: Floats, steps: Ints, view: int, kinds: Ints) -> Floats:
        """Return what one view adds to each player's log-ratio, shape (runs, players, 2): if familiar, and if new.

        Args:
            view: Its place among the views.
            kinds: How many kinds of evidence each view has.
        """
        columns, features = columns_of_view(view, kinds), view_features(log_ratios, fit, steps)
        weights = self.weights[:, OVERALL + columns]
        return np.asarray(np.einsum("rpf,lf->rpl", features.clip(*self.limits[:, columns]), weights))

    def log_ratios(self, scores: Floats, evidence: Evidence) -> Floats:
        """Return log p(run | player) - log p(run | stranger), shape (runs, players)."""
        assert evidence.view_terms is not None
        features = overall_features(scores, evidence.chi_squared, evidence.familiar, evidence.steps)
        both = evidence.view_terms + np.einsum("rpf,lf->rpl", features, self.weights[:, :OVERALL])
        familiar = evidence.familiar.max(axis=1, keepdims=True)
        return np.asarray(familiar * both[..., 0] + (1 - familiar) * both[..., 1])

    def known_log_odds(self, log_ratios: Floats, familiar: float, steps: int, parts: int) -> float:
        """Return log p(run | a known player) - log p(run | a stranger), for one run.

        Args:
            log_ratios: Each player's mean over all the parts of the run.
            steps: In each part.
            parts: In each stretch. More stretches add nothing, since what misleads in one misleads in all.
        """
        log_ratios = log_ratios * parts**PARTS_POWER
        shares = np.array([familiar, 1 - familiar])
        pooled = _pooled(
            log_ratios, np.full(len(log_ratios), -np.log(len(log_ratios))), shares @ self.discounts
        )
        fitted = _corrected(pooled, np.array(steps), shares @ self.corrections)
        as_known = np.logaddexp(fitted + np.log1p(-self.off_days), np.log(self.off_days))
        as_stranger = np.logaddexp(fitted + np.log(self.look_alikes), np.log1p(-self.look_alikes))
        return float(as_known - as_stranger)


def _longest_run(validation: CrossValidation) -> int:
    """The very longest may be by one player alone, so this passes over a tenth of the runs."""
    longest = np.quantile(validation.steps, 0.9, weights=validation.weight, method="inverted_cdf")
    return max(int(longest), min(RUN_LENGTHS))


def _spans_sessions(episodes: Episodes) -> bool:
    """Whether most of the players are known from several named sessions."""
    sessions = np.bincount(episodes.player[first_rows(episodes.session)])
    return episodes.session_names is not None and bool(np.median(sessions) > 1)


def _pooled(log_ratios: Floats, log_share: Floats, discount: float) -> Floats:
    mean = (log_ratios * np.exp(log_share)).sum(axis=-1)
    return np.asarray(np.logaddexp.reduce(log_ratios + log_share, axis=-1) - discount * mean)


def _corrected(log_odds: Floats, steps: Ints, correction: Floats) -> Floats:
    """Platt scaling, whose log slope and intercept are each linear in the run's log length."""
    length = log_length(steps)
    return np.asarray(
        np.exp(correction[0] + correction[1] * length) * log_odds + correction[2] + correction[3] * length
    )


def _tempered(correction: Floats, trust: float) -> Floats:
    """Return the correction that gives `trust` times the log-odds of this one."""
    return np.array([correction[0] + np.log(trust), correction[1], *(trust * correction[2:])])


def _fit_correction(log_odds: Floats, steps: Ints, weight: Floats) -> Floats:
    """`log_odds` has shape (2, runs): as known, and as a stranger."""

    def loss(standardised: Floats) -> float:
        as_known, as_stranger = _corrected(log_odds, steps, CORRECTION_DEVIATION * standardised)
        return float(
            standardised @ standardised / 2
            + weight @ (np.logaddexp(0, -as_known) + np.logaddexp(0, as_stranger))
        )

    return np.asarray(CORRECTION_DEVIATION * minimize(loss, np.zeros(4), bounds=[(-5, 5)] * 4).x)
