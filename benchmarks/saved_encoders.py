"""Keeping a fitted encoder between runs of a benchmark, without the rest of a model."""

from playprint.comparison.encoder import Encoder
from playprint.identification.stored import TRANSLATION
from playprint.storage import archive
from playprint.storage.forms.model_2 import EncoderV2
from playprint.storage.versions import StoredFormat

ENCODER = StoredFormat("encoder", [EncoderV2])


def save_encoder(path, encoder):
    archive.save(path, ENCODER, TRANSLATION.stored(encoder, EncoderV2))


def load_encoder(path):
    return archive.load(path, ENCODER, lambda form: Encoder(**TRANSLATION.arguments(form)))
