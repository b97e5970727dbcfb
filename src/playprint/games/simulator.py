"""A game that is an environment of Gymnasium or PettingZoo, of which any number of copies can be made."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import gymnasium
import numpy as np

from playprint.games.copies import GameCopy, Request, copy_of
from playprint.games.policies import PlayerFactory, player_factory
from playprint.protocols import spaces
from playprint.protocols.columns import EnvironmentColumns
from playprint.protocols.environments import action_meanings, attribute_of, spaces_of, step_seconds
from playprint.recordings.schema import Schema
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, require_choice

KINDS = ("state", "frames")
MOST_COLUMNS = 4096

# It takes the level, which is None for the default, and whether `render` will be called for frames.
EnvironmentFactory = Callable[[str | None, bool], Any]


class Simulator:
    """It holds no environment, and so can be sent to another process.

    Args:
        observe: The kinds of observation that are wanted besides those of `like`.
        like: A recording's schema. It says which kinds of observation to keep, and lends the columns their names.
        level: The one to play unless another is asked for.
        is_registered: Whether the game is a Gymnasium id.

    Attributes:
        columns: Named as in the recording.
        own_columns: Named as the game's own scripted players expect.
        observed: The columns that `observe` returns.
    """

    def __init__(
        self,
        name: str,
        make: EnvironmentFactory,
        observe: Sequence[str],
        like: Schema | None,
        *,
        level: str | None = None,
        has_levels: bool = False,
        is_registered: bool = False,
    ) -> None:
        for kind in observe:
            require_choice("observe", kind, KINDS)
        self.name, self.make, self.level = name, make, level
        self.has_levels, self.is_registered = has_levels, is_registered
        with closing(copy_of(make(level, False))) as copy:
            self.seats, self.are_seats_independent = copy.seats, copy.are_seats_independent
            environment = (name, *spaces_of(name, copy.env), action_meanings(copy.env))
            seconds = step_seconds(copy.env)
            self.scripted = tuple(scripted_players(name, copy))
        own_fields = spaces.observation_fields(environment[1])
        if len(own_fields) > MOST_COLUMNS:
            raise PlayprintError(
                f"{name} observes {len(own_fields):,} numbers, and the limit is {MOST_COLUMNS:,}. "
                "Wrap it to give fewer."
            )

        # The state is the environment's observation. Frames are rendered only if that holds none.
        observes_frames = any(field.shape for field in own_fields)
        if like:
            recorded_state = [field for field in like.observations if observes_frames or not field.shape]
            wants_state, wants_frames = bool(recorded_state), bool(like.screens)
        else:
            recorded_state = []
            wants_state, wants_frames = not observe, False
        self.keeps_state = observes_frames or wants_state or "state" in observe
        self.renders = not observes_frames and (wants_frames or "frames" in observe)
        self.keeps_frames = observes_frames or self.renders

        self.own_columns = EnvironmentColumns(*environment, is_numbered=is_registered)
        recorded_actions = like.actions if like else ()
        self.columns = EnvironmentColumns(*environment, recorded_state, recorded_actions, is_registered)
        self.schema = Schema((), tuple(self.columns.actions), name, seconds)
        self.observed = [field.name for field in self.columns.fields] if self.keeps_state else []
        if self.renders:
            self.observed.append("obs_frames")

    @property
    def has_partners(self) -> bool:
        """Whether several players share a game, as a team or as rivals."""
        return self.seats > 1 and not self.are_seats_independent

    def copy(self, level: str | None) -> GameCopy:
        return copy_of(self.make(level, self.renders))

    def observe(self, requests: Sequence[Request], copies: Sequence[GameCopy]) -> dict[str, Array]:
        """Return a row for each request. `copies` has the one that made each."""
        observed = {}
        if self.keeps_state:
            observed = self.columns.observations([request.observation for request in requests])
        if self.renders:
            observed["obs_frames"] = np.array([self._frame(copy) for copy in copies])
        return observed

    def _frame(self, copy: GameCopy) -> Any:
        try:
            return copy.env.render()
        except (gymnasium.error.Error, NotImplementedError) as error:
            raise PlayprintError(f"{self.name} cannot draw frames. {error}") from error


def scripted_players(game: str, copy: GameCopy) -> dict[str, PlayerFactory]:
    players = attribute_of(copy.env, "scripted_players")
    if players is None:
        return {}
    if not isinstance(players, Mapping) or not all(isinstance(name, str) for name in players):
        raise PlayprintError(f"The scripted_players of {game} are {players!r}. Make them a dict by name.")
    try:
        return {name: player_factory(code) for name, code in players.items()}
    except PlayprintError as error:
        raise PlayprintError(f"Among the scripted_players of {game}, {error}") from error
