"""Views of play. Each divides steps into states in several ways, and watches one aspect of the action."""

import msgspec
import numpy as np

from playprint.analysis.encoder import Encoder
from playprint.features.channels import Channel, find_channels
from playprint.features.coding import Vocabulary
from playprint.features.context import Context, ContextCoder, Group, Habit
from playprint.states.forest import Forest, random_forest
from playprint.style.evidence import Tally, log_ratios, misfits
from playprint.support import progress
from playprint.support.arrays import Floats, Ints
from playprint.support.compiled import thread_count

Target = Habit | Channel

TREES_PER_VIEW = 16
TREES_FOR_ALL_CHANNELS = 96
MOST_CELLS_PER_TREE = 4096
MOST_GIVEN_CELLS = 200_000

# name: what its trees read, what they predict, and their numbers of leaves
_DESIGNS: dict[str, tuple[tuple[Group, ...], Target, tuple[int, ...]]] = {
    "place": (("seen",), "symbol", (32, 64, 128, 256)),
    "sequence": (("inputs", "durations"), "symbol", (16, 32, 64, 128)),
    "rhythm": (("inputs", "durations", "beats"), "beat", (32, 64, 128, 256)),
    "pace": (("strokes",), "latency", (8, 16, 32, 64)),
    "latency": (("strokes", "effects"), "latency", (16, 32, 64, 128)),
    "response": (("changes", "inputs", "durations"), "symbol", (32, 64, 128, 256)),
    "reaction": (("changes", "durations", "beats"), "beat", (32, 64, 128, 256)),
    "situation": (("seen", "changes", "inputs", "durations"), "symbol", (64, 128, 256, 512)),
    "timing": (("seen", "changes", "inputs", "durations", "beats"), "beat", (32, 64, 128, 256)),
}
_CHANNEL_GROUPS: tuple[Group, ...] = ("seen", "inputs", "symbol")
_CHANNEL_LEAVES = (2, 32, 8, 64, 4, 16)


class Leaves(msgspec.Struct, frozen=True, tag="leaves"):
    groups: tuple[Group, ...]
    forest: Forest

    @property
    def states(self) -> int:
        return self.forest.leaves

    @property
    def partitions(self) -> int:
        return len(self.forest.roots)

    def encode(self, context: Context, encoder: Encoder) -> Ints:
        return self.forest.apply(context.features(self.groups))


class GivenStates(msgspec.Struct, frozen=True, tag="given"):
    """The encoder's own states on one scale. Those too rare to have been listed count as one."""

    scale: int
    vocabulary: Vocabulary

    @property
    def states(self) -> int:
        return self.vocabulary.size

    @property
    def partitions(self) -> int:
        return 1

    def encode(self, context: Context, encoder: Encoder) -> Ints:
        states = encoder.states.encode(context.batch)[:, self.scale]
        return self.vocabulary.encode(states).astype(np.int32)[:, None]


class View(msgspec.Struct, frozen=True):
    name: str
    division: Leaves | GivenStates
    target: Target
    codes: int

    @property
    def is_tied_to_levels(self) -> bool:
        """Whether it asks what the player chose where, which a new level changes."""
        return (
            isinstance(self.target, str)
            and isinstance(self.division, Leaves)
            and "seen" in self.division.groups
        )

    def weigh(self, known: Tally, runs: Tally) -> Floats:
        """Return the log-ratios and the misfits, shape (2, runs, players)."""
        partitions = self.division.partitions
        # A quick player is quick in some states and not in others, so timing borrows nothing across states.
        tilted = self.target not in ("beat", "latency")
        return np.array([log_ratios(known, runs, partitions, tilted), misfits(known, runs, partitions)])

    def encode(self, context: Context, encoder: Encoder) -> "Encoded":
        return Encoded(self, self.division.encode(context, encoder), _codes(self.target, context))


class Encoded(msgspec.Struct, frozen=True):
    """A batch as one view sees it."""

    view: View
    state: Ints
    code: Ints

    def tally(self, rows: Ints, owner: Ints, owners: int) -> Tally:
        """Count each of the `rows` for its `owner`. A row may be listed more than once."""
        steps = rows[np.argsort(owner, kind="stable")]
        lengths = np.bincount(owner, minlength=owners)
        return Tally.of_steps(
            steps, lengths, self.state, self.code, self.view.division.states, self.view.codes
        )


def learn_views(context: Context, coder: ContextCoder, encoder: Encoder, seed: int) -> tuple[View, ...]:
    """Return tree views, or for `none` and `exact` states, views in those states alone."""
    channels = find_channels(context.batch, coder.actions, coder.observations.number_fields)
    has_symbols = len(coder.actions.vocabulary.values) > 1

    def size(target: Target) -> int:
        return coder.size(target) if isinstance(target, str) else target.size

    if encoder.kind != "trees":
        states = encoder.states.encode(context.batch)[:, 0]
        targets: dict[str, Target] = {"actions": "symbol", **{channel.name: channel for channel in channels}}
        return tuple(
            View(
                name,
                GivenStates(0, Vocabulary.fit(states, MOST_GIVEN_CELLS // size(target), 2)),
                target,
                size(target),
            )
            for name, target in targets.items()
        )

    plans: dict[tuple[tuple[Group, ...], str], tuple[str, Target, list[int]]] = {}
    for name, (groups, target, leaves) in _DESIGNS.items():
        # Without observations some designs coincide, and without a choice of symbols one is enough.
        present = tuple(group for group in groups if context.groups[group].shape[1])
        if present and (has_symbols or name == "sequence"):
            plans.setdefault(
                (present, str(target)), (name, target, np.resize(leaves, TREES_PER_VIEW).tolist())
            )
    trees = int(np.clip(TREES_FOR_ALL_CHANNELS // max(len(channels), 1), 2, 12))
    for channel in channels:
        plans[_CHANNEL_GROUPS, channel.name] = (
            channel.name,
            channel,
            np.resize(_CHANNEL_LEAVES, trees).tolist(),
        )

    def grow(number: int) -> View:
        (groups, _), (name, target, leaves) = list(plans.items())[number]
        sizes = [min(count, MOST_CELLS_PER_TREE // size(target)) for count in leaves]
        codes = _codes(target, context)
        forest = random_forest(
            context.features(groups), codes, context.batch.depth, sizes, seed * 1000 + number
        )
        return View(name, Leaves(groups, forest), target, size(target))

    return tuple(progress.in_threads("Learning situations", grow, range(len(plans)), thread_count()))


def _codes(target: Target, context: Context) -> Ints:
    return context.habits[target] if isinstance(target, str) else target.encode(context.batch)
