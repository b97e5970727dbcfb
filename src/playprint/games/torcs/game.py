"""Recording TORCS."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from playprint.games.game import STEPS_PER_TABLE, Cast, Job, Maker, checked_choices, derived_seed
from playprint.games.policies import Policy
from playprint.games.torcs import keyboard, setup
from playprint.games.torcs.drivers import STYLES, Driver
from playprint.games.torcs.environment import STEP_SECONDS, Observation, TorcsEnv
from playprint.games.torcs.process import SENSORS
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Action, Schema
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array, Floats

CONTROLS = ("act_steer", "act_throttle")
_STEPS_STRANDED, _CRAWL = 15, 0.2  # metres in a step


@dataclass(frozen=True)
class Cockpit:
    """A way to drive: its actions, what they do, and its own players."""

    schema: Schema
    screen: tuple[int, int]
    controls: Callable[[Floats], Floats]
    drivers: Mapping[str, Callable[[], Player]]
    robots: tuple[str, ...] = ()


WHEEL = Cockpit(
    Schema((), tuple(Action(name, bounds=(-1, 1)) for name in CONTROLS), "torcs", STEP_SECONDS),
    (64, 64),
    lambda chosen: chosen,
    {name: partial(Driver, *style) for name, style in STYLES.items()},
    tuple(sorted(setup.ROBOTS)),
)
KEYBOARD = Cockpit(
    Schema((), tuple(Action(name, choices=3) for name in keyboard.KEYS), "torcs:keyboard", STEP_SECONDS),
    (72, 128),
    keyboard.controls_of,
    {name: partial(keyboard.KeyboardDriver, habits) for name, habits in keyboard.STYLES.items()},
)


class Torcs:
    def __init__(
        self, cockpit: Cockpit, observe: Sequence[str], level: str | None, like: Schema | None
    ) -> None:
        self.cockpit, self.schema = cockpit, cockpit.schema
        self.usual_players, self.players = tuple(cockpit.drivers), (*cockpit.drivers, *cockpit.robots)
        shown = (
            sorted({"frames" if field.shape else "sensors" for field in like.observations}) if like else []
        )
        self.observe, self.track = observe or shown or ["frames"], level or setup.DEFAULT_TRACK
        self.keeps_frames = "frames" in self.observe
        # The scripted drivers read the sensors, whatever is kept.
        self.environment = partial(
            TorcsEnv, observe=[*self.observe, *shown, "sensors"], track=self.track, screen=cockpit.screen
        )
        self.environment()  # refuses now what it would refuse later

    @property
    def observed(self) -> list[str]:
        return ["obs_frames"] * self.keeps_frames + [f"obs_{name}" for name in SENSORS] * (
            "sensors" in self.observe
        )

    def _chosen(self, player: Player | Policy, observation: Observation) -> Floats:
        actions = self.schema.actions
        if isinstance(player, Policy):
            numbers = player.numbers(observation, len(actions))
            chosen: Columns = {action.name: numbers[[place]] for place, action in enumerate(actions)}
        else:
            chosen = player.act(_columns(observation, observation))
        values = checked_choices(chosen, actions)
        return values if actions[0].is_discrete else np.clip(values, -1, 1)

    def jobs(self, cast: Cast, steps: int, seed: int) -> list[Job]:
        return [partial(self._drive, name, make, steps, seed) for name, make in cast.items()]

    def _drive(self, name: str, make: Maker | None, steps: int, seed: int) -> Iterator[pa.Table]:
        # A scripted driver cannot reverse, so one that has stopped against a wall starts again.
        patience = _STEPS_STRANDED if not make and name in self.cockpit.drivers else steps
        make = make or self.cockpit.drivers.get(name)
        player, kind = make() if make else None, np.int8 if self.schema.actions[0].is_discrete else np.float32
        with self.environment(robot=None if player else name) as race:
            for episode in count(1):
                observation, info = race.reset(seed=derived_seed(seed, episode))
                if player:
                    player.reset(derived_seed(seed, episode, name))
                rows: list[Columns] = []
                last_moved = 0
                for step in count():
                    chosen = self._chosen(player, observation) if player else info["controls"]
                    row = {"step": np.array([step]), "lap": np.array([info["lap"]])}
                    row |= _columns(observation, self.observe)
                    row |= {
                        one.name: np.array([value], kind)
                        for one, value in zip(self.schema.actions, chosen, strict=True)
                    }
                    observation, reward, terminated, _, info = race.step(self.cockpit.controls(chosen))
                    last_moved = step if reward > _CRAWL else last_moved
                    terminated |= step - last_moved > patience
                    rows.append(
                        row | {"reward": np.array([reward], np.float32), "terminated": np.array([terminated])}
                    )
                    steps -= 1
                    if terminated or not steps or len(rows) == STEPS_PER_TABLE:
                        yield as_table(rows, player=name, episode=f"{seed}-{episode}", level=self.track)
                        rows = []
                    if not steps:
                        return
                    if terminated:
                        break


def _columns(observation: Observation, kinds: Sequence[str] | Observation) -> dict[str, Array]:
    columns = {"obs_frames": observation["frames"][None]} if "frames" in kinds else {}
    if "sensors" in kinds:
        columns |= {f"obs_{name}": observation["sensors"][[place]] for place, name in enumerate(SENSORS)}
    return columns
