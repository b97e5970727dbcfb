"""How alike two blocks of one player's play are. A block is short, so it is seen through small trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from playprint.features.channels import AxisChannel, Value
from playprint.features.coding import Bins
from playprint.identification.evidence.counts import StateCounts
from playprint.identification.views.counting import CountingView, TreeView
from playprint.identification.views.view import Target, View, target_codes
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.moods import residuals_without_moods
from playprint.insights.played_order import PlayedOrder
from playprint.recordings.episodes import Episodes
from playprint.recordings.splits import choose_sample
from playprint.states.forest import Forest, random_forest
from playprint.support.arrays import Flags, Floats, Ints, run_numbers

SPLITS = (3, 15)  # each view's trees are cut back to each of these
CHOICE_VIEW, CHOICE_LEAVES = "choice", (4, 8, 8, 16) * 2
WEIGHT_BESIDE_CHOICES = 0.3
CARRY_OVER_THAT_HALVES = 0.1  # a view's weight


@dataclass(frozen=True)
class BlockCounts:
    """Everyone's blocks. Each view's `counts` have a row for each, and `visit` says in which of `visits` it starts."""

    views: Sequence[View]
    counts: Sequence[StateCounts]
    visits: Episodes
    visit: Ints

    @classmethod
    def of(cls, embedder: StyleEmbedder, order: PlayedOrder, starts: Ints, seed: int) -> "BlockCounts":
        views = (*_coarse_views(embedder.ensemble.views), *_choice_views(embedder, seed))
        coarse = replace(embedder, ensemble=msgspec.structs.replace(embedder.ensemble, views=views))
        return cls(views, coarse.counts(order.cut(starts)), order.visits, order.visits.at(starts))

    def similarity(self, blocks: Ints) -> "Similarity":
        """Compare some of one player's blocks by their residuals from their own pooled play."""
        visits, visit = self.visits, self.visit[blocks]
        grams = np.zeros((len(self.views), len(blocks), len(blocks)), np.float32)
        events, without_moods = np.zeros(grams.shape[:2], np.float32), []
        for number, (view, counts) in enumerate(zip(self.views, self.counts, strict=True)):
            own = counts.of_owners(blocks)
            for columns in view.residuals(own.pooled(), own):
                grams[number] += columns @ columns.T
            if isinstance(view, CountingView):
                events[number] = own.totals().sum(axis=1) / view.partitions
            if isinstance(view, TreeView) and view.groups == ("seen",) and view.states > 1:
                columns = residuals_without_moods(own, run_numbers(visit))
                without_moods.append(columns @ columns.T)
        session = visits.session[visit]
        return Similarity(
            grams,
            np.reshape(without_moods, (-1, len(blocks), len(blocks))),
            events,
            is_choice_view=np.array([view.name == CHOICE_VIEW for view in self.views]),
            place=blocks,
            visit=visit,
            sitting=session if np.ptp(session) else visit,
            level=visits.level[visit],
        )


@dataclass(frozen=True)
class Similarity:
    """Some blocks of one player's play, in order.

    Attributes:
        grams: The inner products of the blocks' residuals, shape (views, blocks, blocks).
        grams_without_moods: The same from `residuals_without_moods`, for the views that read only observations.
        events: How many steps each view counted, shape (views, blocks). 0 in a view that does not count steps.
        is_choice_view: Shape (views,).
        place: Each block's number among all the blocks. This and the rest have shape (blocks,).
        sitting: The longest that a mood may last: a session, or a visit if all the blocks are of one session.
    """

    grams: Floats
    grams_without_moods: Floats
    events: Floats
    is_choice_view: Flags
    place: Ints
    visit: Ints
    sitting: Ints
    level: Ints

    def __len__(self) -> int:
        return len(self.place)

    @cached_property
    def are_apart(self) -> Flags:
        """The pairs that may be compared, shape (blocks, blocks). Neighbours share a situation, or a held key."""
        return np.asarray((self.visit != self.visit[:, None]) | (abs(self.place - self.place[:, None]) > 1))

    @cached_property
    def carry_over(self) -> Floats:
        """For each view, how much the cosine between neighbours exceeds that between next neighbours."""
        third = 2 + np.flatnonzero(
            (self.visit[2:] == self.visit[:-2]) & (self.place[2:] == self.place[:-2] + 2)
        )
        excess = [cosine[third, third - 1] - cosine[third, third - 2] for cosine in map(cosines, self.grams)]
        return np.asarray(np.sum(excess, axis=1) / max(len(third), 1))

    def kernels(self) -> Iterator[Floats]:
        """Yield the cosines in all the views together, and then with the choices foremost. Shape (blocks, blocks).

        A habit of what to choose where shows in one view, and the noise of all the others would drown it.
        """
        weights = 1 / (1 + (np.maximum(self.carry_over, 0) / CARRY_OVER_THAT_HALVES) ** 2)
        total = np.zeros_like(self.grams[0])
        for weight, gram in zip(weights, self.grams, strict=True):
            total += weight * self._standardised(gram)
        every_view = cosines(total)
        yield every_view
        if self.is_choice_view.any():
            choices = np.sum([self._standardised(gram) for gram in self.grams[self.is_choice_view]], axis=0)
            yield cosines(
                self._standardised(choices) + WEIGHT_BESIDE_CHOICES * self._standardised(every_view)
            )

    def effect(self, side: Ints) -> float:
        """Return how far apart two groups of blocks are, in the view where that is furthest, less a standard error.

        It is the unbiased squared distance between their residuals for each step: about Pearson's chi-squared for
        each step, or twice the Kullback-Leibler divergence.
        """
        members, is_apart = np.eye(2, dtype=np.float32)[side], self.are_apart.astype(np.float32)
        signs, effects = np.array([[1, -1], [-1, 1]]), [0.0]
        for gram, events in zip(self.grams, self.events, strict=True):
            counted, products = members * events[:, None], gram * is_apart
            pairs = counted.T @ is_apart @ counted
            if pairs.all():
                variance = 2 * (members.T @ products**2 @ members / pairs**2).sum()
                effects.append((signs * (members.T @ products @ members) / pairs).sum() - np.sqrt(variance))
        return float(max(effects))

    def _standardised(self, gram: Floats) -> Floats:
        cosine = cosines(gram)
        return np.asarray(cosine / (np.linalg.norm(cosine[self.are_apart]) + 1e-6))


def cosines(gram: Floats) -> Floats:
    norms = np.sqrt(np.maximum(gram.diagonal(), 0)) + 1e-6
    return np.asarray(gram / norms / norms[:, None])


def _coarse_views(views: Sequence[View]) -> Iterator[View]:
    targets = []
    for view in views:
        if not isinstance(view, TreeView):
            yield view
            continue
        for splits in SPLITS:
            yield replace(view, forest=_pruned(view.forest, splits))
        if view.target not in targets:
            targets.append(view.target)
            yield replace(view, forest=Forest.stumps())


def _pruned(forest: Forest, splits: int) -> Forest:
    """Keep each tree's first splits. A node always comes after its parent, so they are a tree."""
    tree_starts = forest.roots[forest.roots >= 0]
    number = np.arange(len(forest.nodes))
    is_kept = number - tree_starts[np.searchsorted(tree_starts, number, side="right") - 1] < splits
    nodes = forest.nodes[is_kept]
    links = np.concatenate([forest.roots, nodes[:, 2:].ravel()])
    is_leaf = ~np.isin(links, number[is_kept])
    links[~is_leaf] = np.cumsum(is_kept)[links[~is_leaf]] - 1
    links[is_leaf] = ~np.arange(is_leaf.sum())
    nodes[:, 2:] = links[len(forest.roots) :].reshape(-1, 2)
    return Forest(links[: len(forest.roots)], nodes, int(is_leaf.sum()))


def _choice_views(embedder: StyleEmbedder, seed: int) -> Iterator[View]:
    """Watch what is chosen where, blind to earlier inputs: on each axis, and on the steps where the keys change."""
    recording, ensemble = embedder.recording, embedder.ensemble
    targets = [view.target for view in ensemble.views if isinstance(view, TreeView)]
    axes = [_in_thirds(one) for one in targets if isinstance(one, AxisChannel) and one.aspect == Value()]
    watched: list[tuple[Target, int]] = [(axis, axis.size) for axis in axes]
    if "symbol" in targets:
        watched.append(("turn", ensemble.coder.size("turn")))
    chosen, parts = choose_sample(recording, seed), []
    for context in embedder.cached or ensemble.contexts(recording, embedder.encoder):
        batch = context.batch
        rows = batch.carried + np.flatnonzero(chosen.owner_of(batch.index[batch.carried :]) == 1)
        codes = [target_codes(target, context)[rows] for target, _ in watched]
        parts.append((context.groups["seen"][rows], batch.depth[rows], *codes))
    seen, depth, *codes = map(np.concatenate, zip(*parts, strict=True))
    for (target, size), code in zip(watched, codes, strict=True):
        forest = random_forest(seen[code >= 0], code[code >= 0], depth[code >= 0], CHOICE_LEAVES, seed)
        yield TreeView(CHOICE_VIEW, target, size, ("seen",), forest)


def _in_thirds(channel: AxisChannel) -> AxisChannel:
    """Low, middling or high. A block has too few steps to fill finer bins."""
    landmarks = np.concatenate([channel.bins.spikes, channel.bins.edges])
    thirds = Bins(spikes=np.empty(0), edges=np.unique(np.quantile(landmarks, [1 / 3, 2 / 3])))
    return msgspec.structs.replace(channel, bins=thirds)
