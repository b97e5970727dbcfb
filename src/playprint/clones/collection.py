"""The clones of a recording's players, as they are kept in a folder."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Baselines
from playprint.clones.blends import Blend, draw_lobby, normalised
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.methods.registry import METHODS as METHODS
from playprint.clones.practice_results import PracticeResult
from playprint.clones.runtime.dialled import DialledPolicy
from playprint.clones.runtime.player import Clone
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.skill import SkillDial, Turns, turned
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
from playprint.storage.weights import require_shapes
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, listing, require_at_least, require_choice
from playprint.support.files import PathLike
from playprint.support.locks import sole_writer

FILE_NAME = "clones.safetensors"


def require_skill(skill: float) -> None:
    if not 0 <= skill < math.inf:
        raise PlayprintError(f"--skill cannot be {skill}. Give 0 or more; 1 is as good as the player.")


class Clones(msgspec.Struct, frozen=True, kw_only=True):
    """What `playprint.clone` returns.

    Its public members are `players`, `method`, `notes`, `practice`, `player`, `lobby`, `save` and `load`.
    """

    method: str
    players: tuple[str, ...]
    schema: Schema
    pipeline: FeaturePipeline
    weights: CloneWeights
    fine_tuned: tuple[FineTuned, ...] = ()
    practice: dict[str, PracticeResult] = {}
    dials: dict[str, SkillDial] = {}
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
            for dial in clones.dials.values():
                require_shapes(
                    {"dial": dial.directions}, {"dial": (2, clones.weights.size_of("style", axis=1))}
                )
            return clones

        return archive.load(path, CLONES, restore)

    def save(self, folder: PathLike, *, force: bool = False) -> None:
        """Write one safetensors file into the folder. Clones that are there are replaced only with `force`."""
        with sole_writer(Path(folder, FILE_NAME), force):
            archive.save(Path(folder, FILE_NAME), CLONES, TRANSLATION.stored(self, ClonesV2))

    def player(
        self,
        name: str | Blend | None,
        *,
        skill: float = 1.0,
        temperature: float = 1.0,
        delay: int = 0,
        forbid: str | Sequence[str] | None = None,
    ) -> Clone:
        """Return a bot that plays like this player or, for None, like all of them together.

        Args:
            name: It may also be a blend of players, as {"ann": 0.7, "bob": 0.3}.
            skill: For a clone that has practised, the share of its return to earn. Past the `skill_range` in
                `practice`, the clone stays as it is at that end.
            temperature: 0 always takes the likeliest action, and so loses the rare ones. Over 1 is wilder.
            delay: How many steps late it sees the game.
            forbid: Choices that it never makes, as "act_key=jump", or "act_taunt" for all but its rest.
        """
        return Clone(
            self.policy_of(name, skill),
            Tuning.of(self.pipeline.action_encoder, temperature, delay, forbid),
            self.schema,
        )

    def lobby(self, count: int, *, seed: int = 0) -> list[dict[str, float]]:
        """Return `count` new players that all differ, as blends to give to `player`."""
        self._require_styles()
        require_at_least("seed", seed, 0)
        styles = np.array([self._weights_of_one(name)["style"] for name in self.players])
        return draw_lobby(self.players, styles, count, seed)

    def policy_of(self, who: str | Blend | None, skill: float = 1.0) -> ClonePolicy:
        weights = self._weights_of_one(who)
        require_skill(skill)
        if skill == 1:
            return METHODS[self.method].policy(self.pipeline, weights)
        if not (dial := self.dial_of(who)):
            raise self.lacking_dial(who)
        return self._turned_policy(who, dial, dial.turns(skill))

    def dialled_policy_of(self, who: str | Blend | None, dial: SkillDial) -> DialledPolicy:
        turns = Turns(), Turns(undone=float(dial.undoing > 0)), Turns(down=1), Turns(up=1)
        usual, *ends = (replace(self._turned_policy(who, dial, own), is_linear=True) for own in turns)
        return DialledPolicy(**vars(usual), dial=dial, ends=ends)

    def _turned_policy(self, who: str | Blend | None, dial: SkillDial, turns: Turns) -> ClonePolicy:
        unpractised = self.unpractised()._weights_of_one(who)
        weights = turned(self._weights_of_one(who), unpractised, dial.directions, turns)
        return METHODS[self.method].policy(self.pipeline, weights)

    def dial_of(self, who: str | Blend | None) -> SkillDial | None:
        if not isinstance(who, Mapping):
            return None if who is None else self.dials.get(who)
        blend = normalised(who, self.players)
        if not blend.keys() <= self.dials.keys():
            return None
        return SkillDial.blended([self.dials[name] for name in blend], np.array(list(blend.values())))

    def lacking_dial(self, who: str | Blend | None) -> PlayprintError:
        if who is None:
            return PlayprintError("The population's clone has no dial for skill. Choose a player or a blend.")
        names = [name for name in ([who] if isinstance(who, str) else who) if name not in self.dials]
        remedy = "Let the clones practise first, with `playprint clone --game`."
        if any(name in self.practice for name in names):
            remedy = "That takes a reward or a success, and enough practice to do better than random play."
        return PlayprintError(f"There is no dial for the skill of {listing(names)}. {remedy}")

    def _weights_of_one(self, who: str | Blend | None) -> dict[str, Array]:
        """A blend's are the weighted mean of its players'. Every network here was trained on from the same one."""
        if who is None:
            return self.weights.of_player(POPULATION)
        if not isinstance(who, Mapping):
            require_choice("player", who, self.players)
            return self.weights_of([who]).of_player(0)
        self._require_styles()
        blend = normalised(who, self.players)
        parts = [self._weights_of_one(name) for name in blend]
        return {
            key: first
            if all(part[key] is first for part in parts)
            else np.average([part[key] for part in parts], 0, list(blend.values())).astype(first.dtype)
            for key, first in parts[0].items()
        }

    def _require_styles(self) -> None:
        if "style" not in self.weights.per_player:
            raise PlayprintError(
                f"Clones of the {self.method} method cannot be blended. Use the styled method."
            )

    def weights_of(self, names: Sequence[str]) -> CloneWeights:
        """Return the latest network that has all these players, with a row for each."""
        networks = [FineTuned(self.players, self.weights), *self.fine_tuned]
        latest = next(one for one in reversed(networks) if set(names) <= set(one.players))
        return latest.weights.take(np.array([latest.players.index(name) for name in names]))

    def practised_weights_of(self, names: Sequence[str]) -> CloneWeights:
        """Return the network that most of these players use, with each one's own style, to train on from."""
        own = [self.weights_of([name]) for name in names]
        users = Counter(id(one.shared) for one in own)
        shared = max(own, key=lambda one: users[id(one.shared)]).shared
        return CloneWeights(shared, {"style": np.vstack([one.per_player["style"] for one in own])})

    def unpractised(self) -> "Clones":
        return msgspec.structs.replace(self, fine_tuned=())

    def practised_network(self) -> CloneWeights | None:
        """Return the one in which most clones have practised, if any have."""
        kept = {name for name, result in self.practice.items() if result.is_kept}
        practised = [one.weights for one in self.fine_tuned if set(one.players) <= kept]
        return max(reversed(practised), key=lambda one: one.size_of("style", axis=0), default=None)

    def with_practice(
        self,
        results: dict[str, PracticeResult],
        weights: CloneWeights,
        dials: dict[str, SkillDial],
        notes: Sequence[str],
    ) -> "Clones":
        """`weights` has a row for each of `results`. Only those that are to be kept are."""
        practised = FineTuned(tuple(results), weights).only(
            {name for name, one in results.items() if one.is_kept}
        )
        return msgspec.structs.replace(
            self.with_fine_tuned(practised),
            practice=self.practice | results,
            dials=self.dials | dials,
            notes=(*self.notes, *notes),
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
            dials={name: dial for name, dial in self.dials.items() if name in others},
            weights=self.weights.followed_by(weights).take(np.append(player_rows, earlier)),
            baselines=self.baselines.followed_by(baselines).take(order),
        )

    def __repr__(self) -> str:
        return f"<Clones of {len(self.players):,} players, by the {self.method} method>"
