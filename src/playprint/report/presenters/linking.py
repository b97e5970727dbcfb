from collections.abc import Iterator

from playprint.insights.link.results import Linking
from playprint.report.presenters.base import Presenter, plain_fields
from playprint.report.sections import Row
from playprint.report.text import MOST_TERMINAL_ROWS, TerminalText, TextLine, note_lines, shortened_table
from playprint.support.errors import counted, listing

LIKELY, WORTH_A_LOOK = 0.5, 0.1
MOST_EXPLAINED = 3


class LinkingPresenter(Presenter[Linking]):
    is_table_open = True

    def findings(self) -> Iterator[str]:
        result = self.result
        if likely := [f"{one.a} and {one.b}" for one in result.links if one.probability >= LIKELY]:
            pairs = counted(len(likely), "pair") + (" is" if len(likely) == 1 else " are")
            yield f"Of {result.names:,} names, {pairs} probably one person: {listing(likely, 3)}."
        else:
            yield f"Of {result.names:,} names, no two are probably one person."
        if shared := [one.name for one in result.shared if one.probability >= LIKELY]:
            yield f"More than one person probably played as {listing(shared, 6)}."
        yield (
            f"{result.self_recognition:.0%} of the names are recognisably themselves over time. "
            "The fewer are, the more links are missed."
        )
        yield "This is evidence, and not proof: people who learn from each other can play alike."

    def rows(self) -> list[Row]:
        return list(map(plain_fields, self.result.links))

    def text(self) -> TerminalText:
        yield from self.finding_lines()
        links = [one for one in self.result.links if one.probability >= WORTH_A_LOOK]
        if links:
            rows = [[one.a, one.b, f"{one.probability:.0%}"] for one in links]
            yield from shortened_table(["Name", "Other name", "One person"], rows, numeric=range(2, 3))
        for one in links[:MOST_EXPLAINED]:
            yield TextLine(f"{one.a} and {one.b}: {one.evidence}")
        for shared in self.result.shared[:MOST_TERMINAL_ROWS]:
            if shared.probability >= WORTH_A_LOOK:
                yield TextLine(f"{shared.name} may be shared ({shared.probability:.0%}). {shared.evidence}")
        yield from note_lines(self.result.notes)
