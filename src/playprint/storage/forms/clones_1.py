"""Version 1 of a set of clones."""

from playprint.storage.forms import Form
from playprint.storage.forms.recording_1 import ActionV1, FieldV1, SchemaV1
from playprint.support.arrays import Array, Flags, Floats, Hashes, Ints


class PlanarVectorsV1(Form, frozen=True):
    across: Ints  # the place of each vector's x among the numbers
    along: Ints  # and that of its y or z


class ObservationEncoderV1(Form, frozen=True):
    """The inputs are (x - centre) * scale for each number, a flag for each gap and label, and then the ramps."""

    fields: tuple[FieldV1, ...]  # numbers, and then labels
    labels: tuple[tuple[str, ...], ...]
    geometry: PlanarVectorsV1
    centre: Floats
    scale: Floats
    with_gaps: Ints
    ramp_field: Ints  # a place among the numbers, then the vectors' lengths, cosines and directions
    ramp_centre: Floats
    ramp_scale: Floats


class FrameEncoderV1(Form, frozen=True):
    column: str
    shape: tuple[int, int, int]
    shrinkage: int  # the side of the squares of pixels that are averaged
    backdrop: Floats  # the mean shrunken frame
    spread: float


class AxisRangeV1(Form, frozen=True):
    centre: float
    spread: float
    low: float
    high: float
    decimals: int | None


class ActionHeadV1(Form, frozen=True):
    action: ActionV1
    values: tuple[bool | int | float | str | None, ...]  # a choice's values, or an axis's recurring ones
    travel: AxisRangeV1 | None  # None for a choice


class ActionEncoderV1(Form, frozen=True):
    each: tuple[ActionHeadV1, ...]  # in the order in which they are drawn


class MemoryV1(Form, frozen=True):
    """Each unit follows one signal x, by m <- gain * x + (keep - wipe * x) * m."""

    signal: Ints
    gain: Floats
    keep: Floats
    wipe: Floats


class FeaturePipelineV1(Form, frozen=True):
    senses: ObservationEncoderV1
    eyes: FrameEncoderV1 | None
    controls: ActionEncoderV1
    memory: MemoryV1 | None  # None for the paper's method


class NetworksV1(Form, frozen=True):
    shared: dict[str, Array]
    own: dict[str, Array]  # a row for each player, and a last one for the population


class StretchesV1(Form, frozen=True):
    begin: Ints
    end: Ints


class TrainingManifestV1(Form, frozen=True):
    fingerprints: Hashes  # of each episode's player and first 256 actions, and its name if it is shorter
    held: StretchesV1  # the steps of each that were held out


class ActionBinsV1(Form, frozen=True):
    others: Ints  # each choice's bin for values that are not listed
    edges: Floats  # (actions, 15)
    is_axis: Flags


class BaselinesV1(Form, frozen=True):
    counts: Floats  # (players, actions, bins)
    repeats: Floats  # (players, actions)
    medians: Floats  # (players, actions)


class ClonesV1(Form, frozen=True):
    method: str
    players: tuple[str, ...]
    schema: SchemaV1
    body: FeaturePipelineV1
    networks: NetworksV1
    studied: TrainingManifestV1
    cells: ActionBinsV1
    habits: BaselinesV1
    notes: tuple[str, ...] = ()
