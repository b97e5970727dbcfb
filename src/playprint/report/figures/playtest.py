"""A playtest's figures."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from playprint.evaluation.playtesting.results import LevelForecast, Playtest
from playprint.report.figures.canvas import (
    BLUE,
    GREY,
    LEGEND_INCHES,
    MOST_NAMED,
    ORANGE,
    SMALL_FONT,
    canvas,
    label,
    rows_canvas,
)
from playprint.support.arrays import Floats

BINS = 24


def levels_in_order(result: Playtest) -> Figure:
    measure = result.ranked_by
    groups: list[tuple[str, str, dict[str, Any]]] = [
        ("Forecast", BLUE, dict(result.levels)),
        ("Played", GREY, dict(result.known_levels)),
    ]
    entries = [
        (own[measure], name, title, colour, own)
        for title, colour, levels in groups
        for name, own in levels.items()
        if own[measure] is not None
    ][:MOST_NAMED]
    entries.sort(key=lambda entry: entry[0])
    figure, (axes,) = rows_canvas([entry[1] for entry in entries])
    handles = {}
    for row, (mean, _, title, colour, own) in enumerate(entries):
        players = [one[measure] for one in own["players"].values()]
        axes.plot(players, [row + 0.2] * len(players), ".", color=colour, markersize=3)
        if interval := own[f"{measure}_interval"]:
            axes.hlines(row, interval[0], interval[1], colour)
        (handles[title],) = axes.plot(mean, row, "o", color=colour)
    axes.set_xlabel(f"An episode's mean {measure}", size=SMALL_FONT + 1)
    figure.legend(handles.values(), handles, loc="outside upper center", ncols=2, frameon=False)
    figure.set_figheight(figure.get_figheight() + LEGEND_INCHES)
    return figure


def trouble_spots(level: LevelForecast, result: Playtest) -> Figure:
    """Draw when episodes end and stall and, where there are positions, a heat map of each."""
    positions, ranges = result.positions, result.position_ranges or ((), ())
    kinds = [
        (title, spots, colour, shades)
        for title, spots, colour, shades in [
            ("Ends", level["ends"], ORANGE, "Oranges"),
            ("Stalls", level["stalls"], BLUE, "Blues"),
        ]
        if spots
    ]
    figure, (when, *maps) = canvas(9, 2.8, 1 + len(kinds) * bool(positions))
    steps = [[spot["step"] for spot in spots] for _, spots, *_ in kinds]
    when.hist(
        steps,
        _edges(np.concatenate(steps)).tolist(),
        stacked=True,
        color=[kind[2] for kind in kinds],
        label=[kind[0] for kind in kinds],
    )
    when.set_xlabel("Step", size=SMALL_FONT + 1)
    when.legend(frameon=False, fontsize=SMALL_FONT)
    for axes, (title, spots, _, shades) in zip(maps, kinds, strict=False):
        assert positions
        places = [(spot["x"], spot["y"]) for spot in spots if spot["x"] is not None and spot["y"] is not None]
        if places:
            x, y = zip(*places, strict=True)
            edges = [_edges([*own, *known]) for own, known in zip((x, y), ranges, strict=True)]
            *_, image = axes.hist2d(x, y, edges, cmap=shades, vmin=0)
            figure.colorbar(image, ax=axes).set_label("Episodes", size=SMALL_FONT)
        axes.set_title(title, size=SMALL_FONT + 1)
        axes.set_xlabel(label(positions[0].removeprefix("obs_")), size=SMALL_FONT + 1)
        axes.set_ylabel(label(positions[1].removeprefix("obs_")), size=SMALL_FONT + 1)
    return figure


def _edges(values: ArrayLike) -> Floats:
    """Whole numbers that are few each get a bin."""
    numbers = np.asarray(values, float)
    if not (numbers % 1).any() and np.ptp(numbers) < BINS:
        return np.arange(numbers.min() - 0.5, numbers.max() + 1)
    return np.histogram_bin_edges(numbers, BINS)
