from pathlib import Path
from tempfile import TemporaryDirectory

from playprint.clones.collection import FILE_NAME
from playprint.comparison.settings import DISTANCE
from playprint.evaluation.demo import Demo
from playprint.insights.compare import compare_players
from playprint.insights.overview import player_overview
from playprint.insights.separation.separator import Separator
from playprint.support.errors import require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.verbs.clone import clone
from playprint.verbs.encoders import embedder_for
from playprint.verbs.playtest import playtest
from playprint.verbs.read import read
from playprint.verbs.record import record
from playprint.verbs.reporting import check_report, write_report
from playprint.verbs.score import score
from playprint.verbs.verify import verify

RECORDED_STEPS = 12_000  # ten minutes
VERIFIED_STEPS = 3600  # three minutes
NEW_ROOM, PRACTICE_STEPS, FORECAST_MATCHES = "ballroom", 40_000, 8


def demo(
    *, out: PathLike | None = None, report: PathLike | None = None, seed: int = 0, force: bool = False
) -> Demo:
    """Record Pic-a-boo's scripted players, then compare, clone and verify them, and forecast a new room.

    Args:
        out: A folder in which to keep `personas.parquet`, `clones`, the clones' own `played.parquet` and `report.html`.
        report: Another place for the report: an `.html` page, or a `.pdf` or `.svg` figure.

    The other arguments are described in `playprint.verbs`.
    """
    require_at_least("seed", seed, 0)
    if not report:
        report = out and Path(out, "report.html")
    check_report(report, force)
    with TemporaryDirectory(prefix="playprint-") as scratch:
        folder = Path(out or scratch)
        personas = folder / "personas.parquet"
        clones = folder / "clones"
        played = folder / "played.parquet"
        for file in personas, clones / FILE_NAME, played:
            require_writable(file, force)
        record("picaboo", steps=RECORDED_STEPS, out=personas, seed=seed, force=force)
        recording = read(personas)
        embedder = embedder_for(recording, None, seed)
        separator = Separator.fit([embedder], seed)
        comparison = compare_players(embedder, separator, DISTANCE, None, seed)
        clone(recording, out=clones, seed=seed, force=force)
        verification = verify(
            clones, recording, game="picaboo", steps=VERIFIED_STEPS, out=played, seed=seed, force=force
        )
        forecast = playtest(
            clones,
            recording,
            game="picaboo",
            levels=NEW_ROOM,
            practice_steps=PRACTICE_STEPS,
            episodes=FORECAST_MATCHES,
            seed=seed,
        )
        kept = [personas, clones, played] if out else []
        if report:
            kept.append(Path(report))
        result = Demo(
            files=list(map(str, kept)), comparison=comparison, verification=verification, forecast=forecast
        )
        write_report(
            report,
            result,
            lambda: [score(clones, recording), *player_overview(embedder, separator, comparison, seed)],
        )
    return result
