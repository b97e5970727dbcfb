"""The loop of practice: try the clones out, learn until the budget is spent, and keep those that got better."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np
import torch

from playprint.clones.collection import Clones
from playprint.clones.methods.training_set import TrainingSet, prepare
from playprint.clones.practice_results import PracticeResult
from playprint.clones.runtime.skill import SkillDial
from playprint.clones.weights import CloneWeights
from playprint.games.rounds import Round
from playprint.recordings.recording import Recording
from playprint.support import progress
from playprint.support.arrays import Flags, Floats
from playprint.support.compiled import thread_count
from playprint.support.errors import listing
from playprint.training.arena import Experience, Trial
from playprint.training.budget import Budget
from playprint.training.checkpoint import Checkpoint
from playprint.training.judging import Standing, has_improved
from playprint.training.learner import Learner, PracticeSettings
from playprint.training.plan import PracticePlan
from playprint.training.sizing import TRIAL_SHARE, Sizes
from playprint.training.skill_calibration import WANTED_SKILLS, Calibration, floor_of_returns
from playprint.training.targets import Multipliers
from playprint.training.workers import Arenas

SETTINGS = PracticeSettings()
TRIAL_EPISODES = 200  # of each player; more would add little
SETTLED_SHARE = 0.88  # of the budget; from here on, the learning rate is too low to change a clone much
DIAL_SHARE = 0.15  # of a budget of time, at most, for calibrating skill
SECONDS_BETWEEN_CHECKPOINTS = 20
MOST_PLAYERS_SHOWN = 40


def practise(
    clones: Clones,
    recording: Recording,
    plan: PracticePlan,
    budget: Budget,
    seed: int,
    checkpoint: Path | None,
) -> Clones:
    """Let the clones of the recording's players practise. The `checkpoint` is resumed from, and kept up to date."""
    budget.start(0, 0)
    training_set = prepare(recording, clones.pipeline, seed).training_set
    start = clones.weights_of(recording.players)
    sizes = Sizes.of(plan, budget, has_frames=clones.pipeline.frame_encoder is not None)
    learner = learner_for(start, training_set, recording, plan, sizes, seed)
    setting = plan.setting(clones, recording.players)

    with Arenas(setting, sizes.slots, [seed, 2]) as arenas, learning_threads():
        trials = _Trials(arenas, plan, training_set, start.shared["scale"], seed)
        before = trials.first(start, budget, sizes.trial_rounds)
        multipliers = Multipliers(plan.goals, before.returns)
        saved = Checkpoint(
            checkpoint, plan.fingerprint(clones, recording, seed), learner, multipliers, budget
        )
        saved.resume()
        last_episodes = learn(
            arenas, learner, multipliers, budget, sizes, saved, recording.players, plan.has_reward
        )
        practised = learner.policy.averaged_weights()
        after = trials.again(practised, last_episodes)
        is_kept = has_improved(before, after, plan.has_reward) & (learner.policy.steps > 0)
        dials: dict[int, SkillDial] = {}
        if plan.has_reward and (ascents := learner.skill_gradient.directions()) is not None:
            calibration = trials.calibration(ascents, budget)
            # Rivals share the network, so undoing its practice would weaken those who are played against too.
            was_raised = (
                calibration.was_raised(before.returns, after.returns) & is_kept & (not plan.has_rivals)
            )
            unpractised = clones.unpractised().weights_of(recording.players)
            dials = calibration.dials(practised, after.returns, was_raised, unpractised)
            dials |= calibration.dials(practised, after.returns, is_kept & ~was_raised)
            dials |= calibration.dials(start, before.returns, ~is_kept)

    notes = list(plan.notes)
    if not is_kept.all():
        names = listing(np.array(recording.players)[~is_kept])
        notes.append(
            f"{budget.steps:,} steps of practice did not improve the clones of {names}, so they are as they were. "
            "A larger --practice-minutes may help."
        )
    if not arenas.is_parallel and thread_count() > 1:
        notes.append(
            "The game could not be sent to other processes, so it ran on one core. Give it as file.py:function."
        )
    results = _results(plan, recording.players, before, after, is_kept, dials, budget)
    named_dials = {recording.players[player]: dial for player, dial in dials.items()}
    return clones.with_practice(results, practised, named_dials, notes)


def learner_for(
    start: CloneWeights,
    training_set: TrainingSet,
    recording: Recording,
    plan: PracticePlan,
    sizes: Sizes,
    seed: int,
) -> Learner:
    goal_of_step = plan.goal_of_episode[recording.episodes.at(training_set.steps.index)]
    settings = replace(SETTINGS, learning_rate=SETTINGS.learning_rate * sizes.learning_rate_factor)
    random = np.random.default_rng([seed, 1])
    return Learner(start, training_set, goal_of_step, plan.goals, plan.reward_scale, settings, random)


def learn(
    arenas: Arenas,
    learner: Learner,
    multipliers: Multipliers,
    budget: Budget,
    sizes: Sizes,
    saved: Checkpoint,
    players: tuple[str, ...],
    has_reward: bool,
) -> list[tuple[int, float]]:
    """Return the goal and the return of each episode that ended after the clones had settled.

    The arenas play on while the learner learns, so their clones are always one update behind.
    """

    def play_on() -> Callable[[], Experience]:
        return arenas.practise(learner.policy.latest_weights(), multipliers.priorities, sizes.ticks)

    last_episodes: list[tuple[int, float]] = []
    saved_at, shown = budget.seconds, 0.0
    title = f"Practising, from step {budget.steps:,}" if budget.steps else "Practising"
    try:
        with progress.task(title, 1) as advance:
            waiting = play_on()
            while budget.share_done < 1:
                experience = waiting()
                waiting = play_on()
                multipliers.update(experience.episode_goal, experience.episode_return, sizes.haste)
                weights = multipliers.values if has_reward else np.zeros(len(multipliers.goals))
                done_before = budget.share_done
                budget.steps += len(experience.goal)
                learner.update(
                    experience, weights, sizes.epochs, done_before, budget.share_done > SETTLED_SHARE
                )

                done = budget.share_done
                if done > SETTLED_SHARE:
                    last_episodes += zip(experience.episode_goal, experience.episode_return, strict=True)
                advance(done - shown)
                shown = done
                if budget.seconds - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
                    saved.save()
                    saved_at = budget.seconds
                    if has_reward:
                        progress.remark(_against_targets(multipliers, players))
    except BaseException:  # Ctrl+C, or a fault in the game
        if saved.save():
            progress.remark("Practice was interrupted. The same command resumes it.")
        raise
    return last_episodes


def _against_targets(multipliers: Multipliers, players: tuple[str, ...]) -> str:
    goals = multipliers.goals
    figures = zip(players, goals.by_player(multipliers.returns), goals.by_player(goals.target), strict=True)
    pairs = (f"{name} {own:.3g} ({target:.3g})" for name, own, target in figures)
    return f"Return (target): {listing(pairs, MOST_PLAYERS_SHOWN)}"


class _Trials:
    """The second trial has the rounds and the seeds of the first."""

    def __init__(
        self, arenas: Arenas, plan: PracticePlan, training_set: TrainingSet, feature_scale: Floats, seed: int
    ) -> None:
        self.arenas, self.plan, self.training_set = arenas, plan, training_set
        self.feature_scale, self.seed = feature_scale, seed
        self.batches: list[list[Round]] = []
        self.seconds_per_batch, self.steps_per_batch = 0.0, 0

    def first(self, weights: CloneWeights, budget: Budget, batch_size: int) -> Standing:
        started = budget.seconds
        trials: list[Trial] = []
        with progress.task("Trying the clones out", 1) as advance:
            done = 0.0
            for rounds in self.plan.trial_batches(batch_size, np.random.default_rng([self.seed, 3])):
                trials.append(self.arenas.try_out(weights, rounds, [self.seed, 4, len(self.batches)]))
                self.batches.append(rounds)
                so_far = reduce(add, trials)
                shares = (
                    (budget.seconds - started) / budget.most_seconds / TRIAL_SHARE,
                    so_far.steps.sum() / budget.most_steps / TRIAL_SHARE,
                    len(so_far.episode_goal) / len(so_far.steps) / TRIAL_EPISODES,
                )
                advance(min(max(shares), 1) - done)
                done = max(shares)
                if done >= 1:
                    break
        self.seconds_per_batch = (budget.seconds - started) / len(self.batches)
        self.steps_per_batch = int(so_far.steps.sum()) // len(self.batches)
        for_dials = (
            self.seconds_per_batch * self._batches_for_dials * len(WANTED_SKILLS) * self.plan.has_reward
        )
        budget.reserved_seconds = budget.seconds - started + min(for_dials, DIAL_SHARE * budget.most_seconds)
        return self._standing(so_far)

    def again(self, weights: CloneWeights, last_episodes: list[tuple[int, float]]) -> Standing:
        """The last episodes of practice count too, since a trial alone is short enough to mislead."""
        batches = progress.tracked("Trying the clones out", enumerate(self.batches), len(self.batches))
        trials = (self.arenas.try_out(weights, rounds, [self.seed, 4, number]) for number, rounds in batches)
        return self._standing(reduce(add, trials).with_episodes(last_episodes))

    def calibration(self, ascents: Floats, budget: Budget) -> Calibration:
        count = self._batches_for_dials
        rounds = [plan for batch in self.batches[:count] for plan in batch]
        return Calibration(
            self.arenas,
            self.plan,
            ascents,
            rounds,
            floor_of_returns(self.plan, rounds, count * self.steps_per_batch, self.seed),
            lambda: budget.seconds + count * self.seconds_per_batch <= budget.most_seconds,
            [self.seed, 5],
        )

    @property
    def _batches_for_dials(self) -> int:
        return math.ceil(len(self.batches) / 2)

    def _standing(self, trial: Trial) -> Standing:
        return Standing.of(trial, self.plan.goals, self.training_set, self.feature_scale)


def _results(
    plan: PracticePlan,
    players: tuple[str, ...],
    before: Standing,
    after: Standing,
    is_kept: Flags,
    dials: dict[int, SkillDial],
    budget: Budget,
) -> dict[str, PracticeResult]:
    goals = plan.goals
    targets = np.where(np.isnan(before.returns), np.nan, goals.target)
    returns = np.column_stack(
        [goals.by_player(values) for values in (targets, before.returns, after.returns)]
    )
    results = {}
    for index, name in enumerate(players):
        target, first, last = returns[index].tolist() if plan.has_reward else (None, None, None)
        results[name] = PracticeResult(
            target=target,
            return_before=first,
            return_after=last,
            unlikeness_before=float(before.unlikeness[index]),
            unlikeness_after=float(after.unlikeness[index]),
            is_kept=bool(is_kept[index]),
            steps=budget.steps,
            skill_range=dials[index].reach if index in dials else None,
        )
    return results


@contextmanager
def learning_threads() -> Iterator[None]:
    """The other cores are the arenas'. Subnormal numbers, such as a rare feature's momentum, are slow."""
    earlier = torch.get_num_threads()
    torch.set_num_threads(min(max(1, thread_count() // 2), earlier))
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(earlier)
