"""Sections as one HTML page that needs no other file."""

from collections.abc import Sequence

import jinja2
from markupsafe import Markup

from playprint.report.figures.saving import svg_element
from playprint.report.sections import PageContext, PageSection

MOST_PAGE_ROWS = 500


def render_page(sections: Sequence[PageSection], context: PageContext) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("playprint.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["cell"] = _cell_text
    templates.filters["svg"] = lambda figure: Markup(svg_element(figure))
    notes = dict.fromkeys(note for section in sections for note in section.notes)
    return templates.get_template("page.html").render(
        sections=sections, context=context, notes=list(notes), most_rows=MOST_PAGE_ROWS
    )


def _cell_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else ""
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.3g}"
        case tuple():
            return " to ".join(map(_cell_text, value))
    return str(value)
