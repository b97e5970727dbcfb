"""One seat of Pic-a-boo against three personas, as a Gymnasium environment. Clones practise in it."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from playprint.games.game import GameOptions
from playprint.games.picaboo import picture, rules
from playprint.games.picaboo.observations import COLUMNS, kinds_with, observe
from playprint.games.picaboo.personas import PERSONAS, Mind
from playprint.games.picaboo.rooms import DEFAULT_ROOM, ROOMS, Room, room_named
from playprint.games.simulator import Simulator
from playprint.protocols.picaboo import CHOICES, GAME


def picaboo_simulator(options: GameOptions) -> Simulator:
    """A recorded level that names no room is the default room. If none names one, they are all one level."""
    kinds = kinds_with(options.like.observations if options.like else ()) or ["fair"]
    other_names = set(options.recorded_levels) - ROOMS.keys()
    has_levels = not other_names or any(level in ROOMS for level in options.recorded_levels)

    def make(level: str | None, renders: bool) -> AmongPersonas:
        return AmongPersonas(kinds, DEFAULT_ROOM if level in other_names else room_named(level))

    return Simulator(GAME, make, [], options.like, level=options.level, has_levels=has_levels)


class AmongPersonas(gymnasium.Env[Any, Any]):
    """The keys of its observations and actions are a recording's columns."""

    def __init__(self, kinds: Sequence[str], room: Room = DEFAULT_ROOM) -> None:
        self.kinds, self.room = kinds, room
        frame, number = spaces.Box(0, 255, picture.SHAPE, np.uint8), spaces.Box(-np.inf, np.inf, ())
        self.observation_space = spaces.Dict(
            {name: frame if kind == "pixels" else number for kind in kinds for name in COLUMNS[kind]}
        )
        self.action_space = spaces.Dict({name: spaces.Discrete(size) for name, size in CHOICES.items()})

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        super().reset(seed=seed)
        random = self.np_random
        rivals = random.permutation(sorted(PERSONAS))
        self._seat, *others = random.permutation(rules.SEATS).tolist()
        self._minds = {seat: Mind(PERSONAS[rivals[seat]], str(random.random()), self.room) for seat in others}
        self._state = rules.start([int(random.integers(len(rules.LINE_UPS)))], room=self.room)
        self._photos = 0
        return self._look(), {}

    def step(self, action: Any) -> Any:
        actions = [
            self._minds[seat].choose(seen) if seat in self._minds else [action[name] for name in CHOICES]
            for seat, seen in enumerate(self._fair)
        ]
        self._state = rules.step(self._state, np.array([actions], np.int64), self.room)
        photos = rules.photo_counts(self._state)[0].tolist()
        reward, self._photos = photos[self._seat] - self._photos, photos[self._seat]
        is_won = max(photos) == rules.SEATS - 1
        return self._look(), reward, is_won, not is_won and bool(rules.is_over(self._state)[0]), {}

    def _look(self) -> dict[str, Any]:
        """Note what the personas see, and return what the agent does."""
        self._fair = observe(self._state, "fair")[0].tolist()
        seen: dict[str, Any] = {}
        for kind in self.kinds:
            own = (self._fair if kind == "fair" else observe(self._state, kind, self.room)[0])[self._seat]
            seen.update(zip(COLUMNS[kind], [own] if kind == "pixels" else own, strict=True))
        return seen
