"""The options that say how to find states and how to measure, checked before any work starts."""

import msgspec

from playprint.states.hsd.design import USUAL_CODE_SPACE, Training, parse_code_space
from playprint.style.measures import DIVERGENCES, MEASURES, WEIGHTINGS
from playprint.support.errors import PlayprintError, require_at_least, require_choice

STATE_KINDS = ("auto", "none", "exact", "downsample", "trees", "vqvae", "hsd")
COMPARISONS = (*MEASURES, "fid")
LONGEST_HISTORY = 64


class StateSettings(msgspec.Struct, frozen=True):
    kind: str
    history: int
    seed: int
    code_space: str | None
    training: Training

    def __post_init__(self) -> None:
        require_choice("states", self.kind, STATE_KINDS)
        require_at_least("seed", self.seed, 0)
        parse_code_space(USUAL_CODE_SPACE if self.code_space is None else self.code_space)
        if self.code_space and self.kind not in ("auto", "hsd"):
            raise PlayprintError(f"--code-space does nothing to --states {self.kind}. Use --states hsd.")
        if not 0 <= self.history <= LONGEST_HISTORY:
            raise PlayprintError(
                f"--history cannot be {self.history}. Give 0 to {LONGEST_HISTORY} earlier steps."
            )


class MeasureSettings(msgspec.Struct, frozen=True):
    name: str
    divergence: str
    weighting: str
    threshold: int | None

    def __post_init__(self) -> None:
        require_choice("divergence", self.divergence, DIVERGENCES)
        require_choice("weighting", self.weighting, WEIGHTINGS)
        require_at_least("threshold", self.threshold, 1)
        are_defaults = (self.divergence, self.weighting, self.threshold) == ("w2", "expected", None)
        if self.name not in MEASURES and not are_defaults:
            raise PlayprintError(
                f"--divergence, --weighting and --threshold do nothing to --measure {self.name}. "
                "Use --measure distance."
            )


DISTANCE = MeasureSettings("distance", "w2", "expected", None)
SIMILARITY = MeasureSettings("similarity", "w2", "expected", None)


def usual_settings(seed: int) -> StateSettings:
    return StateSettings("auto", 0, seed, None, Training())
