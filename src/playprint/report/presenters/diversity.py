from collections.abc import Iterator

from playprint.insights.results import Diversity
from playprint.report.presenters.base import Presenter
from playprint.report.sections import Drawing, PageContext
from playprint.support.errors import counted


class DiversityPresenter(Presenter[Diversity]):
    def findings(self) -> Iterator[str]:
        result = self.result
        low, high = result.interval
        yield (
            f"The {counted(result.count, result.by)} {'holds' if result.count == 1 else 'hold'}, in effect, "
            f"{result.effective:.1f} styles (95% interval: {low:.1f} to {high:.1f})."
        )
        yield f"Taken in order, {result.distinct:,} have a similarity under {result.threshold:g} to every earlier one."

    def drawings(self, context: PageContext) -> Iterator[Drawing]:
        from playprint.report.figures.insights import diversity_bars

        yield Drawing("Diversity", "The line is the 95% interval.", diversity_bars(self.result))
