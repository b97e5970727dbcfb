"""Recording Pic-a-boo without a screen."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from playprint.games.game import GameOptions, GameRunner, Job, PlayerFactories
from playprint.games.picaboo.match import SCHEMA, PicabooMatch
from playprint.games.picaboo.observations import COLUMNS, KINDS, kinds_with
from playprint.games.picaboo.personas import PERSONAS, Persona
from playprint.games.picaboo.played_rooms import steps_by_level, without_play_in
from playprint.games.picaboo.rooms import Room, room_named
from playprint.games.picaboo.rules import SEATS
from playprint.games.policies import PlayerFactory, Policy, checked_actions
from playprint.games.seeds import derived_seed
from playprint.protocols.picaboo import ACTIONS, CHOICES
from playprint.recordings.player import Columns, Player
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Schema
from playprint.support.errors import listing, require_choice


def open_picaboo(argument: str, options: GameOptions) -> GameRunner:
    return Picaboo(options.observe, options.level, options.like)


class Picaboo(GameRunner):
    schema = SCHEMA
    players = usual_players = tuple(sorted(PERSONAS))

    def __init__(self, observe: Sequence[str], level: str | None, like: Schema | None) -> None:
        for kind in observe:
            require_choice("observe", kind, KINDS)
        self.level, self.room = level, room_named(level)
        learned_from = kinds_with(like.observations) if like else []
        self.kept = observe or learned_from or ["fair"]
        self.shown = [*learned_from, *self.kept]
        self.observed = [column for kind in self.kept for column in COLUMNS[kind]]
        self.keeps_frames = "pixels" in self.kept

    def jobs(self, factories: PlayerFactories, steps: int, seed: int) -> list[Job]:
        """Any other player faces three personas, as a persona does. Among weaker rivals it would look better."""
        jobs: list[Job] = []
        if personas := {name: None for name, factory in factories.items() if factory is None}:
            jobs.append(partial(self._play, personas, steps, seed, self.level))
        for name, factory in factories.items():
            if factory:
                jobs.append(partial(self._play, {name: factory}, steps, derived_seed(seed, name), self.level))
        return jobs

    def jobs_like(
        self, people: Recording, factories: PlayerFactories, steps: int, seed: int
    ) -> tuple[list[Job], list[str]]:
        """Each clone shares its steps among rooms as its player did, unless one room was asked for."""
        only_room = None if self.level is None else self.room
        jobs: list[Job] = []
        for name, factory in factories.items():
            for level, share in steps_by_level(people, name, steps, only_room).items():
                own_seed = derived_seed(seed, name) if level is None else derived_seed(seed, name, level)
                jobs.append(partial(self._play, {name: factory}, share, own_seed, level))
        if only_room and (newcomers := without_play_in(only_room, people, factories)):
            return jobs, [
                f"There is no play of {listing(newcomers)} in the {only_room.name}, so their figures are from "
                "other rooms, and do not show whether their clones are as good."
            ]
        return jobs, []

    def _play(
        self, factories: PlayerFactories, steps: int, seed: int, level: str | None
    ) -> Iterator[pa.Table]:
        """Play matches until each player has enough steps. Personas fill any other seats, unrecorded."""
        random, room = np.random.default_rng(seed), room_named(level)
        series = str(seed) if level is None else f"{level}-{seed}"
        steps_left = dict.fromkeys(self.players, 0) | dict.fromkeys(factories, steps)
        for number in count(1):
            if not any(steps_left.values()):
                return
            names = _draw_seats(steps_left, random)
            players = [self._player(name, factories.get(name), room) for name in names]
            match = PicabooMatch(
                f"{series}-{number}", players, derived_seed(seed, number), shown=self.shown, level=level
            )
            most_needed = max(steps_left[name] for name in names)
            while not match.is_over and len(match.actions) < most_needed:
                match.tick()
            for seat, name in enumerate(names):
                if recorded := min(steps_left[name], len(match.actions)):
                    steps_left[name] -= recorded
                    yield match.rows(seat, name, self.kept, 0, recorded)

    def _player(self, name: str, factory: PlayerFactory | None, room: Room) -> Player:
        return _CheckedPlayer(factory(), self.observed) if factory else Persona(name, room)


def _draw_seats(steps_left: Mapping[str, int], random: np.random.Generator) -> list[str]:
    """Return the name in each seat. The more steps a player still needs, the likelier they are to play."""
    shuffled = random.permutation(list(steps_left)).tolist()
    by_need = sorted(shuffled, key=lambda name: -steps_left[name] * random.random())
    return list(random.permutation(by_need[:SEATS]).tolist())


class _CheckedPlayer:
    """Any player but a persona. A policy is shown what `PicabooEnv` would show it."""

    def __init__(self, player: Player | Policy, observed: Sequence[str]) -> None:
        self.player = player
        self.observed = observed

    def reset(self, seed: int) -> None:
        self.player.reset(seed)

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        if isinstance(self.player, Policy):
            values = [observations[name][0] for name in self.observed]
            observation = values[0] if len(values) == 1 else np.concatenate(values, axis=None)
            chosen = self.player.choose(observation, ACTIONS)
        else:
            chosen = self.player.act(observations)
        return dict(zip(CHOICES, checked_actions(chosen, ACTIONS)[:, None], strict=True))
