from itertools import islice

from playprint.clones.practice_results import PracticeResult
from playprint.clones.summary import ClonesSummary
from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    MOST_TERMINAL_ROWS,
    TerminalText,
    TextLine,
    TextTable,
    decimal,
    note_lines,
)
from playprint.support.errors import counted, listing


class ClonesSummaryPresenter(Presenter[ClonesSummary]):
    def text(self) -> TerminalText:
        result = self.result
        clones = counted(len(result.players), "clone")
        yield TextLine(f"{clones} by the {result.method} method: {listing(result.players)}.", "bold")
        observations = counted(len(result.observations), "observation")
        yield TextLine(f"They see {observations}, and choose {listing(result.actions)}.")
        if result.practice:
            yield _practice_table(result.practice)
        yield TextLine(
            "Check them with `playprint score` on recorded play, and `playprint verify` in the game."
        )
        yield from note_lines(result.notes)


def _skill_range(result: PracticeResult) -> str:
    return "{:.2f} to {:.2f}".format(*result.skill_range) if result.skill_range else "-"


def _practice_table(practice: dict[str, PracticeResult]) -> TextTable:
    shown = dict(islice(practice.items(), MOST_TERMINAL_ROWS))
    if all(one.target is not None for one in shown.values()):
        headings = ["Return before practice", "After", "The player's"]
        figures: list[tuple[float | None, ...]] = [
            (one.return_before, one.return_after, one.target) for one in shown.values()
        ]
    else:
        headings = ["Unlikeness before practice", "After"]
        figures = [(one.unlikeness_before, one.unlikeness_after) for one in shown.values()]
    rows = [
        [name, *map(decimal, own), "yes" if one.is_kept else "no", _skill_range(one)]
        for (name, one), own in zip(shown.items(), figures, strict=True)
    ]
    return TextTable(
        ["Clone of", *headings, "Kept", "Dial for skill"], rows, numeric=range(1, 1 + len(headings))
    )
