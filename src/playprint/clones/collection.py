"""The clones of a recording's players, as they are kept in a folder."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Baselines
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.methods.registry import METHODS as METHODS
from playprint.clones.practice_results import PracticeResult
from playprint.clones.runtime.player import Clone
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.tuning import Tuning
from playprint.clones.stored import TRANSLATION
from playprint.clones.weights import POPULATION, CloneWeights, FineTuned
from playprint.features.domain import Domain
from playprint.recordings.holdout import TrainingManifest
from playprint.recordings.schema import Schema, natural_key
from playprint.storage import archive
from playprint.storage.catalogue import CLONES
from playprint.storage.features import OF_CLONES, require_known_features
from playprint.storage.forms.clones_2 import ClonesV2
from playprint.storage.versions import LaterVersionError
from playprint.support.errors import PlayprintError, require_choice
from playprint.support.files import PathLike, require_writable

FILE_NAME = "clones.safetensors"


class Clones(msgspec.Struct, frozen=True, kw_only=True):
    """What `playprint.clone` returns.

    Its public members are `players`, `method`, `notes`, `practice`, `player`, `save` and `load`.
    """

    method: str
    players: tuple[str, ...]
    schema: Schema
    pipeline: FeaturePipeline
    weights: CloneWeights
    fine_tuned: tuple[FineTuned, ...] = ()
    practice: dict[str, PracticeResult] = {}
    training_manifest: TrainingManifest
    domain: Domain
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
            require_known_features(path, form.features, OF_CLONES)
            if form.method not in METHODS:
                raise LaterVersionError(
                    f"{path} was made by the method {form.method!r}, which this Playprint lacks. Upgrade Playprint."
                )
            clones = cls(**TRANSLATION.arguments(form))
            networks = [(clones.weights, len(clones.players) + 1)]
            networks += [(one.weights, len(one.players)) for one in clones.fine_tuned]
            for weights, rows in networks:
                weights.require(METHODS[form.method].weight_shapes(clones.pipeline, weights), rows)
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
        return Clone(
            self.policy_of(name),
            Tuning.of(self.pipeline.action_encoder, temperature, delay, forbid),
            self.schema,
        )

    def policy_of(self, name: str | None) -> ClonePolicy:
        if name is None:
            return METHODS[self.method].policy(self.pipeline, self.weights.of_player(POPULATION))
        require_choice("player", name, self.players)
        return METHODS[self.method].policy(self.pipeline, self.weights_of([name]).of_player(0))

    def weights_of(self, names: Sequence[str]) -> CloneWeights:
        """Return the latest network that has all these players, with a row for each."""
        networks = [FineTuned(self.players, self.weights), *self.fine_tuned]
        latest = next(one for one in reversed(networks) if set(names) <= set(one.players))
        return latest.weights.take(np.array([latest.players.index(name) for name in names]))

    def practised_network(self) -> CloneWeights | None:
        """Return the one in which most clones have practised, if any have."""
        kept = {name for name, result in self.practice.items() if result.is_kept}
        practised = [one.weights for one in self.fine_tuned if set(one.players) <= kept]
        return max(reversed(practised), key=lambda one: one.size_of("style", axis=0), default=None)

    def with_practice(
        self, results: dict[str, PracticeResult], weights: CloneWeights, notes: Sequence[str]
    ) -> "Clones":
        """`weights` has a row for each of `results`. Only those that are to be kept are."""
        practised = FineTuned(tuple(results), weights).only(
            {name for name, one in results.items() if one.is_kept}
        )
        return msgspec.structs.replace(
            self.with_fine_tuned(practised), practice=self.practice | results, notes=(*self.notes, *notes)
        )

    def with_fine_tuned(self, fine_tuned: FineTuned) -> "Clones":
        if not fine_tuned.players:
            return self
        others = set(self.players) - set(fine_tuned.players)
        earlier = [one.only(others) for one in self.fine_tuned]
        return msgspec.structs.replace(
            self, fine_tuned=(*(one for one in earlier if one.players), fine_tuned)
        )

    def with_players(self, players: tuple[str, ...], weights: CloneWeights, baselines: Baselines) -> "Clones":
        """Add these players, who each have a row of the weights and baselines. One replaces a clone of their name."""
        earlier = len(self.players)
        indices = {name: index for index, name in enumerate((*self.players, *players))}
        names = tuple(sorted(indices, key=natural_key))
        order = np.array([indices[name] for name in names])
        # Among the joined weights, the population's row lies between the earlier players' and the new ones'.
        player_rows = np.where(order < earlier, order, order + 1)
        others = set(self.players) - set(players)
        fine_tuned = [one.only(others) for one in self.fine_tuned]
        return msgspec.structs.replace(
            self,
            players=names,
            fine_tuned=tuple(one for one in fine_tuned if one.players),
            practice={name: result for name, result in self.practice.items() if name in others},
            weights=self.weights.followed_by(weights).take(np.append(player_rows, earlier)),
            baselines=self.baselines.followed_by(baselines).take(order),
        )

    def __repr__(self) -> str:
        return f"<Clones of {len(self.players):,} players, by the {self.method} method>"
