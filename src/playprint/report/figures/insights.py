"""Figures of habits, suspects and diversity."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from playprint.insights.results import Detection, Diversity, Explanation
from playprint.report.figures.canvas import BLUE, GREY, MOST_NAMED, ORANGE, SMALL_FONT, label, rows_canvas


def habit_bars(result: Explanation) -> Figure:
    habits = result.habits
    texts = [textwrap.fill(habit.text, 60, max_lines=3) for habit in habits]
    figure, (axes,) = rows_canvas(texts, longest=190, row_inches=0.65)
    largest = np.array([max(abs(habit.own), abs(habit.others)) for habit in habits])

    def add_bars(name: str, values: list[float], shift: float, colour: str) -> None:
        bars = axes.barh(np.arange(len(habits)) + shift, values / largest, 0.32, color=colour)
        axes.bar_label(bars, [f"{value:.3g} ({label(name)})" for value in values], padding=3, size=SMALL_FONT)

    add_bars(result.player, [habit.own for habit in habits], -0.17, BLUE)
    add_bars(result.against or "the others", [habit.others for habit in habits], 0.17, GREY)
    axes.set_xticks([])
    axes.margins(x=0.4)
    axes.spines[:].set_visible(False)
    return figure


def suspects_among_people(result: Detection) -> Figure:
    names = list(result.suspects)[:MOST_NAMED]
    figure, (left, right) = rows_canvas(names, panels=2)
    for row, name in enumerate(names):
        suspect = result.suspects[name]
        left.plot(suspect.peoples_scores, [row] * len(suspect.peoples_scores), "|", color=GREY)
        left.plot(suspect.score, row, "o", color=BLUE)
        likeness = suspect.human_likeness
        if likeness.ratio is not None and likeness.interval and likeness.random is not None:
            right.plot(likeness.interval, [row, row], "-", likeness.ratio, row, "o", color=BLUE)
            right.plot(likeness.random, row, "x", color=ORANGE)
    right.axvline(1, color=GREY)
    left.set_xlabel("Unusualness", size=SMALL_FONT + 1)
    right.set_xlabel("Distance to people, over people's own", size=SMALL_FONT + 1)
    return figure


def diversity_bars(result: Diversity) -> Figure:
    figure, (axes,) = rows_canvas([f"{result.by.capitalize()}s", "Distinct ones", "Styles, in effect"])
    values = [result.count, result.distinct, result.effective]
    axes.barh(range(3), values, color=[GREY, ORANGE, BLUE])
    axes.plot(result.interval, [2, 2], color="black")
    right_ends = [result.count, result.distinct, result.interval[1]]
    for row, (value, end) in enumerate(zip(values, right_ends, strict=True)):
        axes.annotate(f"{value:,.4g}", (end, row), (4, -3), textcoords="offset points", size=SMALL_FONT + 1)
    return figure
