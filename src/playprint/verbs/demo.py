from pathlib import Path
from tempfile import TemporaryDirectory

from playprint.clones.collection import FILE_NAME
from playprint.comparison.encoder import Encoder
from playprint.comparison.pairs import compare_players
from playprint.comparison.settings import DISTANCE, usual_settings
from playprint.evaluation.results import Demo
from playprint.insights.overview import player_overview
from playprint.support.errors import require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.verbs.clone import clone
from playprint.verbs.read import read
from playprint.verbs.record import record
from playprint.verbs.reporting import reporter
from playprint.verbs.score import score
from playprint.verbs.verify import verify

RECORDED_STEPS, VERIFIED_STEPS = 12_000, 3600  # ten minutes, and three


def demo(
    *, out: PathLike | None = None, report: PathLike | None = None, seed: int = 0, force: bool = False
) -> Demo:
    """Record Pic-a-boo's scripted personas, compare them, clone them, and verify the clones.

    Args:
        out: A folder in which to keep `personas.parquet`, `clones`, the clones' own `played.parquet` and `report.html`.
        report: Another place for the report.
        force: Replace them if they exist.
    """
    require_at_least("seed", seed, 0)
    report = report or (out and Path(out, "report.html"))
    reported = reporter(report, force)
    with TemporaryDirectory(prefix="playprint-") as scratch:
        personas, clones, played = (
            Path(out or scratch, name) for name in ("personas.parquet", "clones", "played.parquet")
        )
        for file in personas, clones / FILE_NAME, played:
            require_writable(file, force)
        record("picaboo", steps=RECORDED_STEPS, out=personas, seed=seed, force=force)
        recording = read(personas)
        encoder = Encoder.fit(recording, usual_settings(seed))
        comparison = compare_players(recording, encoder, encoder.measure(DISTANCE), None, seed)
        clone(recording, out=clones, seed=seed, force=force)
        verification = verify(
            clones, recording, game="picaboo", steps=VERIFIED_STEPS, out=played, seed=seed, force=force
        )
        kept = [personas, clones, played] * bool(out) + ([Path(report)] if report else [])
        return reported(
            Demo(files=list(map(str, kept)), comparison=comparison, verification=verification),
            lambda: [score(clones, recording), *player_overview(recording, encoder, comparison, seed)],
        )
