"""A tiny endless runner with scripted players, to have something to measure."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

THINGS = ("rock", "coin", "branch")


@dataclass(frozen=True)
class Habits:
    jumps_from: int  # how far from a rock or a coin
    wants_coins: float
    fidgets: float


_CAREFUL = Habits(jumps_from=3, wants_coins=0.3, fidgets=0.03)
SCRIPTED_PLAYERS = {
    "careful": _CAREFUL,
    "careful-twin": _CAREFUL,
    "daredevil": Habits(jumps_from=1, wants_coins=0.3, fidgets=0.03),
    "greedy": Habits(jumps_from=3, wants_coins=0.8, fidgets=0.03),
    "restless": Habits(jumps_from=3, wants_coins=0.3, fidgets=0.12),
}


def play(habits: Habits, name: str, episodes: int, steps: int, random: np.random.Generator) -> pa.Table:
    """Return a log with a row for each step: what lies ahead, how far, and the key pressed."""
    rows = []
    for episode in range(1, episodes + 1):
        distance = 0
        for step in range(steps):
            if distance == 0:
                ahead, distance = THINGS[random.integers(len(THINGS))], int(random.integers(5, 10))
                reacts_at = habits.jumps_from + int(random.random() < 0.3)
                cares = random.random() < (habits.wants_coins if ahead == "coin" else 0.95)
            if cares and distance == reacts_at:
                key = "duck" if ahead == "branch" else "jump"
            else:
                key = str(random.choice(["jump", "duck"])) if random.random() < habits.fidgets else "run"
            seen = {"obs_ahead": ahead, "obs_distance": distance}
            rows.append({"player": name, "episode": episode, "step": step, **seen, "act_key": key})
            distance -= 1
    return pa.Table.from_pylist(rows)
