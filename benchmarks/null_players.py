"""Scripted players who all follow one policy, so that any difference between them is a false alarm."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

KEYS = np.array(["run", "jump", "duck", "wait"])
SITUATIONS = 6


@dataclass(frozen=True)
class Game:
    """How the one policy is played. Every player has the same chances of every mood, level and length.

    Attributes:
        hold: The chance that an action stays as it was.
        mood, session_mood: The deviation of a random leaning that lasts for an episode, or for a session.
        levels: How many there are. Each changes the policy in a way that no observation shows.
        favourites: Whether each player has a mix of levels of their own. If not, all play them in turn.
        unequal: Whether players have from a third to three times the episodes.
    """

    players: int = 8
    episodes: int = 8
    steps: int = 150
    buttons: int = 0
    axes: int = 0
    hold: float = 0.5
    mood: float = 0.0
    session_mood: float = 0.0
    levels: int = 0
    favourites: bool = False
    unequal: bool = False

    def play(self, seed, first_player=0):
        """The policy depends on the game alone, and not on the seed."""
        random, rules = np.random.default_rng([seed, first_player]), np.random.default_rng(0)
        outputs = len(KEYS) + self.buttons + self.axes
        policy = rules.normal(size=(SITUATIONS, outputs))
        by_level = policy + 0.7 * rules.normal(size=(max(self.levels, 1), 1, outputs))
        tables = []
        for player in range(first_player, first_player + self.players):
            count = (
                max(round(self.episodes * 3 ** random.uniform(-1, 1)), 2) if self.unequal else self.episodes
            )
            level = np.arange(count) % len(by_level)
            if self.favourites:
                level = random.choice(self.levels, count, p=random.dirichlet(np.full(self.levels, 0.8)))
            session_moods = random.normal(0, self.session_mood, (count, outputs))
            for episode in range(count):
                mood = random.normal(0, self.mood, outputs) + session_moods[episode // 3]
                labels = {"player": f"p{player}", "episode": episode}
                if self.levels:
                    labels["level"] = f"level {level[episode]}"
                if self.session_mood:
                    labels["session"] = episode // 3
                tables.append(pd.DataFrame(labels | self._episode(by_level[level[episode]] + mood, random)))
        return pd.concat(tables, ignore_index=True)

    def _episode(self, policy, random):
        steps = self.steps
        situation = np.repeat(random.integers(SITUATIONS, size=steps // 4 + 1), 4)[:steps]
        keys, buttons, axes = np.split(policy[situation], [len(KEYS), len(KEYS) + self.buttons], axis=1)

        def held(values):
            return values[
                np.maximum.accumulate(np.where(random.random(steps) >= self.hold, np.arange(steps), 0))
            ]

        columns = {
            "obs_situation": situation,
            "obs_x": np.cumsum(random.normal(size=steps)).round(1),
            "obs_noise": random.random(steps).round(2),
        }
        for number, leaning in enumerate(buttons.T):
            columns[f"act_button{number}"] = held(leaning + random.logistic(size=steps) > 2).astype(int)
        for number, leaning in enumerate(axes.T):
            columns[f"act_axis{number}"] = held(leaning + random.normal(size=steps)).round(3)
        if not self.buttons and not self.axes:
            columns["act_key"] = held(KEYS[(keys + random.gumbel(size=keys.shape)).argmax(axis=1)])
        return columns


GAMES = {
    "One key": Game(),
    "Four buttons": Game(buttons=4),
    "Two axes": Game(axes=2),
    "Long holds": Game(hold=0.97, episodes=4, steps=300),
    "Long holds, one episode": Game(hold=0.97, episodes=1, steps=900),
    "Slow axes, one episode": Game(axes=2, hold=0.95, episodes=1, steps=900),
    "Moods": Game(mood=0.5),
    "Moods, three episodes": Game(mood=0.5, episodes=3, steps=400),
    "Moods of sessions": Game(session_mood=0.5, episodes=12, steps=100),
    "Unequal play": Game(unequal=True, mood=0.2),
    "Three levels, in own mixes": Game(levels=3, favourites=True, episodes=16, steps=80),
    "Twenty levels, once each": Game(levels=20, episodes=20, steps=60, mood=0.3),
    "Forty levels, in own mixes": Game(levels=40, favourites=True, episodes=16, steps=80),
    "One episode": Game(episodes=1, steps=1200),
    "Two episodes": Game(episodes=2, steps=600),
    "Many short episodes": Game(episodes=120, steps=10),
    "Two players": Game(players=2, mood=0.3),
}
