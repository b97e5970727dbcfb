"""What models and clones both keep of their play, in its stored forms."""

from playprint.features.domain import Domain, KnownLabels, KnownNumbers
from playprint.recordings.fingerprints import Fingerprints
from playprint.storage.forms import Form
from playprint.storage.forms.known_play_2 import DomainV2, FingerprintsV2, KnownLabelsV2, KnownNumbersV2

KNOWN_PLAY_CLASSES: dict[type[Form], type] = {
    DomainV2: Domain,
    FingerprintsV2: Fingerprints,
    KnownLabelsV2: KnownLabels,
    KnownNumbersV2: KnownNumbers,
}
