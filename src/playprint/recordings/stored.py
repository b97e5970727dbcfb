"""A schema in its stored form, as recordings and clones both keep it."""

from playprint.recordings.schema import Action, Field, Schema, Sensor
from playprint.storage.forms import Form
from playprint.storage.forms.recording_1 import ActionV1, FieldV1, SchemaV1, SensorV1
from playprint.storage.translation import Translation

SCHEMA_CLASSES: dict[type[Form], type] = {
    SchemaV1: Schema,
    FieldV1: Field,
    ActionV1: Action,
    SensorV1: Sensor,
}
TRANSLATION = Translation(SCHEMA_CLASSES)
