from pathlib import Path

import numpy as np

from playprint.analysis.results import Demo
from playprint.games import runner
from playprint.support.errors import require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.verbs.compare import compare
from playprint.verbs.convert import convert
from playprint.verbs.identify import identify

_NEWCOMER = runner.Habits(jumps_from=2, wants_coins=0.05, fidgets=0.3)


def demo(*, out: PathLike | None = None, seed: int = 0, force: bool = False) -> Demo:
    """Let scripted players play a tiny game, compare them, and identify some new runs.

    Args:
        out: A folder in which to keep the two logs, `known.csv` and `unknown.csv`.
        force: Replace them if they exist.
    """
    require_at_least("seed", seed, 0)
    files = [] if out is None else [Path(out, "known.csv"), Path(out, "unknown.csv")]
    for file in files:
        require_writable(file, force)

    random = np.random.default_rng(seed)
    cast = runner.SCRIPTED_PLAYERS | {"a newcomer": _NEWCOMER}
    answers = {
        "run-1": "greedy",
        "run-2": "daredevil",
        "run-3": "restless",
        "run-4": "careful",
        "run-5": "a newcomer",
    }
    known = [runner.play(habits, name, 8, 400, random) for name, habits in runner.SCRIPTED_PLAYERS.items()]
    unknown = [runner.play(cast[player], run, 1, 800, random) for run, player in answers.items()]
    for file, logs in zip(files, (known, unknown), strict=False):
        convert(logs, out=file, force=force)
    return Demo(
        files=[str(file) for file in files],
        comparison=compare(known, seed=seed),
        identification=identify(known, unknown, seed=seed),
        answers=answers,
    )
