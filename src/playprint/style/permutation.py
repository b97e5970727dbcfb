"""Whether a difference is real: deal two players' play between them at random, and measure again."""

from dataclasses import dataclass

import msgspec
import numpy as np

from playprint.recordings.splits import Blocks
from playprint.style import kernels
from playprint.style.layout import lay_out
from playprint.style.measures import Measure
from playprint.style.profiles import Profiles
from playprint.style.units import choose_units
from playprint.support.arrays import Floats, Ints, spans


@dataclass(frozen=True)
class Verdict:
    noise: float
    p_value: float
    permuted: str


class PermutationTest:
    def __init__(self, profiles: Profiles, blocks: Blocks, measure: Measure) -> None:
        """`profiles` are the blocks' own."""
        self.profiles, self.blocks, self.measure = profiles, blocks, measure
        self.first_block = np.searchsorted(blocks.player, np.arange(blocks.player[-1] + 2))
        self.first_row = np.searchsorted(profiles.owner, self.first_block)

    def run(
        self, first: int, second: int, kernel_width: float, resamples: int, random: np.random.Generator
    ) -> Verdict | None:
        """Return None where there is too little play for p to reach 0.05."""
        pair = np.array([first, second])
        blocks = _ranges(self.first_block, pair)
        units = choose_units(self.blocks, blocks)
        if units is None:
            return None
        unit_of_block = np.zeros(len(self.blocks.player), dtype=np.int64)
        unit_of_block[blocks] = units.of_block
        rows = self.profiles.rows(_ranges(self.first_row, pair))
        rows = msgspec.structs.replace(rows, owner=unit_of_block[rows.owner])

        measure = self.measure
        states, state = np.unique(rows.state, return_inverse=True)
        can_be_shared = np.bincount(state, rows.count)[state] >= 2 * measure.threshold
        layout = lay_out(rows.rows(can_be_shared), measure.discrete, measure.scales)
        sums = kernels.sum_over_deals(
            layout, units.deals(resamples, random), measure.threshold, measure.gap, kernel_width
        )
        values = measure.value(sums, len(states))

        observed, by_chance = values[0], values[1:]
        excess = by_chance - observed if measure.is_distance else observed - by_chance
        # Ties count against a difference, and so do deals that leave no state in common.
        as_extreme = resamples - np.count_nonzero(excess < -1e-9 * abs(observed))
        defined = by_chance[~np.isnan(by_chance)]
        noise = float(defined.mean()) if len(defined) else np.nan
        return Verdict(noise, float(1 + as_extreme) / (1 + resamples), units.kind)


def benjamini_hochberg(p_values: Floats) -> Floats:
    """Return p-values adjusted to control the false discovery rate."""
    order = np.argsort(p_values)
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def _ranges(firsts: Ints, chosen: Ints) -> Ints:
    return spans(firsts[chosen], firsts[chosen + 1] - firsts[chosen])
