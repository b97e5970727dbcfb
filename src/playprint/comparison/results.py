"""What `compare` returns. Undefined numbers are NaN in matrices, and None elsewhere."""

from dataclasses import dataclass

from playprint.support.arrays import Array, Floats
from playprint.support.results import Result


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
        noise: What the measure gives, on average, when their play is permuted between them.
        p_value: The share of such permutations that come out at least as far apart.
        p_adjusted: The p-value after Benjamini and Hochberg's adjustment for all the pairs tested.
        permuted: What was permuted: "sessions", "episodes" or "blocks"; None where nothing was tested.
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
