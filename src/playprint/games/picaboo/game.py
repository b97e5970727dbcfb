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
from playprint.games.picaboo.rules import SEATS
from playprint.games.policies import PlayerFactory, Policy, checked_actions
from playprint.games.seeds import derived_seed
from playprint.protocols.picaboo import ACTIONS, CHOICES
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError, require_choice


def open_picaboo(argument: str, options: GameOptions) -> GameRunner:
    return Picaboo(options.observe, options.level, options.like)


class Picaboo(GameRunner):
    schema = SCHEMA
    players = usual_players = tuple(sorted(PERSONAS))

    def __init__(self, observe: Sequence[str], level: str | None, like: Schema | None) -> None:
        for kind in observe:
            require_choice("observe", kind, KINDS)
        if level is not None:
            raise PlayprintError("Pic-a-boo has only one room. Leave out --level.")
        learned_from = kinds_with(like.observations) if like else []
        self.kept = observe or learned_from or ["fair"]
        self.shown = [*learned_from, *self.kept]
        self.observed = [column for kind in self.kept for column in COLUMNS[kind]]
        self.keeps_frames = "pixels" in self.kept

    def jobs(self, factories: PlayerFactories, steps: int, seed: int) -> list[Job]:
        """Any other player faces three personas, as a persona does. Among weaker rivals it would look better."""
        jobs: list[Job] = []
        if personas := {name: None for name, factory in factories.items() if factory is None}:
            jobs.append(partial(self._play, personas, steps, seed))
        for name, factory in factories.items():
            if factory:
                jobs.append(partial(self._play, {name: factory}, steps, derived_seed(seed, name)))
        return jobs

    def _play(self, factories: PlayerFactories, steps: int, seed: int) -> Iterator[pa.Table]:
        """Play matches until each player has enough steps. Personas fill any other seats, unrecorded."""
        random = np.random.default_rng(seed)
        steps_left = dict.fromkeys(self.players, 0) | dict.fromkeys(factories, steps)
        for number in count(1):
            if not any(steps_left.values()):
                return
            names = _draw_seats(steps_left, random)
            players = [self._player(name, factories.get(name)) for name in names]
            match = PicabooMatch(f"{seed}-{number}", players, derived_seed(seed, number), shown=self.shown)
            most_needed = max(steps_left[name] for name in names)
            while not match.is_over and len(match.actions) < most_needed:
                match.tick()
            for seat, name in enumerate(names):
                if recorded := min(steps_left[name], len(match.actions)):
                    steps_left[name] -= recorded
                    yield match.rows(seat, name, self.kept, 0, recorded)

    def _player(self, name: str, factory: PlayerFactory | None) -> Player:
        return _CheckedPlayer(factory(), self.observed) if factory else Persona(name)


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
