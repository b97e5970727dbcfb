"""What `survey` and `survey_results` return. Undefined numbers are None."""

from dataclasses import dataclass

from playprint.support.results import Result


@dataclass(frozen=True, kw_only=True)
class Recognition:
    """How often people picked their own clone.

    Attributes:
        interval: Clopper and Pearson's, at 95%.
        p_value: The exact chance of so many right answers, or more, from guessing one of four.
        p_value_without_control: The same from guessing one of three, as if everyone could rule out the control.
    """

    answers: int
    right: int
    chose_control: int
    rate: float | None
    interval: tuple[float, float]
    p_value: float | None
    p_value_without_control: float | None


@dataclass(frozen=True, kw_only=True)
class SurveyResults(Result):
    participants: int
    overall: Recognition
    by_confidence: dict[str, Recognition]
    notes: list[str]
