"""How many states are in use, and warnings when they cannot carry a comparison."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from playprint.comparison.encoder import Encoder
from playprint.recordings.recording import Recording
from playprint.states.hsd.states import LearnedStates
from playprint.style.measures import Measured
from playprint.style.profiles import Profiles
from playprint.support.arrays import Flags, numbered
from playprint.support.errors import counted, listing

FEWEST_EFFECTIVE_STATES = 8
LEAST_COVERAGE = 0.1


def states_in_use(profiles: Profiles) -> int:
    return len(numbered(profiles.state)[0])


def noted_on_states(encoder: Encoder, recording: Recording) -> Recording:
    return replace(recording, notes=(*recording.notes, *notes_on_states(encoder, recording)))


def notes_on_states(encoder: Encoder, recording: Recording) -> Iterator[str]:
    if encoder.kind not in ("none", "downsample"):
        yield from encoder.identifiers.notes()
    states = encoder.states
    if isinstance(states, LearnedStates) and states.effective_states < _fewest_healthy_states(states):
        yield (
            f"The states have collapsed: in effect there are {round(states.effective_states)}. "
            "Check that the observations vary, or try more --train-steps or another --seed."
        )
    observed = dict.fromkeys(field.column for field in recording.schema.observations)
    ignored = [name for name in observed if name not in encoder.screens]
    if encoder.screens and encoder.kind != "exact" and ignored:
        yield f"The states come from {listing(encoder.screens)} alone, and not from {listing(ignored)}."


def _fewest_healthy_states(states: LearnedStates) -> float:
    """A small code space need only be a third full."""
    if not states.design.levels:
        return FEWEST_EFFECTIVE_STATES
    top = states.design.levels[-1]
    possible: int = min(top.codes**top.cells, 3 * FEWEST_EFFECTIVE_STATES)
    return possible / 3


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
