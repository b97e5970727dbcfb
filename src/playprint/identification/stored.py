"""Which class of a model stands for which stored form."""

from playprint.comparison.encoder import Encoder
from playprint.features import channels
from playprint.features.actions import ActionCoder, Axis
from playprint.features.coding import Bins, NormalScores, Ranks, Vocabulary
from playprint.features.context import ContextCoder
from playprint.features.frame_features import Projection, Trajectories
from playprint.features.identifiers import Identifiers
from playprint.features.observations import LabelCoder, NumberCoder, ObservationCoder
from playprint.features.stored import KNOWN_PLAY_CLASSES
from playprint.identification.calibration import Calibration
from playprint.identification.evidence.counts import StateCounts
from playprint.identification.evidence.priors import Priors
from playprint.identification.identifier import Identifier
from playprint.identification.levels import KnownLevels
from playprint.identification.strangers.detector import StrangerDetector
from playprint.identification.strangers.version_1 import LeaderDetector
from playprint.identification.views.counting import HoldView, StateView, TreeView
from playprint.identification.views.cues import CueView
from playprint.identification.views.derived_columns import DerivedColumns, FrameFeatures
from playprint.identification.views.ensemble import ViewEnsemble
from playprint.identification.views.implied_columns import ImpliedColumns
from playprint.identification.views.ngrams import NgramView
from playprint.states.exact import ExactStates
from playprint.states.forest import Forest
from playprint.states.hsd.design import Design, Level
from playprint.states.hsd.states import LearnedStates
from playprint.states.trees import TreeStates
from playprint.storage.forms import model_1 as v1
from playprint.storage.forms import model_2 as v2
from playprint.storage.translation import Translation
from playprint.style.profiles import Profiles

TRANSLATION = Translation(
    {
        **KNOWN_PLAY_CLASSES,
        v1.VocabularyV1: Vocabulary,
        v1.RanksV1: Ranks,
        v1.NormalScoresV1: NormalScores,
        v1.BinsV1: Bins,
        v1.NumberCoderV1: NumberCoder,
        v1.LabelCoderV1: LabelCoder,
        v1.ObservationCoderV1: ObservationCoder,
        v1.AxisV1: Axis,
        v1.ActionCoderV1: ActionCoder,
        v1.ContextCoderV1: ContextCoder,
        v1.ProjectionV1: Projection,
        v1.ForestV1: Forest,
        v1.ExactStatesV1: ExactStates,
        v1.TreeStatesV1: TreeStates,
        v1.CodeLevelV1: Level,
        v1.DesignV1: Design,
        v1.LearnedStatesV1: LearnedStates,
        v1.ProfilesV1: Profiles,
        v1.ValueV1: channels.Value,
        v1.SizeV1: channels.Size,
        v1.ChangeV1: channels.Change,
        v1.RoundnessV1: channels.Roundness,
        v1.ShareV1: channels.Share,
        v1.ResidualV1: channels.Residual,
        v1.AxisChannelV1: channels.AxisChannel,
        v1.ButtonChannelV1: channels.ButtonChannel,
        v1.PressChannelV1: channels.PressChannel,
        v1.FieldChannelV1: channels.FieldChannel,
        v1.RoutesV1: Trajectories,
        v1.FrameFeaturesV1: FrameFeatures,
        v2.DerivedColumnsV2: DerivedColumns,
        v2.ImpliedColumnsV2: ImpliedColumns,
        v1.StateCountsV1: StateCounts,
        v1.KnownLevelsV1: KnownLevels,
        v2.CalibrationV2: Calibration,
        v2.StrangerDetectorV2: StrangerDetector,
        v2.LeaderDetectorV2: LeaderDetector,
        v2.EncoderV2: Encoder,
        v2.IdentifiersV2: Identifiers,
        v2.PriorsV2: Priors,
        v2.TreeViewV2: TreeView,
        v2.StateViewV2: StateView,
        v2.HoldViewV2: HoldView,
        v2.CueViewV2: CueView,
        v2.NgramViewV2: NgramView,
        v2.ViewEnsembleV2: ViewEnsemble,
        v2.IdentifierV2: Identifier,
    },
    attributes={
        v1.RoutesV1: {"glances": "components"},
        v1.FrameFeaturesV1: {"routes": "trajectories", "details": "whitening"},
        v2.DerivedColumnsV2: {"sight": "frame_features"},
        v1.StateCountsV1: {"first_cell": "row_start", "cell": "column"},
        v1.KnownLevelsV1: {"places": "counts"},
    },
)
