"""Pic-a-boo for learning agents: many matches at once, or one as a PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from playprint.games.picaboo import observations, picture, rules
from playprint.games.picaboo.rooms import WIDTH, room_named
from playprint.protocols.picaboo import CHOICES
from playprint.support.arrays import Array, Flags, Ints
from playprint.support.errors import PlayprintError, require_at_least, require_choice

_CHOICES = np.array(list(CHOICES.values()))


class PicabooMatches:
    """`count` matches that step together. Arrays have shape (matches, 4 seats, ...).

    An action is four numbers: horizontal (0 none, 1 right, 2 left), vertical (0 none, 1 up, 2 down), flash
    and taunt. `level` names the room of all the matches. Its public members are `reset` and `step`.
    """

    def __init__(self, count: int, *, observe: str = "fair", level: str | None = None) -> None:
        require_at_least("count", count, 1)
        require_choice("observe", observe, observations.KINDS)
        self._count, self._observe, self._room = count, observe, room_named(level)
        self._random = np.random.default_rng(0)
        self.reset()

    def reset(self, seed: int | None = None) -> Array:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._state = self._started(self._count)
        return observations.observe(self._state, self._observe, self._room)

    def step(self, actions: Ints) -> tuple[Array, Ints, Flags, Flags]:
        """Return observations, each seat's new photos, and for each match whether it was won or ran out of time.

        A match that has ended starts again on the next step, which ignores its actions.
        """
        actions = np.asarray(actions)
        has_shape = actions.shape == (self._count, rules.SEATS, len(_CHOICES)) and actions.dtype.kind in "iub"
        if not has_shape or ((actions < 0) | (actions >= _CHOICES)).any():
            raise PlayprintError(f"Give each seat four whole numbers from 0, below {_CHOICES.tolist()}.")
        before, self._state = self._state, rules.step(self._state, actions, self._room)
        photos = rules.photo_counts(self._state) - rules.photo_counts(before)
        if (ended := rules.is_over(before)).any():
            self._state[ended] = self._started(int(ended.sum()))
        is_won = (rules.photo_counts(self._state) == rules.SEATS - 1).any(axis=1)
        return (
            observations.observe(self._state, self._observe, self._room),
            photos,
            is_won,
            rules.is_over(self._state) & ~is_won,
        )

    def _started(self, count: int) -> Ints:
        line_ups = self._random.integers(len(rules.LINE_UPS), size=count).tolist()
        return rules.start(line_ups, room=self._room)


class PicabooEnv(ParallelEnv):  # type: ignore[misc]
    """One match, as a PettingZoo parallel environment. The reward is 1 for each rival newly photographed.

    `level` names the room. The spaces are the same in all.
    """

    metadata = {"name": "picaboo_v1", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(self, *, observe: str = "fair", level: str | None = None) -> None:
        self._matches = PicabooMatches(1, observe=observe, level=level)
        self.possible_agents = ["red", "blue", "green", "yellow"]
        self.agents: list[str] = []

        def seen() -> spaces.Box:
            if observe == "pixels":
                return spaces.Box(0, 255, picture.SHAPE, np.uint8)
            return spaces.Box(-WIDTH, WIDTH, self._matches.reset().shape[2:])

        self.observation_spaces = {agent: seen() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.MultiDiscrete(_CHOICES) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.MultiDiscrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], ...]:
        self.agents = list(self.possible_agents)
        return self._by_agent(self._matches.reset(seed)[0]), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Ints]) -> tuple[dict[str, Any], ...]:
        if not self.agents or actions.keys() != set(self.agents):
            raise PlayprintError(
                "Give an action for each of the four agents, and call reset before each match."
            )
        seen, photos, is_won, is_late = self._matches.step(
            np.array([[actions[agent] for agent in self.agents]])
        )
        outcome: tuple[dict[str, Any], ...] = (
            self._by_agent(seen[0]),
            self._by_agent(photos[0].astype(float).tolist()),
            dict.fromkeys(self.agents, bool(is_won[0])),
            dict.fromkeys(self.agents, bool(is_late[0])),
            {agent: {} for agent in self.agents},
        )
        if is_won[0] or is_late[0]:
            self.agents = []
        return outcome

    def _by_agent(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
