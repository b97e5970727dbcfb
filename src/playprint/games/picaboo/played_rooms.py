"""The rooms that a recording's people played. A level that names no room, or none at all, is the default room."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from playprint.games.picaboo.rooms import ROOMS, Room, room_named
from playprint.recordings.recording import Recording


def steps_by_level(
    people: Recording, player: str, steps: int, only_room: Room | None
) -> dict[str | None, int]:
    """Share `steps` among the levels as the player did. None is the default room, where it was not named."""
    played = _steps_played(people, player)
    if only_room:
        there = {level: own for level, own in played.items() if room_named(level) is only_room}
        played = there or {only_room.name: 1}
    ends = np.cumsum(list(played.values())) * steps // sum(played.values())
    shares = np.diff(ends, prepend=0).tolist()
    return {level: share for level, share in zip(played, shares, strict=True) if share}


def without_play_in(room: Room, people: Recording, players: Iterable[str]) -> list[str]:
    return [player for player in players if room not in map(room_named, _steps_played(people, player))]


def _steps_played(people: Recording, player: str) -> dict[str | None, int]:
    episodes = people.episodes
    levels = [level if level in ROOMS else None for level in episodes.levels] or [None]
    played: Counter[str | None] = Counter()
    for episode in np.flatnonzero(episodes.player == episodes.players.index(player)):
        played[levels[episodes.level[episode]]] += int(episodes.steps[episode])
    return played
