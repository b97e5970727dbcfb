"""What the public functions return. Undefined numbers are NaN in matrices, and None elsewhere."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from playprint.support.arrays import Array, Floats
from playprint.support.extras import extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    def to_json(self) -> str:
        """Return what `--json` prints: one object, with null for whatever is undefined."""
        return msgspec.json.encode(self, enc_hook=_plain).decode()

    def to_frame(self) -> Any:
        """Return its main table as a pandas data frame."""
        from playprint.report.tables import rows

        return extra("pandas", "pandas").DataFrame(rows(self))

    def figure(self) -> "Figure":
        """Return its main picture. Matplotlib's `savefig` writes that as PDF, SVG or PNG."""
        from playprint.report.writing import main_figure

        return main_figure(self)

    def _repr_html_(self) -> str | None:
        from playprint.report.writing import for_notebook

        return for_notebook(self)


def _plain(value: Array | np.generic) -> Any:
    # Row by row, so that a large matrix never exists as Python numbers all at once.
    return list(np.asarray(value)) if value.ndim > 1 else value.tolist()


@dataclass(frozen=True, kw_only=True)
class ActionSummary:
    name: str
    discrete: bool
    choices: int | None
    bounds: tuple[float, float] | None


@dataclass(frozen=True, kw_only=True)
class Summary(Result):
    """What a recording holds, and how it was understood."""

    steps: int
    episodes: int
    sessions: int
    players: list[str]
    player_steps: list[int]
    player_episodes: list[int]
    levels: list[str]
    observations: dict[str, str]
    actions: list[ActionSummary]
    other_columns: list[str]
    game: str | None
    step_seconds: float | None
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class ModelSummary(Result):
    players: list[str]
    steps: int
    states: str
    states_in_use: int
    history: int
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class Neighbour:
    player: str
    value: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Result):
    """Matrices with a row and a column for each of `players`. The row is the query.

    Attributes:
        distance: The playstyle distance, if that was the measure.
        similarity: The similarity or its Bhattacharyya form, if that was the measure.
        directed: For a distance, the mean gap over the states that the column's player visits.
        overlap: The share of the two players' states in which they could be compared.
        noise: What the measure gives, on average, when their play is dealt between them at random.
        p_value: The share of such deals that come out at least as far apart.
        p_adjusted: The p-value after Benjamini and Hochberg's adjustment for all the pairs tested.
        permuted: What was dealt: "sessions", "episodes" or "blocks"; None where nothing was tested.
        nearest: For a crowd, each player's nearest others. The matrices are then empty, or None.
    """

    players: list[str]
    measure: str
    states: str
    states_in_use: int | None
    distance: Floats | None
    similarity: Floats | None
    directed: Floats | None
    overlap: Floats
    noise: Floats
    p_value: Floats
    p_adjusted: Floats
    permuted: Array
    resamples: int
    nearest: dict[str, list[Neighbour]] | None = None
    notes: list[str]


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
class Played(Result):
    """The matches that were saved."""

    files: list[str]
