"""Players as points in a plane, with a colour and a shape for each type."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from playprint.insights.results import PlayerType
from playprint.report.figures.canvas import COLOURS, MOST_NAMED, SMALL_FONT, canvas, label
from playprint.support.arrays import Floats

Coordinates = Mapping[str, Floats | tuple[float, float]]

MARKERS = "os^Dv<>p"
# In typographic points: the width and height that all the players span, and those of one label.
_MAP_SIZE = np.array([480, 315])
_LABEL_SIZE = np.array([55, 9])
_LONGEST_DROP = 30


def player_map(coordinates: Coordinates, types: Sequence[PlayerType]) -> Figure:
    """Among many players, only each type's typical one is named."""
    figure, (axes,) = canvas(9, 5.4)
    are_all_named = len(coordinates) <= MOST_NAMED
    groups = {kind.name: kind.players for kind in types}
    typed = {name for kind in types for name in kind.players}
    if rest := [name for name in coordinates if name not in typed]:
        groups["no type"] = rest
    for number, (name, members) in enumerate(groups.items()):
        points = np.array([coordinates[player] for player in members])
        axes.scatter(
            points[:, 0],
            points[:, 1],
            60 if are_all_named else 18,
            COLOURS[number % len(COLOURS)],
            marker=MARKERS[(number + number // len(COLOURS)) % len(MARKERS)],
            label=name,
            edgecolors="white",
            linewidths=0.5,
        )
    _name_points(axes, coordinates, list(coordinates) if are_all_named else [kind.typical for kind in types])
    if len(groups) > 1:
        figure.legend(loc="outside right upper", frameon=False, fontsize=SMALL_FONT + 1)
    axes.set(xticks=[], yticks=[])
    axes.set_aspect("equal", "datalim")
    axes.margins(0.1)
    axes.spines[:].set_visible(False)
    return figure


def _name_points(axes: Axes, coordinates: Coordinates, names: list[str]) -> None:
    """Label from the top down, moving each label down until no earlier one is in its way."""
    spans = np.ptp(np.array(list(coordinates.values())), axis=0)
    points_per_unit = 1 / (spans / _MAP_SIZE + 1e-12).max()
    taken: list[Floats] = []

    def is_taken(position: Floats) -> bool:
        return any((np.abs(position - other) < _LABEL_SIZE).all() for other in taken)

    for name in sorted(names, key=lambda name: -coordinates[name][1]):
        x, y = coordinates[name]
        position = np.array([x, y]) * points_per_unit
        drop = 0
        while drop < _LONGEST_DROP and is_taken(position - [0, drop]):
            drop += 3
        taken.append(position - [0, drop])
        axes.annotate(label(name, 16), (x, y), (6, -3 - drop), textcoords="offset points", size=SMALL_FONT)
