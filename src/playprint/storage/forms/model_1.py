"""Version 1 of a model."""

from typing import Literal

from playprint.storage.forms import Form
from playprint.support.arrays import Array, Flags, Floats, Hashes, Ints

# How values become codes


class VocabularyV1(Form, frozen=True):
    values: Hashes  # a value's code is its place here, and any other value has the next code


class RanksV1(Form, frozen=True):
    edges: Floats


class NormalScoresV1(Form, frozen=True):
    knots: Floats
    scores: Floats


class BinsV1(Form, frozen=True):
    spikes: Floats  # values with a code of their own, which come first
    edges: Floats


class NumberCoderV1(Form, frozen=True, tag="number"):
    field: str
    ranks: RanksV1
    has_gaps: bool


class LabelCoderV1(Form, frozen=True, tag="label"):
    field: str
    vocabulary: VocabularyV1
    common: int  # how many labels have a column of their own


class ObservationCoderV1(Form, frozen=True):
    coders: tuple[NumberCoderV1 | LabelCoderV1, ...]


class AxisV1(Form, frozen=True):
    field: str
    spread: float
    rest: float | None
    ranks: RanksV1
    scores: NormalScoresV1


class ActionCoderV1(Form, frozen=True):
    buttons: tuple[str, ...]
    axes: tuple[AxisV1, ...]
    vocabulary: VocabularyV1  # of the buttons' hashes, joined with whether each axis is at rest


class ContextCoderV1(Form, frozen=True):
    observations: ObservationCoderV1
    actions: ActionCoderV1
    watched: tuple[str, ...]
    axis_steps: tuple[RanksV1, ...]


class ProjectionV1(Form, frozen=True):
    mean: Floats
    directions: Floats


# States


class ForestV1(Form, frozen=True):
    roots: Ints
    nodes: Ints  # rows of (feature, threshold, left, right); a negative link is the leaf ~link
    leaves: int


class ExactStatesV1(Form, frozen=True, tag="exact"):
    fields: tuple[str, ...]
    actions: ActionCoderV1
    history: int
    downsampled: bool = False


class TreeStatesV1(Form, frozen=True, tag="trees"):
    observations: ObservationCoderV1
    actions: ActionCoderV1
    history: int
    forest: ForestV1


class CodeLevelV1(Form, frozen=True):
    codes: int
    cells: int


class DesignV1(Form, frozen=True):
    inputs: tuple[int, ...]
    levels: tuple[CodeLevelV1, ...]
    choices: int
    axes: int


class LearnedStatesV1(Form, frozen=True, tag="learned"):
    source: str | ObservationCoderV1  # the column of frames, or how to make a vector
    actions: ActionCoderV1
    history: int
    design: DesignV1
    weights: dict[str, Floats]  # of the encoder and the codebooks, under PyTorch's names
    projection: ProjectionV1
    trained_steps: int
    effective_states: float


class EncoderV1(Form, frozen=True):
    kind: str
    states: ExactStatesV1 | TreeStatesV1 | LearnedStatesV1
    screens: dict[str, tuple[int, int, int]]
    device: str = "auto"


class ProfilesV1(Form, frozen=True):
    """A row for each player, state and joint choice that occurred."""

    owner: Ints
    state: Hashes
    choice: Hashes
    count: Ints
    mean: Floats  # (rows, axes)
    scatter: Floats  # (rows, axes, axes)


# What a view watches


class ValueV1(Form, frozen=True, tag="value"):
    pass


class SizeV1(Form, frozen=True, tag="size"):
    pass


class ChangeV1(Form, frozen=True, tag="change"):
    pass


class RoundnessV1(Form, frozen=True, tag="roundness"):
    pass


class ShareV1(Form, frozen=True, tag="share"):
    field: str


class ResidualV1(Form, frozen=True, tag="residual"):
    fields: tuple[str, ...]
    weights: Floats  # for the axis's last two values, and then for the fields


class AxisChannelV1(Form, frozen=True, tag="axis"):
    axis: AxisV1
    aspect: ValueV1 | SizeV1 | ChangeV1 | RoundnessV1 | ShareV1 | ResidualV1
    bins: BinsV1


class ButtonChannelV1(Form, frozen=True, tag="button"):
    name: str
    vocabulary: VocabularyV1


class PressChannelV1(Form, frozen=True, tag="press"):
    button: ButtonChannelV1


class FieldChannelV1(Form, frozen=True, tag="field"):
    name: str
    bins: BinsV1


TargetV1 = (
    Literal["symbol", "turn", "beat", "latency"]
    | AxisChannelV1
    | ButtonChannelV1
    | PressChannelV1
    | FieldChannelV1
)
GroupV1 = Literal["seen", "changes", "inputs", "durations", "beats", "symbol", "strokes", "effects"]

# Views


class LeavesV1(Form, frozen=True, tag="leaves"):
    groups: tuple[GroupV1, ...]
    forest: ForestV1


class GivenStatesV1(Form, frozen=True, tag="given"):
    column: str
    vocabulary: VocabularyV1


class HoldsV1(Form, frozen=True, tag="holds"):
    button: ButtonChannelV1


class CuesV1(Form, frozen=True, tag="cues"):
    projection: ProjectionV1
    expectation: Floats


class ViewV1(Form, frozen=True):
    name: str
    division: LeavesV1 | GivenStatesV1 | HoldsV1 | CuesV1
    target: TargetV1
    codes: int
    dispersion: Floats | None = None


class RoutesV1(Form, frozen=True):
    glances: Array  # (stretches, steps, components)


class FrameFeaturesV1(Form, frozen=True):
    screen: str
    projection: ProjectionV1
    routes: RoutesV1
    details: ProjectionV1


class DerivedColumnsV1(Form, frozen=True):
    tabular: tuple[str, ...]
    sight: FrameFeaturesV1 | None


class ViewEnsembleV1(Form, frozen=True):
    perception: DerivedColumnsV1
    coder: ContextCoderV1
    views: tuple[ViewV1, ...]


# Identification


class StateCountsV1(Form, frozen=True):
    """A matrix in compressed sparse rows. A row is a player or a level, and a column is state * codes + code."""

    states: int
    codes: int
    first_cell: Ints
    cell: Ints
    count: Ints


class KnownLevelsV1(Form, frozen=True):
    names: tuple[str, ...]
    played: Flags  # (levels, players)
    places: StateCountsV1  # each level's steps in the first view


class CalibrationV1(Form, frozen=True):
    weights: Floats  # for each view's kinds of evidence: on familiar levels, and then on new ones
    length_power: float
    level_bonus: float
    stranger_weights: Floats  # five for familiar levels, and five for new ones


class IdentifierV1(Form, frozen=True):
    viewer: ViewEnsembleV1
    known: tuple[StateCountsV1, ...]  # for each view
    levels: KnownLevelsV1
    calibration: CalibrationV1
    rehearsed_runs: float  # the effective number of cross-validated runs


class ModelV1(Form, frozen=True):
    players: tuple[str, ...]
    steps: int
    encoder: EncoderV1
    profiles: ProfilesV1  # on the main scale
    pooled_profiles: ProfilesV1  # on all scales
    identifier: IdentifierV1
    similarity_scale: float
    episodes: Hashes  # a fingerprint of each
    notes: tuple[str, ...] = ()
