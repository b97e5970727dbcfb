"""Identify the people in a folder of replays, beside two baselines on n-grams of the same actions.

Each player is known from earlier days than those of their unknown games. Develop with --dev, which never
sees a game that the reported run has to identify. Report without it. No player's name is printed.
"""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass, fields, replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from harness import accuracy, command, print_table
from scipy.cluster.hierarchy import DisjointSet
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.svm import LinearSVC

import playprint
from playprint.recordings import native

LEAST_NAME = 4  # letters
BARCODE = "[IlL1|i]{6,}"  # a name that hides who plays
LONGEST_NGRAM = 3
NUMBERED_MOVES = 15
WAIT_BOUNDS = (0.02, 0.07, 0.12, 0.2, 0.4, 0.8, 1.6)  # seconds


@dataclass(frozen=True)
class Design:
    """How to cut a task. Each attribute is an option of the command.

    Attributes:
        players: At most this many are taken, those with the most games first.
        known_games: A player is known from up to this many games, the latest before the split.
        least_known_games: A player with fewer is left out.
        unknown_games: The games in a run, which is identified as one.
        runs: Up to this many runs are cut for each player.
        moves: Keep only this many of a side's steps in each game, or all if 0.
        seconds: Keep only this many seconds of each game, or all if 0.
        unknown_seconds: Keep only this many of each unknown game, from `unknown_start` on.
        gap_days: The least number of days from a player's last known game to their first unknown one.
    """

    players: int = 200
    known_games: int = 50
    least_known_games: int = 15
    unknown_games: int = 5
    runs: int = 1
    moves: int = 15
    seconds: int = 0
    unknown_seconds: int = 0
    unknown_start: int = 0
    gap_days: int = 1


DESIGNS = {
    "chess": Design(),
    "Go": Design(known_games=100, least_known_games=100, unknown_games=10, moves=10),
    "StarCraft II": Design(
        known_games=5,
        least_known_games=1,
        unknown_games=1,
        runs=3,
        moves=0,
        seconds=180,
        unknown_seconds=15,
        unknown_start=60,
        gap_days=14,
    ),
}


@dataclass(frozen=True)
class Task:
    """People are numbered. In `unknown`, `player` names the run, and `answers` says who played each."""

    known: pd.DataFrame
    unknown: pd.DataFrame
    answers: dict[str, str]
    schema: object

    def save(self, folder):
        """Return the paths of the known and the unknown play, which read as converted replays do."""
        paths = Path(folder, "known.parquet"), Path(folder, "unknown.parquet")
        for path, steps in zip(paths, (self.known, self.unknown), strict=True):
            with path.open("wb") as file:
                native.write(file, self.schema, iter([pa.Table.from_pandas(steps, preserve_index=False)]))
        return paths


def cut_task(recording, design, dev=False):
    """Return a `Task` from a recording of replays.

    With `dev`, the task is cut from what is left without the reported task's unknown games and later days.
    """
    steps = openings(recording, design)
    games = steps.drop_duplicates(["player", "episode"]).assign(
        day=lambda own: pd.to_datetime(own.session, format="%Y-%m-%d", errors="coerce")
    )
    games = games.dropna(subset="day").sort_values(["day", "episode"])[["player", "episode", "match", "day"]]
    known, unknown = split_games(games, design)
    if dev:
        first_unknown_day = unknown.groupby("player").day.min()
        is_later = games.day >= first_unknown_day.reindex(games.player).to_numpy()
        known, unknown = split_games(games[~is_later & ~games.match.isin(unknown.match)], design)

    later = steps.merge(unknown[["player", "episode", "run"]])
    if design.unknown_seconds:
        end = design.unknown_start + design.unknown_seconds
        later = later[later.time.between(design.unknown_start, end, inclusive="left")]
    # Shuffled, so that a run's name says nothing of its player.
    runs = np.random.default_rng(0).permutation(later.run.unique())
    run_names = later.run.map({run: f"run {number}" for number, run in enumerate(runs)})
    answers = dict(zip(run_names, later.player, strict=True))
    later = later.assign(player=run_names).drop(columns="run")
    return Task(steps.merge(known[["player", "episode"]]), later, answers, recording.schema)


def openings(recording, design):
    """Return the start of each game, with a number for each person in place of their names."""
    if (design.seconds or design.unknown_seconds) and "time" not in recording.columns.names:
        sys.exit("These replays have no times. Cut them with --moves.")
    pieces = []
    for table in recording.tables():
        if design.seconds:
            table = table.filter(pc.less(table["time"], design.seconds))
        piece = table.to_pandas()
        pieces.append(piece.groupby(["player", "episode"]).head(design.moves) if design.moves else piece)
    steps = pd.concat(pieces, ignore_index=True)
    if design.moves:  # a game may lie in two pieces
        steps = steps.groupby(["player", "episode"]).head(design.moves)
    steps = steps[~steps.player.str.fullmatch(BARCODE)]
    steps = steps.assign(player=steps.player.map(people(steps)))
    return steps.drop(columns=["account", "reward", "terminated"], errors="ignore")


def people(steps):
    """Return the person behind each name. Names that share an account are one person.

    Tournaments lend accounts, so there names are also joined if one holds the other, as with a team's tag, and they
    never met.
    """
    names = DisjointSet(sorted(steps.player.unique()))
    if "account" in steps:
        pairs = steps.loc[steps.account.fillna("") != "", ["account", "player"]].drop_duplicates()
        for _, own in pairs.groupby("account").player:
            for name in own:
                names.merge(own.iloc[0], name)
        matches = steps.groupby("player").match.agg(set)
        for short, long in permutations(matches.index, 2):
            if (
                len(short) >= LEAST_NAME
                and short.casefold() in long.casefold()
                and not matches[short] & matches[long]
            ):
                names.merge(short, long)
    groups = sorted(names.subsets(), key=min)
    return {name: f"person {number}" for number, group in enumerate(groups) for name in group}


def split_games(games, design):
    """Take games in order of day. Return the known ones, and the unknown ones with their runs."""
    known, unknown = [], []
    for player, own in sorted(games.groupby("player"), key=lambda pair: -len(pair[1])):
        if len(known) < design.players and (split := split_days(own, design)):
            earlier, later = split
            runs = min(design.runs, len(later) // design.unknown_games)
            later = later.head(runs * design.unknown_games)
            known.append(earlier.tail(design.known_games))
            unknown.append(
                later.assign(run=[f"{player}/{game // design.unknown_games}" for game in range(len(later))])
            )
    if len(known) < 2:
        sys.exit("Fewer than two players have that many games on different days. Ask for fewer games.")
    return pd.concat(known), pd.concat(unknown)


def split_days(own, design):
    """Return a player's games before and after the latest split that leaves enough of both, or None."""
    if len(own) < design.least_known_games + design.unknown_games:
        return None
    gaps = own.day.diff().dt.days.to_numpy()
    for first_unknown in range(len(own) - design.unknown_games, design.least_known_games - 1, -1):
        if gaps[first_unknown] >= design.gap_days:
            return own.iloc[:first_unknown], own.iloc[first_unknown:]
    return None


def documents(steps, has_waits):
    """Return the terms of each side's game, by player and episode.

    The terms are n-grams of whole actions, and each aspect of an action by itself. In a game of turns they also
    have the move at its place in the opening. In real time they also have each action with the wait before it.
    """
    actions = steps.filter(regex="^act_").astype(str).fillna("")
    aspects = [(name + "=" + actions[name]).to_numpy() for name in actions]
    whole = np.array(
        ["|".join(row) for row in zip(*(actions[name] for name in actions), strict=True)], object
    )
    times = steps.time.to_numpy() if has_waits else None
    terms = {}
    for key, rows in steps.groupby(["player", "episode"]).indices.items():
        words = list(whole[rows])
        own = [
            " ".join(words[start : start + size])
            for size in range(1, LONGEST_NGRAM + 1)
            for start in range(len(words) - size + 1)
        ]
        own += [term for aspect in aspects for term in aspect[rows]]
        if has_waits:
            waits = np.digitize(np.diff(times[rows]), WAIT_BOUNDS)
            own += [f"{word} after {wait}" for word, wait in zip(words[1:], waits, strict=True)]
        else:
            own += [f"{place}. {term}" for place, term in enumerate(aspects[0][rows[:NUMBERED_MOVES]])]
        terms[key] = own
    return terms


def by_player(terms):
    joined = {}
    for (player, _), own in terms.items():
        joined.setdefault(player, []).extend(own)
    return joined


def vectorizer():
    return TfidfVectorizer(analyzer=list, sublinear_tf=True)


def by_cosine(known, unknown):
    """All of a player's known games are one document, and so is a run."""
    profiles, runs, tf_idf = by_player(known), by_player(unknown), vectorizer()
    similarity = cosine_similarity(tf_idf.fit_transform(profiles.values()), tf_idf.transform(runs.values()))
    return dict(zip(runs, np.array(list(profiles))[similarity.argmax(axis=0)], strict=True))


def by_svm(known, unknown):
    """Each game is a document. A run goes to the player with the highest sum of margins."""
    tf_idf = vectorizer().set_params(min_df=2)
    svm = LinearSVC(class_weight="balanced", random_state=0)
    svm.fit(tf_idf.fit_transform(known.values()), [player for player, _ in known])
    margins = svm.decision_function(tf_idf.transform(unknown.values()))
    if margins.ndim == 1:  # two players
        margins = np.column_stack([-margins, margins])
    totals = pd.DataFrame(margins, columns=svm.classes_).groupby(np.array([run for run, _ in unknown])).sum()
    return totals.idxmax(axis=1).to_dict()


def measure(task):
    """Return the table's columns. The baselines' seconds leave out starting Python and reading files."""
    with tempfile.TemporaryDirectory() as folder:
        ours = command("identify", *task.save(folder))
    guesses = {"`identify`": {match["unknown"]: match["player"] for match in ours.result["matches"]}}
    seconds = {"`identify`": ours.seconds}
    has_waits = task.schema.game == "StarCraft II"
    for name, baseline in {"tf-idf cosine": by_cosine, "Linear SVM": by_svm}.items():
        started = time.perf_counter()
        guesses[name] = baseline(documents(task.known, has_waits), documents(task.unknown, has_waits))
        seconds[name] = time.perf_counter() - started
    truth = list(task.answers.values())
    return {
        "Right, in %": {
            name: accuracy(truth, [own[run] for run in task.answers]) for name, own in guesses.items()
        },
        "Seconds": {name: f"{own:.1f}" for name, own in seconds.items()},
    }


def main(words=None):
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"{Design.__doc__}\nThe defaults depend on the game, and are printed with the result.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "replays", type=Path, help="a folder of replays, or a Parquet file converted from one"
    )
    parser.add_argument("--dev", action="store_true")
    for option in fields(Design):
        parser.add_argument("--" + option.name.replace("_", "-"), type=int, default=argparse.SUPPRESS)
    given = vars(parser.parse_args(words))
    recording, dev = playprint.read(given.pop("replays")), given.pop("dev")
    if recording.schema.game not in DESIGNS:
        parser.error("give replays of one game: chess, Go or StarCraft II")
    design = replace(DESIGNS[recording.schema.game], **given)
    if "least_known_games" not in given:
        design = replace(design, least_known_games=min(design.least_known_games, design.known_games))
    if (
        min(design.known_games, design.least_known_games, design.unknown_games, design.runs, design.gap_days)
        < 1
    ):
        parser.error("the numbers of games, runs and days must be at least 1")
    task = cut_task(recording, design, dev)
    print(f"{recording.schema.game}{', for development' if dev else ''}: {design}")
    print(f"{task.known.player.nunique()} players, {len(task.answers)} runs")
    print_table(measure(task))


if __name__ == "__main__":
    main()
