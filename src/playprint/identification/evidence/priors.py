"""The priors under which a view's counts become evidence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """A model stores these with each view, so that other defaults change new models only.

    Attributes:
        concentration: The Dirichlet prior's pseudo-counts in each state, shared out as the population's codes are.
        most_own_count: What a player's own counts in one state are worth at most, since people vary from day to day.
        tilt_pseudo_count: Shrinks towards 1 the factor by which a player favours a code in all states.
        day_to_day: The share of the variance of trends between players that also lies between one player's sessions.
        degrees_of_freedom: Of the Student's t distribution that trends follow.
    """

    concentration: float = 3.0
    most_own_count: float = 40.0
    tilt_pseudo_count: float = 5.0
    day_to_day: float = 0.02
    degrees_of_freedom: float = 6.0
