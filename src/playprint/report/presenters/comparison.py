from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from playprint.comparison.results import (
    ALIKE,
    DIFFERENT,
    SEPARATION_UNIT,
    UNDECIDED,
    Comparison,
    Neighbour,
    Separation,
)
from playprint.insights.separation.ranking import ranking_values
from playprint.report.presenters.base import Presenter
from playprint.report.sections import Drawing, PageContext, PageSection, Row
from playprint.report.separation_text import (
    MOST_TIMES_THE_PLAY,
    figure,
    table_fields,
    with_interval,
    with_more_play,
)
from playprint.report.text import (
    MOST_TERMINAL_ROWS,
    TerminalText,
    TextLine,
    TextTable,
    decimal,
    note_lines,
)
from playprint.support.arrays import Floats, Ints
from playprint.support.errors import counted, listing

if TYPE_CHECKING:
    from playprint.report.distance_map import DistanceMap

MOST_WITH_DETAILS = 200  # players whose pairs' intervals and aspects fit in a page
_MATRICES = (
    *("separation", "separation_low", "separation_high", "verdict", "more_play"),
    *("distance", "similarity", "directed", "overlap", "noise", "p_value", "p_adjusted", "permuted"),
)
_VERDICT_PHRASES = {DIFFERENT: "play differently", ALIKE: "play alike", UNDECIDED: "are undecided"}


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
            yield from self._extremes()
        if (self.result.verdict[self._pairs] == ALIKE).any():
            yield f"Alike means a separation surely under {self.result.margin:.2g}. A rare habit may still differ."
        if (needed := self._more_play_for_half()) is not None:
            which = "half of the undecided pairs" if len(names) > 2 else "it"
            yield f"About {needed:.2g} times the play would settle {which}."

    def rows(self) -> list[Row]:
        result = self.result
        if result.nearest is not None:
            return [
                {"player": name, "other": neighbour.player, result.measure: neighbour.value}
                | table_fields(neighbour)
                for name, neighbours in result.nearest.items()
                for neighbour in neighbours
            ]
        names = result.players
        matrices = {name: matrix for name in _MATRICES if (matrix := getattr(result, name)) is not None}
        matrices |= {f"separation_in_{name}": matrix for name, matrix in result.aspects.items()}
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
            "Darker pairs are nearer. A dot marks a pair that is alike, and a dash one that is undecided. "
            + SEPARATION_UNIT,
            heat_map(self._map),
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

    @cached_property
    def _map(self) -> "DistanceMap":
        from playprint.report.distance_map import (
            DistanceMap,
        )  # it loads parts of SciPy that only a page needs

        return DistanceMap(self.result)

    def _headline(self) -> str:
        names, verdicts = self.result.players, self.result.verdict[self._pairs]
        if len(names) == 1:
            return "There is only one player."
        if len(names) == 2:
            if verdicts[0] == UNDECIDED:
                return f"It is undecided whether {names[0]} and {names[1]} play differently."
            return f"{names[0]} and {names[1]} {_VERDICT_PHRASES[verdicts[0]]}."
        different, alike, undecided = (np.count_nonzero(verdicts == one) for one in _VERDICT_PHRASES)
        return (
            f"Among {counted(len(names), 'player')} and their {counted(len(verdicts), 'pair')}: "
            f"{different:,} different, {alike:,} alike and {undecided:,} undecided."
        )

    def _extremes(self) -> Iterator[str]:
        """Rank pairs only where some differ. Otherwise the order is noise."""
        result, names = self.result, self.result.players
        is_different = result.verdict == DIFFERENT
        if not is_different.any():
            return
        rows, columns = self._pairs
        nearest = np.nanargmin(self._ranking)
        furthest = np.argmax(np.where(is_different, result.separation, 0)[self._pairs])
        verdicts, pair = result.verdict[self._pairs], f"{names[rows[nearest]]} and {names[columns[nearest]]}"
        if verdicts[nearest] == DIFFERENT and (verdicts == UNDECIDED).any():
            opening = f"Of the pairs that differ, {pair} are the nearest; an undecided pair may be nearer."
        else:
            opening = f"{pair} are the nearest, and {_VERDICT_PHRASES[verdicts[nearest]]}."
        yield f"{opening} {names[rows[furthest]]} and {names[columns[furthest]]} are the furthest apart."
        to_others = np.where(np.eye(len(names), dtype=bool), np.inf, np.nan_to_num(result.separation))
        loneliest = int(to_others.min(axis=1).argmax())
        if is_different[loneliest].sum() == len(names) - 1 and loneliest not in (
            rows[nearest],
            columns[nearest],
        ):
            yield f"{names[loneliest]} is the furthest from anyone else."

    @cached_property
    def _ranking(self) -> Floats:
        """What to sort `_pairs` by."""
        result = self.result
        values = ranking_values(result.separation, result.separation_low, result.separation_high)
        return np.asarray(np.maximum(values, values.T)[self._pairs])

    def _more_play_for_half(self) -> float | None:
        needed = self.result.more_play[self._pairs]
        needed = needed[~np.isnan(needed)]
        return float(np.median(needed)) if len(needed) and np.median(needed) < MOST_TIMES_THE_PLAY else None

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        rows, columns = np.triu_indices(len(self.result.players), 1)
        return rows, columns

    def _text_of_nearest(self, nearest: dict[str, list[Neighbour]]) -> TerminalText:
        rows = [
            [name, listing(f"{one.player} ({figure(one.separation)}, {one.verdict})" for one in neighbours)]
            for name, neighbours in islice(nearest.items(), MOST_TERMINAL_ROWS)
        ]
        yield TextTable(["Player", "Nearest, with separation and verdict"], rows)
        yield TextLine(SEPARATION_UNIT)
        yield from note_lines(self.result.notes)
        if len(nearest) > MOST_TERMINAL_ROWS:
            yield from note_lines(["--json lists every player."])

    def _text_of_pairs(self) -> TerminalText:
        result = self.result
        yield from self.finding_lines()
        separations = self._ranking
        order = np.argsort(separations, kind="stable")
        half = MOST_TERMINAL_ROWS // 2
        if len(order) > MOST_TERMINAL_ROWS:
            yield TextLine(f"The {half} nearest and furthest pairs follow; --json has every pair.")
            order = order[~np.isnan(separations[order])]
        if len(order) > MOST_TERMINAL_ROWS:
            order = np.concatenate([order[:half], order[-half:]])
        if len(order):
            headings = ["Player", "Player", "Separation", result.measure.capitalize(), "Verdict"]
            rows = [self._pair_cells(*pair) for pair in np.transpose(self._pairs)[order]]
            yield TextTable(headings, rows, numeric=range(2, 4))
            yield TextLine(
                f"{SEPARATION_UNIT} {result.measure.capitalize()} is the papers' measure, noise included."
            )
        yield from note_lines(result.notes)

    def _pair_cells(self, row: int, column: int) -> list[str]:
        result = self.result
        low, high, more_play = (
            float(own[row, column])
            for own in (result.separation_low, result.separation_high, result.more_play)
        )
        pair = Separation(
            separation=result.separation[row, column],
            interval=None if np.isnan(high) else (low, high),
            verdict=result.verdict[row, column],
            more_play=None if np.isnan(more_play) else more_play,
        )
        verdict = with_more_play(pair)
        if pair.verdict == DIFFERENT and len(result.aspects) > 1:
            parts = sorted((float(own[row, column]), name) for name, own in result.aspects.items())
            (second, _), (first, aspect) = parts[-2:]
            if first - second > (result.separation[row, column] - low) / 2:  # or else the lead may be noise
                verdict += f", most in {aspect}"
        measure = result.distance if result.similarity is None else result.similarity
        assert measure is not None
        names = result.players[row], result.players[column]
        return [*names, with_interval(pair), decimal(measure[row, column]), verdict]

    def _map_caption(self) -> Iterator[str]:
        from playprint.report.distance_map import MOST_IN_TRIANGLES

        if not self._map.is_different.any():
            yield "No two players were found to differ, so their places here are chance."
            return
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
            yield "In no case is A like B and B like C while A differs from C."

    def _pairs_for_script(self) -> dict[str, Any]:
        """Each row of a matrix is one string, to keep the page small."""
        result = self.result
        verdicts = self._map.is_alike + 2 * self._map.is_different  # places in page.js's VERDICTS

        def packed(matrix: Floats) -> list[str]:
            return [" ".join(f"{value:.2g}" for value in row) for row in matrix.tolist()]

        has_details = len(result.players) <= MOST_WITH_DETAILS
        details = {"low": result.separation_low, "high": result.separation_high, "morePlay": result.more_play}
        return {
            "names": result.players,
            "order": self._map.order.tolist(),
            "values": packed(result.separation),
            "details": {name: packed(own) for name, own in details.items()} if has_details else None,
            "aspects": {name: packed(own) for name, own in result.aspects.items() if has_details},
            "verdicts": ["".join(map(str, row)) for row in verdicts.tolist()],
            "nearest": self._map.nearest.tolist(),
            "alike": self._map.is_alike.sum(axis=1).tolist(),
            "different": self._map.is_different.sum(axis=1).tolist(),
        }


def _map_quality(correlation: float) -> str:
    if correlation >= 0.85:
        return "faithful"
    if correlation >= 0.6:
        return "a fair guide"
    return "only a rough guide"
