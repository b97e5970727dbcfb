"""One match between players, and its rows in a recording.

Every row carries the line-up and all four seats' actions. So any one player's rows can replay the match.

A match in the default room is stored under the first version of the rules, which every release can replay. One in
any other room has version 2, and its room in `level`, so a release that knows no rooms refuses it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from playprint.games.picaboo import observations, rules
from playprint.games.picaboo.rooms import DEFAULT_ROOM, ROOMS, Room, room_named
from playprint.games.picaboo.rules import SEATS
from playprint.games.seeds import derived_seed
from playprint.protocols.picaboo import ACTIONS, CHOICES, GAME
from playprint.recordings.player import Player
from playprint.recordings.schema import Schema
from playprint.recordings.tables import as_table
from playprint.storage.versions import require_known_version
from playprint.support.arrays import Ints
from playprint.support.errors import PlayprintError, listing

SCHEMA = Schema((), ACTIONS, GAME, 1 / rules.TICKS_PER_SECOND)
REPLAY_COLUMNS = ("rules", "line_up", "match_seconds", "seat", "all_actions")
_ALL_CHOICES = tuple(CHOICES.values()) * SEATS


class PicabooMatch:
    """The players are shown the fair observations, and those of the kinds in `shown`.

    Without a `level` it is in the default room, and its rows have no such column.
    """

    def __init__(
        self,
        name: str,
        players: Sequence[Player],
        seed: int,
        seconds: int = rules.USUAL_SECONDS,
        shown: Sequence[str] = (),
        level: str | None = None,
    ) -> None:
        self.level, self.room = level, room_named(level)
        self.shown = {"fair", *shown}
        self.name, self.players, self.seconds = name, players, seconds
        self.line_up = derived_seed(seed, "line-up") % len(rules.LINE_UPS)
        self.states = [rules.start([self.line_up], seconds, self.room)[0]]
        self.actions: list[Ints] = []
        for seat, player in enumerate(players):
            player.reset(derived_seed(seed, seat))

    @property
    def is_over(self) -> bool:
        return bool(rules.is_over(self.states[-1]))

    def tick(self) -> None:
        state = self.states[-1][None]
        views: list[dict[str, np.ndarray]] = [{} for _ in self.players]
        for kind in self.shown:
            for view, seen in zip(
                views, observations.observe(state, kind, self.room).swapaxes(0, 1), strict=True
            ):
                view |= observations.as_columns(seen, kind)
        chosen = [player.act(view) for player, view in zip(self.players, views, strict=True)]
        self.actions.append(np.array([[one[name][0] for name in CHOICES] for one in chosen], dtype=np.int64))
        self.states.append(rules.step(state, self.actions[-1][None], self.room)[0])

    def rows(self, seat: int, player: str, kinds: Sequence[str], start: int, end: int) -> pa.Table:
        states, actions = np.array(self.states[start : end + 1]), np.array(self.actions[start:end])
        is_won = rules.photo_counts(states[1:]).max(axis=1) == SEATS - 1
        columns = {
            "step": np.arange(start, end),
            **seen_from(seat, states[:-1], kinds, self.room),
            **dict(zip(CHOICES, actions[:, seat].T, strict=True)),
            "reward": np.diff(rules.photo_counts(states)[:, seat]),
            "terminated": is_won,
            "truncated": rules.is_over(states[1:]) & ~is_won,
            "all_actions": np.ravel_multi_index(actions.reshape(len(actions), -1).T, _ALL_CHOICES),
        }
        setting = {
            "rules": rules.ONE_ROOM_VERSION if self.room is DEFAULT_ROOM else rules.VERSION,
            "line_up": self.line_up,
            "match_seconds": self.seconds,
            "seat": seat,
        }
        level = {} if self.level is None else {"level": self.level}
        return as_table([columns], player=player, episode=self.name, **level, **setting)


def seen_from(seat: int, states: Ints, kinds: Sequence[str], room: Room) -> dict[str, np.ndarray]:
    return {
        name: values
        for kind in kinds
        for name, values in observations.as_columns(
            observations.observe(states, kind, room)[:, seat], kind
        ).items()
    }


def stored_room(version: int, level: str | None, name: str) -> Room:
    """Under the first version of the rules, `level` is only a label that someone added."""
    require_known_version(name, "Pic-a-boo match", version, rules.VERSION)
    if version <= rules.ONE_ROOM_VERSION:
        return DEFAULT_ROOM
    if not level:
        raise PlayprintError(
            f"{name} cannot be replayed, as no `level` names its room. Use the file as it was saved."
        )
    if level not in ROOMS:
        raise PlayprintError(
            f"{name} was played in {level!r}, and this Playprint has only {listing(ROOMS)}. "
            "Use the file as it was saved, or upgrade Playprint."
        )
    return ROOMS[level]


def replay(rows: Mapping[str, Ints], room: Room, name: str) -> Ints:
    """Return the states before each of one player's rows of a match, and the state after the last."""
    packed, line_up = rows["all_actions"], rows["line_up"][0]
    is_whole = np.array_equal(rows["step"], np.arange(len(packed))) and 0 <= rows["seat"][0] < SEATS
    if not (
        is_whole
        and 0 <= line_up < len(rules.LINE_UPS)
        and ((packed >= 0) & (packed < np.prod(_ALL_CHOICES))).all()
    ):
        raise PlayprintError(
            f"{name} cannot be replayed, as steps are missing or altered. Use the file as it was saved."
        )
    states = [rules.start([int(line_up)], int(rows["match_seconds"][0]), room)]
    for actions in np.column_stack(np.unravel_index(packed.astype(np.int64), _ALL_CHOICES)):
        states.append(rules.step(states[-1], actions.reshape(1, SEATS, -1), room))
    return np.concatenate(states)
