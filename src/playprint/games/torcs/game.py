"""Recording TORCS."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from playprint.games.game import GameOptions, GameRunner, Job, PlayerFactories
from playprint.games.policies import PlayerFactory, Policy, checked_actions
from playprint.games.rollout import rollout
from playprint.games.seeds import derived_seed
from playprint.games.torcs import drivers, keyboard, setup
from playprint.games.torcs.environment import STEP_SECONDS, Observation, TorcsEnv
from playprint.games.torcs.process import SENSORS
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Action, Schema
from playprint.support.arrays import Array, Floats

CONTROLS = ("act_steer", "act_throttle")
_STALLED_METRES = 0.2  # a car that gains no more than this in a step has stopped
_MOST_STALLED_STEPS = 15


@dataclass(frozen=True)
class ControlScheme:
    """A way to drive.

    Attributes:
        screen: The frames' height and width.
        controls_of: From the scheme's actions to steering and throttle.
        drivers: Our scripted players.
        robots: TORCS's own players.
    """

    schema: Schema
    screen: tuple[int, int]
    controls_of: Callable[[Floats], Floats]
    drivers: Mapping[str, PlayerFactory]
    robots: tuple[str, ...] = ()


WHEEL = ControlScheme(
    schema=Schema((), tuple(Action(name, bounds=(-1, 1)) for name in CONTROLS), "torcs", STEP_SECONDS),
    screen=(64, 64),
    controls_of=lambda actions: actions,
    drivers={name: partial(drivers.Driver, *style) for name, style in drivers.STYLES.items()},
    robots=tuple(sorted(setup.ROBOTS)),
)
KEYBOARD = ControlScheme(
    schema=Schema(
        (), tuple(Action(name, choices=3) for name in keyboard.KEYS), "torcs:keyboard", STEP_SECONDS
    ),
    screen=(72, 128),
    controls_of=keyboard.controls_of,
    drivers={name: partial(keyboard.KeyboardDriver, style) for name, style in keyboard.STYLES.items()},
)


def open_with_wheel(argument: str, options: GameOptions) -> GameRunner:
    return Torcs(WHEEL, options.observe, options.level, options.like)


def open_with_keyboard(argument: str, options: GameOptions) -> GameRunner:
    return Torcs(KEYBOARD, options.observe, options.level, options.like)


class Torcs(GameRunner):
    def __init__(
        self, scheme: ControlScheme, observe: Sequence[str], level: str | None, like: Schema | None
    ) -> None:
        self.scheme = scheme
        self.schema = scheme.schema
        self.usual_players = tuple(scheme.drivers)
        self.players = (*scheme.drivers, *scheme.robots)
        self.track = level or setup.DEFAULT_TRACK

        learned_from = []
        if like:
            learned_from = sorted({"frames" if field.shape else "sensors" for field in like.observations})
        self.kept = observe or learned_from or ["frames"]
        self.keeps_frames = "frames" in self.kept
        self.observed = ["obs_frames"] if self.keeps_frames else []
        if "sensors" in self.kept:
            self.observed = [*self.observed, *(f"obs_{name}" for name in SENSORS)]

        # The scripted drivers read the sensors, whatever is kept.
        shown = [*self.kept, *learned_from, "sensors"]
        self.make = partial(TorcsEnv, observe=shown, track=self.track, screen=scheme.screen)
        self.make()  # so that bad options are refused before any job starts

    def jobs(self, factories: PlayerFactories, steps: int, seed: int) -> list[Job]:
        return [partial(self._play, name, factory, steps, seed) for name, factory in factories.items()]

    def _play(self, name: str, factory: PlayerFactory | None, steps: int, seed: int) -> Iterator[pa.Table]:
        is_scripted = factory is None and name in self.scheme.drivers
        if is_scripted:
            factory = self.scheme.drivers[name]
        player = factory() if factory else None
        with self.make(robot=None if player else name) as env:
            actor = _TorcsActor(self, env, player, is_scripted, name, seed)
            yield from rollout(actor, name, steps, seed, self.track)


class _TorcsActor:
    """With a `player` of None, one of TORCS's robots drives."""

    def __init__(
        self,
        game: Torcs,
        env: TorcsEnv,
        player: Player | Policy | None,
        is_scripted: bool,
        name: str,
        seed: int,
    ) -> None:
        self.game = game
        self.env = env
        self.player = player
        self.is_scripted = is_scripted
        self.name = name
        self.seed = seed
        self.actions = game.schema.actions
        self.is_discrete = self.actions[0].is_discrete

    def reset(self, episode: int) -> None:
        # The start does not depend on the player, so that it says nothing of who drives.
        self.observation, self.info = self.env.reset(seed=derived_seed(self.seed, episode))
        if self.player:
            self.player.reset(derived_seed(self.seed, episode, self.name))
        self.step_number = 0
        self.last_moved = 0

    def step(self) -> Columns:
        chosen = self._choose()
        row = {"lap": np.array([self.info["lap"]]), **_as_columns(self.observation, self.game.kept)}
        for action, value in zip(self.actions, chosen, strict=True):
            row[action.name] = np.array([value], np.int8 if self.is_discrete else np.float32)

        self.observation, metres, terminated, _, self.info = self.env.step(
            self.game.scheme.controls_of(chosen)
        )
        if metres > _STALLED_METRES:
            self.last_moved = self.step_number
        # A scripted driver cannot reverse, so one that has stopped against a wall starts again.
        if self.is_scripted and self.step_number - self.last_moved > _MOST_STALLED_STEPS:
            terminated = True
        self.step_number += 1
        return row | {"reward": np.array([metres], np.float32), "terminated": np.array([terminated])}

    def _choose(self) -> Floats:
        if self.player is None:
            return np.asarray(self.info["controls"])
        if isinstance(self.player, Policy):
            chosen = self.player.choose(self.observation, self.actions)
        else:
            chosen = self.player.act(_as_columns(self.observation, self.observation.keys()))
        values = checked_actions(chosen, self.actions)
        return values if self.is_discrete else np.clip(values, -1, 1)


def _as_columns(observation: Observation, kinds: Collection[str]) -> dict[str, Array]:
    columns = {"obs_frames": observation["frames"][None]} if "frames" in kinds else {}
    if "sensors" in kinds:
        columns |= {f"obs_{name}": observation["sensors"][[index]] for index, name in enumerate(SENSORS)}
    return columns
