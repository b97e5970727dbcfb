"""Recording any Gymnasium environment."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

import gymnasium
import numpy as np
import pyarrow as pa

from playprint.games.game import STEPS_PER_TABLE, Cast, Job, Maker, checked_choices, derived_seed, named_like
from playprint.games.policies import Policy
from playprint.protocols import spaces
from playprint.recordings.player import Columns
from playprint.recordings.schema import Schema
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, require_choice

KINDS = ("state", "frames")
MOST_COLUMNS = 4096


class Gym:
    """Its one player of its own picks at random. `like` lends the columns their names."""

    players = usual_players = ("random",)

    def __init__(self, name: str, observe: Sequence[str], level: str | None, like: Schema | None) -> None:
        for kind in observe:
            require_choice("observe", kind, KINDS)
        if level is not None:
            raise PlayprintError(f"{name} has no levels to choose from. Leave out --level.")
        with gymnasium.make(name) as game:
            fields = spaces.observation_fields(game.observation_space)
            actions = spaces.action_fields(game.action_space)
            seconds = getattr(game.unwrapped, "dt", None)
        if len(fields) > MOST_COLUMNS:
            raise PlayprintError(
                f"{name} observes {len(fields):,} numbers, and the limit is {MOST_COLUMNS:,}. Wrap it to give fewer."
            )
        tabular = [field for field in like.observations if not field.shape] if like else []
        has_screen = any(field.shape for field in fields)
        self.renders = not has_screen and ("frames" in observe or bool(like and like.screens))
        self.keeps_state = has_screen or (bool(tabular) if like else not observe) or "state" in observe
        self.keeps_frames = has_screen or self.renders
        self.make = (
            partial(gymnasium.make, name, render_mode="rgb_array")
            if self.renders
            else partial(gymnasium.make, name)
        )
        self.fields = named_like(
            name, fields, like.observations if like and self.keeps_state and has_screen else tabular
        )
        actions = named_like(name, actions, like.actions if like else ())
        self.schema = Schema((), tuple(actions), name, seconds if isinstance(seconds, float) else None)

    @property
    def observed(self) -> list[str]:
        return [field.name for field in self.fields] * self.keeps_state + ["obs_frames"] * self.renders

    def jobs(self, cast: Cast, steps: int, seed: int) -> list[Job]:
        """One job, since environments need not be safe to run in threads."""
        return [
            lambda: (table for name, make in cast.items() for table in self._play(name, make, steps, seed))
        ]

    def _play(self, name: str, make: Maker | None, steps: int, seed: int) -> Iterator[pa.Table]:
        player, names = make() if make else None, [action.name for action in self.schema.actions]
        with self.make() as game:
            space = game.action_space
            for episode in count(1):
                observation, info = game.reset(seed=derived_seed(seed, episode, name))
                space.seed(derived_seed(seed, episode, name, "actions"))
                if player:
                    player.reset(derived_seed(seed, episode, name, "actions"))
                rows: list[Columns] = []
                for step in count():
                    seen, mask = self._seen(game, observation), spaces.mask_of(space, observation, info)
                    masks = {} if mask is None else {names[0].replace("act_", "mask_", 1): mask[None] != 0}
                    if isinstance(player, Policy):
                        action = _decided(player, space, observation)
                    elif player:
                        action = spaces.as_action(
                            space, iter(checked_choices(player.act(seen, masks), self.schema.actions))
                        )
                    else:
                        action = space.sample(mask)
                    row = {"step": np.array([step]), **seen, **masks}
                    row |= dict(zip(names, spaces.as_numbers(space, action), strict=True))
                    observation, reward, terminated, truncated, info = game.step(action)
                    ending = {
                        "reward": float(reward),
                        "terminated": bool(terminated),
                        "truncated": bool(truncated),
                    }
                    rows.append(row | {column: np.array([value]) for column, value in ending.items()})
                    steps -= 1
                    if terminated or truncated or not steps or len(rows) == STEPS_PER_TABLE:
                        yield as_table(rows, player=name, episode=f"{seed}-{episode}")
                        rows = []
                    if not steps:
                        return
                    if terminated or truncated:
                        break

    def _seen(self, game: gymnasium.Env[Any, Any], observation: Any) -> dict[str, Array]:
        seen = {}
        if self.keeps_state:
            seen = dict(
                zip(
                    (field.name for field in self.fields),
                    spaces.observed(game.observation_space, observation),
                    strict=True,
                )
            )
        if self.renders:
            try:
                seen["obs_frames"] = np.array(game.render())[None]
            except (gymnasium.error.Error, NotImplementedError) as error:
                raise PlayprintError(f"{self.schema.game} cannot draw frames. {error}") from error
        return seen


def _decided(policy: Policy, space: spaces.Space, observation: Any) -> Any:
    """Take a list for an array and a float for a whole number, as most environments do."""
    action = policy.decide(observation)
    try:
        numbers = np.concatenate(spaces.as_numbers(space, action))
        tidy = spaces.as_action(space, iter(numbers))
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise policy.refusal(action, f"an element of {space}") from error
    if len(numbers) != len(spaces.action_fields(space)) or not space.contains(tidy):
        raise policy.refusal(action, f"an element of {space}")
    return tidy
