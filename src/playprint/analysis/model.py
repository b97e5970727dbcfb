"""A fitted model: the states, the known players' profiles, and the views' weights."""

from pathlib import Path

import msgspec

from playprint.analysis.coverage import notes_on_states, states_in_use
from playprint.analysis.encoder import Encoder
from playprint.analysis.identifier import Identifier
from playprint.analysis.results import ModelSummary
from playprint.analysis.settings import StateSettings
from playprint.recordings.recording import Recording
from playprint.recordings.splits import runs
from playprint.style.profiles import Profiles
from playprint.support import archive
from playprint.support.files import PathLike, require_writable

VERSION = 1


class Model(msgspec.Struct, frozen=True):
    """What `playprint.fit` returns. Its public members are `players`, `save` and `load`."""

    players: tuple[str, ...]
    steps: int
    encoder: Encoder
    profiles: Profiles  # on the main scale
    pooled_profiles: Profiles  # on all scales
    identifier: Identifier
    notes: tuple[str, ...] = ()

    @classmethod
    def fit(cls, recording: Recording, settings: StateSettings) -> "Model":
        encoder = Encoder.fit(recording, settings)
        return cls(
            recording.players,
            recording.steps,
            encoder,
            *encoder.both_profiles(recording, runs(recording.episodes).cut),
            Identifier.fit(recording, encoder, settings.seed),
            (*recording.notes, *notes_on_states(encoder, recording)),
        )

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        return archive.load(Path(path), cls, "model", VERSION)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write one safetensors file. An existing file is replaced only with `force`."""
        require_writable(Path(path), force)
        archive.save(Path(path), self, "model", VERSION)

    def summary(self) -> ModelSummary:
        return ModelSummary(
            players=list(self.players),
            steps=self.steps,
            states=self.encoder.kind,
            states_in_use=states_in_use(self.profiles),
            history=self.encoder.states.history,
            notes=list(self.notes),
        )

    def __repr__(self) -> str:
        return f"<Model of {len(self.players):,} players, with {self.encoder.kind} states>"
