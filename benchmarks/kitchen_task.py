"""The kitchen task: clones of Overcooked's pairs play the rounds that their people played.

They learn from the start of each round. The judge is `identify`, fitted on the rest of it.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from harness import require_data

import playprint
from playprint.games.game import GameOptions
from playprint.games.recorder import record_parts
from playprint.games.registry import open_game
from playprint.games.rounds import Round, SeatPlan

ROUND_STEPS = 1200
GAP = 50  # steps between what is learned and what the judge knows


@dataclass(frozen=True)
class KitchenTask:
    steps: pd.DataFrame
    learned_steps: int

    @classmethod
    def load(cls, dev):
        """The task for development is cut from the play that the real one learns from."""
        steps = pd.read_parquet(require_data("data", "kitchen.parquet"))
        return cls(steps[steps.step < 750], 450) if dev else cls(steps, 750)

    @property
    def game(self):
        return f"{require_data('games', 'kitchen.py')}:make"

    @property
    def known(self):
        return self.steps[self.steps.step < self.learned_steps]

    @property
    def later(self):
        return self.steps[self.steps.step >= self.learned_steps + GAP]

    @property
    def held_out(self):
        """The steps that the task overcooked-same-level holds out."""
        cut = self.later.groupby("episode").step.transform("max") * 2 // 3
        return self.later[self.later.step > cut + GAP]

    def play(self, clones, seed, folder, **tuning):
        """Return one whole round of each pair on each of its levels. `clones` may be a dict of each player's."""
        of_player = clones if isinstance(clones, dict) else dict.fromkeys(clones.players, clones)
        seats = self.steps.groupby(["level", "match", "seat"]).player.first()
        rounds = [
            Round(level, {seat: SeatPlan(name, ROUND_STEPS) for (*_, seat), name in pair.items()})
            for (level, _), pair in seats.groupby(["level", "match"])
            if set(pair) <= set(of_player)
        ]
        options = GameOptions([], None, next(iter(of_player.values())).schema, seed, None, None, None)
        with open_game(self.game, options) as game:
            players = {name: partial(own.player, name, **tuning) for name, own in of_player.items()}
            jobs = game.round_jobs(rounds, players, seed)
            parts = record_parts(jobs, game.schema, 2 * ROUND_STEPS * len(rounds), folder)
        return pd.concat(map(pd.read_parquet, parts), ignore_index=True)

    def skill(self, played):
        """A pair is known by its first seat's player."""
        rates = [
            one[one.seat == 0].groupby(["level", "player"]).reward.mean() for one in (played, self.steps)
        ]
        soups = pd.concat(rates, axis=1, keys=["clones", "people"]).dropna()
        by_level = soups.groupby("level").mean()
        within = soups - soups.groupby("level").transform("mean")
        return {
            "soups": soups.clones.sum() / soups.people.sum(),
            "worst level": (by_level.clones / by_level.people).min(),
            "correlation": np.corrcoef(within.clones, within.people)[0, 1],
        }

    def manner(self, played, judge):
        matches = playprint.identify(judge, played[played.step < self.learned_steps]).matches
        right = [one for one in matches if one.player == one.unknown]
        return {"identified": len(right), "no stranger": sum(one.stranger_probability < 0.5 for one in right)}
