"""Which class of the clones stands for which stored form, and which attribute for which stored key."""

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Baselines
from playprint.clones.encoding.actions import ActionEncoder, ActionHead, AxisRange
from playprint.clones.encoding.crosses import FeatureCrosses
from playprint.clones.encoding.frames import FrameEncoder
from playprint.clones.encoding.geometry import PlanarVectors
from playprint.clones.encoding.memory import Memory
from playprint.clones.encoding.observations import ObservationEncoder
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.practice_results import PracticeResult
from playprint.clones.runtime.skill import SkillDial
from playprint.clones.weights import CloneWeights, FineTuned
from playprint.features.stored import KNOWN_PLAY_CLASSES
from playprint.recordings.holdout import TrainingManifest
from playprint.recordings.stored import SCHEMA_CLASSES
from playprint.recordings.stretches import Stretches
from playprint.storage.forms import clones_1 as v1
from playprint.storage.forms import clones_2 as v2
from playprint.storage.translation import Translation

TRANSLATION = Translation(
    {
        **SCHEMA_CLASSES,
        **KNOWN_PLAY_CLASSES,
        v1.ActionBinsV1: ActionBins,
        v1.ActionEncoderV1: ActionEncoder,
        v1.ActionHeadV1: ActionHead,
        v1.AxisRangeV1: AxisRange,
        v1.BaselinesV1: Baselines,
        v2.FeaturePipelineV2: FeaturePipeline,
        v2.FeatureCrossesV2: FeatureCrosses,
        v2.FineTunedV2: FineTuned,
        v1.FrameEncoderV1: FrameEncoder,
        v1.MemoryV1: Memory,
        v1.NetworksV1: CloneWeights,
        v2.ObservationEncoderV2: ObservationEncoder,
        v1.PlanarVectorsV1: PlanarVectors,
        v2.PracticeResultV2: PracticeResult,
        v2.SkillDialV2: SkillDial,
        v1.StretchesV1: Stretches,
        v2.TrainingManifestV2: TrainingManifest,
    },
    attributes={
        v2.ClonesV2: {"networks": "weights"},
        v1.ActionBinsV1: {"others": "other_bin"},
        v1.ActionEncoderV1: {"each": "heads"},
        v1.ActionHeadV1: {"travel": "axis"},
        v1.AxisRangeV1: {"centre": "mean", "spread": "std"},
        v1.BaselinesV1: {"repeats": "repeat_rates"},
        v2.FeaturePipelineV2: {
            "senses": "observation_encoder",
            "eyes": "frame_encoder",
            "controls": "action_encoder",
        },
        v1.FrameEncoderV1: {"shrinkage": "factor", "backdrop": "mean_frame", "spread": "std"},
        v1.MemoryV1: {"signal": "source", "keep": "decay", "wipe": "reset"},
        v1.NetworksV1: {"own": "per_player"},
        v2.ObservationEncoderV2: {
            "geometry": "vectors",
            "with_gaps": "sometimes_missing",
            "ramp_field": "ramp_source",
        },
        v1.PlanarVectorsV1: {"across": "x_index", "along": "y_index"},
    },
)
