"""A recording with nothing in it that names a person. Their play itself may still give them away."""

import hmac
import secrets
from dataclasses import replace

import numpy as np
import pyarrow as pa

from playprint.recordings.recording import Recording
from playprint.recordings.stretches import renamed
from playprint.support.errors import listing

_HARMLESS = ("step", "reward", "terminated", "truncated", "success")


def pseudonymised(recording: Recording, key: str | None) -> Recording:
    """The same `key` gives the same pseudonyms. Without one, they can never be made again."""
    secret = key.encode() if key else secrets.token_bytes(32)
    episodes = recording.episodes
    aliases = ["p" + hmac.digest(secret, name.encode(), "sha256").hex()[:12] for name in episodes.players]
    # Numbers start over for each player, or they would give away the order of the real names.
    first = np.searchsorted(episodes.player, episodes.player)
    anonymous = renamed(
        recording,
        [aliases[player] for player in episodes.player],
        list(map(str, np.arange(len(episodes)) - first + 1)),
        episodes.session_names and list(map(str, episodes.session - episodes.session[first] + 1)),
    )
    dropped = [
        name
        for name in recording.columns.names
        if not name.startswith(("obs_", "act_", "mask_")) and name not in _HARMLESS
    ]
    notes = recording.notes
    if dropped:
        notes += (f"Left out, as they could identify someone: {listing(dropped)}.",)
    columns = pa.schema(column for column in recording.columns if column.name not in dropped)
    return replace(anonymous, columns=columns, notes=notes)
