from typing import Unpack

import numpy as np

from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.insights.explain.habits import find_habits
from playprint.insights.results import Explanation
from playprint.recordings.stretches import only
from playprint.support.errors import PlayprintError, require_at_least, require_choice
from playprint.support.files import PathLike
from playprint.verbs.reporting import reporter

FEW_STEPS = 300


def explain(
    *play: Play,
    player: str,
    against: str | None = None,
    played: "Play | None" = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Explanation:
    """Say in which situations a player acts differently, in the words of the recording's own columns.

    Args:
        against: Another player. By default it is all the others.
        played: Clones' own play, to explain where this player's clone departs from them.
        report: An `.html` page to write, or a `.pdf` or `.svg` figure.
    """
    require_at_least("seed", seed, 0)
    reported, recording = reporter(report, force), read(play, options)
    subject, names = recording if played is None else read(played, options), np.array(recording.players)
    player, against = str(player), None if against is None else str(against)
    require_choice("player", player, subject.players)
    against = player if played is not None and against is None else against
    if against is not None:
        require_choice("against", against, recording.players)
    is_other = names != player if against is None else names == against
    if played is None and (player == against or not is_other.any()):
        raise PlayprintError(
            f"{recording.name}: there is nobody to set {player} against. Give play of another player too."
        )
    if set(subject.schema.fields).isdisjoint(action.name for action in recording.schema.actions):
        raise PlayprintError(
            f"{subject.name}: it has none of the actions of {recording.name}. Give play of one game."
        )
    own, others = only(subject, np.array(subject.players) == player), only(recording, is_other)
    (habits,) = find_habits(
        [own, others], [(0, range(1, 1 + len(others.players)), against or "the others")], seed
    )
    notes = list(dict.fromkeys([*recording.notes, *subject.notes]))
    if min(own.steps, others.steps) < FEW_STEPS:
        notes.append(f"With fewer than {FEW_STEPS} steps of one side, only a glaring habit can show.")
    if own.episodes.levels and set(own.episodes.levels).isdisjoint(others.episodes.levels):
        notes.append("They played no level in common, so what seems a habit may be the level's.")
    return reported(
        Explanation(
            player=player if played is None else f"the clone of {player}",
            against=against,
            habits=habits,
            notes=notes,
        )
    )
