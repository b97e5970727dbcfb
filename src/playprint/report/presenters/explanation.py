from collections.abc import Iterator

from playprint.insights.results import Explanation
from playprint.report.presenters.base import Presenter, plain_fields
from playprint.report.sections import Drawing, PageContext, Row
from playprint.report.text import (
    TerminalText,
    TextLine,
    decimal,
    note_lines,
)
from playprint.support.errors import counted, listing


class ExplanationPresenter(Presenter[Explanation]):
    template = "explanation.html"
    has_section_when_supporting = False

    def findings(self) -> Iterator[str]:
        result = self.result
        others = result.against or "the others"
        if result.habits:
            verb = "sets" if len(result.habits) == 1 else "set"
            yield f"{counted(len(result.habits), 'habit')} {verb} {result.player} apart from {others}."
        else:
            yield f"No habit sets {result.player} apart from {others} by more than chance."

    def rows(self) -> list[Row]:
        return [plain_fields(habit) for habit in self.result.habits]

    def text(self) -> TerminalText:
        yield from self.finding_lines()
        for number, habit in enumerate(self.result.habits, 1):
            places = listing(f"episode {example.episode} step {example.step}" for example in habit.examples)
            yield TextLine(f"{number}. {habit.text}")
            yield TextLine(
                f"   On {habit.steps:,} and {habit.other_steps:,} steps; p = {decimal(habit.p_value)}. See {places}.",
                "dim",
            )
        yield from note_lines(self.result.notes)

    def drawings(self, context: PageContext) -> Iterator[Drawing]:
        from playprint.report.figures.insights import habit_bars

        yield Drawing("Habits", "Each pair of bars has a scale of its own.", habit_bars(self.result))

    def add_to_context(self, context: PageContext) -> None:
        if self.result.against is None:
            context.habits[self.result.player] = self.result.habits
        else:
            context.pair_explanations.append(self.result)
