"""Actions as classes, so that clones and baselines alike can give a recorded action a probability."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, softmax

from playprint.clones.distribution import ActionDistribution, AxisMixture
from playprint.clones.encoding.actions import UNKNOWN, ActionEncoder
from playprint.support.arrays import Flags, Floats, Ints

AXIS_BINS = 16


@dataclass(frozen=True)
class ActionBins:
    """A discrete action has a bin for each listed value, and one for any other. An axis is cut at its quantiles."""

    other_bin: Ints  # (actions,)
    edges: Floats  # (actions, AXIS_BINS - 1); infinite where there is none
    is_axis: Flags

    @classmethod
    def fit(cls, action_encoder: ActionEncoder, actions: Floats) -> "ActionBins":
        edges = np.full((len(action_encoder.heads), AXIS_BINS - 1), np.inf)
        for axis in np.flatnonzero(action_encoder.is_axis):
            values = np.unique(actions[:, axis])
            if len(values) < 2:
                continue
            quantiles = np.quantile(
                actions[:, axis], np.arange(1, AXIS_BINS) / AXIS_BINS, method="inverted_cdf"
            )
            # An edge is halfway to the next value, so that no recorded value lies on it.
            below = np.unique(np.minimum(np.searchsorted(values, quantiles), len(values) - 2))
            edges[axis, : len(below)] = (values[below] + values[below + 1]) / 2
        other_bin = np.array([len(head.values) for head in action_encoder.heads])
        return cls(other_bin, edges, action_encoder.is_axis)

    @property
    def count(self) -> int:
        """The number of bins to which every action is padded. It is at least that of the outcomes."""
        outcomes = int(self.other_bin.max()) + 2
        return max(outcomes, AXIS_BINS) if self.is_axis.any() else outcomes

    @property
    def is_used(self) -> Flags:
        """Which bins are a listed value's or part of an axis. Shape (actions, count)."""
        sizes = np.where(self.is_axis, np.isfinite(self.edges).sum(axis=1) + 1, self.other_bin)
        return np.asarray(np.arange(self.count) < sizes[:, None])

    def of(self, actions: Floats) -> Ints:
        """Return each value's bin. The actions are on the last axis, and NaN counts as 0."""
        actions = np.nan_to_num(actions)
        bins = np.where(actions == UNKNOWN, self.other_bin, actions * ~self.is_axis).astype(np.int64)
        for axis in np.flatnonzero(self.is_axis):
            bins[..., axis] = np.searchsorted(self.edges[axis], actions[..., axis])
        return bins

    def probability(
        self, action_encoder: ActionEncoder, distribution: ActionDistribution, previous: Floats, bins: Ints
    ) -> Floats:
        """Return the mass that the distribution puts in each of these bins.

            P(bin) = the sum of P(v) over its listed values v
                     + P(move) * the mixture's mass between its edges
                     + P(hold) * [the previous value is in it].

        `previous`, `bins` and the result have the shape (steps, actions).
        """
        outcomes = softmax(distribution.logits.astype(float), axis=2)
        listed = action_encoder.listed
        is_in_bin = (bins[..., None] == self.of(listed.T).T) & ~np.isnan(listed)
        total = (outcomes * is_in_bin).sum(axis=2)
        if distribution.mixture is not None:
            by_moving = outcomes[..., -1] * self._mixture_mass(action_encoder, distribution.mixture, bins)
            by_holding = outcomes[..., -2] * (self.of(previous) == bins)
            total += by_moving + by_holding
        return np.asarray(total)

    def _mixture_mass(self, action_encoder: ActionEncoder, mixture: AxisMixture, bins: Ints) -> Floats:
        edges = np.pad(self.edges, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
        axes = action_encoder.axes

        def cumulative(edge: Ints) -> Floats:
            standardised = (edges[np.arange(len(edges)), edge] - axes.mean) / axes.std
            return np.asarray(ndtr((standardised[..., None] - mixture.means) / mixture.stds))

        lower_edge = bins * self.is_axis
        masses = cumulative(lower_edge + 1) - cumulative(lower_edge)
        return np.asarray((softmax(mixture.logits, axis=2) * masses).sum(axis=2))
