"""Recording TORCS."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from playprint.games.game import Cast, Job, Maker, checked_choices, derived_seed
from playprint.games.policies import Policy
from playprint.games.torcs import setup
from playprint.games.torcs.drivers import STYLES, Driver
from playprint.games.torcs.environment import STEP_SECONDS, Observation, TorcsEnv
from playprint.games.torcs.process import SENSORS
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Action, Schema
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array

CONTROLS = ("act_steer", "act_throttle")
_STEPS_PER_TABLE = 256


class Torcs:
    schema = Schema((), tuple(Action(name, bounds=(-1, 1)) for name in CONTROLS), "torcs", STEP_SECONDS)
    players = (*STYLES, *sorted(setup.ROBOTS))
    usual_players = tuple(STYLES)

    def __init__(self, observe: Sequence[str], level: str | None, like: Schema | None) -> None:
        shown = (
            sorted({"frames" if field.shape else "sensors" for field in like.observations}) if like else []
        )
        self.observe, self.track = observe or shown or ["frames"], level or setup.DEFAULT_TRACK
        self.keeps_frames = "frames" in self.observe
        # The scripted drivers read the sensors, whatever is kept.
        self.environment = partial(TorcsEnv, observe=[*self.observe, *shown, "sensors"], track=self.track)
        self.environment()  # refuses now what it would refuse later

    @property
    def observed(self) -> list[str]:
        return ["obs_frames"] * self.keeps_frames + [f"obs_{name}" for name in SENSORS] * (
            "sensors" in self.observe
        )

    @staticmethod
    def _chosen(player: Player | Policy, observation: Observation) -> Columns:
        if isinstance(player, Policy):
            return dict(zip(CONTROLS, player.numbers(observation, len(CONTROLS))[:, None], strict=True))
        return player.act(_columns(observation, observation))

    def jobs(self, cast: Cast, steps: int, seed: int) -> list[Job]:
        return [partial(self._drive, name, make, steps, seed) for name, make in cast.items()]

    def _drive(self, name: str, make: Maker | None, steps: int, seed: int) -> Iterator[pa.Table]:
        player = make() if make else Driver(*STYLES[name]) if name in STYLES else None
        with self.environment(robot=None if player else name) as race:
            for episode in count(1):
                observation, info = race.reset(seed=derived_seed(seed, episode))
                if player:
                    player.reset(derived_seed(seed, episode, name))
                rows: list[Columns] = []
                for step in count():
                    if player:
                        controls = np.clip(
                            checked_choices(self._chosen(player, observation), self.schema.actions), -1, 1
                        )
                    else:
                        controls = info["controls"]
                    row = {"step": np.array([step]), "lap": np.array([info["lap"]])}
                    row |= _columns(observation, self.observe)
                    row |= dict(zip(CONTROLS, controls.astype(np.float32)[:, None], strict=True))
                    observation, reward, terminated, _, info = race.step(controls)
                    rows.append(
                        row | {"reward": np.array([reward], np.float32), "terminated": np.array([terminated])}
                    )
                    steps -= 1
                    if terminated or not steps or len(rows) == _STEPS_PER_TABLE:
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
