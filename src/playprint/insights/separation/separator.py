"""From play to estimates of separation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import vstack

from playprint.comparison.persistence import shortest_independent_block
from playprint.features.channels import PressChannel
from playprint.identification.evidence.counts import StateCounts
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.separation.pieces import COARSENESS, Cells, Play, cut_into_cells
from playprint.insights.separation.strata import Stratum
from playprint.insights.separation.vectors import Vectors, ViewCounts, aspects_of
from playprint.insights.separation.verdicts import Estimates, Separations, Standard, Verdicts
from playprint.recordings.splits import Cut
from playprint.support import progress
from playprint.support.arrays import Ints, offsets, rows_by_group
from playprint.support.errors import counted

MOST_VALUES = 20_000_000  # in all the cells' vectors
FEWEST_COLUMNS = 2000
PAIRS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Separator:
    """Holds each item's vectors, from which the separation of any two follows."""

    cells: Cells
    aspects: list[str]
    detailed: list[Stratum]
    overall: list[Stratum]

    @classmethod
    def fit(
        cls, embedders: Sequence[StyleEmbedder], seed: int, items: Sequence[Ints] | None = None
    ) -> "Separator":
        """The embedders share their views, and their items are numbered in one sequence.

        Args:
            items: For each embedder, the item of each episode. By default that is its player.
        """
        first = embedders[0]
        recordings = [one.recording.episodes for one in embedders]
        play = Play.of(recordings, items or [own.player for own in recordings])
        cells = cut_into_cells(play, shortest_independent_block(first.recording, first.encoder.actions, seed))
        # A model's trees of presses were each grown on one player, whose noise they would show as style.
        kept = [
            (view, counts)
            for view, counts in zip(first.ensemble.views, _counts(embedders, cells.cut), strict=True)
            if first.population is None or not isinstance(view.target, PressChannel)
        ]
        views = [view for view, _ in kept]
        most_columns = max(MOST_VALUES // len(cells.item), FEWEST_COLUMNS)

        groups = [rows for _, rows in rows_by_group(cells.level * (not cells.is_across_levels))]
        shared = [rows for rows in groups if cells.item[rows[0]] != cells.item[rows[-1]]]
        detailed, overall = [], []
        for rows in progress.tracked("Measuring separation", shared, len(shared)):
            counts = ViewCounts(views, [own.of_owners(rows) for _, own in kept], cells.steps[rows])
            detailed.append(_stratum(counts.detailed(most_columns, seed), cells, rows))
            overall.append(_stratum(counts.overall(), cells, rows))
        return cls(cells, aspects_of(views), detailed, overall)

    @property
    def items(self) -> int:
        return len(self.cells.kind)

    def among_all(self) -> Verdicts:
        everyone = np.arange(self.items)
        return Verdicts.of(self.between(everyone, everyone), everyone[:, None] < everyone)

    def in_turn(self) -> Iterator[tuple[Ints, Verdicts]]:
        """Yield some items at a time, against all. In a crowd, the standard is set on a sample of the items."""
        everyone, count = np.arange(self.items), -(-(self.items**2) // PAIRS_AT_ONCE)
        sample = everyone[::count]
        standard = Standard.of(self.between(sample, everyone)[sample[:, None] < everyone])
        for rows in progress.tracked("Comparing", np.array_split(everyone, count), count):
            yield rows, Verdicts(self.between(rows, everyone), standard)

    def between(self, rows: Ints, columns: Ints) -> Separations:
        """`rows` and `columns` are items, in order."""
        return Separations(*(self._averaged(own, rows, columns) for own in (self.detailed, self.overall)))

    def _averaged(self, strata: list[Stratum], rows: Ints, columns: Ints) -> Estimates:
        """Average over the strata that both items played."""
        shape = len(rows), len(columns)
        by_aspect = np.zeros((len(self.aspects), *shape), np.float32)
        weight, noise, deviation, variance, noise_variance = np.zeros((5, *shape), np.float32)
        for stratum in strata:
            first, second = np.isin(rows, stratum.items), np.isin(columns, stratum.items)
            own = stratum.between(
                *(np.searchsorted(stratum.items, side) for side in (rows[first], columns[second]))
            )
            among = (...,) if first.all() and second.all() else np.ix_(first, second)
            by_aspect[:, *among] += own.weight * own.by_aspect
            weight[among] += own.weight
            own_noise = own.weight * own.noise
            noise[among] += own_noise
            own_variance = 2 * own_noise**2 * own.concentration * (1 + 1 / own.freedom)
            variance[among] += own_variance
            deviation[among] += np.sqrt(own_variance)
            noise_variance[among] += 2 * own_noise**2 * own.concentration / own.freedom

        # A session's mood is the same on all its levels, so their errors add up and do not average out.
        by_session = self.cells.kind == "sessions"
        inflation = np.where(by_session[rows, None] | by_session[columns], deviation**2, variance)
        weight[(weight == 0) | (rows[:, None] == columns)] = np.nan
        with np.errstate(invalid="ignore"):
            is_testable = self.cells.is_testable[rows, None] & self.cells.is_testable[columns]
            return Estimates(
                aspects=dict(zip(self.aspects, by_aspect / weight, strict=True)),
                error=np.where(is_testable, np.sqrt(inflation) / weight, np.nan),
                freedom=2 * noise**2 / noise_variance * variance / inflation,
                skew=max((stratum.shape.skew for stratum in strata), default=1.0),
            )

    def notes(self, noun: str = "player") -> Iterator[str]:
        kinds = Counter(self.cells.kind.tolist())
        if self.cells.is_across_levels:
            yield (
                "Levels are many or seldom replayed, so separation counts only the habits that carry "
                "from one level to another."
            )
        if kinds["blocks"] and noun != "episode":
            yield (
                f"For {counted(kinds['blocks'], noun)}, episodes were too few, so long blocks of steps were "
                "compared. That cannot tell a style from the mood of one episode."
            )
        if short := np.count_nonzero(~self.cells.is_testable):
            yield (
                f"There is too little play of {counted(short, noun)}, beside how long actions are held, "
                "for any verdict."
            )


def _stratum(vectors: Vectors, cells: Cells, rows: Ints) -> Stratum:
    item, steps = cells.item[rows], cells.steps[rows]
    if cells.is_across_levels:
        stratum = Stratum.across_levels(vectors, item, cells.piece[rows], cells.level[rows], steps)
    else:
        stratum = Stratum.of_level(vectors, item, steps)
    return stratum.with_moods(np.array([COARSENESS[kind] for kind in cells.kind[stratum.items]]))


def _counts(embedders: Sequence[StyleEmbedder], cut: Cut) -> list[StateCounts]:
    """Count each recording's part of a cut that runs through all of them, and add them up."""
    edges = offsets(np.array([one.recording.steps for one in embedders]))
    parts, owners = [], []
    for embedder, begin, end in zip(embedders, edges, edges[1:], strict=False):
        is_inside = (cut.starts >= begin) & (cut.starts < end)
        own, owner = np.unique(cut.owner[is_inside], return_inverse=True)
        parts.append(embedder.counts(Cut(cut.starts[is_inside] - begin, owner)))
        owners.append(own)
    if len(parts) == 1:
        return list(parts[0])
    return [
        StateCounts.of_matrix(vstack([own.matrix for own in view], format="csr"), view[0].codes).regrouped(
            np.concatenate(owners), cut.owners
        )
        for view in zip(*parts, strict=True)
    ]
