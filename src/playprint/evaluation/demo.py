"""What `demo` returns."""

from dataclasses import dataclass

from playprint.comparison.results import Comparison
from playprint.evaluation.playtesting.results import Playtest
from playprint.evaluation.results import Verification
from playprint.support.results import Result


@dataclass(frozen=True, kw_only=True)
class Demo(Result):
    files: list[str]
    comparison: Comparison
    verification: Verification
    forecast: Playtest | None = None
