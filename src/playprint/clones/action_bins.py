"""Actions as classes, so that any guess at them can be given a probability."""

import msgspec
import numpy as np
from scipy.special import ndtr, softmax

from playprint.clones.encoding.actions import UNKNOWN, ActionEncoder
from playprint.clones.runtime.policy import Forecast
from playprint.support.arrays import Flags, Floats, Ints

AXIS_CELLS = 16


class ActionBins(msgspec.Struct, frozen=True):
    """A choice has a cell for each value, and one for any other. An axis is cut at its quantiles."""

    others: Ints  # each choice's cell for other values
    edges: Floats  # (actions, AXIS_CELLS - 1); infinite where there is none
    is_axis: Flags

    @classmethod
    def fit(cls, action_encoder: ActionEncoder, reading: Floats) -> "ActionBins":
        edges = np.full((len(action_encoder.each), AXIS_CELLS - 1), np.inf)
        for axis in np.flatnonzero(action_encoder.is_axis):
            values = np.unique(reading[:, axis])
            cuts = np.quantile(reading[:, axis], np.arange(1, AXIS_CELLS) / AXIS_CELLS, method="inverted_cdf")
            # Halfway to the next value, so that no recorded value lies on an edge.
            places = np.searchsorted(values, cuts)
            places = np.unique(np.minimum(places, len(values) - 2)) if len(values) > 1 else places[:0]
            edges[axis, : len(places)] = (values[places] + values[places + 1]) / 2
        return cls(
            np.array([len(control.values) for control in action_encoder.each]), edges, action_encoder.is_axis
        )

    @property
    def count(self) -> int:
        return max(int(self.others.max()) + 2, AXIS_CELLS * bool(self.is_axis.any()))

    @property
    def used(self) -> Flags:
        """Shape (actions, count)."""
        sizes = np.where(self.is_axis, np.isfinite(self.edges).sum(axis=1) + 1, self.others)
        return np.asarray(np.arange(self.count) < sizes[:, None])

    def of(self, reading: Floats) -> Ints:
        """The actions are on the last axis. NaN counts as cell 0."""
        reading = np.nan_to_num(reading)
        cells = np.where(reading == UNKNOWN, self.others, reading * ~self.is_axis).astype(np.int64)
        for axis in np.flatnonzero(self.is_axis):
            cells[..., axis] = np.searchsorted(self.edges[axis], reading[..., axis])
        return cells

    def probability(
        self, action_encoder: ActionEncoder, forecast: Forecast, before: Floats, cell: Ints
    ) -> Floats:
        """Return how likely the forecast makes each step's `cell`, shape (steps, actions)."""
        chances = softmax(forecast.logits.astype(float), axis=2)
        is_within = (cell[..., None] == self.of(action_encoder.listed.T).T) & ~np.isnan(action_encoder.listed)
        total = (chances * is_within).sum(axis=2)
        if forecast.bells is not None:
            logits, means, widths = forecast.bells
            edges = np.pad(self.edges, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
            action, place = np.arange(len(edges)), cell * self.is_axis
            low, high = (
                ((edges[action, place + side] - action_encoder.travels[0]) / action_encoder.travels[1])[
                    ..., None
                ]
                for side in (0, 1)
            )
            moved = (
                softmax(logits, axis=2) * (ndtr((high - means) / widths) - ndtr((low - means) / widths))
            ).sum(2)
            total += chances[..., -1] * moved + chances[..., -2] * (self.of(before) == cell)
        return np.asarray(total)
