"""Version 2 of a set of clones, which says what features it was made with."""

from playprint.storage.forms import Form
from playprint.storage.forms import clones_1 as v1
from playprint.storage.forms.recording_1 import SchemaV1


class ClonesV2(Form, frozen=True):
    features: dict[str, int]
    method: str
    players: tuple[str, ...]
    schema: SchemaV1
    pipeline: v1.FeaturePipelineV1
    networks: v1.NetworksV1
    training_manifest: v1.TrainingManifestV1
    action_bins: v1.ActionBinsV1
    baselines: v1.BaselinesV1
    notes: tuple[str, ...]


def from_version_1(clones: v1.ClonesV1) -> ClonesV2:
    return ClonesV2(
        features={"hashes": 1, "fingerprints": 1, "clone inputs": 1, "clone outputs": 1},
        method=clones.method,
        players=clones.players,
        schema=clones.schema,
        pipeline=clones.body,
        networks=clones.networks,
        training_manifest=clones.studied,
        action_bins=clones.cells,
        baselines=clones.habits,
        notes=clones.notes,
    )
