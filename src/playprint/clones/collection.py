"""The clones of a recording's players, as they are kept in a folder."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Baselines
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.networks import POPULATION, Networks
from playprint.clones.runtime.player import Clone
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.tuning import Tuning
from playprint.clones.stored import TRANSLATION
from playprint.recordings.holdout import TrainingManifest
from playprint.recordings.schema import Schema, natural_key
from playprint.storage import archive
from playprint.storage.catalogue import CLONES
from playprint.storage.features import features_of_new_clones, require_known_features
from playprint.storage.forms.clones_2 import ClonesV2
from playprint.support.errors import PlayprintError, require_choice
from playprint.support.files import PathLike, require_writable

FILE_NAME = "clones.safetensors"
METHODS = ("styled", "paper")


class Clones(msgspec.Struct, frozen=True):
    """What `playprint.clone` returns.

    Its public members are `players`, `method`, `notes`, `player`, `save` and `load`.
    """

    method: str
    players: tuple[str, ...]
    schema: Schema
    pipeline: FeaturePipeline
    networks: Networks
    training_manifest: TrainingManifest
    action_bins: ActionBins
    baselines: Baselines
    notes: tuple[str, ...] = ()
    features: dict[str, int] = msgspec.field(default_factory=features_of_new_clones)

    @classmethod
    def load(cls, folder: PathLike) -> "Clones":
        path = Path(folder) if Path(folder).is_file() else Path(folder, FILE_NAME)
        if not path.is_file():
            raise PlayprintError(
                f"{folder} holds no clones. Give the folder that `playprint clone --out` wrote."
            )

        def restore(form: ClonesV2) -> "Clones":
            require_known_features(path, form.features)
            return cls(**TRANSLATION.arguments(form))

        return archive.load(path, CLONES, restore)

    def save(self, folder: PathLike, *, force: bool = False) -> None:
        """Write one safetensors file into the folder. Clones that are there are replaced only with `force`."""
        require_writable(Path(folder, FILE_NAME), force)
        archive.save(Path(folder, FILE_NAME), CLONES, TRANSLATION.stored(self, ClonesV2))

    def player(
        self,
        name: str | None,
        *,
        temperature: float = 1.0,
        delay: int = 0,
        forbid: str | Sequence[str] | None = None,
    ) -> Clone:
        """Return a bot that plays like this player or, for None, like all of them together.

        Args:
            temperature: 0 always takes the likeliest action, and so loses the rare ones. Over 1 is wilder.
            delay: How many steps late it sees the game.
            forbid: Choices that it never makes, as "act_key=jump", or "act_taunt" for all but its rest.
        """
        return Clone(self.policy(name), Tuning.of(self.pipeline.action_encoder, temperature, delay, forbid))

    def policy(self, name: str | None) -> ClonePolicy:
        if name is not None:
            require_choice("player", name, self.players)
        return self.networks.policy(self.pipeline, POPULATION if name is None else self.players.index(name))

    def joined_by(self, players: tuple[str, ...], networks: Networks, baselines: Baselines) -> "Clones":
        """A newcomer replaces a clone of the same name."""
        known = len(self.players)
        places = {name: place for place, name in enumerate((*self.players, *players))}
        names = tuple(sorted(places, key=natural_key))
        order = np.array([places[name] for name in names])
        # The population's row lies between the earlier players' and the newcomers'.
        rows = np.append(order + (order >= known), known)
        return msgspec.structs.replace(
            self,
            players=names,
            networks=(self.networks + networks).take(rows),
            baselines=(self.baselines + baselines).take(order),
        )

    def __repr__(self) -> str:
        return f"<Clones of {len(self.players):,} players, by the {self.method} method>"
