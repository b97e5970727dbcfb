"""The clones of a recording's players, as they are kept in a folder."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Baselines
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.methods.registry import METHODS as METHODS
from playprint.clones.runtime.player import Clone
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.tuning import Tuning
from playprint.clones.stored import TRANSLATION
from playprint.clones.weights import POPULATION, CloneWeights
from playprint.recordings.holdout import TrainingManifest
from playprint.recordings.schema import Schema, natural_key
from playprint.storage import archive
from playprint.storage.catalogue import CLONES
from playprint.storage.features import require_known_features
from playprint.storage.forms.clones_2 import ClonesV2
from playprint.support.errors import PlayprintError, require_choice
from playprint.support.files import PathLike, require_writable

FILE_NAME = "clones.safetensors"


class Clones(msgspec.Struct, frozen=True, kw_only=True):
    """What `playprint.clone` returns.

    Its public members are `players`, `method`, `notes`, `player`, `save` and `load`.
    """

    method: str
    players: tuple[str, ...]
    schema: Schema
    pipeline: FeaturePipeline
    weights: CloneWeights
    training_manifest: TrainingManifest
    action_bins: ActionBins
    baselines: Baselines
    notes: tuple[str, ...]
    features: dict[str, int]  # the versions that they were made with: see storage/features.py

    @classmethod
    def load(cls, folder: PathLike) -> "Clones":
        path = Path(folder) if Path(folder).is_file() else Path(folder, FILE_NAME)
        if not path.is_file():
            raise PlayprintError(
                f"{folder} holds no clones. Give the folder that `playprint clone --out` wrote."
            )

        def restore(form: ClonesV2) -> "Clones":
            require_known_features(path, form.features)
            if form.method not in METHODS:
                raise ValueError(f"its method {form.method!r} is unknown")
            clones = cls(**TRANSLATION.arguments(form))
            shapes = METHODS[form.method].weight_shapes(clones.pipeline, clones.weights)
            clones.weights.require(shapes, len(clones.players))
            return clones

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
        row = POPULATION
        if name is not None:
            require_choice("player", name, self.players)
            row = self.players.index(name)
        return METHODS[self.method].policy(self.pipeline, self.weights.of_player(row))

    def with_players(self, players: tuple[str, ...], weights: CloneWeights, baselines: Baselines) -> "Clones":
        """Add these players, who each have a row of the weights and baselines. One replaces a clone of their name."""
        earlier = len(self.players)
        indices = {name: index for index, name in enumerate((*self.players, *players))}
        names = tuple(sorted(indices, key=natural_key))
        order = np.array([indices[name] for name in names])
        # Among the joined weights, the population's row lies between the earlier players' and the new ones'.
        player_rows = np.where(order < earlier, order, order + 1)
        return msgspec.structs.replace(
            self,
            players=names,
            weights=self.weights.followed_by(weights).take(np.append(player_rows, earlier)),
            baselines=self.baselines.followed_by(baselines).take(order),
        )

    def __repr__(self) -> str:
        return f"<Clones of {len(self.players):,} players, by the {self.method} method>"
