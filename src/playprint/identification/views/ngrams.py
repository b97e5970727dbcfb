"""Views for games of moves, in which there may be thousands of distinct actions and openings are learned by heart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from playprint.features.context import Context, ContextCoder
from playprint.identification.evidence.counts import StateCounts
from playprint.identification.evidence.repertoire import CONCENTRATIONS, repertoire_ratios
from playprint.identification.views.view import View, ViewEvidence
from playprint.recordings.implied import OTHERS_LAST
from playprint.recordings.values import joined
from playprint.support.arrays import Floats, Ints

# Contexts and actions are hashed into so many states and codes. Stored counts depend on both.
STATES, CODES = 2**19, 2**11
OPENING, FIRST_MOVES = 16, 3  # steps
LONGEST_GAME = 300  # steps; longer ones are usually judged on a part, whose first steps are no opening
MOST_IDLE_SHARE = 0.5
MANY_CHOICES, MANY_LABELS = 24, 32
MOST_LABEL_VIEWS = 2


@dataclass(frozen=True, eq=False)
class NgramView(View):
    """It counts each joint choice of the `actions` in a context. Its `inputs` are the counts' columns, or -1.

    Attributes:
        given: The fields of this step that are part of the context.
        earlier_steps: How many steps before it are too, with their `given` and their `actions`.
        opening: Unless 0, it counts only so many of an episode's first steps, with their number in the context.
    """

    actions: tuple[str, ...]
    given: tuple[str, ...]
    earlier_steps: int
    opening: int

    @property
    def is_tied_to_levels(self) -> bool:
        return self.opening > 0 or any(not name.startswith(OTHERS_LAST) for name in self.given)

    @property
    def kinds_of_evidence(self) -> int:
        return len(CONCENTRATIONS)

    def inputs(self, context: Context) -> Ints:
        batch = context.batch
        choice, given = (joined(map(batch.hashes, names), len(batch)) for names in (self.actions, self.given))
        step = joined([given, choice], len(batch))
        parts = [given, *(batch.earlier(step, lag, 0) for lag in range(1, self.earlier_steps + 1))]
        if self.opening:
            parts.append(batch.depth.astype(np.uint64))
        column = (joined(parts, len(batch)) % STATES * CODES + choice % CODES).astype(np.int32)
        return np.where(batch.depth < (self.opening or np.inf), column, -1)

    def count(self, inputs: Ints, code: Ints, rows: Ints, owner: Ints, owners: int) -> StateCounts:
        is_counted = inputs[rows] >= 0
        places = owner[is_counted].astype(np.int32), inputs[rows[is_counted]]
        counts = csr_array((np.ones(is_counted.sum(), np.int32), places), shape=(owners, STATES * CODES))
        return StateCounts.of_matrix(counts, CODES)

    def weigh(self, known: StateCounts, runs: StateCounts) -> ViewEvidence:
        return ViewEvidence(repertoire_ratios(known, runs), np.zeros((runs.owners, known.owners)))

    def residuals(self, population: StateCounts, runs: StateCounts) -> Iterator[Floats]:
        return iter(())


def is_game_of_moves(context: Context, coder: ContextCoder, least_choices: int = MANY_CHOICES) -> bool:
    """Whether each step is a choice of its own among many, and not a tick on which keys are held or idle."""
    choices = coder.actions.choices(context.batch)
    counts = np.unique(choices, return_counts=True)[1]
    is_held = np.mean(choices[1:] == choices[:-1]) > MOST_IDLE_SHARE if len(choices) > 1 else True
    return bool(
        len(counts) >= least_choices and counts.max() <= MOST_IDLE_SHARE * len(choices) and not is_held
    )


def ngram_views(context: Context, coder: ContextCoder) -> list[NgramView]:
    """There are none for a game of held keys, or one with few choices and nobody to answer."""
    batch, actions = context.batch, coder.actions.buttons
    others = tuple(name for action in actions if (name := OTHERS_LAST + action) in coder.observations.fields)
    if not is_game_of_moves(context, coder, 2 if others else MANY_CHOICES):
        return []

    def view(name: str, given: Sequence[str] = (), earlier: int = 0, opening: int = 0) -> NgramView:
        return NgramView(name, "symbol", CODES, actions, tuple(given), earlier, opening)

    views = [
        view("moves"),
        view("pairs of moves", earlier=1),
        view("triples of moves", earlier=2),
        view("opening moves", opening=OPENING),
        view("opening lines", earlier=OPENING, opening=OPENING),
    ]
    if others:
        views += [
            view("replies", others),
            view("opening replies", others, OPENING, OPENING),
            view("first replies", others, FIRST_MOVES, FIRST_MOVES),
        ]
    labels = {
        name: len(np.unique(batch.hashes(name)))
        for name in coder.observations.fields
        if batch.fields[name].is_label and not name.startswith(OTHERS_LAST)
    }
    various = [name for name in sorted(labels, key=labels.__getitem__) if labels[name] > MANY_LABELS]
    if np.median(np.unique(batch.episode, return_counts=True)[1]) > LONGEST_GAME:
        views = [one for one in views if not one.opening]
    return views + [view(f"moves by {name}", [name]) for name in various[-MOST_LABEL_VIEWS:]]
