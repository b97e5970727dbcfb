from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from playprint.comparison.results import Comparison, Neighbour
from playprint.report.presenters.base import Presenter
from playprint.report.sections import Drawing, PageContext, PageSection, Row
from playprint.report.text import (
    MOST_TERMINAL_ROWS,
    TerminalText,
    TextLine,
    TextTable,
    decimal,
    note_lines,
)
from playprint.support.arrays import Floats
from playprint.support.errors import counted, listing
from playprint.support.statistics import SIGNIFICANCE_LEVEL

if TYPE_CHECKING:
    from playprint.report.distance_map import DistanceMap

_MATRICES = ("distance", "similarity", "directed", "overlap", "noise", "p_value", "p_adjusted", "permuted")


class ComparisonPresenter(Presenter[Comparison]):
    """A comparison holds either matrices or, for a crowd, each player's nearest others."""

    template = "comparison.html"
    is_table_open = True

    def findings(self) -> Iterator[str]:
        names = self.result.players
        if self.result.nearest is not None:
            yield f"Here are the nearest to each of {counted(len(names), 'player')}."
            return
        yield self._headline()
        if len(names) > 2:
            to_others = self._map.distances_to_others
            nearest = np.unravel_index(to_others.argmin(), to_others.shape)
            furthest = np.unravel_index(self._map.distances.argmax(), to_others.shape)
            yield (
                f"{names[nearest[0]]} and {names[nearest[1]]} are the most alike, "
                f"and {names[furthest[0]]} and {names[furthest[1]]} the least."
            )
            yield f"{names[to_others.min(axis=1).argmax()]} is the furthest from anyone else."

    def rows(self) -> list[Row]:
        result = self.result
        if result.nearest is not None:
            return [
                {"player": name, "other": neighbour.player, result.measure: neighbour.value}
                for name, neighbours in result.nearest.items()
                for neighbour in neighbours
            ]
        names = result.players
        matrices = {name: matrix for name in _MATRICES if (matrix := getattr(result, name)) is not None}
        return [
            {"player": names[row], "other": names[column]}
            | {name: matrix[row, column] for name, matrix in matrices.items()}
            for row, column in np.argwhere(~np.eye(len(names), dtype=bool))
        ]

    def text(self) -> TerminalText:
        if self.result.nearest is None:
            return self._text_of_pairs()
        return self._text_of_nearest(self.result.nearest)

    def drawings(self, context: PageContext) -> Iterator[Drawing]:
        from playprint.report.figures.heat_map import heat_map
        from playprint.report.figures.player_map import player_map

        if self.result.nearest is not None:
            return
        yield Drawing(
            "Who plays like whom",
            "Darker pairs are more alike. A white dot marks a pair that was tested, and is within noise.",
            heat_map(self._values, self._map),
        )
        if len(self.result.players) > 2:
            coordinates = dict(zip(self.result.players, self._map.coordinates, strict=True))
            types = context.clustering.types if context.clustering else []
            yield Drawing(
                "A map of the players", " ".join(self._map_caption()), player_map(coordinates, types)
            )

    def section(self, context: PageContext, is_main: bool) -> PageSection:
        has_pairs = self.result.nearest is None and len(self.result.players) > 1
        pairs = self._pairs_for_script() if has_pairs else None
        return replace(super().section(context, is_main), variables={"pairs": pairs})

    def has_table(self, is_main: bool) -> bool:
        return is_main and self.result.nearest is not None

    @property
    def _values(self) -> Floats:
        """The measure, shape (players, players)."""
        values = self.result.distance if self.result.similarity is None else self.result.similarity
        assert values is not None
        return values

    @cached_property
    def _map(self) -> "DistanceMap":
        from playprint.report.distance_map import (
            DistanceMap,
        )  # it loads parts of SciPy that only a page needs

        return DistanceMap(self.result)

    def _headline(self) -> str:
        names = self.result.players
        different = int(self._map.is_different.sum()) // 2
        tested = different + int(self._map.is_alike.sum()) // 2
        if not tested:
            return f"No difference was tested among the {counted(len(names), 'player')}."
        if len(names) == 2:
            verdict = "play differently, by more than chance" if different else "cannot be told apart"
            return f"{names[0]} and {names[1]} {verdict}."
        return (
            f"Among {counted(len(names), 'player')}, {different:,} of the {counted(tested, 'pair')} "
            "tested play differently by more than chance."
        )

    def _text_of_nearest(self, nearest: dict[str, list[Neighbour]]) -> TerminalText:
        rows = [
            [name, listing(f"{neighbour.player} ({decimal(neighbour.value)})" for neighbour in neighbours)]
            for name, neighbours in islice(nearest.items(), MOST_TERMINAL_ROWS)
        ]
        yield TextTable(["Player", f"Nearest, by {self.result.measure}"], rows)
        yield from note_lines(self.result.notes)
        if len(nearest) > MOST_TERMINAL_ROWS:
            yield from note_lines(["--json lists every player."])

    def _text_of_pairs(self) -> TerminalText:
        result, values = self.result, self._values
        if np.array_equal(values, values.T, equal_nan=True):
            is_listed = ~np.tri(len(values), dtype=bool)
        else:
            is_listed = ~np.eye(len(values), dtype=bool)
        yield TextLine(self._count_of_pairs(result.p_adjusted[is_listed]), "bold")

        dissimilarity = values[is_listed] if result.similarity is None else -values[is_listed]
        order = np.argsort(dissimilarity, kind="stable")
        half = MOST_TERMINAL_ROWS // 2
        if len(order) > MOST_TERMINAL_ROWS:
            yield TextLine(f"The {half} most and least alike follow; --json has every pair.")
            order = order[~np.isnan(dissimilarity[order])]
        if len(order) > MOST_TERMINAL_ROWS:
            order = np.concatenate([order[:half], order[-half:]])
        if len(order):
            headings = ["Player", "Player", result.measure.capitalize(), "Chance", "p", "Adjusted", "Verdict"]
            rows = [self._pair_cells(row, column) for row, column in np.argwhere(is_listed)[order]]
            yield TextTable(headings, rows, numeric=range(2, 6))
        yield from note_lines(result.notes)

    def _count_of_pairs(self, p_adjusted: Floats) -> str:
        """`p_adjusted` has shape (pairs,), with NaN for those not tested."""
        counts = [counted(len(self.result.players), "player"), counted(len(p_adjusted), "pair")]
        if self.result.states_in_use:
            counts.append(f"{counted(self.result.states_in_use, 'state')} in use")
        sentences = f"{', '.join(counts)}."
        if tested := np.count_nonzero(~np.isnan(p_adjusted)):
            different = np.count_nonzero(p_adjusted < SIGNIFICANCE_LEVEL)
            sentences += f" Of {tested:,} tested, {different:,} differ by more than chance."
        return sentences

    def _pair_cells(self, row: int, column: int) -> list[str]:
        result = self.result
        p_adjusted = result.p_adjusted[row, column]
        if np.isnan(p_adjusted):
            verdict = "not tested"
        elif p_adjusted < SIGNIFICANCE_LEVEL:
            verdict = "different"
        else:
            verdict = "within chance"
        matrices = self._values, result.noise, result.p_value, result.p_adjusted
        numbers = [decimal(matrix[row, column]) for matrix in matrices]
        return [result.players[row], result.players[column], *numbers, verdict]

    def _map_caption(self) -> Iterator[str]:
        from playprint.report.distance_map import MOST_IN_TRIANGLES

        if (correlation := self._map.rank_correlation()) is not None:
            yield (
                f"The map is {_map_quality(correlation)}: "
                f"its distances have a rank correlation of {correlation:.2f} with the true ones."
            )
        triangles = self._map.check_triangles()
        among = ""
        if len(self.result.players) > MOST_IN_TRIANGLES:
            among = f" among {MOST_IN_TRIANGLES} of the players"
        yield f"The triangle inequality fails in {triangles.failed:,} of {triangles.checked:,} triangles{among}."
        cases = self._map.check_transitivity()
        if cases.failed:
            yield (
                f"In {cases.failed:,} of {cases.checked:,} cases where A is like B and B is like C, "
                f"A differs from C: for example {', '.join(cases.example)}."
            )
        else:
            yield "In no tested case is A like B and B like C while A differs from C."

    def _pairs_for_script(self) -> dict[str, Any]:
        """Each row of a matrix is one string, to keep the page small."""
        verdicts = self._map.is_alike + 2 * self._map.is_different  # places in page.js's VERDICTS
        return {
            "names": self.result.players,
            "order": self._map.order.tolist(),
            "measure": self.result.measure,
            "values": [" ".join(f"{value:.3g}" for value in row) for row in self._values.tolist()],
            "verdicts": ["".join(map(str, row)) for row in verdicts.tolist()],
            "nearest": self._map.distances_to_others.argmin(axis=1).tolist(),
            "alike": self._map.is_alike.sum(axis=1).tolist(),
        }


def _map_quality(correlation: float) -> str:
    if correlation >= 0.85:
        return "faithful"
    if correlation >= 0.6:
        return "a fair guide"
    return "only a rough guide"
