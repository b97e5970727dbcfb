"""How clones meet levels that are new to them. The forecast and its check follow the same procedure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from playprint.clones import training
from playprint.clones.collection import Clones
from playprint.evaluation.playtesting.cast import Cast
from playprint.evaluation.playtesting.episodes import Episode, PlayedRounds, play_rounds
from playprint.evaluation.playtesting.lapses import RUNGS, lapses_for
from playprint.evaluation.playtesting.results import Measure
from playprint.evaluation.playtesting.tables import OutcomeTable
from playprint.games.rounds import Round
from playprint.games.simulator import Simulator
from playprint.recordings.recording import Recording
from playprint.recordings.stretches import Stretches
from playprint.support import progress, workers
from playprint.support.arrays import Floats
from playprint.support.compiled import thread_count
from playprint.training.budget import Budget
from playprint.training.grid import Grid
from playprint.training.new_levels import line_ups, on_levels, practise_on_new_levels
from playprint.training.plan import PracticePlan
from playprint.training.routes import RouteSearch

UNNAMED_LEVEL = "the game"
MOST_FOLDS = 5
STEPS_PER_LEVEL, STEPS_FOR_ALL_LEVELS = 100_000, 1_000_000
CHECKING_SHARE = 0.3  # of those steps, for play that only calibrates
REPEAT_RANGE = (1, 200)  # of each line-up on each level
KNOWN_ROUND_RANGE = (16, 1000)
FAR_SHORT = 0.25  # of the root mean square of the people's returns


class Meeting(NamedTuple):
    """Clones that learned from the `known` play, and how they did on new levels.

    Attributes:
        unpractised: The same rounds, played by clones that have had no practice at all.
        on_known_levels: Some episodes there. There are none where routes steer the clones.
    """

    cast: Cast
    known: Recording
    played: PlayedRounds
    unpractised: list[Episode]
    on_known_levels: list[Episode]


class _Newcomers(NamedTuple):
    """Clones, the play that they learned from, and the levels that they are about to meet."""

    clones: Clones
    known: Recording
    plan: PracticePlan
    levels: Sequence[str | None]


@dataclass(frozen=True)
class Procedure:
    """`minutes` and `steps` are the budget of all the practice, for the forecast and its check together.

    Attributes:
        changed: Any changed build. `simulator` has its levels too, under the names from `in_changed_build`.
        repeats: How often each line-up of players plays each level. By default that follows from their length.
    """

    people: Recording
    simulator: Simulator
    changed: Simulator | None
    minutes: float | None
    steps: int | None
    repeats: int | None
    seed: int

    @cached_property
    def plan(self) -> PracticePlan:
        return PracticePlan.of(self.people, self.simulator)

    @cached_property
    def outcomes(self) -> OutcomeTable:
        """The people's."""
        return OutcomeTable.of_people(self.people, self.simulator.level or UNNAMED_LEVEL)

    @cached_property
    def folds(self) -> list[tuple[str, ...]]:
        """The known levels that are held out together. There are none with only one."""
        levels = self.people.episodes.levels if self.simulator.has_levels else ()
        count = min(len(levels), MOST_FOLDS) if len(levels) > 1 else 0
        return [tuple(levels[fold::count]) for fold in range(count)]

    def meet(self, clones: Clones, levels: Sequence[str | None]) -> list[Meeting]:
        """Return how these clones meet these levels, and then how each fold's own clones meet its levels."""
        groups = [_Newcomers(clones, self.people, self.plan, levels), *self._held_out()]
        unpractised = [self._play(group, Cast(group.clones.unpractised())) for group in groups]
        casts = [Cast(clones) for clones, *_ in groups]
        if 0 not in (self.minutes, self.steps):
            steered = self._fall_short(unpractised[1:] or unpractised) and self._with_routes(groups)
            casts = steered or [self._practised(group, len(groups)) for group in groups]
        return [
            Meeting(
                cast,
                group.known,
                self._play(group, cast) if cast.routes or cast.clones.fine_tuned else before,
                before.episodes,
                [] if cast.routes else self._play_known_levels(group, cast),
            )
            for group, cast, before in zip(groups, casts, unpractised, strict=True)
        ]

    def rounds(self, plan: PracticePlan, levels: Sequence[str | None], repeats: int) -> list[Round]:
        seatings, random = line_ups(plan), np.random.default_rng(self.seed)
        return [
            seated
            for level in levels
            for seated in plan.schedule.seated([Round(level, seats) for seats in seatings] * repeats, random)
        ]

    def notes(self) -> Iterator[str]:
        yield from self.people.notes
        yield from self.plan.notes

    def _held_out(self) -> Iterator[_Newcomers]:
        episodes = self.people.episodes
        for number, fold in enumerate(self.folds, 1):
            progress.remark(f"Learning clones to check the forecast with: {number} of {len(self.folds)}.")
            is_kept = ~np.isin(episodes.levels, fold)[episodes.level]
            rest = Stretches.whole(episodes, is_kept).of(self.people)
            clones = training.learn(rest, "styled", None, self.seed)
            yield _Newcomers(clones, rest, PracticePlan.of(rest, self.simulator), fold)

    def _budget(self, shares: int, at_once: int = 1) -> Budget:
        turns = -(-shares // at_once)
        return Budget(self.minutes and self.minutes / turns, self.steps and max(self.steps // shares, 1))

    def _practised(self, group: _Newcomers, shares: int) -> Cast:
        clones, known, plan, levels = group
        if new := [level for level in levels if level not in plan.schedule.levels]:
            clones = practise_on_new_levels(clones, known, plan, new, self._budget(shares), self.seed)
        return Cast(clones)

    def _fall_short(self, played: Sequence[PlayedRounds]) -> bool:
        """Whether these clones earn so much less than the people that they cannot know their way."""
        clones = self.outcomes.of_clones(PlayedRounds.join(played).episodes)
        own, theirs = clones.values(self._aim), self.outcomes.values(self._aim)
        if own is None or theirs is None or not self.plan.has_reward:
            return False
        return bool(theirs.mean() - own.mean() > FAR_SHORT * np.sqrt(np.mean(theirs**2)))

    def _with_routes(self, groups: list[_Newcomers]) -> list[Cast]:
        """Return no casts unless the game is on a grid."""
        grids = [Grid.of(group.known, group.clones.pipeline, self.seed) for group in groups]
        if not all(grids):
            return []
        if not self.folds:  # the lapses must be set on some level that people played
            levels = list(dict.fromkeys([*groups[0].levels, *self.plan.schedule.levels]))
            groups = [groups[0]._replace(levels=levels)]
        # Practice on the known levels is of no use on others, and the folds' clones have had none.
        groups = [group._replace(clones=group.clones.unpractised()) for group in groups]
        searches = [
            RouteSearch(
                grid,
                on_levels(plan, known.players, [level]).setting(clones, known.players),
                clones.weights_of(known.players),
            )
            for (clones, known, plan, levels), grid in zip(groups, grids, strict=True)
            for level in levels
            if grid
        ]
        search = partial(RouteSearch.run, budget=self._budget(len(searches), thread_count()), seed=self.seed)
        found = iter(list(workers.each_in_processes("Finding routes", search, searches)))
        casts = [Cast(group.clones, {level: next(found) for level in group.levels}) for group in groups]

        excesses = [self._excess(cast) for cast in (casts[1:] or casts)]
        known_to_each = [
            excesses,
            *(excesses[:fold] + excesses[fold + 1 :] for fold in range(len(self.folds))),
        ]
        return [
            replace(cast, lapses=lapses_for(np.concatenate(known, axis=1), self.people.players))
            for cast, known in zip(casts, known_to_each, strict=True)
        ]

    def _excess(self, cast: Cast) -> Floats:
        """Replay some of the people's rounds at each of `RUNGS`, as `lapses_for` needs."""
        random, players = np.random.default_rng(self.seed), set(cast.clones.players)
        rounds = [
            one
            for one in self.plan.schedule.rounds
            if one.level in cast.routes and players >= {seat.player for seat in one.seats.values()}
        ]
        count = self._round_count(STEPS_PER_LEVEL / max(len(self.folds), 1))
        chosen = [
            rounds[index] for index in np.resize(random.permutation(len(rounds)), count if rounds else 0)
        ]
        seated = self.plan.schedule.seated(chosen, random)
        casts = [replace(cast, lapses=dict.fromkeys(players, rung)) for rung in RUNGS]
        people, measure = self.outcomes, self._aim
        return np.array(
            [
                people.of_clones(played.episodes).means(measure, people.levels)
                - people.means(measure, people.levels)
                for played in play_rounds(casts, self.simulator, seated, self.seed)
            ]
        )

    def _play(self, group: _Newcomers, cast: Cast) -> PlayedRounds:
        _, known, plan, levels = group
        steps = min(STEPS_PER_LEVEL, STEPS_FOR_ALL_LEVELS / len(levels))
        steps *= 1 if known is self.people else CHECKING_SHARE
        usual = np.clip(steps / plan.episode_steps / sum(map(len, line_ups(plan))), *REPEAT_RANGE)
        rounds = self.rounds(plan, levels, self.repeats or round(usual))
        return play_rounds([cast], self.simulator, rounds, self.seed)[0]

    def _play_known_levels(self, group: _Newcomers, cast: Cast) -> list[Episode]:
        count = self._round_count(STEPS_PER_LEVEL)
        rounds = next(group.plan.trial_batches(count, np.random.default_rng(self.seed)))
        return play_rounds([cast], self.simulator, rounds, self.seed)[0].episodes

    def _round_count(self, steps: float) -> int:
        return int(np.clip(steps / self.plan.episode_steps / self.simulator.seats, *KNOWN_ROUND_RANGE))

    @property
    def _aim(self) -> Measure:
        return "success" if self.plan.scores_success else "return"
