"""Repeat the 2021 paper's Atari and racing experiments (tables 3, 4, 6 and 7), and try `identify` on the same play.

Atari is played by agents that are made from trained networks. Three games need --baby-a3c, and the others' networks
are trained here, which needs `pip install stable-baselines3`. Scripted stand-ins race. With --data, it reads instead a
folder in the layout of the authors' data, and takes every other episode of each player as known.
Finished steps are kept in benchmarks/work, so it resumes where it stopped.
"""

import argparse
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

import atari_agents
import numpy as np
from atari_networks import BABY_A3C_GAMES, networks_for
from harness import WORK, accuracy, over_seeds, print_table, remembered
from saved_encoders import load_encoder, save_encoder

import playprint
from playprint.comparison.encoder import Encoder
from playprint.comparison.settings import StateSettings
from playprint.games.torcs.keyboard import STYLES
from playprint.identification.identifier import Identifier
from playprint.identification.matching import by_likelihood
from playprint.recordings.splits import runs
from playprint.recordings.stretches import Stretches
from playprint.states.hsd.design import Training
from playprint.style.measures import Measure, against
from playprint.style.profiles import Profiles

GAMES = "Asterix", "Breakout", "MsPacman", "Pong", "Qbert", "Seaquest", "SpaceInvaders"
# Each dimension, with the authors' folders for it.
HABITS = {
    "Nitro": ("nitro", "nonitro"),
    "Surface": ("road", "grass"),
    "Position": ("inner", "outer"),
    "Corner": ("drift", "slowdown"),
}
ATARI_RUNS = {"training": 6, "known": 3, "unknown": 2}  # by each agent
TWENTY_AGENTS = range(1, 11)  # of each of two networks
RACING_STEPS = {"training": 256, "known": 2048, "unknown": 2048}
SAMPLES, TRIALS = 1024, 100
WINDOW, WINDOWS = 512, (64, 128, 256, 512, 1024)
STATES = {"One state": "none", "Pixel": "exact", "LRD": "downsample", "HSD": "hsd"}
RUN_THRESHOLDS = {"One state": 2, "Pixel": 1, "LRD": 1, "HSD": 2}  # a run seldom shows one picture twice
TABLE_6 = {
    f"{weighting.capitalize()}, t = {threshold}": {"weighting": weighting, "threshold": threshold}
    for weighting in ("uniform", "expected")
    for threshold in (2, 4)
}
TABLE_7 = {name.upper(): {"divergence": name} for name in ("w1", "w2", "kl", "mkl")}

# For the seven games and then the four dimensions, or for the dimensions alone.
PUBLISHED = {
    "Pixel": (67.1, 59.05, 70.95, 34.2, 30, 14.95, 30.35, 16.67, 16.67, 16.67, 16.67),
    "LRD": (92.2, 59.85, 96.75, 94.15, 83.7, 42.7, 56.1, 33.33, 16.67, 33.17, 42.5),
    "HSD": (98.65, 93.83, 93.85, 91.55, 94.58, 93.87, 79.72, 93.11, 99.83, 99.67, 99.56),
    "Uniform, t = 2": (92.33, 99.28, 99.33, 99.5),
    "Uniform, t = 4": (86.94, 96.44, 95.56, 95.61),
    "Expected, t = 2": (93.11, 99.83, 99.67, 99.56),
    "Expected, t = 4": (88.78, 98.39, 98.33, 98.44),
    "W1": (95.28, 100, 99.83, 99.83),
    "W2": (93.11, 99.83, 99.67, 99.56),
    "KL": (37.44, 74.28, 58.06, 56.33),
    "MKL": (76.78, 96.06, 91.94, 87.33),
}


@dataclass(frozen=True)
class TrainedAgents:
    seed: int
    baby_a3c: Path | None

    @property
    def label(self):
        return f"agents-{self.seed}"

    def play(self, game, role):
        """The encoder learns from two agents that are not among the twenty."""
        path = WORK / f"{self.label}-{game}-{role}.parquet"
        if not path.exists():
            agents = self.agents(game, [0] if role == "training" else TWENTY_AGENTS)
            first = 100 * self.seed + 10 * list(ATARI_RUNS).index(role)
            atari_agents.record(game, agents, SAMPLES, range(first, first + ATARI_RUNS[role]), path)
        return playprint.read(path)

    def agents(self, game, numbers):
        return atari_agents.agents_of(game, networks_for(game, self.baby_a3c), numbers)

    def scores(self, game):
        """Each agent plays one whole game, and random play has as many."""
        own = [
            atari_agents.Console(game, agent, self.seed).score() for agent in self.agents(game, TWENTY_AGENTS)
        ]
        random = [
            atari_agents.Console(game, atari_agents.RandomPlay(), seed).score() for seed in range(len(own))
        ]
        return {"The agents": over_seeds(own, 0), "Random play": over_seeds(random, 0)}


@dataclass(frozen=True)
class StandIns:
    seed: int

    @property
    def label(self):
        return f"stand-ins-{self.seed}"

    def play(self, name, role):
        """The encoder learns from all 24 drivers."""
        name = "racing" if role == "training" else name
        path = WORK / f"{self.label}-{name}-{role}.parquet"
        if not path.exists():
            playprint.record(
                "torcs:keyboard",
                player=[style for style in STYLES if role == "training" or style.startswith(name.lower())],
                steps=RACING_STEPS[role],
                seed=self.seed + list(RACING_STEPS).index(role),
                out=path,
            )
        return playprint.read(path)


@dataclass(frozen=True)
class AuthorsData:
    folder: Path

    @property
    def label(self):
        return f"data-{zlib.crc32(bytes(self.folder.resolve())):x}"

    def play(self, name, role):
        part = "training" if role == "training" else "testing"
        whole = playprint.read(
            self.folder / ("atari" if name in GAMES else "rgsk") / part / (name * (name in GAMES))
        )
        if role == "training":
            return whole
        episodes = whole.episodes
        is_wanted = np.array([name in GAMES or one.split("/")[0] in HABITS[name] for one in whole.players])
        if (np.bincount(episodes.player)[is_wanted] < 2).any():
            raise playprint.PlayprintError(
                f"{whole.name}: each player needs two episodes, to keep them separate."
            )
        number = np.arange(len(episodes)) - np.searchsorted(episodes.player, episodes.player)
        return Stretches.whole(episodes, is_wanted[episodes.player] & (number % 2 == (role == "unknown"))).of(
            whole
        )


def fitted(source, name, kind):
    path = WORK / f"{source.label}-{name if name in GAMES else 'racing'}-{kind}.encoder"
    if not path.exists():
        settings = StateSettings(kind, 0, 0, None, Training(checkpoint=path.with_suffix(".checkpoint")))
        save_encoder(path, Encoder.fit(source.play(name, "training"), settings))
        settings.training.checkpoint.unlink(missing_ok=True)
    return load_encoder(path)


def coded(recording, encoder):
    """Return each step's state and choice, in the recording's order."""
    steps = np.empty((recording.steps, 2), np.uint64)
    for batch in recording.batches(encoder.fields, encoder.lookback):
        codes = np.column_stack([encoder.encode(batch, all_scales=False), encoder.actions.choices(batch)])
        steps[batch.index[batch.fresh]] = codes[batch.fresh]
    return np.split(steps, np.cumsum(recording.episodes.player_steps)[:-1])


def sampled(unknown, known):
    """The paper's protocol, but with each side's samples drawn from episodes of its own."""
    random = np.random.default_rng(0)
    for _ in range(TRIALS):
        yield [random.permutation(own)[:SAMPLES] for own in (*unknown, *known)]


def whole_runs(unknown, known):
    """Set each unbroken run against all the known play."""
    for start in range(0, max(min(map(len, unknown)) - SAMPLES, 0) + 1, SAMPLES):
        yield [*(own[start : start + SAMPLES] for own in unknown), *known]


def by_distance(trials, variants):
    """A trial holds each player's unknown steps, and then each one's known steps."""
    right = {name: [] for name in variants}
    for drawn in trials:
        players = len(drawn) // 2
        owner, steps = np.repeat(np.arange(len(drawn)), list(map(len, drawn))), np.concatenate(drawn)
        profiles = Profiles.of_steps(owner, steps[:, :1], steps[:, 1], np.empty((len(steps), 0)))
        for name, options in variants.items():
            settings = {"divergence": "w2", "weighting": "expected", "threshold": 2} | options
            apart = against(
                profiles, players, players, Measure("distance", discrete=True, scales=np.ones(0), **settings)
            )
            right[name].append(np.nan_to_num(apart.value, nan=np.inf).argmin(axis=1) == np.arange(players))
    return {name: f"{100 * np.mean(own):.1f}" for name, own in right.items()}


def rightly(identification):
    return accuracy(*zip(*((match.unknown, match.player) for match in identification.matches), strict=True))


def experiment(source, name):
    started, cells = time.perf_counter(), {}
    known, unknown = source.play(name, "known"), source.play(name, "unknown")
    for row, kind in STATES.items():
        encoder = fitted(source, name, kind)
        variants = {row: {}} | (TABLE_6 | TABLE_7 if kind == "hsd" and name in HABITS else {})
        sides = coded(unknown, encoder), coded(known, encoder)
        cells |= by_distance(sampled(*sides), variants)
        if name in GAMES:
            cells |= by_distance(
                whole_runs(*sides), {f"{row}, whole runs": {"threshold": RUN_THRESHOLDS[row]}}
            )
    for row, states in ("`--states none`", "none"), ("`--observations none`", "auto"):
        cells[row] = rightly(
            playprint.identify(known, unknown, window=WINDOW, observations="none", states=states)
        )
    # What `identify --model` does, but looking at each frame once for all the lengths.
    identifier = Identifier.fit(known, encoder, 0)
    contexts = list(identifier.ensemble.contexts(unknown, encoder))
    for window in WINDOWS:
        found = by_likelihood(
            unknown, runs(unknown.episodes, window), known.players, encoder, identifier, 0.5, contexts
        )
        cells[f"{window:,} steps"] = rightly(found)
    return cells | {"Seconds": round(time.perf_counter() - started)}


def table(results, names, rows):
    def cell(name, row):
        published = dict(zip([*GAMES, *HABITS][::-1], PUBLISHED.get(row, ())[::-1], strict=False))
        return f"{results[name][row]}" + (f" / {published[name]:.1f}" if published else "")

    return {name: {row: cell(name, row) for row in rows} for name in names if name in results}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="The folder that holds the authors' atari and rgsk.")
    parser.add_argument("--baby-a3c", type=Path, help="A clone of greydanus/baby-a3c, with its checkpoints.")
    parser.add_argument("--only", nargs="+", choices=[*GAMES, *HABITS], default=[*GAMES, *HABITS])
    parser.add_argument("--seed", type=int, default=1, help="Of the recorded play. Develop with another.")
    arguments = parser.parse_args()
    if not (arguments.data or arguments.baby_a3c) and set(arguments.only) & set(BABY_A3C_GAMES):
        parser.error(f"{', '.join(BABY_A3C_GAMES)} need --baby-a3c. Give it, or leave them out with --only.")
    agents, results = TrainedAgents(arguments.seed, arguments.baby_a3c), {}
    for name in arguments.only:
        source = agents if name in GAMES else StandIns(arguments.seed)
        if arguments.data:
            source = AuthorsData(arguments.data)
        results[name] = remembered(f"{source.label} {name}", experiment, source, name)
        if source is agents:
            results[name] |= remembered(f"{source.label} {name} scores", agents.scores, name)
    for title, names, rows in [
        ("Scores", [] if arguments.data else GAMES, ["The agents", "Random play"]),
        ("Table 4: ours / paper", GAMES, [*STATES, *(f"{row}, whole runs" for row in STATES)]),
        ("Table 3: ours / paper", HABITS, STATES),
        ("Table 6: ours / paper", HABITS, TABLE_6),
        ("Table 7: ours / paper", HABITS, TABLE_7),
        *(
            (
                "`identify`",
                names,
                [*(f"{n:,} steps" for n in WINDOWS), "`--states none`", "`--observations none`", "Seconds"],
            )
            for names in (GAMES, HABITS)
        ),
    ]:
        if columns := table(results, names, rows):
            print_table(columns, title)
