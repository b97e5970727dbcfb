"""Reading several players as one, such as the types that `cluster` finds."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from playprint.formats.text import read_text
from playprint.recordings.recording import Recording
from playprint.recordings.stretches import renamed
from playprint.support.errors import PlayprintError, listing

_REMEDY = 'Give what `playprint cluster --out` wrote, or JSON like {"ann": "careful", "bob": "bold"}.'


def grouped(recording: Recording, groups: Any, may_lack_them: bool) -> Recording:
    """A player who is in no group stays as they are."""
    group_of, episodes = _mapping(groups), recording.episodes
    loose = [name for name in episodes.players if name not in group_of and name not in group_of.values()]
    if len(loose) == len(episodes.players):
        if may_lack_them:
            return recording
        raise PlayprintError(
            f"{recording.name}: --groups names none of its players ({listing(loose)}). {_REMEDY}"
        )
    players = [episodes.players[player] for player in episodes.player]
    names, sessions = (
        [f"{player}/{name}" for player, name in zip(players, own, strict=True)]
        for own in (episodes.names, episodes.session_names or episodes.names)
    )
    joined = renamed(
        recording, [group_of.get(name, name) for name in players], names, episodes.session_names and sessions
    )
    if not loose:
        return joined
    return replace(joined, notes=(*joined.notes, f"In no group, and so left alone: {listing(loose)}."))


def _mapping(groups: Any) -> dict[str, str]:
    try:
        given = (
            msgspec.json.decode(read_text(Path(groups))) if isinstance(groups, str | os.PathLike) else groups
        )
        if isinstance(given, Mapping) and isinstance(given.get("groups"), Mapping):
            given = given["groups"]
        pairs = getattr(given, "groups", given).items()
        return {str(player): str(msgspec.convert(group, str | int)) for player, group in pairs}
    except (OSError, msgspec.MsgspecError, AttributeError) as error:
        raise PlayprintError(f"--groups {str(groups)[:200]} cannot be read ({error}). {_REMEDY}") from error
