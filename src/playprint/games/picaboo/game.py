"""Recording Pic-a-boo without a screen."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from playprint.games.game import Cast, Job, checked_choices, derived_seed
from playprint.games.picaboo.match import SCHEMA, PicabooMatch
from playprint.games.picaboo.observations import COLUMNS, KINDS, kinds_with
from playprint.games.picaboo.personas import PERSONAS, Persona
from playprint.games.picaboo.rules import SEATS
from playprint.games.policies import Policy
from playprint.protocols.picaboo import CHOICES
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError, require_choice


class Picaboo:
    schema = SCHEMA
    players = usual_players = tuple(sorted(PERSONAS))

    def __init__(self, observe: Sequence[str], level: str | None, like: Schema | None) -> None:
        for kind in observe:
            require_choice("observe", kind, KINDS)
        if level is not None:
            raise PlayprintError("Pic-a-boo has only one room. Leave out --level.")
        self.shown = kinds_with(like.observations) if like else []
        self.observe = observe or self.shown or ["fair"]
        self.observed = [column for kind in self.observe for column in COLUMNS[kind]]
        self.keeps_frames = "pixels" in self.observe

    def jobs(self, cast: Cast, steps: int, seed: int) -> list[Job]:
        """Each guest plays three personas, as a persona does. Among weaker rivals it would look better."""
        personas = {name: None for name, make in cast.items() if make is None}
        guests = [
            partial(self._matches, {name: make}, steps, derived_seed(seed, name))
            for name, make in cast.items()
            if make
        ]
        return [partial(self._matches, personas, steps, seed)] * bool(personas) + [*guests]

    def _matches(self, cast: Cast, steps: int, seed: int) -> Iterator[pa.Table]:
        """Seat those who lack the most steps. Personas fill any other seats, unrecorded."""
        random = np.random.default_rng(seed)
        lacking = dict.fromkeys(self.players, 0) | dict.fromkeys(cast, steps)
        for number in count(1):
            if not any(lacking.values()):
                return
            by_need = sorted(
                random.permutation(list(lacking)).tolist(), key=lambda name: -lacking[name] * random.random()
            )
            seated = random.permutation(by_need[:SEATS]).tolist()
            players: list[Player] = [
                _Guest(make(), self.observed) if (make := cast.get(name)) else Persona(name)
                for name in seated
            ]
            match = PicabooMatch(
                f"{seed}-{number}", players, derived_seed(seed, number), shown=[*self.shown, *self.observe]
            )
            while not match.is_over and len(match.actions) < max(lacking[name] for name in seated):
                match.tick()
            for seat, name in enumerate(seated):
                if kept := min(lacking[name], len(match.actions)):
                    lacking[name] -= kept
                    yield match.rows(seat, name, self.observe, 0, kept)


class _Guest:
    """Any other player. A policy is shown what `PicabooEnv` would show it."""

    def __init__(self, player: Player | Policy, observed: Sequence[str]) -> None:
        self.player, self.observed = player, observed

    def reset(self, seed: int) -> None:
        self.player.reset(seed)

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        if isinstance(self.player, Policy):
            seen = [observations[name][0] for name in self.observed]
            numbers = self.player.numbers(
                seen[0] if len(seen) == 1 else np.concatenate(seen, axis=None), len(CHOICES)
            )
            chosen: Columns = dict(zip(CHOICES, numbers[:, None], strict=True))
        else:
            chosen = self.player.act(observations)
        return dict(zip(CHOICES, checked_choices(chosen, SCHEMA.actions)[:, None], strict=True))
