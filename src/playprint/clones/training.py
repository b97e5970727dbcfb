"""From a recording to clones."""

import msgspec

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Baselines
from playprint.clones.collection import Clones
from playprint.clones.methods import paper, styled
from playprint.clones.methods.training_set import prepare
from playprint.recordings.recording import Recording
from playprint.support.errors import listing

FEW_STEPS = 500


def learn(recording: Recording, method: str, steps: int | None, seed: int) -> Clones:
    training_set, training_manifest, notes = prepare(recording, None, method == "styled", seed)
    networks = (
        styled.train(training_set, steps, seed)
        if method == "styled"
        else paper.train(training_set, steps, seed)
    )
    cells = ActionBins.fit(
        training_set.pipeline.action_encoder, training_set.steps.reading[training_set.learned]
    )
    baselines = Baselines.of(training_set, cells)
    all_notes = (*_notes_on(recording), *notes)
    return Clones(
        method,
        recording.players,
        recording.schema,
        training_set.pipeline,
        networks,
        training_manifest,
        cells,
        baselines,
        all_notes,
    )


def add(clones: Clones, recording: Recording, steps: int | None, seed: int) -> Clones:
    """Clone more players, and leave every other clone exactly as it is."""
    training_set, training_manifest, notes = prepare(
        recording, clones.pipeline, clones.method == "styled", seed
    )
    if clones.method == "styled":
        networks = styled.add(clones.networks, training_set, steps, seed)
    else:
        networks = paper.train(training_set, steps, seed, with_population=False)
    joined = clones.joined_by(recording.players, networks, Baselines.of(training_set, clones.action_bins))
    return msgspec.structs.replace(
        joined,
        training_manifest=clones.training_manifest + training_manifest,
        notes=(*_notes_on(recording), *notes),
    )


def _notes_on(recording: Recording) -> list[str]:
    notes, totals = (
        list(recording.notes),
        zip(recording.players, recording.episodes.player_steps, strict=True),
    )
    if brief := [name for name, steps in totals if steps < FEW_STEPS]:
        notes.append(
            f"There are fewer than {FEW_STEPS} steps of {listing(brief)}. Expect only a rough likeness."
        )
    if not recording.schema.observations:
        notes.append("There are no observations, so the clones act blindly. Name some with --observations.")
    return notes
