"""Recording an Atari game."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from playprint.games.atari.agents import AGENTS, PLACES, Agent
from playprint.games.atari.console import STEP_SECONDS, Console, rom_named
from playprint.games.game import STEPS_PER_TABLE, Apart, Cast, Job, Maker, checked_choices, derived_seed
from playprint.games.policies import Policy
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Action, Schema
from playprint.recordings.tables import as_table
from playprint.support.errors import PlayprintError, require_choice

KINDS = ("frames", "ram")
JOYSTICK = "act_joystick"


class Atari:
    def __init__(self, title: str, observe: Sequence[str], level: str | None, like: Schema | None) -> None:
        for kind in observe:
            require_choice("observe", kind, KINDS)
        if level is not None:
            raise PlayprintError("An Atari game has no levels to choose from. Leave out --level.")
        self.rom = rom_named(title)
        shown = {"frames" if field.shape else "ram" for field in like.observations} if like else set()
        self.observed = [f"obs_{kind}" for kind in KINDS if kind in (observe or shown or ["frames"])]
        self.keeps_frames = "obs_frames" in self.observed
        self.usual_players = AGENTS if self.rom in PLACES else ("random",)
        self.players = tuple(dict.fromkeys([*self.usual_players, "random"]))
        joystick = Action(JOYSTICK, choices=len(Console(self.rom, 0).actions))
        self.schema = Schema((), (joystick,), f"atari:{self.rom.title().replace('_', '')}", STEP_SECONDS)

    def jobs(self, cast: Cast, steps: int, seed: int) -> list[Job]:
        jobs = {name: partial(self._play, name, make, steps, seed) for name, make in cast.items()}
        return [job if cast[name] else Apart(job, steps) for name, job in jobs.items()]

    def _play(self, name: str, make: Maker | None, steps: int, seed: int) -> Iterator[pa.Table]:
        console = Console(self.rom, derived_seed(seed, name))
        player = (
            make() if make else Agent(self.rom, name) if name in AGENTS else _Random(len(console.actions))
        )
        for episode in count(1):
            console.reset()
            player.reset(derived_seed(seed, episode, name))
            rows: list[Columns] = []
            for step in count():
                seen = {"obs_ram": console.ram()[None]}
                if make or self.keeps_frames:
                    seen["obs_frames"] = console.frame()[None]
                action = self._chosen(player, seen)
                reward, terminated, truncated = console.step(action)
                done = {
                    JOYSTICK: action,
                    "reward": float(reward),
                    "terminated": terminated,
                    "truncated": truncated,
                }
                rows.append(
                    {"step": np.array([step])}
                    | {column: seen[column] for column in self.observed}
                    | {column: np.array([value]) for column, value in done.items()}
                )
                steps -= 1
                if terminated or truncated or not steps or len(rows) == STEPS_PER_TABLE:
                    yield as_table(rows, player=name, episode=f"{seed}-{episode}")
                    rows = []
                if not steps:
                    return
                if terminated or truncated:
                    break

    def _chosen(self, player: Player | Policy, seen: Columns) -> int:
        if isinstance(player, Policy):
            chosen: Columns = {JOYSTICK: player.numbers({kind: seen[f"obs_{kind}"][0] for kind in KINDS}, 1)}
        else:
            chosen = player.act(seen)
        return int(checked_choices(chosen, self.schema.actions)[0])


class _Random:
    def __init__(self, actions: int) -> None:
        self.actions = actions

    def reset(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        return {JOYSTICK: self.random.integers(self.actions, size=1)}
