from collections import Counter
from collections.abc import Iterator

from playprint.identification.results import LIKELY_STRANGER, Identification
from playprint.report.presenters.base import Presenter, plain_fields
from playprint.report.sections import Drawing, PageContext, Row
from playprint.report.text import (
    TerminalText,
    TextLine,
    TextTable,
    decimal,
    note_lines,
    percent,
)
from playprint.support.errors import counted, listing

CONFIDENT_MATCH = 0.9


class IdentificationPresenter(Presenter[Identification]):
    is_table_open = True

    def findings(self) -> Iterator[str]:
        matches = self.result.matches
        if len(matches) == 1:
            yield f"{matches[0].unknown} plays most like {matches[0].player}."
        else:
            named = [name for name, _ in Counter(match.player for match in matches).most_common()]
            yield (
                f"The {len(matches):,} runs were matched to {counted(len(named), 'known player')}: "
                f"{listing(named, 6)}."
            )
        if self._has_probabilities:
            confident = sum((match.probability or 0) >= CONFIDENT_MATCH for match in matches)
            strangers = sum((match.stranger_probability or 0) >= LIKELY_STRANGER for match in matches)
            yield (
                f"Matches with a probability of {CONFIDENT_MATCH:.0%} or more: {confident:,}. "
                f"Runs more likely by a stranger: {strangers:,}."
            )

    def rows(self) -> list[Row]:
        return [plain_fields(match) for match in self.result.matches]

    def text(self) -> TerminalText:
        result = self.result
        is_windowed = any(match.start for match in result.matches)
        rows = []
        for match in result.matches:
            best, *others = match.candidates
            if self._has_probabilities:
                numbers = [percent(match.probability), percent(match.stranger_probability)]
            else:
                numbers = [decimal(best.score)]
            steps = f"{match.start}-{match.start + match.steps}" if is_windowed else f"{match.steps:,}"
            runner_up = others[0].player if others else ""
            rows.append([match.unknown, match.player, *numbers, steps, runner_up])
        measures = ["Probability", "Stranger"] if self._has_probabilities else [result.measure.capitalize()]
        headings = ["Unknown", "Best match", *measures, "Steps", "Runner-up"]
        yield TextTable(headings, rows, numeric=range(2, len(headings) - 1))
        if self._has_probabilities:
            yield TextLine("Probability: that it is the best match, if it is a known player at all.")
            yield TextLine(
                f"Stranger: that it is none of them, starting from a chance of {result.stranger_prior:.0%}."
            )
        yield from note_lines(result.notes)

    def drawings(self, context: PageContext) -> Iterator[Drawing]:
        from playprint.report.figures.canvas import caption_of_rows
        from playprint.report.figures.timelines import StyleSpan, timelines

        spans: dict[str, list[StyleSpan]] = {}
        for match in self.result.matches:
            spans.setdefault(match.unknown, []).append(StyleSpan(match.steps, match.player))
        caption = caption_of_rows("The likeliest known player along each recording.", spans)
        yield Drawing("Who played", caption, timelines(spans))

    @property
    def _has_probabilities(self) -> bool:
        return self.result.stranger_prior is not None
