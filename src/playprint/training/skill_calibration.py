"""Calibrating the dials for skill, by letting the clones play at several positions along their directions.

A clone's skill there is (its return - the floor) / (its return at the position 0 - the floor).
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from playprint.clones.methods.styled.network import split_style
from playprint.clones.runtime.skill import SkillDial, Turns, turned
from playprint.clones.weights import CloneWeights
from playprint.games.rounds import Round, RunningRound
from playprint.protocols.spaces import random_action
from playprint.support import progress
from playprint.support.arrays import Flags, Floats
from playprint.training.arena import Trial
from playprint.training.plan import PracticePlan
from playprint.training.workers import Arenas

WANTED_SKILLS = (0.6, 1.2, 0.5, 1.3, 0.25, 0.75, 1.5, 0.1)  # in the order in which they are sought
LEAST_PLAYS = 3
FIRST_POSITION = UNDOING = 2.0
MOST_UNPRACTISED_SKILL = 0.8
MOST_GROWTH = 2.5  # of a position, from one play to the next
POSITION_RANGE = (-20.0, 10.0)
LEAST_SKILL_STEP = 0.03  # between two entries of a dial
MOST_RANDOM_STEPS = 10_000


@dataclass(frozen=True)
class Calibration:
    """All that the plays at different positions have in common.

    Attributes:
        ascents: For each player, the direction of style in which the return rises.
        rounds: To be played at each position.
        floor: The return that counts as a skill of 0.
        has_time: Whether one more play fits the budget.
    """

    arenas: Arenas
    plan: PracticePlan
    ascents: Floats
    rounds: Sequence[Round]
    floor: float
    has_time: Callable[[], bool]
    seed: Sequence[int]

    def dials(
        self,
        weights: CloneWeights,
        returns: Floats,
        is_wanted: Flags,
        unpractised: CloneWeights | None = None,
    ) -> dict[int, SkillDial]:
        """Return the dials of the wanted players, by number. A clone that does no better than the floor has none.

        Args:
            returns: Each goal's, with these weights.
            unpractised: With these, the way down begins by undoing practice, which keeps a clone's manner best.
        """
        gains = returns - self.floor
        is_wanted = is_wanted & (self.plan.goals.by_player(gains) > 0)
        rounds = list(self._rounds_of(is_wanted))
        if not rounds:
            return {}
        foot, undoing = unpractised or weights, UNDOING * bool(unpractised)
        directions = self._directions(foot)
        pooled = {0.0: 1.0}
        of_players: dict[float, Floats] = {0.0: np.ones(len(is_wanted))}
        for play, wanted in enumerate(progress.tracked("Measuring skill", WANTED_SKILLS, len(WANTED_SKILLS))):
            if play >= LEAST_PLAYS and not self.has_time():
                break
            if (position := _next_position(pooled, wanted)) not in pooled:
                trial = self.arenas.try_out(
                    _at(weights, foot, directions, Turns.at(position, undoing)), rounds, [*self.seed, play]
                )
                pooled[position], of_players[position] = self._skills(trial, gains, is_wanted)
        tables = {
            player: _rising({position: skills[player] for position, skills in of_players.items()})
            for player in np.flatnonzero(is_wanted).tolist()
        }
        return {
            player: SkillDial(
                directions[player],
                undoing,
                np.array(list(table.values())),
                np.array(list(table)),
            )
            for player, table in tables.items()
            if len(table) > 1
        }

    def was_raised(self, before: Floats, after: Floats) -> Flags:
        """Say for each player whether practice raised their clone's return by much. The arguments are by goal."""
        earlier, later = (self.plan.goals.by_player(own - self.floor) for own in (before, after))
        return np.asarray(earlier < MOST_UNPRACTISED_SKILL * later)

    def _rounds_of(self, is_wanted: Flags) -> Iterator[Round]:
        """A team is measured with all its seats moved. Against rivals, one seat is moved and the rest only fill in."""
        goals = self.plan.goals
        for number, plan in enumerate(self.rounds):
            seats = [
                seat
                for seat, one in plan.seats.items()
                if one.steps and is_wanted[goals.player[goals.index[one.player, plan.level]]]
            ]
            if seats and self.plan.has_rivals:
                moved = seats[number % len(seats)]
                own = {
                    seat: one if seat == moved else one._replace(steps=0) for seat, one in plan.seats.items()
                }
                yield replace(plan, seats=own)
            elif seats:
                yield plan

    def _directions(self, weights: CloneWeights) -> Floats:
        """Return shape (players, 2, style), for going down from these weights and for going up.

        The gradient holds only nearby. So on the way down the gains also fade, until the clone is blind to its inputs.
        """
        gains = np.zeros_like(self.ascents)
        own_gains = split_style(weights.shared, weights.per_player["style"])["first_gain"]
        split_style(weights.shared, gains)["first_gain"][:] = own_gains
        return np.stack([gains / POSITION_RANGE[0] - self.ascents, self.ascents], axis=1)

    def _skills(self, trial: Trial, gains: Floats, is_wanted: Flags) -> tuple[float, Floats]:
        """Return all the clones' skill, and each one's, shrunk towards that as far as chance explains their spread."""
        player = self.plan.goals.player[trial.episode_goal]
        usual = gains[trial.episode_goal]
        is_counted = is_wanted[player] & ~np.isnan(usual)
        player, usual, gained = (
            player[is_counted],
            usual[is_counted],
            trial.episode_return[is_counted] - self.floor,
        )
        episodes, usual_sums, sums = (
            np.bincount(player, own, len(is_wanted)) for own in (None, usual, gained)
        )
        is_measured = usual_sums > 0
        if not is_measured.any():
            return 1.0, np.ones(len(is_wanted))
        pooled = sums[is_measured].sum() / usual_sums[is_measured].sum()
        usual_sums[~is_measured] = np.inf
        skills = sums / usual_sums
        scatter = np.sum((gained - skills[player] * usual) ** 2) / max(len(player) - is_measured.sum(), 1)
        by_chance = scatter * episodes / usual_sums**2
        # Medians, since a clone that hardly scores has a wild ratio. A squared normal's is about half its mean.
        spread = max(
            np.median(((skills - pooled) ** 2)[is_measured]) * 2 - np.median(by_chance[is_measured]), 0
        )
        trust = is_measured * spread / np.maximum(spread + by_chance, 1e-12)
        return float(pooled), pooled + trust * (skills - pooled)


def _rising(skills: dict[float, float]) -> dict[float, float]:
    """Going out from the position 0, keep the skills that reach further than any before. Return them in order."""
    kept = {0.0: 1.0}
    for side in -1, 1:
        furthest = 1.0
        for position in sorted((one for one in skills if one * side > 0), key=abs):
            if (skills[position] - furthest) * side >= LEAST_SKILL_STEP:
                kept[position] = furthest = skills[position]
    return dict(sorted(kept.items()))


def _next_position(skills: dict[float, float], wanted: float) -> float:
    """Return where to look for the wanted skill, given those at some positions."""
    side, table = np.sign(wanted - 1), _rising(skills)
    tried = [abs(position) for position in skills if position * side > 0]
    if not tried:
        return float(side * FIRST_POSITION)
    if min(table.values()) <= wanted <= max(table.values()):
        return float(np.interp(wanted, list(table.values()), list(table)))
    end = max(table, key=lambda position: position * side)
    if beyond := [one for one in tried if one > abs(end)]:
        has_turned = (table[end] - skills[side * max(beyond)]) * side > LEAST_SKILL_STEP
        further = (abs(end) + min(beyond)) / 2 if has_turned else MOST_GROWTH * max(beyond)
    else:
        further = abs(end) * np.clip((wanted - 1) / (table[end] - 1), 1.25, MOST_GROWTH)
    return float(np.clip(side * further, *POSITION_RANGE))


def floor_of_returns(plan: PracticePlan, rounds: Sequence[Round], most_steps: int, seed: int) -> float:
    """Return 0, or where returns can be negative, the mean return of random play."""
    simulator, returns, steps = plan.simulator, [], 0
    simulator.columns.action_space.seed(seed)
    for number, one in enumerate(cycle(rounds)):
        with closing(simulator.copy(one.level)) as copy:
            running = RunningRound(copy, one, seed + number, plan.scores_success)
            while running.requests:
                running.step(
                    {
                        request.seat: random_action(
                            simulator.columns.action_space, request.observation, request.info
                        )
                        for request in running.requests
                    }
                )
        returns += [running.returns[seat] for seat, own in one.seats.items() if own.steps]
        steps += sum(running.steps)
        if steps >= min(most_steps, MOST_RANDOM_STEPS):
            break
    return float(np.mean(returns)) if min(*returns, plan.goals.target.min()) < 0 else 0.0


def _at(weights: CloneWeights, unpractised: CloneWeights, directions: Floats, turns: Turns) -> CloneWeights:
    """The styles as they were follow, for those who only fill a seat."""
    shared = turned(
        weights.shared | weights.per_player, unpractised.shared | unpractised.per_player, directions, turns
    )
    styles = np.vstack([shared.pop("style"), weights.per_player["style"]])
    return CloneWeights(shared, {"style": styles})
