"""What a game and the process that learns from it hand to each other."""

from pathlib import Path

import msgspec

from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.methods.registry import METHODS
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.stored import TRANSLATION
from playprint.clones.weights import CloneWeights
from playprint.storage import archive
from playprint.storage.forms import Form, clones_1, clones_2
from playprint.storage.versions import StoredFormat

METHOD = "styled"


class Tick(msgspec.Struct):
    is_first: bool
    columns: dict[str, float]


class Progress(msgspec.Struct):
    ticks: int
    steps: int
    surprise: float  # the negative log-likelihood of the latest ticks, before they were learned from


class _SnapshotForm(Form, frozen=True):
    """Both processes run one Playprint and the file is not kept, so this may change freely."""

    pipeline: clones_2.FeaturePipelineV2
    weights: clones_1.NetworksV1


_SNAPSHOT = StoredFormat[_SnapshotForm]("snapshot", [_SnapshotForm])


class Snapshot(msgspec.Struct):
    pipeline: FeaturePipeline
    weights: CloneWeights

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        return archive.load(path, _SNAPSHOT, lambda form: cls(**TRANSLATION.arguments(form)))

    def save(self, path: Path) -> None:
        archive.save(path, _SNAPSHOT, TRANSLATION.stored(self, _SnapshotForm))

    def policy(self) -> ClonePolicy:
        return METHODS[METHOD].policy(self.pipeline, self.weights.of_player(0))
