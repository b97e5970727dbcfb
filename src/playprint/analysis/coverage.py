"""How many states are in use, and warnings when they cannot carry a comparison."""

from collections.abc import Iterator

import numpy as np

from playprint.analysis.encoder import Encoder
from playprint.states.hsd.states import LearnedStates
from playprint.style.measures import Measured
from playprint.style.profiles import Profiles
from playprint.support.arrays import Flags, numbered
from playprint.support.errors import counted

FEWEST_EFFECTIVE_STATES = 8
LEAST_COVERAGE = 0.1


def states_in_use(profiles: Profiles) -> int:
    return len(numbered(profiles.state)[0])


def notes_on_collapse(encoder: Encoder, profiles: Profiles) -> Iterator[str]:
    """`profiles` are on the main scale."""
    if isinstance(encoder.states, LearnedStates):
        shares = np.bincount(numbered(profiles.state)[1], profiles.count) / profiles.count.sum()
        effective = np.exp(-shares @ np.log(shares))
        top = encoder.states.design.levels[-1:]
        if effective < min([FEWEST_EFFECTIVE_STATES, *(level.codes**level.cells / 3 for level in top)]):
            yield (
                f"The states have collapsed: in effect, the play falls into {counted(round(effective), 'state')}. "
                "Check that the observations vary, or try more --train-steps or another --seed."
            )


def notes_on_sharing(encoder: Encoder, measured: Measured, considered: Flags) -> Iterator[str]:
    remedy = {
        "exact": "--states auto",
        "downsample": "--states hsd",
        "vqvae": "--states hsd",
        "hsd": "more play, a smaller --code-space",
    }.get(encoder.kind, "more play, --states none")
    coverage = measured.coverage[considered]
    if apart := np.count_nonzero(coverage == 0):
        yield (
            f"In {counted(apart, 'pair')} the two have no state in common, so the measure says nothing. "
            f"Try {remedy}, or a lower --threshold."
        )
    elif len(coverage) and (typical := np.median(coverage)) < LEAST_COVERAGE:
        yield (
            f"Players share few states: a typical pair is compared on {typical:.1%} of its steps. "
            f"Try {remedy}, or a lower --threshold."
        )
