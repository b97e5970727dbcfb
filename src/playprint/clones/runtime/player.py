"""The public faces of a clone in play."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.runner import PolicyRunner
from playprint.clones.runtime.tuning import Tuning
from playprint.recordings.player import Columns
from playprint.recordings.schema import Schema
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError

if TYPE_CHECKING:
    from playprint.protocols.columns import EnvironmentColumns


class Clone:
    """Plays like one player. Its public members are `reset`, `act` and `policy`."""

    def __init__(self, policy: ClonePolicy, tuning: Tuning, schema: Schema) -> None:
        self._tuning, self._schema = tuning, schema
        self._runner = PolicyRunner(policy, tuning)

    def reset(self, seed: int) -> None:
        """Forget the past, before an episode. The same seed gives the same choices."""
        self._runner.reset(seed)

    def act(self, observations: Columns, masks: Columns | None = None) -> dict[str, Array]:
        """Return the `act_*` columns chosen on seeing these `obs_*` and `mask_*` columns.

        Each has a row for each game being played. Keep to the same games and columns until the next `reset`.
        """
        return self._runner.act(observations, masks)

    def policy(self, env: Any) -> "EnvironmentPolicy":
        """Return a policy for a Gymnasium environment, or for one agent of a PettingZoo one. It has its own memory."""
        # These take a while to load, and a clone in an engine's loop needs none of them.
        from gymnasium.vector import VectorEnv

        from playprint.clones.compatibility import require_playable
        from playprint.protocols.columns import EnvironmentColumns
        from playprint.protocols.environments import ENVIRONMENTS, action_meanings, spaces_of

        if isinstance(env, VectorEnv) or not isinstance(env, ENVIRONMENTS):
            raise PlayprintError(
                f"A clone cannot be a policy for a {type(env).__name__}. Give one environment of Gymnasium or "
                "PettingZoo, or use `act` for many games at once."
            )
        name, schema, policy = type(env.unwrapped).__name__, self._schema, self._runner.policy
        columns = EnvironmentColumns(
            name, *spaces_of(name, env), action_meanings(env), schema.observations, schema.actions
        )
        require_playable(policy.pipeline.action_encoder, name, columns.actions, columns.labels)
        return EnvironmentPolicy(PolicyRunner(policy, self._tuning), columns)


def twin_of(clone: Clone) -> Clone:
    """Return the same bot with a memory of its own, so that it can take another seat."""
    return Clone(clone._runner.policy, clone._tuning, clone._schema)


def schema_of(clone: Clone) -> Schema:
    return clone._schema


class EnvironmentPolicy:
    """A clone that takes an environment's own observation and returns its own action. Call it, and `reset` it."""

    def __init__(self, runner: PolicyRunner, columns: "EnvironmentColumns") -> None:
        self._runner, self._columns = runner, columns
        self._seeds = np.random.default_rng(0)

    def reset(self, seed: int | None = None) -> None:
        """Forget the past, before an episode. The same seed gives the same choices, and none gives fresh ones."""
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self._runner.reset(int(self._seeds.integers(2**63)))

    def __call__(self, observation: Any, info: Mapping[str, Any] | None = None) -> Any:
        """`info` is needed only if it holds an `action_mask`."""
        columns = self._columns
        chosen = self._runner.act_by_name(
            columns.observations([observation]), columns.masks([observation], [info or {}])
        )
        return columns.environment_actions(columns.as_numbers(chosen))[0]
