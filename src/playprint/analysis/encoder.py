"""States and action coding together: from a recording to profiles."""

import msgspec
import numpy as np

from playprint.features.actions import ActionCoder
from playprint.features.observations import ObservationCoder
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Schema, sorted_names
from playprint.recordings.splits import Cut
from playprint.states.exact import ExactStates
from playprint.states.trees import TreeStates
from playprint.style.measures import DIVERGENCES, MEASURES, WEIGHTINGS, Measure
from playprint.style.profiles import Profiles
from playprint.support.errors import PlayprintError, listing, require_at_least, require_choice

STATE_KINDS = ("auto", "none", "exact", "trees")
LONGEST_HISTORY = 64


class StateSettings(msgspec.Struct, frozen=True):
    """How to learn states."""

    kind: str
    history: int
    seed: int

    def __post_init__(self) -> None:
        require_choice("states", self.kind, STATE_KINDS)
        require_at_least("seed", self.seed, 0)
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
        require_choice("measure", self.name, MEASURES)
        require_choice("divergence", self.divergence, DIVERGENCES)
        require_choice("weighting", self.weighting, WEIGHTINGS)
        require_at_least("threshold", self.threshold, 1)


class Encoder(msgspec.Struct, frozen=True):
    kind: str
    states: ExactStates | TreeStates

    @classmethod
    def fit(cls, sample: Batch, schema: Schema, settings: StateSettings) -> "Encoder":
        kind = "trees" if settings.kind == "auto" else settings.kind
        actions = ActionCoder.fit(sample, schema)
        observed = () if kind == "none" else sorted_names(schema.observations)
        if kind != "trees":
            return cls(kind, ExactStates(observed, actions, settings.history))
        observations = ObservationCoder.fit(sample, observed)
        return cls(kind, TreeStates.fit(sample, observations, actions, settings.history, settings.seed))

    @property
    def actions(self) -> ActionCoder:
        return self.states.actions

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.states.fields, *self.actions.fields)

    @property
    def _keeps_units(self) -> bool:
        """The paper's own states take continuous actions as given. Elsewhere, axes may differ in units."""
        return self.kind == "exact" and not self.actions.buttons

    def require_compatible(self, recording: Recording) -> None:
        """Refuse play that lacks what this was fitted on. Labels may come as numbers, but not the reverse."""
        fields = recording.schema.fields
        missing = [name for name in self.fields if name not in fields]
        if missing:
            raise PlayprintError(
                f"{recording.name}: it lacks {listing(missing)}, which the known play or the model has. "
                "Add the columns, or choose those that both have with --observations and --actions."
            )
        numeric = (*self.states.number_fields, *(axis.field for axis in self.actions.axes))
        textual = [name for name in numeric if fields[name].is_label]
        if textual:
            raise PlayprintError(
                f"{recording.name}, column {listing(textual)}: it holds text here, but numbers in the known "
                "play or the model. Correct the cells, or leave the column out."
            )

    def profiles(self, recording: Recording, cut: Cut, all_scales: bool) -> Profiles:
        """Return the profile of each owner in `cut`: on the main scale, or on all of them pooled."""

        def of(batch: Batch) -> Profiles:
            fresh = batch.fresh
            return Profiles.of_steps(
                cut.owner_of(batch.index[fresh]),
                self.states.encode(batch)[fresh, : None if all_scales else 1],
                self.actions.choices(batch)[fresh],
                (self.actions.axis_values if self._keeps_units else self.actions.axis_scores)(batch)[fresh],
            )

        return Profiles.sum(map(of, recording.batches(self.fields, self.states.history, "Encoding")))

    def measure(self, settings: MeasureSettings) -> Measure:
        axes, discrete = self.actions.axes, bool(self.actions.buttons)
        if axes and settings.divergence in ("w1", "kl", "mkl"):
            raise PlayprintError(
                f"--divergence {settings.divergence} is for discrete actions, but these are continuous: "
                f"{listing(axis.field for axis in axes)}. Use w2, or name them in --discrete."
            )
        if settings.name == "bhattacharyya":
            scales = np.array([axis.spread if self._keeps_units else 1.0 for axis in axes])
        else:
            scales = np.full(len(axes), 1.0 if self._keeps_units else np.sqrt(len(axes)))
        threshold = settings.threshold or (2 if settings.name == "distance" else 1)
        return Measure(settings.name, settings.divergence, settings.weighting, threshold, discrete, scales)
