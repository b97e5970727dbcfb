"""Whether a difference is real: deal two players' play between them at random, and measure again."""

from dataclasses import dataclass

import msgspec
import numpy as np

from playprint.comparison.permutation_units import Units, choose_units
from playprint.recordings.splits import Blocks
from playprint.style import kernels
from playprint.style.layout import lay_out
from playprint.style.measures import Measure
from playprint.style.profiles import Profiles
from playprint.support.arrays import Floats, Ints, numbered, spans


@dataclass(frozen=True)
class PermutationResult:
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
    ) -> PermutationResult | None:
        """Return None where there is too little play for p to reach 0.05."""
        pair = np.array([first, second])
        blocks = _ranges(self.first_block, pair)
        choices = choose_units(self.blocks, blocks)
        if not choices:
            return None
        rows = self.profiles.rows(_ranges(self.first_row, pair))
        states, state = numbered(rows.state)
        rows = rows.rows(np.bincount(state, rows.count)[state] >= 2 * self.measure.threshold)

        def dealt(units: Units) -> tuple[Floats, Floats]:
            """Return each deal's value, and by how much it sets the sides further apart than they were."""
            unit_of_block = np.zeros(len(self.blocks.player), dtype=np.int64)
            unit_of_block[blocks] = units.of_block
            measure, own = self.measure, msgspec.structs.replace(rows, owner=unit_of_block[rows.owner])
            layout, deals = lay_out(own, measure.discrete, measure.scales), units.deals(resamples, random)
            sums = kernels.sum_over_deals(layout, deals, measure.threshold, measure.gap, kernel_width)
            values = measure.value(sums, len(states))
            excess = (values[1:] - values[0]) * (1 if measure.is_distance else -1)
            return values[1:], np.where(np.abs(excess) <= 1e-9 * abs(values[0]), 0, excess)

        by_chance, excess = dealt(choices[0])
        p_value = _p_value(excess)
        # Parts of one episode share its mood. If some deal of whole ones is further apart, they overrule.
        for units in choices[1:]:
            if ((excess := dealt(units)[1]) > 0).any():
                p_value = max(p_value, _p_value(excess))
        defined = by_chance[~np.isnan(by_chance)]
        return PermutationResult(float(defined.mean()) if len(defined) else np.nan, p_value, choices[0].kind)


def _p_value(excess: Floats) -> float:
    """Ties count against a difference, and so do deals that leave no state in common."""
    return (1 + int(np.count_nonzero(~(excess < 0)))) / (1 + len(excess))


def benjamini_hochberg(p_values: Floats) -> Floats:
    """Return p-values adjusted to control the false discovery rate."""
    order = np.argsort(p_values)
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def _ranges(firsts: Ints, chosen: Ints) -> Ints:
    return spans(firsts[chosen], firsts[chosen + 1] - firsts[chosen])
