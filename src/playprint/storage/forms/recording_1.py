"""Version 1 of a recording: the JSON under the Parquet metadata key `playprint`."""

from playprint.storage.forms import Form


class FieldV1(Form, frozen=True, omit_defaults=True):
    column: str
    index: int | None = None  # in a vector column
    is_label: bool = False
    shape: tuple[int, int, int] | None = None  # of a frame: height, width and channels


class ActionV1(FieldV1, frozen=True):
    choices: int | None = None  # None for an axis
    bounds: tuple[float, float] | None = None


class SensorV1(Form, frozen=True, omit_defaults=True):
    column: str
    shape: tuple[int, ...]  # as the engine gave it
    frame: tuple[int, int, int] | None = None


class SchemaV1(Form, frozen=True):
    observations: tuple[FieldV1, ...]
    actions: tuple[ActionV1, ...]
    game: str | None = None
    step_seconds: float | None = None
    sensors: tuple[SensorV1, ...] = ()


class RecordingV1(SchemaV1, frozen=True, forbid_unknown_fields=False):
    """The same keys, beside `version`."""
