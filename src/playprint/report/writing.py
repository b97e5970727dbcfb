"""A page of results that needs nothing else, and single figures."""

import html
import io
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import jinja2
import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from playprint.comparison.results import Comparison
from playprint.evaluation.results import Demo, Scores, Verification
from playprint.identification.results import Identification
from playprint.insights.results import Clustering, Detection, Diversity, Explanation, Segmentation
from playprint.report import clone_figures, player_figures
from playprint.report.canvas import Drawing
from playprint.report.distance_map import DistanceMap
from playprint.report.findings import findings
from playprint.report.tables import rows
from playprint.support.errors import PlayprintError
from playprint.support.files import written_atomically
from playprint.support.results import Result

MOST_ROWS = 500
# Text stays text, and the same figure gives the same file.
_SAVING: Any = {"svg.fonttype": "none", "svg.hashsalt": "playprint", "pdf.fonttype": 42}
_UNDATED: dict[str, Any] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}


def write_page(path: Path, results: Sequence[Result]) -> None:
    text = page(results)
    with written_atomically(path) as file:
        file.write(text.encode())


def write_figure(path: Path, result: Result) -> None:
    figure = main_figure(result)
    with written_atomically(path) as file:
        _save(figure, file, path.suffix.lower()[1:])


def main_figure(result: Result) -> Figure:
    for drawing in _drawings(_parts([result])[0], None):
        return drawing.figure
    raise PlayprintError(f"This {type(result).__name__} has nothing to draw. Use its table or its JSON.")


def for_notebook(result: Result) -> str | None:
    """In a frame of its own, so that neither its style nor its script touches the notebook."""
    if next(findings(_parts([result])[0]), None) is None:
        return None
    style = "width:100%;height:46rem;border:0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page([result]))}"></iframe>'


def page(results: Sequence[Result]) -> str:
    """After the first result, explanations and types only fill out the others."""
    first, *others = _parts(results)
    explained = [one for one in others if isinstance(one, Explanation)]
    parts = [first, *(one for one in others if not isinstance(one, Explanation))]
    types = next((one for one in parts if isinstance(one, Clustering)), None)
    sections = [
        {
            "kind": type(one).__name__,
            "result": one,
            "findings": [] if isinstance(one, Segmentation) and one is not first else list(findings(one)),
            "drawings": []
            if one is types and one is not first
            else list(map(_inlined, _drawings(one, types))),
            "rows": [] if isinstance(one, Comparison) and one.nearest is None else rows(one),
            "pairs": _pairs(one) if isinstance(one, Comparison) and one.nearest is None else None,
        }
        for one in parts
    ]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("playprint.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["cell"] = _cell
    return templates.get_template("page.html").render(
        sections=sections,
        habits={one.player: one.habits for one in explained if one.against is None},
        pair_habits=[one for one in explained if one.against is not None],
        types=types,
        notes=list(dict.fromkeys(note for one in parts for note in getattr(one, "notes", []))),
        most_rows=MOST_ROWS,
    )


def _parts(results: Sequence[Result]) -> list[Result]:
    return [
        part
        for one in results
        for part in ([one.comparison, one.verification] if isinstance(one, Demo) else [one])
    ]


def _drawings(result: Result, types: Clustering | None) -> Iterator[Drawing]:
    match result:
        case Comparison(nearest=None):
            return player_figures.comparison(result, types)
        case Identification():
            return player_figures.identification(result)
        case Explanation():
            return player_figures.explanation(result)
        case Segmentation():
            return player_figures.segmentation(result)
        case Clustering():
            return player_figures.clustering(result)
        case Diversity():
            return player_figures.diversity(result)
        case Detection():
            return player_figures.detection(result)
        case Scores():
            return clone_figures.scores(result)
        case Verification():
            return clone_figures.verification(result)
    return iter(())


def _pairs(result: Comparison) -> dict[str, Any]:
    """What the page's script needs. A verdict is 0 for untested, 1 for within noise, and 2 for different."""
    geometry, count = DistanceMap(result), len(result.players)
    values = result.distance if result.similarity is None else result.similarity
    assert values is not None
    nearest = (geometry.apart + np.diag(np.full(count, np.inf))).argmin(axis=1)
    return {
        "names": result.players,
        "order": geometry.order.tolist(),
        "measure": result.measure,
        "values": [" ".join(f"{value:.3g}" for value in row) for row in values.tolist()],
        "verdicts": ["".join(map(str, row)) for row in (geometry.alike + 2 * geometry.differ).tolist()],
        "nearest": nearest.tolist(),
        "alike": geometry.alike.sum(axis=1).tolist(),
    }


def _inlined(drawing: Drawing) -> dict[str, str]:
    _save(drawing.figure, file := io.BytesIO(), "svg")
    text = file.getvalue().decode()
    return {"title": drawing.title, "caption": drawing.caption, "svg": Markup(text[text.index("<svg") :])}


def _save(figure: Figure, file: BinaryIO, kind: str) -> None:
    with matplotlib.rc_context(_SAVING), warnings.catch_warnings():
        if kind == "svg":
            warnings.filterwarnings(
                "ignore", "Glyph .* missing|Matplotlib currently does not support"
            )  # the viewer has fonts
        figure.savefig(file, format=kind, metadata=_UNDATED[kind])


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return " to ".join(map(_cell, value))
    if isinstance(value, bool):
        return "yes" * value
    return (
        ""
        if value is None
        else f"{value:,}"
        if isinstance(value, int)
        else f"{value:.3g}"
        if isinstance(value, float)
        else str(value)
    )
