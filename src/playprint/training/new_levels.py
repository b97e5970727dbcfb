"""Practice on levels that the people never played, where there is no return to aim at.

The clones go on practising their known levels, which hold each to its player's skill and manner. On a new level a
clone is paid for the game's reward as much as it is on those, and more for as long as it is lost there.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from playprint.clones.collection import Clones
from playprint.clones.methods.training_set import prepare
from playprint.clones.weights import FineTuned
from playprint.games.rounds import Round, SeatPlan
from playprint.games.simulator import EnvironmentFactory, Simulator
from playprint.recordings.recording import Recording
from playprint.training.budget import Budget
from playprint.training.checkpoint import Checkpoint
from playprint.training.plan import PracticePlan
from playprint.training.practice import learn, learner_for, learning_threads
from playprint.training.sizing import Sizes
from playprint.training.targets import Multipliers
from playprint.training.workers import Arenas

_CHANGED = "\0"  # which no level's own name begins with


def in_changed_build(level: str | None) -> str:
    """Return the name by which a simulator from `with_build` knows this level of the changed build."""
    return _CHANGED + (level or "")


def with_build(simulator: Simulator, changed: Simulator) -> Simulator:
    both = copy(simulator)
    both.make = partial(_make_either, simulator.make, changed.make)
    return both


def _make_either(
    usual: EnvironmentFactory, changed: EnvironmentFactory, level: str | None, renders: bool
) -> Any:
    if level and level.startswith(_CHANGED):
        return changed(level.removeprefix(_CHANGED) or None, renders)
    return usual(level, renders)


def line_ups(plan: PracticePlan) -> list[Mapping[int, SeatPlan]]:
    """Return each seating of players that the people played in, with the time that a new level allows."""
    rounds = plan.schedule.rounds
    limits = [seat.steps for one in rounds for seat in one.seats.values()]
    steps = int(np.median(limits)) if plan.is_timed else max(limits)
    seatings = dict.fromkeys(
        tuple((seat, own.player) for seat, own in sorted(one.seats.items())) for one in rounds
    )
    return [{seat: SeatPlan(player, steps) for seat, player in seating} for seating in seatings]


def on_levels(plan: PracticePlan, players: Sequence[str], levels: Sequence[str | None]) -> PracticePlan:
    """Return a plan in which each line-up plays each of these levels, and no others."""
    rounds = [Round(level, seats) for level in levels for seats in line_ups(plan)]
    return replace(
        plan, schedule=replace(plan.schedule, rounds=rounds), goals=plan.goals.with_open(players, levels)
    )


def practise_on_new_levels(
    clones: Clones,
    recording: Recording,
    plan: PracticePlan,
    levels: Sequence[str | None],
    budget: Budget,
    seed: int,
) -> Clones:
    """About as many rounds are played on the new levels as on the known ones."""
    budget.start(0, 0)
    known, plan = plan.schedule.rounds, on_levels(plan, recording.players, levels)
    new = plan.schedule.rounds
    rounds = known * max(round(len(new) / len(known)), 1) + new * max(round(len(known) / len(new)), 1)
    plan = replace(plan, schedule=replace(plan.schedule, rounds=rounds))
    sizes = Sizes.of(plan, budget, has_frames=clones.pipeline.frame_encoder is not None)
    training_set = prepare(recording, clones.pipeline, seed).training_set
    start = clones.practised_weights_of(recording.players)
    learner = learner_for(start, training_set, recording, plan, sizes, seed)
    setting = plan.setting(clones, recording.players)
    multipliers = Multipliers(plan.goals, np.full(len(plan.goals), np.nan))
    with Arenas(setting, sizes.slots, [seed, 2]) as arenas, learning_threads():
        unsaved = Checkpoint(None, "", learner, multipliers, budget)
        learn(arenas, learner, multipliers, budget, sizes, unsaved, recording.players, plan.has_reward)
    return clones.with_fine_tuned(FineTuned(recording.players, learner.policy.averaged_weights()))
