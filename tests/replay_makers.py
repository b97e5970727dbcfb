"""Replays with invented players. No StarCraft II replay can be made, so that game has a stand-in for its parser."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np


def pgn(moves, white="ann", black="bob", **tags):
    tags = {"Event": "Club", "Date": "2024.03.09", "White": white, "Black": black, **tags}
    return (
        "".join(f'[{name} "{value}"]\n' for name, value in tags.items() if value is not None)
        + f"\n{moves}\n\n"
    )


def sgf(moves, black="ann", white="bob", root=""):
    return f"(;GM[1]FF[4]PB[{black}]PW[{white}]{root}{moves})\n"


def chess_club(seed=0, days=12, white="ann", black="bob"):
    """White pushes pawns on the queen's wing, and Black on the king's, in any order."""
    random, games = np.random.default_rng(seed), []
    for day in range(1, days + 1):
        pairs = zip(random.permutation(list("abcd")), random.permutation(list("efgh")), strict=True)
        moves = " ".join(
            f"{one}{random.integers(3, 5)} {other}{random.integers(5, 7)}" for one, other in pairs
        )
        games.append(pgn(f"{moves} 1-0", white, black, Date=f"2024.03.{day:02}", Round=seed))
    return "".join(games)


def go_club(seed=0, days=12, black="ann", white="bob"):
    """Black plays on the third line, and White on the fourth."""
    random, games = np.random.default_rng(seed), []
    for day in range(1, days + 1):
        columns = random.permutation(list("defghijklmnop"))[:6]
        moves = "".join(f";B[{column}c];W[{column}p]" for column in columns)
        games.append(sgf(moves, black, white, f"DT[2024-03-{day:02}]RE[B+R]"))
    return "".join(games)


def stand_in_load_replay(file, **options):
    """Stands in for `sc2reader.load_replay`. The file is a JSON list of events, with the attributes of its own."""
    players = [
        SimpleNamespace(
            name=name,
            pid=pid,
            uid=uid,
            is_human=uid is not None,
            result=result,
            play_race="Zerg",
            toon_handle=f"1-S2-1-{pid}",
        )
        for name, pid, uid, result in [
            ("ann", 1, 2, "Win"),
            ("bob", 2, 0, "Loss"),
            ("A.I. 1", 3, None, "Loss"),
        ]
    ]
    return SimpleNamespace(
        players=players,
        game_events=[SimpleNamespace(**event) for event in json.load(file)],
        datapack=SimpleNamespace(abilities={7: SimpleNamespace(name="MorphDrone")}),
        build=80000,
        speed="Faster",
        map_name="Plateau",
        start_time=datetime(2024, 3, 9, 23, 30, tzinfo=UTC),
        time_zone=2.0,
    )
