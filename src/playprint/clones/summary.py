"""What a set of clones holds."""

from dataclasses import dataclass

from playprint.clones.collection import Clones
from playprint.clones.practice_results import PracticeResult
from playprint.support.results import Result


@dataclass(frozen=True, kw_only=True)
class ClonesSummary(Result):
    players: list[str]
    method: str
    observations: list[str]
    actions: list[str]
    practice: dict[str, PracticeResult]
    notes: list[str]


def summarise_clones(clones: Clones) -> ClonesSummary:
    return ClonesSummary(
        players=list(clones.players),
        method=clones.method,
        observations=[field.name for field in clones.pipeline.observations],
        actions=[action.name for action in clones.schema.actions],
        practice=clones.practice,
        notes=list(clones.notes),
    )
