"""Recording Pic-a-boo without a screen."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from playprint.games.game import Cast, Job, derived_seed
from playprint.games.picaboo.match import SCHEMA, Match
from playprint.games.picaboo.observations import KINDS, kinds_with
from playprint.games.picaboo.personas import PERSONAS, Persona
from playprint.games.picaboo.rules import SEATS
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
            players = [(cast.get(name) or partial(Persona, name))() for name in seated]
            match = Match(f"{seed}-{number}", players, derived_seed(seed, number), shown=self.shown)
            while not match.is_over and len(match.actions) < max(lacking[name] for name in seated):
                match.tick()
            for seat, name in enumerate(seated):
                if kept := min(lacking[name], len(match.actions)):
                    lacking[name] -= kept
                    yield match.rows(seat, name, self.observe, 0, kept)
