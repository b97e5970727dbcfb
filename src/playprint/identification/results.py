"""What `identify` and `fit` report. Undefined numbers are None."""

from dataclasses import dataclass

from playprint.support.results import Result

LIKELY_STRANGER = 0.5  # a stranger_probability from which a run counts as a stranger's


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A known player. `score` is a log-likelihood up to a constant, a distance or a similarity."""

    player: str
    probability: float | None
    score: float | None


@dataclass(frozen=True, kw_only=True)
class Match:
    """Who played the `steps` steps from `start` on, counted along all the play named `unknown`.

    Attributes:
        player: The likeliest known player.
        probability: That it is `player`, given that it is a known one.
        stranger_probability: That it is none of the known players.
        candidates: The likeliest known players, best first.
    """

    unknown: str
    start: int
    steps: int
    player: str
    probability: float | None
    stranger_probability: float | None
    candidates: list[Candidate]


@dataclass(frozen=True, kw_only=True)
class Identification(Result):
    matches: list[Match]
    players: list[str]
    measure: str
    stranger_prior: float | None
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class ModelSummary(Result):
    players: list[str]
    steps: int
    states: str
    states_in_use: int
    history: int
    notes: list[str]
