"""Time all pairs of 1,000 generated players against a plain NumPy loop over states, on one thread."""

import tempfile
import timeit
from itertools import combinations
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
from harness import ONE_THREAD, command, print_table
from threadpoolctl import threadpool_limits

PLAYERS, STEPS, STATES = 1000, 1024, 500
LOOPED_PLAYERS = 40
REPEATS = 3  # of each timing, of which the quickest counts
PAIRS = list(combinations(range(LOOPED_PLAYERS), 2))


def generate(kind):
    random = np.random.default_rng(0)
    popularity = 1 / (np.arange(STATES) + 8)  # each player then visits about 324 states
    steps = PLAYERS * STEPS
    play = {
        "player": np.repeat([f"p{number}" for number in range(PLAYERS)], STEPS),
        "obs_state": random.choice(STATES, steps, p=popularity / popularity.sum()),
    }
    if kind == "27 actions":
        return pd.DataFrame(play | {"act_key": random.integers(27, size=steps)})
    return pd.DataFrame(play | {"act_x": random.normal(size=steps), "act_y": random.normal(size=steps)})


def actions_by_state(play):
    columns = ["act_key"] if "act_key" in play else ["act_x", "act_y"]
    return {state: steps[columns].to_numpy() for state, steps in play.groupby("obs_state")}


def frequencies(actions):
    return np.bincount(actions[:, 0], minlength=27) / len(actions)


def gaussian(actions):
    away = actions - actions.mean(axis=0)
    return actions.mean(axis=0), away.T @ away / (len(actions) - 0.5)


def discrete_gap(first, second):
    return np.linalg.norm(first - second)


def continuous_gap(first, second):
    (first_mean, first_covariance), (second_mean, second_covariance) = first, second
    roots = np.sqrt(np.abs(np.linalg.eigvals(first_covariance @ second_covariance)))
    shape = np.trace(first_covariance + second_covariance) - 2 * roots.sum()
    return np.sum((first_mean - second_mean) ** 2) + shape


def plain_distance(first, second, gap):
    """Each side maps a state to its number of visits and its actions, or their statistics."""
    gaps, first_visits, second_visits = [], [], []
    for state in first.keys() & second.keys():
        if first[state][0] >= 2 and second[state][0] >= 2:
            gaps.append(gap(first[state][1], second[state][1]))
            first_visits.append(first[state][0])
            second_visits.append(second[state][0])
    return (np.average(gaps, weights=first_visits) + np.average(gaps, weights=second_visits)) / 2


def time_loop(players, prepare, gap):
    """Return the distances of `PAIRS`, and the seconds that each took once the players were prepared."""
    sides = [{state: (len(actions), prepare(actions)) for state, actions in one.items()} for one in players]

    def loop():
        return [plain_distance(sides[first], sides[second], gap) for first, second in PAIRS]

    return loop(), min(timeit.repeat(loop, number=1, repeat=REPEATS)) / len(PAIRS)


def measure(kind, folder):
    play = generate(kind)
    play.to_parquet(folder / "play.parquet")
    players = [actions_by_state(play[play.player == f"p{number}"]) for number in range(LOOPED_PLAYERS)]
    summarise, gap = (frequencies, discrete_gap) if kind == "27 actions" else (gaussian, continuous_gap)
    looped, plain = time_loop(players, np.asarray, lambda a, b: gap(summarise(a), summarise(b)))
    _, lean = time_loop(players, summarise, gap)

    # Python's bytecode is kept too, as it is for an installed package.
    environment = ONE_THREAD | {"NUMBA_CACHE_DIR": str(folder / "compiled"), "PYTHONDONTWRITEBYTECODE": ""}
    arguments = "compare", folder / "play.parquet", "--states", "exact", "--resamples", 0
    cold = command(*arguments, environment=environment)
    runs = (command(*arguments, environment=environment) for _ in range(REPEATS))
    warm = min(runs, key=lambda run: run.seconds)
    np.testing.assert_allclose([warm.result["distance"][a][b] for a, b in PAIRS], looped, rtol=1e-6)

    def against(per_pair):
        return (
            f"{1000 * per_pair:.2f} ms a pair, {per_pair * comb(PLAYERS, 2) / warm.seconds:.0f} times slower"
        )

    return {
        "States visited by a player": f"{np.mean([len(one) for one in players]):.0f}",
        "`playprint compare`, whole process": f"{warm.seconds:.1f} s",
        "The same on first use, compiling": f"{cold.seconds:.1f} s",
        "Plain loop over states": against(plain),
        "The loop with each player's statistics given": against(lean),
    }


if __name__ == "__main__":
    columns = {}
    for kind in "27 actions", "2 axes":
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            columns[kind] = measure(kind, Path(folder))
    print_table(columns)
