"""Small recordings and other things that several test files use."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"


def require(is_there, reason):
    """Skip a test that lacks something, except in CI, which has everything."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(*parts):
    path = Path(os.environ.get("PLAYPRINT_DATA", ROOT.parent / "shared")).joinpath(*parts)
    require(path.exists(), f"{path} is missing; set PLAYPRINT_DATA to the folder of reference data")
    return path


def steps_of(**players):
    """Return a table from each player's states and actions. An action is a key, or a list of axes."""
    return pd.concat(
        pd.DataFrame({"player": name, "obs_state": states, "act_move": list(actions)})
        for name, (states, actions) in players.items()
    )


def scripted(seed=0, episodes=8, steps=120, **leanings):
    """Scripted players who all press left half the time, and differ only in where they do."""
    random = np.random.default_rng(seed)
    tables = []
    for player, leaning in leanings.items():
        place = random.integers(4, size=episodes * steps)
        goes_left = random.random(len(place)) < 0.5 + np.where(place % 2, leaning, -leaning)
        columns = {
            "player": player,
            "episode": np.repeat(np.arange(episodes), steps),
            "step": np.tile(np.arange(steps), episodes),
            "obs_place": place,
            "act_key": np.where(goes_left, "left", "right"),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def written(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def chased(seed=0, steps=300, side=32, **goes_left_of):
    """Frames of a bar in one of four places. Each scripted player presses left in two of them."""
    random = np.random.default_rng(seed)
    place = np.repeat(random.integers(4, size=len(goes_left_of) * steps // 6), 6)
    frames = random.integers(20, size=(len(place), side, side, 3), dtype=np.uint8)
    frames += np.uint8(200) * (np.arange(side) * 4 // side == place[:, None])[:, None, :, None]
    goes_left = [
        where in places
        for places, own in zip(goes_left_of.values(), place.reshape(-1, steps), strict=True)
        for where in own
    ]
    return {
        "player": np.repeat(list(goes_left_of), steps),
        "obs_frames": frames,
        "act_key": np.where(goes_left, "left", "right"),
    }


def piloted(seed=0, episodes=10, steps=200, **habits):
    """Scripted pilots, each given as (gain, hold).

    They steer by `gain` towards a target, in degrees, but rest the stick at exactly 0 when it is near.
    Now and then they hold a horn for exactly `hold` steps, and they boost only when they honk.
    """
    random = np.random.default_rng(seed)
    tables = []
    for player, (gain, hold) in habits.items():
        for episode in range(episodes):
            target, horn, step = random.uniform(-1, 1, steps), np.zeros(steps, dtype=bool), 0
            while (step := step + random.geometric(0.05)) < steps:
                horn[step : step + hold] = True
                step += hold
            steer = gain * target + random.normal(0, 1, steps)
            columns = {
                "obs_target": target,
                "act_steer": np.where(abs(target) < 0.3, 0, steer),
                "act_horn": horn,
                "act_gear": np.where(horn, "boost", "cruise"),
            }
            tables.append(
                pd.DataFrame({"player": player, "episode": episode, "step": range(steps)} | columns)
            )
    return pd.concat(tables, ignore_index=True)


def left_to_play(clone, seen, masks=None):
    """Return a clone's actions, shape (steps, games), on columns of that shape."""
    steps = range(len(next(iter(seen.values()))))
    chosen = [
        clone.act(
            {name: rows[step] for name, rows in seen.items()},
            masks and {name: rows[step] for name, rows in masks.items()},
        )
        for step in steps
    ]
    return {name: np.array([one[name] for one in chosen]) for name in chosen[0]}
