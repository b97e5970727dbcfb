"""From a recording to clones: prepare the play, let the method train, and fit the baselines.

The training loops are `methods/styled/training_loop.py` and `methods/paper/training_loop.py`.
"""

import msgspec

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Baselines
from playprint.clones.collection import Clones
from playprint.clones.methods.registry import METHODS
from playprint.clones.methods.training_set import prepare
from playprint.clones.weights import FineTuned
from playprint.features.domain import Domain
from playprint.recordings.holdout import TrainingManifest
from playprint.recordings.recording import Recording
from playprint.storage.features import features_of_new_clones
from playprint.support.errors import listing

FEW_STEPS = 500


def learn(recording: Recording, method: str, steps: int | None, seed: int) -> Clones:
    prepared = prepare(recording, METHODS[method].inputs, seed)
    training_set = prepared.training_set
    weights = METHODS[method].train(training_set, steps, seed)
    training_actions = training_set.steps.actions[training_set.training_rows]
    bins = ActionBins.fit(training_set.pipeline.action_encoder, training_actions)
    fields, features = training_set.pipeline.field_names, features_of_new_clones()
    return Clones(
        method=method,
        players=recording.players,
        schema=recording.schema,
        pipeline=training_set.pipeline,
        weights=weights,
        training_manifest=TrainingManifest.of(recording, prepared.held_out, fields, features["fingerprints"]),
        domain=Domain.of(recording, fields),
        action_bins=bins,
        baselines=Baselines.fit(training_set, bins),
        notes=(*_notes_on(recording), *prepared.notes),
        features=features,
    )


def add(clones: Clones, recording: Recording, steps: int | None, seed: int) -> Clones:
    """Clone more players, and leave every other clone exactly as it is."""
    prepared = prepare(recording, clones.pipeline, seed)
    training_set = prepared.training_set
    method = METHODS[clones.method]
    weights = method.add_players(clones.weights, training_set, steps, seed)
    added = clones.with_players(recording.players, weights, Baselines.fit(training_set, clones.action_bins))

    # A network that has practised knows how to get out of trouble, and a new player's clone inherits that.
    practised = clones.practised_network()
    inherited = practised and method.add_players(practised, training_set, steps, seed)
    if own := method.fine_tune(inherited or weights, training_set, steps, seed) or inherited:
        added = added.with_fine_tuned(FineTuned(recording.players, own))
    version = clones.features["fingerprints"]
    manifest = TrainingManifest.of(recording, prepared.held_out, clones.pipeline.field_names, version)
    return msgspec.structs.replace(
        added,
        training_manifest=clones.training_manifest.followed_by(manifest, version),
        notes=(*_notes_on(clones.domain.noted(recording)), *prepared.notes),
    )


def _notes_on(recording: Recording) -> list[str]:
    notes = list(recording.notes)
    steps_by_player = zip(recording.players, recording.episodes.player_steps, strict=True)
    if brief := [name for name, steps in steps_by_player if steps < FEW_STEPS]:
        notes.append(
            f"There are fewer than {FEW_STEPS} steps of {listing(brief)}. Expect only a rough likeness."
        )
    if not recording.schema.observations:
        notes.append("There are no observations, so the clones act blindly. Name some with --observations.")
    return notes
