"""The papers' measures between all pairs of players, and their permutation tests."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from playprint.comparison.coverage import notes_on_sharing, states_in_use
from playprint.comparison.encoder import Encoder
from playprint.comparison.permutation import PermutationResult, PermutationTest
from playprint.comparison.permutation_units import UnitRules
from playprint.comparison.persistence import shortest_independent_block
from playprint.comparison.results import Measurement
from playprint.recordings.recording import Recording
from playprint.recordings.splits import resampling_blocks, runs
from playprint.recordings.units import UnitKind
from playprint.style.frechet import frechet_distances
from playprint.style.measures import Measure, Measured, all_pairs
from playprint.support import workers
from playprint.support.arrays import Array, Floats, Ints
from playprint.support.errors import counted, listing
from playprint.support.statistics import SIGNIFICANCE_LEVEL

USUAL_RESAMPLES = 999
FEWER_RESAMPLES = 499
PAIRS_WITH_USUAL_RESAMPLES = 200
MOST_TESTED_PAIRS = 1000


def measure_pairs(
    recording: Recording, encoder: Encoder, measure: Measure, resamples: int | None, seed: int
) -> tuple[Measurement, list[str]]:
    """Also return notes. With `resamples` None, choose how much to test so that it stays quick."""
    count = len(recording.players)
    blocks = None if resamples == 0 else resampling_blocks(recording.episodes)
    cut = blocks.cut if blocks else runs(recording.episodes).cut
    profiles = encoder.profiles(recording, cut, all_scales=not measure.is_distance)
    measured = all_pairs(profiles.regrouped(blocks.player) if blocks else profiles, count, measure)

    considered = ~np.tri(count, dtype=bool) if measure.is_symmetric else ~np.eye(count, dtype=bool)
    pairs: Ints = np.argwhere(considered & (measured.overlap > 0))
    notes = list(notes_on_sharing(encoder, measured, considered))

    tests = _TestMatrices(count)
    if blocks and len(pairs):
        if resamples is None:
            resamples = USUAL_RESAMPLES if len(pairs) <= PAIRS_WITH_USUAL_RESAMPLES else FEWER_RESAMPLES
            if len(pairs) > MOST_TESTED_PAIRS:
                notes.append(
                    f"To stay quick, only the {MOST_TESTED_PAIRS:,} closest of {len(pairs):,} pairs have a "
                    f"p-value. Give --resamples {resamples} for all. Every pair has a verdict."
                )
                apart = measured.value if measure.is_distance else -measured.value
                pairs = closest(pairs, apart, MOST_TESTED_PAIRS)
        # One pair alone must be able to pass the adjustment for all of them.
        wanted_p = max(SIGNIFICANCE_LEVEL / len(pairs), 1 / (1 + resamples))
        rules = UnitRules(shortest_independent_block(recording, encoder.actions, seed), wanted_p)
        results = _test(PermutationTest(profiles, blocks, measure, rules), pairs, measured, resamples, seed)
        tested = [_as_recorded(result, recording) for result in results if result]
        rows, columns = pairs[[result is not None for result in results]].T
        tests.fill(rows, columns, tested)
        if measure.is_symmetric:
            tests.fill(columns, rows, tested)
        kinds = Counter(result.permuted for result in tested)
        notes += _notes_on_tests(kinds, len(pairs) - len(tested), resamples)

    measurement = Measurement(
        measure=measure.name,
        states_in_use=states_in_use(profiles),
        distance=measured.value if measure.is_distance else None,
        similarity=None if measure.is_distance else measured.value,
        directed=measured.directed if measure.is_distance else None,
        overlap=measured.overlap,
        noise=tests.noise,
        p_value=tests.p_value,
        p_adjusted=tests.p_adjusted,
        permuted=tests.permuted,
        resamples=resamples or 0,
    )
    return measurement, notes


def measure_latents(recording: Recording, encoder: Encoder) -> tuple[Measurement, list[str]]:
    """Measure by the 2021 paper's Continuous baseline, which ignores the actions."""
    distance = frechet_distances(encoder.gaussians(recording, runs(recording.episodes).cut))
    note = "fid compares what the players saw, and not what they did."
    return untested("fid", len(distance), distance=distance), [note]


def untested(
    measure: str, players: int, *, distance: Floats | None = None, states: int | None = None
) -> Measurement:
    undefined = np.full((players, players), np.nan)
    return Measurement(
        measure=measure,
        states_in_use=states,
        distance=distance,
        similarity=None,
        directed=None,
        overlap=undefined,
        noise=undefined,
        p_value=undefined,
        p_adjusted=undefined,
        permuted=np.full(undefined.shape, None),
        resamples=0,
    )


class _TestMatrices:
    def __init__(self, players: int) -> None:
        self.noise, self.p_value, self.p_adjusted = np.full((3, players, players), np.nan)
        self.permuted: Array = np.full((players, players), None)

    def fill(self, rows: Ints, columns: Ints, results: list[PermutationResult]) -> None:
        """`results` are all the tests that were made, over which the false discovery rate is controlled."""
        from scipy.stats import false_discovery_control  # slow to import, and often not needed

        p_values = [result.p_value for result in results]
        self.noise[rows, columns] = [result.noise for result in results]
        self.p_value[rows, columns] = p_values
        self.p_adjusted[rows, columns] = false_discovery_control(p_values, method="bh")
        self.permuted[rows, columns] = [result.permuted for result in results]


def _test(
    test: PermutationTest, pairs: Ints, measured: Measured, resamples: int, seed: int
) -> list[PermutationResult | None]:
    def run(pair: list[int]) -> PermutationResult | None:
        first, second = pair
        return test.run(
            first, second, measured.kernel_width[first], resamples, np.random.default_rng([seed, *pair])
        )

    return list(workers.each("Testing differences", run, pairs.tolist()))


def closest(pairs: Ints, apart: Floats, most: int) -> Ints:
    """Keep the pairs whose difference is most in doubt: everyone's nearest, then their second nearest..."""
    apart = np.where(np.eye(len(apart), dtype=bool), np.nan, apart)
    rank = np.argsort(np.argsort(apart, axis=1), axis=1)
    rows, columns = pairs.T
    order = np.lexsort((apart[rows, columns], np.minimum(rank[rows, columns], rank[columns, rows])))
    return pairs[np.sort(order[:most])]


def _as_recorded(result: PermutationResult, recording: Recording) -> PermutationResult:
    """Where a recording names no sessions, each episode is one."""
    if result.permuted == "sessions" and recording.episodes.session_names is None:
        return replace(result, permuted="episodes")
    return result


def _notes_on_tests(kinds: Counter[UnitKind], untestable: int, resamples: int) -> Iterator[str]:
    permuted = {"sessions": "whole sessions", "episodes": "whole episodes", "blocks": "blocks of steps"}
    if kinds:
        counts = listing(
            f"{permuted[kind]} in {counted(count, 'pair')}" for kind, count in kinds.most_common()
        )
        yield f"The p-values of the papers' measure, which --json gives, come from permuting {counts}."
    if untestable:
        yield f"For {counted(untestable, 'pair')} there is too little play in common for such a p-value to reach 0.05."
    if kinds and resamples < 20:
        yield f"With {counted(resamples, 'resample')}, p cannot fall under 0.05. Give --resamples 199 or more."
