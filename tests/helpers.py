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
