from pathlib import Path
from tempfile import TemporaryDirectory

from playprint.analysis.clone_results import Demo
from playprint.clones.collection import FILE_NAME
from playprint.support.errors import require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.verbs.clone import clone
from playprint.verbs.compare import compare
from playprint.verbs.record import record
from playprint.verbs.verify import verify

RECORDED_STEPS, VERIFIED_STEPS = 12_000, 3600  # ten minutes, and three


def demo(*, out: PathLike | None = None, seed: int = 0, force: bool = False) -> Demo:
    """Record Pic-a-boo's scripted personas, compare them, clone them, and verify the clones.

    Args:
        out: A folder in which to keep `personas.parquet`, `clones` and the clones' own `played.parquet`.
        force: Replace them if they exist.
    """
    require_at_least("seed", seed, 0)
    with TemporaryDirectory(prefix="playprint-") as scratch:
        personas, clones, played = (
            Path(out or scratch, name) for name in ("personas.parquet", "clones", "played.parquet")
        )
        for file in personas, clones / FILE_NAME, played:
            require_writable(file, force)
        record("picaboo", steps=RECORDED_STEPS, out=personas, seed=seed, force=force)
        comparison = compare(personas, seed=seed)
        clone(personas, out=clones, seed=seed, force=force)
        return Demo(
            files=[] if out is None else [str(path) for path in (personas, clones, played)],
            comparison=comparison,
            verification=verify(
                clones, personas, game="picaboo", steps=VERIFIED_STEPS, out=played, seed=seed, force=force
            ),
        )
