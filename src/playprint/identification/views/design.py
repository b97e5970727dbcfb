"""Views of play. Each divides steps into states in several ways, and watches one aspect of the action."""

from collections.abc import Iterator
from itertools import count, takewhile

import msgspec
import numpy as np

from playprint.features.channels import (
    AxisChannel,
    Channel,
    FieldChannel,
    PressChannel,
    find_channels,
)
from playprint.features.coding import Vocabulary
from playprint.features.context import Context, ContextCoder, Group, Habit
from playprint.features.frame_features import UNIT
from playprint.identification.evidence.cues import cue_departures, cue_ratios, haunt_ratios, tally_cues
from playprint.identification.evidence.dirichlet import StateCounts, log_ratios, misfits
from playprint.identification.evidence.residuals import departures
from playprint.identification.evidence.trends import Trends, trend_ratios
from playprint.identification.views.derived_columns import DETAILS, TEMPO, state_column
from playprint.identification.views.partitions import Cues, GivenStates, Holds, Leaves
from playprint.states.forest import forest_by_group, random_forest
from playprint.support import progress
from playprint.support.arrays import Floats, Ints, first_rows, run_numbers
from playprint.support.compiled import thread_count

Target = Habit | Channel

TREES_PER_VIEW = 16
TREES_FOR_ALL_CHANNELS = 96
MOST_CELLS_PER_TREE = 4096
MOST_GIVEN_CELLS = 200_000
TREND_STRETCH = 128
PRESS_LEAVES = 3
LEAST_TURNS = 500
LEAST_SHARED = 0.25  # of the steps must be in states that recur, for a scale to be worth a view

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
_TEMPO_LEAVES = (32, 64, 128, 256)
_CHANNEL_LEAVES = (2, 32, 8, 64, 4, 16)


class View(msgspec.Struct, frozen=True):
    name: str
    division: Leaves | GivenStates | Holds | Cues
    target: Target
    codes: int
    dispersion: Floats | None = None

    @property
    def is_tied_to_levels(self) -> bool:
        """Whether it asks what the player chose where, which a new level changes."""
        return isinstance(self.division, Cues) or (
            isinstance(self.target, str | PressChannel)
            and isinstance(self.division, Leaves)
            and "seen" in self.division.groups
        )

    @property
    def order(self) -> Ints | None:
        """The codes from low to high, if they stand for amounts."""
        if isinstance(self.target, AxisChannel | FieldChannel):
            return self.target.bins.order
        return np.arange(self.codes) if self.target == "latency" else None

    @property
    def kinds_of_evidence(self) -> int:
        return 2 if isinstance(self.division, Cues) else 1 if self.dispersion is None else 3

    def weigh(self, known: StateCounts, runs: StateCounts) -> Floats:
        """Return the misfit, and then each kind of log-ratio, shape (runs, players, 1 + kinds)."""
        if isinstance(self.division, Cues):
            ratios = cue_ratios(known, runs, UNIT)
            return np.dstack([np.zeros_like(ratios), ratios, haunt_ratios(known, runs, UNIT)])
        partitions, order = self.division.partitions, self.order
        # A quick player is quick in some states and not in others, so timing borrows nothing across states.
        tilted = self.target not in ("beat", "latency") and not isinstance(self.division, Holds)
        columns = [misfits(known, runs, partitions), log_ratios(known, runs, partitions, tilted)]
        if order is not None and self.dispersion is not None:
            trends = (Trends.of(tally, known, partitions, order) for tally in (known, runs))
            columns.append(trend_ratios(next(trends), next(trends), self.dispersion))
        return np.dstack(columns)

    def departures(self, population: StateCounts, runs: StateCounts) -> Iterator[Floats]:
        """Yield, some columns at a time, how far each run's counts are from what the population would have done."""
        if isinstance(self.division, Cues):
            return iter([cue_departures(population, runs, UNIT)])
        return departures(population, runs, self.division.partitions)

    def with_trends(self, context: Context, player: Ints) -> "View":
        """Measure how much stretches of one player's play vary, which says how far to trust a trend."""
        if (order := self.order) is None:
            return self
        rows = np.arange(len(player))
        stretch = run_numbers(player, rows // TREND_STRETCH)
        tally = self.encode(context).tally(rows, stretch, int(stretch[-1]) + 1)
        trends = Trends.of(tally, tally, self.division.partitions, order)
        return msgspec.structs.replace(self, dispersion=trends.dispersion(player[first_rows(stretch)]))

    def encode(self, context: Context) -> "Encoded":
        return Encoded(self, self.division.encode(context), _codes(self.target, context))


class Encoded(msgspec.Struct, frozen=True):
    """A batch as one view sees it."""

    view: View
    state: Ints
    code: Ints

    def tally(self, rows: Ints, owner: Ints, owners: int) -> StateCounts:
        """Count each of the `rows` for its `owner`. A row may be listed more than once."""
        if isinstance(self.view.division, Cues):
            is_turn = self.code[rows] >= 0
            features, surprises = np.split(self.state[rows[is_turn]], [-self.view.codes], axis=1)
            return tally_cues(features, surprises, owner[is_turn], owners)
        steps = rows[np.argsort(owner, kind="stable")]
        lengths = np.bincount(owner, minlength=owners)
        return StateCounts.of_steps(
            steps, lengths, self.state, self.code, self.view.division.states, self.view.codes
        )


def learn_views(
    context: Context, coder: ContextCoder, player: Ints, trees: int, seed: int
) -> tuple[View, ...]:
    """Return views of up to so many `trees`, and on each scale of states that the batch has a column for."""
    batch, with_trees = context.batch, bool(trees)
    channels = find_channels(batch, coder.actions, coder.observations.number_fields)
    if TEMPO in batch.fields:
        channels += FieldChannel.fit(batch, TEMPO)
    views = _tree_views(context, coder, player, channels, trees, seed) if with_trees else []
    # Trees see an axis's own past, which states do not, so beside trees the states add nothing on axes.
    in_states = [channel for channel in channels if not with_trees or isinstance(channel, FieldChannel)]
    targets: dict[str, Target] = {"actions": "symbol", **{channel.name: channel for channel in in_states}}
    for column in takewhile(batch.fields.__contains__, map(state_column, count())):
        states = batch.table[column].to_numpy()
        for name, target in targets.items():
            size = _size(target, coder)
            division = GivenStates(column, Vocabulary.fit(states, MOST_GIVEN_CELLS // size, 2))
            is_shared = np.mean(division.encode(context) < division.states - 1) > LEAST_SHARED
            if not with_trees or (is_shared and (target != "symbol" or size > 2)):
                views.append(View(f"{name} in {column}", division, target, size))
    buttons = [channel.button for channel in channels if with_trees and isinstance(channel, PressChannel)]
    views += [View(f"{button.name} holds", Holds(button), button, button.size) for button in buttons]
    if DETAILS in batch.fields and np.count_nonzero(context.habits["turn"] >= 0) >= LEAST_TURNS:
        views.append(View("cues", Cues.fit(context, coder.size("turn")), "turn", coder.size("turn")))
    return tuple(views)


def _tree_views(
    context: Context, coder: ContextCoder, player: Ints, channels: list[Channel], trees: int, seed: int
) -> list[View]:
    has_symbols = len(coder.actions.vocabulary.values) > 1
    plans: dict[tuple[tuple[Group, ...], str], tuple[str, Target, list[int]]] = {}
    for name, (groups, target, leaves) in _DESIGNS.items():
        # Without observations some designs coincide, and without a choice of symbols one is enough.
        present = tuple(group for group in groups if context.groups[group].shape[1])
        if present and (has_symbols or (name == "sequence" and not channels)):
            plans.setdefault((present, str(target)), (name, target, np.resize(leaves, trees).tolist()))
    per_channel = min(trees, int(np.clip(TREES_FOR_ALL_CHANNELS // max(len(channels), 1), 2, 12)))
    for channel in channels:
        if isinstance(channel, FieldChannel):
            plans[("seen",), channel.name] = (
                channel.name,
                channel,
                np.resize(_TEMPO_LEAVES, trees).tolist(),
            )
        elif isinstance(channel, PressChannel):
            plans[("seen",), channel.name] = (channel.name, channel, [])
        else:
            plans[_CHANNEL_GROUPS, channel.name] = (
                channel.name,
                channel,
                np.resize(_CHANNEL_LEAVES, per_channel).tolist(),
            )

    def grow(number: int) -> View:
        (groups, _), (name, target, leaves) = list(plans.items())[number]
        size = _size(target, coder)
        if isinstance(target, PressChannel):
            # Habits that cancel out in the population never shape its trees, so each player gets a small one.
            features, codes = context.features(groups), target.encode(context.batch)
            return View(
                name,
                Leaves(groups, forest_by_group(features, codes, player, trees, PRESS_LEAVES, seed)),
                target,
                size,
            )
        sizes = [min(most, MOST_CELLS_PER_TREE // size) for most in leaves]
        forest = random_forest(
            context.features(groups),
            _codes(target, context),
            context.batch.depth,
            sizes,
            seed * 1000 + number,
        )
        return View(name, Leaves(groups, forest), target, size)

    return progress.in_threads("Learning situations", grow, range(len(plans)), thread_count())


def _size(target: Target, coder: ContextCoder) -> int:
    return coder.size(target) if isinstance(target, str) else target.size


def _codes(target: Target, context: Context) -> Ints:
    return context.habits[target] if isinstance(target, str) else target.encode(context.batch)
