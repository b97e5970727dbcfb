"""Figures of how players differ."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from playprint.comparison.results import Comparison
from playprint.identification.results import Identification
from playprint.insights.results import Clustering, Detection, Diversity, Explanation, Segmentation
from playprint.report.canvas import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    MOST_NAMED,
    ORANGE,
    SMALL,
    Drawing,
    canvas,
    label,
    rows_canvas,
)
from playprint.report.distance_map import MOST_IN_TRIANGLES, DistanceMap
from playprint.support.arrays import Floats

HEAT_MAP = "heat-map"
_MAP_POINTS = np.array([480, 315])  # the room that the players take


def comparison(result: Comparison, types: Clustering | None) -> Iterator[Drawing]:
    geometry = DistanceMap(result)
    yield Drawing(
        "Who plays like whom",
        "Darker pairs are more alike. A white dot marks a pair that was tested, and is within noise.",
        _heat_map(result, geometry),
    )
    if len(result.players) > 2:
        places = dict(zip(result.players, geometry.places, strict=True))
        yield Drawing("A map of the players", " ".join(_on_the_map(geometry)), _map(places, types))


def _heat_map(result: Comparison, geometry: DistanceMap) -> Figure:
    order, count = geometry.order, len(result.players)
    side = float(np.clip(2.6 + 0.22 * count, 3.6, 7.6))
    figure, (axes,) = canvas(side + 1, side)
    values = result.distance if result.similarity is None else result.similarity
    assert values is not None
    shown = np.where(np.eye(count, dtype=bool), np.nan, values)[np.ix_(order, order)]
    known = shown[~np.isnan(shown)]
    low, high = (
        np.quantile(known, [0, 0.99])
        if len(known) > 2 and np.ptp(known)
        else (0, 2 * known.max(initial=0) or 1)
    )
    image = axes.imshow(
        shown,
        "cividis" if result.similarity is None else "cividis_r",
        vmin=low,
        vmax=high,
        interpolation="none",
    )
    bar = figure.colorbar(image, shrink=0.6, label=result.measure.capitalize())
    bar.ax.tick_params(labelsize=SMALL)
    rows, columns = np.nonzero(geometry.alike[np.ix_(order, order)])
    axes.scatter(
        columns,
        rows,
        np.clip((150 / count) ** 2, 0.6, 50),
        "white",
        edgecolors="black",
        linewidths=0.4 * (count <= MOST_NAMED),
    )
    names = [label(result.players[one], 18) for one in order] * (count <= MOST_NAMED)
    size = SMALL + 1 if count <= 40 else SMALL - 2
    axes.set_xticks(
        range(len(names)),
        names,
        rotation=90 if count > 12 else 40,
        ha="center" if count > 12 else "right",
        size=size,
    )
    axes.set_yticks(range(len(names)), names, size=size)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.patch.set(gid=HEAT_MAP, facecolor="#eef0f2")
    return figure


def _on_the_map(geometry: DistanceMap) -> Iterator[str]:
    if (faithfulness := geometry.faithfulness()) is not None:
        verdict = (
            "faithful"
            if faithfulness >= 0.85
            else "a fair guide"
            if faithfulness >= 0.6
            else "only a rough guide"
        )
        yield f"The map is {verdict}: its distances have a rank correlation of {faithfulness:.2f} with the true ones."
    failed, triangles = geometry.failed_triangles()
    among = f" among {MOST_IN_TRIANGLES} of the players" * (len(geometry.apart) > MOST_IN_TRIANGLES)
    yield f"The triangle inequality fails in {failed:,} of {triangles:,} triangles{among}."
    broken, chains, example = geometry.chains()
    if broken:
        yield (
            f"In {broken:,} of {chains:,} cases where A is like B and B is like C, A differs from C: "
            f"for example {', '.join(example)}."
        )
    else:
        yield "In no tested case is A like B and B like C while A differs from C."


def clustering(result: Clustering) -> Iterator[Drawing]:
    yield Drawing(
        "Types of player",
        "The two widest directions of style. Each type has a colour and a shape.",
        _map(result.places, result),
    )


def _map(places: Mapping[str, Floats | tuple[float, float]], types: Clustering | None) -> Figure:
    figure, (axes,) = canvas(9, 5.4)
    groups = {one.name: one.players for one in types.types} if types and types.types else {"": list(places)}
    for number, (name, members) in enumerate(groups.items()):
        spots = np.array([places[one] for one in members])
        marker = MARKERS[(number + number // len(COLOURS)) % len(MARKERS)]
        axes.scatter(
            spots[:, 0],
            spots[:, 1],
            60 if len(places) <= MOST_NAMED else 18,
            COLOURS[number % len(COLOURS)],
            marker=marker,
            label=name,
            edgecolors="white",
            linewidths=0.5,
        )
    named = (
        list(places) if len(places) <= MOST_NAMED else [one.typical for one in (types.types if types else [])]
    )
    points_per_unit = 1 / (np.ptp(np.array(list(places.values())), axis=0) / _MAP_POINTS + 1e-12).max()
    taken: list[Floats] = []
    for name in sorted(named, key=lambda name: -places[name][1]):
        # A name moves down until none is in its way.
        x, y = places[name]
        spot, drop = np.array([x, y]) * points_per_unit, 0
        while drop < 30 and any((np.abs(spot - [0, drop] - other) < [55, 9]).all() for other in taken):
            drop += 3
        taken.append(spot - [0, drop])
        axes.annotate(label(name, 16), (x, y), (6, -3 - drop), textcoords="offset points", size=SMALL)
    if len(groups) > 1:
        figure.legend(loc="outside right upper", frameon=False, fontsize=SMALL + 1)
    axes.set(xticks=[], yticks=[])
    axes.set_aspect("equal", "datalim")
    axes.margins(0.1)
    axes.spines[:].set_visible(False)
    return figure


def explanation(result: Explanation) -> Iterator[Drawing]:
    habits = result.habits
    figure, (axes,) = rows_canvas(
        [textwrap.fill(habit.text, 60, max_lines=3) for habit in habits], longest=190, pitch=0.65
    )
    largest = np.array([max(abs(habit.own), abs(habit.others)) for habit in habits])
    for shift, name, colour, values in (
        (-0.17, result.player, BLUE, [habit.own for habit in habits]),
        (0.17, result.against or "the others", GREY, [habit.others for habit in habits]),
    ):
        bars = axes.barh(np.arange(len(habits)) + shift, values / largest, 0.32, color=colour)
        axes.bar_label(bars, [f"{value:.3g} ({label(name)})" for value in values], padding=3, size=SMALL)
    axes.set_xticks([])
    axes.margins(x=0.4)
    axes.spines[:].set_visible(False)
    yield Drawing("Habits", "Each pair of bars has a scale of its own.", figure)


def segmentation(result: Segmentation) -> Iterator[Drawing]:
    lanes: dict[str, list[tuple[int, str]]] = {}
    for one in result.segments:
        lanes.setdefault(one.player, []).append((one.end - one.start, one.style))
    by_mix = dict(sorted(lanes.items(), key=lambda item: len(result.mix[item[0]]) == 1))
    yield Drawing(
        "Timelines",
        "Each player's episodes, end to end, coloured by style." + _first_only(lanes),
        _timelines(by_mix),
    )


def identification(result: Identification) -> Iterator[Drawing]:
    lanes: dict[str, list[tuple[int, str]]] = {}
    for match in result.matches:
        lanes.setdefault(match.unknown, []).append((match.steps, match.player))
    yield Drawing(
        "Who played",
        "The likeliest known player along each recording." + _first_only(lanes),
        _timelines(lanes),
    )


def _timelines(lanes: Mapping[str, Sequence[tuple[int, str]]]) -> Figure:
    names = list(lanes)[:MOST_NAMED]
    figure, (axes,) = rows_canvas(names)
    totals: Counter[str] = Counter()
    for steps, style in (stretch for name in names for stretch in lanes[name]):
        totals[style] += steps
    colours = dict(zip(sorted(style for style, _ in totals.most_common(len(COLOURS))), COLOURS, strict=False))
    longest = max(sum(steps for steps, _ in lanes[name]) for name in names)
    for row, name in enumerate(names):
        lengths, styles = (np.array(column) for column in zip(*lanes[name], strict=True))
        opens = np.append(True, styles[1:] != styles[:-1])
        starts = (np.cumsum(lengths) - lengths)[opens]
        spans = list(zip(starts, np.diff(starts, append=lengths.sum()), strict=True))
        axes.broken_barh(
            spans,
            (row - 0.38, 0.76),
            facecolors=[colours.get(one, GREY) for one in styles[opens]],
            edgecolor="white",
            linewidth=0.4,
        )
        for (start, length), style in zip(spans, styles[opens], strict=True):
            if len(totals) > len(COLOURS) and length > longest / 10:
                ink = "white" if colours.get(style) in (BLUE, COLOURS[-1]) else "black"
                axes.text(
                    start + length / 2, row, label(style, 12), ha="center", va="center", size=SMALL, color=ink
                )
    keys = colours | ({"others": GREY} if len(totals) > len(colours) else {})
    figure.legend(
        [Patch(color=one) for one in keys.values()],
        [f" {label(name, 14)}" for name in keys],
        loc="outside upper center",
        ncols=5,
        frameon=False,
        fontsize=SMALL + 1,
    )
    figure.set_figheight(figure.get_figheight() + 0.4)
    axes.set_xlim(0, longest)
    axes.set_xlabel("Steps", size=SMALL + 1)
    return figure


def detection(result: Detection) -> Iterator[Drawing]:
    suspects = dict(list(result.suspects.items())[:MOST_NAMED])
    figure, (scores, likeness) = rows_canvas(list(suspects), 2)
    for row, one in enumerate(suspects.values()):
        scores.plot(one.peoples_scores, [row] * len(one.peoples_scores), "|", color=GREY)
        scores.plot(one.score, row, "o", color=BLUE)
        own = one.human_likeness
        if own.ratio is not None and own.interval and own.random is not None:
            likeness.plot(own.interval, [row, row], "-", own.ratio, row, "o", color=BLUE)
            likeness.plot(own.random, row, "x", color=ORANGE)
    likeness.axvline(1, color=GREY)
    scores.set_xlabel("Unusualness", size=SMALL + 1)
    likeness.set_xlabel("Distance to people, over people's own", size=SMALL + 1)
    caption = (
        "Left: each suspect's dot among people's ticks. Right: human-likeness with its 95% interval, "
        "and a cross for random play."
    )
    yield Drawing("How unusual", caption + _first_only(result.suspects), figure)


def diversity(result: Diversity) -> Iterator[Drawing]:
    figure, (axes,) = rows_canvas([f"{result.by.capitalize()}s", "Distinct ones", "Styles, in effect"])
    values = result.count, result.distinct, result.effective
    axes.barh(range(3), values, color=[GREY, ORANGE, BLUE])
    axes.plot(result.interval, [2, 2], color="black")
    for row, value in enumerate(values):
        axes.annotate(
            f"{value:,.4g}",
            (result.interval[1] if row == 2 else value, row),
            (4, -3),
            textcoords="offset points",
            size=SMALL + 1,
        )
    yield Drawing("Diversity", "The line is the 95% interval.", figure)


def _first_only(rows: Mapping[str, object]) -> str:
    return f" These are {MOST_NAMED} of the {len(rows):,}." * (len(rows) > MOST_NAMED)
