"""Scripted accounts for `link`: each person has their own liking for keys in each place, and varies from day to day."""

import numpy as np
import pandas as pd

PLACES, KEYS = 12, 6


def accounts(people, second_names=0, shared=0, days=4, steps=250, difference=0.5, mood=0.15, seed=0):
    """The first `second_names` people play their later days as "N again". Then `shared` names are lent out likewise."""
    random = np.random.default_rng(seed)
    liking = random.normal(0, 0.7, (PLACES, KEYS)) + random.normal(
        0, difference, (people + shared, PLACES, KEYS)
    )
    name, day = np.divmod(np.arange(people * days), days)
    is_later = day >= days // 2
    is_lent = is_later & (name >= second_names) & (name < second_names + shared)
    person = np.where(is_lent, people + name - second_names, name)
    today = liking[person] + random.normal(0, mood, (len(person), PLACES, KEYS))
    place = random.integers(PLACES, size=(len(person), steps), dtype=np.int8)
    key = np.array(
        [
            (own[at] + random.gumbel(size=(steps, KEYS))).argmax(axis=1)
            for own, at in zip(today, place, strict=True)
        ],
        np.int8,
    )
    names = np.char.add(name.astype(str), np.where(is_later & (name < second_names), " again", ""))
    keys = {"player": names, "session": day.astype(str), "episode": day.astype(str)}
    table = pd.DataFrame({column: pd.Categorical(values).repeat(steps) for column, values in keys.items()})
    return table.assign(obs_place=place.ravel(), act_key=key.ravel())


def found_and_right(links, true_links):
    """Return the share of the true links with a probability of a half or more, and the share of those that are true."""
    claimed = [one for one in links if one["probability"] >= 0.5]
    right = sum(one["b"] == f"{one['a']} again" or one["a"] == f"{one['b']} again" for one in claimed)
    return right / max(true_links, 1), right / len(claimed) if claimed else np.nan
