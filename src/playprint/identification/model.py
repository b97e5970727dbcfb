"""A fitted model: the states, the known players' profiles, and the views' weights."""

from pathlib import Path

import msgspec
import numpy as np

from playprint.comparison.coverage import notes_on_states, states_in_use
from playprint.comparison.encoder import Encoder
from playprint.comparison.settings import SIMILARITY, StateSettings
from playprint.identification.identifier import Identifier
from playprint.identification.results import ModelSummary
from playprint.identification.stored import TRANSLATION
from playprint.recordings.fingerprints import Fingerprints, fingerprints_of_version_1
from playprint.recordings.recording import Recording
from playprint.recordings.schema import natural_key
from playprint.recordings.splits import Cut, runs
from playprint.recordings.stretches import Stretches
from playprint.states.hsd.states import LearnedStates
from playprint.storage import archive
from playprint.storage.catalogue import MODEL
from playprint.storage.features import OF_A_MODEL, features_of_a_new_model, require_known_features
from playprint.storage.forms.model_2 import ModelV2
from playprint.style.measures import all_pairs
from playprint.style.profiles import Profiles
from playprint.support.arrays import Ints
from playprint.support.errors import PlayprintError, counted
from playprint.support.files import PathLike
from playprint.support.locks import sole_writer

SCALE_EPISODES, SCALE_STEPS = 16, 1024


class Model(msgspec.Struct, frozen=True):
    """What `playprint.fit` returns. Its public members are `players`, `save` and `load`."""

    players: tuple[str, ...]
    steps: int
    encoder: Encoder
    profiles: Profiles  # on the main scale
    pooled_profiles: Profiles  # on all scales
    identifier: Identifier
    similarity_scale: float
    episodes: Fingerprints  # so that none is added twice
    notes: tuple[str, ...] = ()
    features: dict[str, int] = msgspec.field(default_factory=features_of_a_new_model)

    @classmethod
    def fit(cls, recording: Recording, settings: StateSettings) -> "Model":
        encoder = Encoder.fit(recording, settings)
        return cls(
            recording.players,
            recording.steps,
            encoder,
            *encoder.both_profiles(recording, runs(recording.episodes).cut),
            Identifier.fit(recording, encoder, settings.seed),
            _similarity_scale(recording, encoder, settings.seed),
            Fingerprints.of(recording, encoder.fields),
            (*recording.notes, *notes_on_states(encoder, recording)),
        )

    def with_more(self, recording: Recording) -> "Model":
        """Add new players and new play. The states and the views' weights stay as they are."""
        recording = self.encoder.checked(recording)
        known_steps, episodes = self._with_episodes(recording)
        is_new = known_steps < recording.episodes.steps
        if not is_new.any():
            raise PlayprintError(
                f"{recording.name}: the model has all of its episodes already. Give new play."
            )
        new = Stretches(known_steps, recording.episodes.steps).of(recording)
        number = {
            name: place for place, name in enumerate(sorted({*self.players, *new.players}, key=natural_key))
        }
        old_places = np.array([number[name] for name in self.players])
        new_places = np.array([number[name] for name in new.players])
        main, pooled = self.encoder.both_profiles(new, Cut(runs(new.episodes).cut.starts, new_places))
        notes = recording.notes
        if not is_new.all():
            notes += (f"Skipped {counted((~is_new).sum(), 'episode')} that the model already had.",)
        if grown := np.count_nonzero(known_steps[is_new]):
            notes += (f"Added only the new steps of {counted(grown, 'episode')} whose start the model had.",)
        return msgspec.structs.replace(
            self,
            players=tuple(number),
            steps=self.steps + new.steps,
            profiles=self.profiles.renumbered(old_places) + main,
            pooled_profiles=self.pooled_profiles.renumbered(old_places) + pooled,
            identifier=self.identifier.with_more(new, self.encoder, old_places, new_places),
            episodes=episodes,
            notes=notes,
        )

    def _with_episodes(self, recording: Recording) -> tuple[Ints, Fingerprints]:
        """Return how many steps of each episode the model has, and its fingerprints once it has them all."""
        steps = recording.episodes.steps
        if self.features["fingerprints"] == 1:
            whole = fingerprints_of_version_1(recording, recording.steps)
            is_new = ~np.isin(whole, self.episodes.whole)
            return steps * ~is_new, self.episodes + Fingerprints.of_version_1(whole[is_new])
        twin, known_steps = self.episodes.find(recording)
        is_new = known_steps < steps
        has_grown = np.isin(np.arange(len(self.episodes.whole)), twin[is_new])
        added = Fingerprints.of(recording, self.episodes.fields).only(is_new)
        return known_steps, self.episodes.only(~has_grown) + added

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        """Open a model that any release of Playprint saved."""

        def restore(form: ModelV2) -> "Model":
            require_known_features(path, form.features, OF_A_MODEL)
            model = cls(**TRANSLATION.arguments(form))
            if isinstance(model.encoder.states, LearnedStates):
                model.encoder.states.check_weights()
            return model

        return archive.load(Path(path), MODEL, restore)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write one safetensors file. An existing file is replaced only with `force`."""
        with sole_writer(Path(path), force):
            archive.save(Path(path), MODEL, TRANSLATION.stored(self, ModelV2))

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


def _similarity_scale(recording: Recording, encoder: Encoder, seed: int) -> float:
    """The mean gap between some episodes, or between the halves of the only one."""
    episodes = recording.episodes
    is_chosen = np.random.default_rng(seed).permutation(len(episodes)) < SCALE_EPISODES
    lengths = np.where(is_chosen, np.minimum(episodes.steps, SCALE_STEPS), 0)
    some = Stretches(np.zeros_like(lengths), lengths).of(recording)
    starts = some.episodes.starts[:-1] if len(episodes) > 1 else np.unique([0, some.steps // 2])
    profiles = encoder.profiles(some, Cut(starts, np.arange(len(starts))), all_scales=True)
    return float(all_pairs(profiles, len(starts), encoder.measure(SIMILARITY)).kernel_width.mean())
