from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from playprint.evaluation.playtesting.results import MEASURES, Measure, Playtest
from playprint.report.presenters.base import Presenter
from playprint.report.sections import Drawing, PageContext, Row
from playprint.report.text import TerminalText, TextLine, note_lines, shortened_table
from playprint.support.errors import listing

MOST_PLAYERS_SHOWN = 3  # at each end
MOST_LEVELS_DRAWN = 12
NOTABLE_SHARE = 0.05  # of the episodes


class PlaytestPresenter(Presenter[Playtest]):
    def findings(self) -> Iterator[str]:
        result, measure = self.result, self.result.ranked_by
        ranking = [name for name in result.ranking if not result.levels[name]["is_lost"]]
        if result.changes:
            yield self._on_changes()
        if lost := [name for name in result.ranking if name not in ranking]:
            yield f"On {listing(lost)} the clones earned next to nothing. People should try it."
        if len(ranking) == 1 and not result.changes:
            own = result.levels[ranking[0]]
            yield f"On {ranking[0]}, the forecast {measure} is {_with_interval(own, measure)}."
        if len(ranking) > 1:
            hardest, easiest = ranking[0], ranking[-1]
            low, high = (_with_interval(result.levels[name], measure) for name in (hardest, easiest))
            yield f"By forecast {measure}, the hardest is {hardest}, at {low}. The easiest is {easiest}, at {high}."
        if known := [value for own in result.known_levels.values() if (value := own[measure]) is not None]:
            ends = dict.fromkeys(_figure(value, measure) for value in (min(known), max(known)))
            yield f"On the levels that were played, the {measure} was {' to '.join(ends)}."
        if check := result.checks.get(measure):
            error, baseline = (_figure(value, measure) for value in (check.error, check.baseline_error))
            verdict = "better than" if check.beats_baseline else "no better than"
            yield (
                f"Checked on {check.levels:,} known levels, the forecast was off by {error} on average. "
                f"That is {verdict} taking the other levels' mean, which was off by {baseline}."
            )
        else:
            yield "This forecast could not be checked on a known level."

    def rows(self) -> list[Row]:
        groups: dict[str, Mapping[str, Any]] = {
            "forecast": self.result.levels,
            "people": self.result.known_levels,
        }
        return [
            {"level": level, "source": source, "player": player} | _cells(outcome)
            for source, levels in groups.items()
            for level, own in levels.items()
            for player, outcome in {"(all)": own, **own["players"]}.items()
        ]

    def text(self) -> TerminalText:
        result, measures = self.result, self._measures
        yield from self.finding_lines()
        headings, numeric = [measure.capitalize() for measure in measures], range(1, 1 + len(measures))
        rows = [
            [name, *(_with_interval(result.levels[name], one) for one in measures), self._trouble(name)]
            for name in result.ranking
        ]
        yield from shortened_table(["Forecast", *headings, "Trouble"], rows, numeric)
        rows = [
            [name, *(_with_interval(own, one) for one in measures)]
            for name, own in result.known_levels.items()
        ]
        yield from shortened_table(["Played", *headings], rows, numeric)
        yield TextLine("Each is an episode's mean, with its 95% interval.")
        players, measure = result.levels[result.ranking[0]]["players"], result.ranked_by
        if len(players) > 1:
            ranked = sorted(players, key=lambda name: players[name][measure] or 0)
            shown = dict.fromkeys([*ranked[:MOST_PLAYERS_SHOWN], *ranked[-MOST_PLAYERS_SHOWN:]])
            figures = ", ".join(f"{name} {_figure(players[name][measure], measure)}" for name in shown)
            yield TextLine(
                f"On {result.ranking[0]}, from the worst to the best: {figures}. --json has everyone."
            )
        yield from note_lines(result.notes)

    def drawings(self, context: PageContext) -> Iterator[Drawing]:
        from playprint.report.figures.playtest import levels_in_order, trouble_spots

        result = self.result
        yield Drawing(
            "How hard each level is",
            "Lines are 95% intervals. Small dots are players.",
            levels_in_order(result),
        )
        troubled = (
            name for name in result.ranking if result.levels[name]["ends"] or result.levels[name]["stalls"]
        )
        for name in islice(troubled, MOST_LEVELS_DRAWN):
            caption = (
                f"{self._trouble(name).capitalize() or 'Hardly any'}. These are the clones' own episodes."
            )
            yield Drawing(f"Trouble on {name}", caption, trouble_spots(result.levels[name], result))

    @property
    def _measures(self) -> list[Measure]:
        first = next(iter(self.result.levels.values()))
        return [measure for measure in MEASURES if first[measure] is not None]

    def _trouble(self, name: str) -> str:
        own = self.result.levels[name]
        kinds = (
            (
                "are ended by the game" if own["success"] is None else "end with no success",
                own["ended_share"],
                own["ends"],
            ),
            ("stall", own["stalled_share"], own["stalls"]),
        )
        troubles = [
            f"{share:.0%} {kind}, typically at step {np.median([spot['step'] for spot in spots]):.0f}"
            for kind, share, spots in kinds
            if share >= NOTABLE_SHARE
        ]
        return "; ".join(["the clones were lost", *troubles] if own["is_lost"] else troubles)

    def _on_changes(self) -> str:
        measure = self.result.ranked_by
        changes = [own[measure] for own in self.result.changes.values()]
        lower, higher = (
            sum(one.interval[1] < 0 for one in changes),
            sum(one.interval[0] > 0 for one in changes),
        )
        mean = float(np.mean([one.difference for one in changes]))
        return (
            f"In the changed build, {measure} moves by {'+' * (mean > 0)}{_figure(mean, measure)} on average. "
            f"Of {len(changes):,} levels, it falls on {lower:,} and rises on {higher:,}, beyond the clones' luck."
        )


def _cells(outcome: Mapping[str, Any]) -> Row:
    return {key: outcome[key] for measure in MEASURES for key in (measure, f"{measure}_interval")}


def _figure(value: float | None, measure: Measure) -> str:
    if value is None:
        return "-"
    if measure == "success":
        return f"{value:z.0%}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.3g}" if abs(value) >= 1 else f"{value:z.2f}"


def _with_interval(outcome: Mapping[str, Any], measure: Measure) -> str:
    mean, interval = _figure(outcome[measure], measure), outcome[f"{measure}_interval"]
    return (
        f"{mean} ({_figure(interval[0], measure)} to {_figure(interval[1], measure)})" if interval else mean
    )
