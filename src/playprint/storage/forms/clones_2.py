"""Version 2 of a set of clones. It adds the features' versions, crosses, fine-tuned networks, dials and the domain."""

import numpy as np
from msgspec import field
from msgspec.structs import asdict

from playprint.storage.forms import Form
from playprint.storage.forms import clones_1 as v1
from playprint.storage.forms.known_play_2 import DomainV2, FingerprintsV2, fingerprints_from_version_1
from playprint.storage.forms.recording_1 import FieldV1, SchemaV1
from playprint.support.arrays import Floats, Ints


class FeatureCrossesV2(Form, frozen=True):
    """A flag is 1 where (clip(observations[fields] - offset, 0, top) @ strides)[cross] equals its code."""

    fields: Ints
    offset: Floats
    top: Floats
    strides: Floats
    cross: Ints
    code: Floats


class ObservationEncoderV2(Form, frozen=True):
    """The inputs are those of version 1, and then the crosses' flags."""

    fields: tuple[FieldV1, ...]
    labels: tuple[tuple[str, ...], ...]
    geometry: v1.PlanarVectorsV1
    centre: Floats
    scale: Floats
    with_gaps: Ints
    ramp_field: Ints
    ramp_centre: Floats
    ramp_scale: Floats
    crosses: FeatureCrossesV2


class FeaturePipelineV2(Form, frozen=True):
    senses: ObservationEncoderV2
    eyes: v1.FrameEncoderV1 | None
    controls: v1.ActionEncoderV1
    memory: v1.MemoryV1 | None


class FineTunedV2(Form, frozen=True):
    players: tuple[str, ...]
    weights: v1.NetworksV1  # a row for each of these players, and none for the population


class PracticeResultV2(Form, frozen=True):
    target: float | None
    return_before: float | None
    return_after: float | None
    unlikeness_before: float
    unlikeness_after: float
    is_kept: bool
    steps: int
    skill_range: tuple[float, float] | None = None


class SkillDialV2(Form, frozen=True):
    """A skill's position p is linear between those listed.

    The weights, but for the frames' layers, go the share clip(-p / undoing, 0, 1) of the way to those in `networks`.
    The style then gains max(-undoing - p, 0) times the first direction, and max(p, 0) times the second.
    """

    directions: Floats
    undoing: float
    skills: Floats
    positions: Floats


class TrainingManifestV2(Form, frozen=True):
    episodes: FingerprintsV2
    held: v1.StretchesV1  # the steps of each that were held out


class ClonesV2(Form, frozen=True):
    features: dict[str, int]
    method: str
    players: tuple[str, ...]
    schema: SchemaV1
    pipeline: FeaturePipelineV2
    networks: v1.NetworksV1
    fine_tuned: tuple[FineTunedV2, ...]  # a player plays by the last that has them, or else by `networks`
    practice: dict[str, PracticeResultV2]
    training_manifest: TrainingManifestV2
    domain: DomainV2
    action_bins: v1.ActionBinsV1
    baselines: v1.BaselinesV1
    notes: tuple[str, ...]
    dials: dict[str, SkillDialV2] = field(default_factory=dict)


def from_version_1(clones: v1.ClonesV1) -> ClonesV2:
    body, indices, numbers = clones.body, np.empty(0, np.int64), np.empty(0)
    no_crosses = FeatureCrossesV2(indices, numbers, numbers, np.empty((0, 0)), indices, numbers)
    senses = ObservationEncoderV2(**asdict(body.senses), crosses=no_crosses)
    return ClonesV2(
        features={"hashes": 1, "fingerprints": 1, "clone inputs": 1, "clone outputs": 1},
        method=clones.method,
        players=clones.players,
        schema=clones.schema,
        pipeline=FeaturePipelineV2(senses, body.eyes, body.controls, body.memory),
        networks=clones.networks,
        fine_tuned=(),
        practice={},
        training_manifest=TrainingManifestV2(
            fingerprints_from_version_1(clones.studied.fingerprints), clones.studied.held
        ),
        domain=DomainV2((clones.schema.step_seconds,) if clones.schema.step_seconds else (), (), ()),
        action_bins=clones.cells,
        baselines=clones.habits,
        notes=clones.notes,
    )
