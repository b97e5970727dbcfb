"""Whether a difference is real: permute two players' play between them, and measure again."""

from dataclasses import dataclass

import msgspec
import numpy as np

from playprint.comparison.permutation_units import UnitRules, Units, choose_units
from playprint.recordings.splits import Blocks
from playprint.recordings.units import UnitKind
from playprint.style import kernels
from playprint.style.layout import lay_out
from playprint.style.measures import Measure
from playprint.style.profiles import Profiles
from playprint.support.arrays import Floats, Ints, numbered, spans


@dataclass(frozen=True)
class PermutationResult:
    noise: float  # the measure's mean over the permutations
    p_value: float
    permuted: UnitKind


class PermutationTest:
    """A stratified Monte Carlo permutation test, whose statistic is the measure itself."""

    def __init__(self, profiles: Profiles, blocks: Blocks, measure: Measure, rules: UnitRules) -> None:
        """The owners in `profiles` are the blocks."""
        self.profiles, self.blocks, self.measure, self.rules = profiles, blocks, measure, rules
        self.first_block = np.searchsorted(blocks.player, np.arange(blocks.player[-1] + 2))
        self.first_row = np.searchsorted(profiles.owner, self.first_block)

    def run(
        self, first: int, second: int, kernel_width: float, resamples: int, random: np.random.Generator
    ) -> PermutationResult | None:
        """Test two players. Return None where there is too little play for p to reach the significance level."""
        measure, pair = self.measure, np.array([first, second])
        blocks = _ranges(self.first_block, pair)
        choices = choose_units(self.blocks, blocks, self.rules)
        if not choices:
            return None
        rows = self.profiles.rows(_ranges(self.first_row, pair))
        states, state = numbered(rows.state)
        rows = rows.rows(np.bincount(state, rows.count)[state] >= 2 * measure.threshold)

        def permuted(units: Units) -> tuple[Floats, Floats]:
            """Return each permutation's value, and by how much it sets the sides further apart than they were."""
            unit_of_block = np.zeros(len(self.blocks.player), dtype=np.int64)
            unit_of_block[blocks] = units.of_block
            by_unit = msgspec.structs.replace(rows, owner=unit_of_block[rows.owner])
            layout = lay_out(by_unit, measure.discrete, measure.scales)
            is_second = units.permutations(resamples, random)
            sums = kernels.sum_over_permutations(
                layout, is_second, measure.threshold, measure.gap, kernel_width
            )
            all_values = measure.value(sums, len(states))
            observed, values = all_values[0], all_values[1:]
            excess = values - observed if measure.is_distance else observed - values
            return values, np.where(np.abs(excess) <= 1e-9 * abs(observed), 0, excess)

        units, *coarser_units = choices
        values, excess = permuted(units)
        p_value = _p_value(excess)
        # Parts of one episode share its mood. If a permutation of whole ones is further apart, they overrule.
        for coarser in coarser_units:
            _, excess = permuted(coarser)
            if (excess > 0).any():
                p_value = max(p_value, _p_value(excess))
        defined = values[~np.isnan(values)]
        return PermutationResult(float(defined.mean()) if len(defined) else np.nan, p_value, units.kind)


def _p_value(excess: Floats) -> float:
    """Return (1 + b) / (1 + m), where b of m permutations are at least as extreme (Phipson and Smyth, 2010).

    Ties count against a difference, and so do permutations that leave no state in common, whose excess is NaN.
    """
    return (1 + int(np.count_nonzero(~(excess < 0)))) / (1 + len(excess))


def _ranges(firsts: Ints, chosen: Ints) -> Ints:
    return spans(firsts[chosen], firsts[chosen + 1] - firsts[chosen])
