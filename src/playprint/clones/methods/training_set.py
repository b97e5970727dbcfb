"""The play that clones learn from, held in memory."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playprint.clones.encoding.actions import UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.recordings.holdout import TrainingManifest, hold_out
from playprint.recordings.recording import Recording
from playprint.recordings.splits import even_sample
from playprint.support.arrays import Flags, Floats, Ints, rows_by_group
from playprint.support.errors import PlayprintError, counted

MOST_STEPS, MOST_FRAMES, MOST_CELLS = 500_000, 50_000, 40_000_000
MOST_BROKEN_MASKS = 0.2
_RIDGE = 1e-3
_ROWS_FOR_STATISTICS = 50_000


@dataclass(frozen=True)
class TrainingSet:
    pipeline: FeaturePipeline
    steps: EncodedSteps
    player: Ints
    is_learned: Flags  # the other steps only say when to stop
    players: int

    @cached_property
    def learned(self) -> Ints:
        return np.flatnonzero(self.is_learned)

    @cached_property
    def learned_by_player(self) -> list[Ints]:
        return [self.learned[rows] for _, rows in rows_by_group(self.player[self.learned])]

    @cached_property
    def emphasis(self) -> Floats:
        """A weight for each action, so that a button that is seldom touched gets its share of the network.

        It scales the action's whole likelihood and not one value's, so the rates stay true.
        """
        changes = self.steps.said[self.learned, :, -1].mean(axis=0) + 1e-3
        weight = changes**-0.5
        return np.asarray(weight * changes.sum() / (weight @ changes), dtype=np.float32)

    def standardisation(self) -> tuple[Floats, Floats]:
        """Return each feature's mean, and a scale for it. Rare ones are not blown up to full size."""
        features = self.steps.features[self._some(self.learned)].astype(np.float32)
        return features.mean(axis=0), 1 / np.maximum(features.std(axis=0), 0.4)

    def starting_bias(self) -> Floats:
        """Start from how often each outcome occurs, with the bells set apart. Shape (actions * outputs,)."""
        action_encoder = self.pipeline.action_encoder
        bias = np.zeros((len(action_encoder.each), action_encoder.outputs), dtype=np.float32)
        for row, outcome in zip(bias, self.steps.outcome[self.learned].T, strict=True):
            counts = np.bincount(outcome[outcome != UNKNOWN], minlength=action_encoder.outcomes) + 0.5
            row[: action_encoder.outcomes] = np.log(counts / counts.sum())
        means = action_encoder.outcomes + 1 + action_encoder.bells
        bias[:, means : means + action_encoder.bells] = np.linspace(-0.6, 0.6, action_encoder.bells)
        return bias.ravel()

    def linear_guess(self) -> dict[str, Floats]:
        """Fit where each axis moves to by ridge regression, so that a network need only learn the rest."""
        action_encoder, width = self.pipeline.action_encoder, self.steps.features.shape[1]
        guess: dict[str, Floats] = {"drift": np.zeros((width, len(action_encoder.each)))}
        guess |= {
            "drift_bias": np.zeros(len(action_encoder.each)),
            "reach": np.ones(len(action_encoder.each)),
        }
        for axis in np.flatnonzero(action_encoder.is_axis):
            rows = self._some(
                np.flatnonzero(self.is_learned & (self.steps.outcome[:, axis] > action_encoder.hold))
            )
            if len(rows) > 4 * width:
                features, values = self.steps.features[rows].astype(float), self.steps.said[rows, axis, -2]
                mean = features.mean(axis=0)
                features -= mean
                ridge = (_RIDGE * len(rows) + 1) * np.eye(width)
                slopes = np.linalg.solve(features.T @ features + ridge, features.T @ values)
                guess["drift"][:, axis], guess["drift_bias"][axis] = slopes, values.mean() - mean @ slopes
                guess["reach"][axis] = (values - features @ slopes).std() + action_encoder.sharpest[axis]
        return {name: values.astype(np.float32) for name, values in guess.items()}

    @staticmethod
    def _some(rows: Ints) -> Ints:
        return rows[:: 1 + len(rows) // _ROWS_FOR_STATISTICS]


def prepare(
    recording: Recording, pipeline: FeaturePipeline | None, is_styled: bool, seed: int
) -> tuple[TrainingSet, TrainingManifest, list[str]]:
    """Return the lessons, a record of what is learned from, and notes. A `pipeline` that exists is kept."""
    episodes, schema = recording.episodes, recording.schema
    room = min(MOST_FRAMES if schema.screens else MOST_STEPS, MOST_CELLS // len(schema.fields))
    held = hold_out(episodes, seed)
    learned = held.cut(episodes, inside=0)
    chosen = even_sample(episodes, room, learned, seed)
    pipeline = pipeline or FeaturePipeline.fit(recording, learned & chosen, is_styled)
    parts = (steps[chosen.owner_of(steps.index) == 1] for steps in pipeline.steps(recording, "Reading play"))
    steps = EncodedSteps.join([replace(part, features=part.features.astype(np.float16)) for part in parts])
    steps = steps[np.argsort(steps.index)] if (np.diff(steps.index) < 0).any() else steps

    notes = []
    if len(steps) < recording.steps:
        notes.append(
            f"To fit in memory, {len(steps):,} of {recording.steps:,} steps were used, evenly among players."
        )
    if pipeline.frame_encoder and len(schema.screens) > 1:
        notes.append(f"Of the columns of frames, the clones look only at {pipeline.frame_encoder.column}.")
    if broken := int((steps.was_done & ~steps.allowed).any(axis=(1, 2)).sum()):
        if broken > MOST_BROKEN_MASKS * len(steps):
            raise PlayprintError(
                f"{recording.name}: on {broken / len(steps):.0%} of steps the masks forbid what the player did. "
                "True must mean allowed: invert them, or use --masks none."
            )
        notes.append(
            f"On {broken:,} of {len(steps):,} steps a mask forbids what the player did. It was allowed there."
        )
        steps = replace(steps, allowed=steps.allowed | steps.was_done)
    for control, unknown in zip(
        pipeline.action_encoder.each, (steps.outcome == UNKNOWN).sum(axis=0), strict=True
    ):
        if unknown:
            notes.append(
                f"On {counted(unknown, 'step')}, {control.action.name} has a value that the clones cannot choose."
            )
    player = episodes.player[episodes.at(steps.index)]
    training_set = TrainingSet(
        pipeline, steps, player, learned.owner_of(steps.index) == 1, len(episodes.players)
    )
    return training_set, TrainingManifest.of(recording, held), notes
