"""Steps of Gymnasium's kind, noted down in memory as they happen."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from playprint.games.game import STEPS_PER_TABLE
from playprint.protocols import spaces
from playprint.protocols.spaces import Space
from playprint.recordings.player import Columns
from playprint.recordings.schema import Schema
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array


@dataclass
class _Episode:
    keys: dict[str, str]
    tables: list[pa.Table] = field(default_factory=list)
    rows: list[dict[str, Array]] = field(default_factory=list)

    def table(self) -> pa.Table:
        latest = [as_table(self.rows, **self.keys)] if self.rows else []
        return pa.concat_tables([*self.tables, *latest], promote_options="permissive")


class AgentBuffer:
    """One agent in one environment."""

    def __init__(self, seen: Space, done: Space) -> None:
        self.seen, self.done = seen, done
        self.fields, self.actions = spaces.observation_fields(seen), spaces.action_fields(done)
        self.episodes: list[_Episode] = []
        self.view: Columns = {}

    def begin(self, **keys: str) -> None:
        self.episodes.append(_Episode(keys))

    def see(self, observation: Any, info: Mapping[str, Any]) -> None:
        view = dict(
            zip((field.name for field in self.fields), spaces.observed(self.seen, observation), strict=True)
        )
        if (mask := spaces.mask_of(self.done, observation, info)) is not None:
            view["mask_0"] = mask[None] != 0
        self.view = view

    def act(self, action: Any) -> None:
        episode = self.episodes[-1]
        row = {
            **self.view,
            **dict(
                zip((one.name for one in self.actions), spaces.as_numbers(self.done, action), strict=True)
            ),
        }
        row |= {"reward": np.zeros(1), "terminated": np.zeros(1, bool), "truncated": np.zeros(1, bool)}
        if len(episode.rows) == STEPS_PER_TABLE or (episode.rows and row.keys() != episode.rows[0].keys()):
            episode.tables.append(as_table(episode.rows, **episode.keys))
            episode.rows = []
        episode.rows.append(row)

    def outcome(self, reward: Any, terminated: Any, truncated: Any) -> None:
        """In a game of turns, this may come several times for one action."""
        for row in self.episodes[-1].rows[-1:]:
            row["reward"] += np.sum(reward)
            row["terminated"] |= bool(terminated)
            row["truncated"] |= bool(truncated)


class StepBuffer:
    def __init__(self, game: Any, level: str | None) -> None:
        """`game` is the environment."""
        self.lanes: dict[Hashable, AgentBuffer] = {}
        self.level, self.episodes = {} if level is None else {"level": level}, 0
        seconds = getattr(game.unwrapped, "dt", None)
        self.seconds = seconds if isinstance(seconds, float) else None
        self.name = getattr(getattr(game, "spec", None), "id", None) or getattr(game, "metadata", {}).get(
            "name"
        )

    def begin(self, key: Hashable, player: str, seen: Space, done: Space) -> AgentBuffer:
        if key not in self.lanes:
            self.lanes[key] = AgentBuffer(seen, done)
        self.episodes += 1
        self.lanes[key].begin(player=str(player), episode=str(self.episodes), **self.level)
        return self.lanes[key]

    def tables(self) -> Iterator[tuple[pa.Table, Schema]]:
        for lane in self.lanes.values():
            if tables := [episode.table() for episode in lane.episodes if episode.rows]:
                yield (
                    pa.concat_tables(tables, promote_options="permissive"),
                    Schema(tuple(lane.fields), tuple(lane.actions), self.name, self.seconds),
                )
