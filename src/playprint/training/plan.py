"""All that is settled about a practice before any training: its rounds, its targets, and that the game fits."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playprint.clones.collection import Clones
from playprint.games.probe import probe
from playprint.games.rounds import Round
from playprint.games.schedule import Schedule, episode_limits
from playprint.games.simulator import Simulator
from playprint.recordings.fingerprints import fingerprints_of_version_1
from playprint.recordings.outcomes import EpisodeOutcomes
from playprint.recordings.recording import Recording
from playprint.support import progress
from playprint.support.arrays import Ints
from playprint.support.errors import PlayprintError
from playprint.training.arena import PracticeSetting
from playprint.training.targets import Goals, RewardScale

CLONES_SECONDS_PER_STEP = 6e-5  # to decide and to learn, roughly
LEAST_SHARED_RETURNS = 0.8  # in a team; a partner may have dropped out of some matches


@dataclass(frozen=True)
class PracticePlan:
    """What is to be played, and what to aim at.

    Attributes:
        goal_of_episode: -1 for an episode that is not played again.
        scores_success: Whether success stands in for the reward, which the recording lacks.
        has_rivals: Whether those who play together have returns of their own, and so are no team.
        is_timed: Whether only the clock ended the people's episodes.
        episode_steps: The mean of the people's.
        seconds_per_step: About what one takes on one core.
    """

    simulator: Simulator
    schedule: Schedule
    goals: Goals
    goal_of_episode: Ints
    reward_scale: RewardScale
    has_reward: bool
    scores_success: bool
    has_rivals: bool
    is_timed: bool
    episode_steps: float
    seconds_per_step: float
    notes: list[str]

    @classmethod
    def of(cls, recording: Recording, simulator: Simulator, is_reward_logged: bool = False) -> "PracticePlan":
        """Rewards that are all 0 are taken for an unused column, unless `is_reward_logged`."""
        found = probe(simulator, recording)
        if found.mismatches:
            raise PlayprintError(
                f"What {simulator.name} observes does not look like {recording.name}: {'; '.join(found.mismatches)}. "
                "Make the game observe what was logged, or leave those columns out with --observations."
            )
        episodes, outcomes = recording.episodes, EpisodeOutcomes.of(recording)
        has_reward = outcomes.returns is not None and (
            is_reward_logged or bool(outcomes.rewarded_steps.any())
        )
        scores_success = outcomes.is_success_stated and not has_reward
        if scores_success:
            outcomes, has_reward = outcomes.scored_by_success(), True
        limits = episode_limits(recording, outcomes, found.game_terminates)
        schedule = Schedule.of(recording, outcomes, simulator, recording.players, limits)
        for level in dict.fromkeys(plan.level for plan in schedule.rounds):
            simulator.copy(level).close()  # so that a level which the game lacks is refused now
        goals = Goals.of(recording, outcomes, schedule)
        keys = zip((episodes.players[player] for player in episodes.player), schedule.levels, strict=True)
        goal_of_episode = np.array([goals.index.get(key, -1) for key in keys])

        notes = [*outcomes.notes, *found.notes]
        if scores_success:
            notes.append("The recording has no reward, so a return here is 1 for a success, and otherwise 0.")
        if not has_reward:
            notes.append(
                "The recording has no reward or success, so the clones practised only at being like their players."
            )
        if len(episodes.levels) > 1 and not simulator.has_levels:
            notes.append(f"{simulator.name} takes no level, so the recording's levels were practised as one.")
        if simulator.has_partners and outcomes.match is None:
            notes.append(
                "The recording has no `match` column to say who played with whom, so partners were drawn."
            )
        elif simulator.has_partners and any(len(plan.seats) < simulator.seats for plan in schedule.rounds):
            notes.append(
                "Some players' partners did not practise with them, so other clones took those seats."
            )
        for note in found.notes:
            progress.remark(note)
        return cls(
            simulator,
            schedule,
            goals,
            goal_of_episode,
            RewardScale.of(recording, outcomes),
            has_reward,
            scores_success,
            simulator.has_partners and not _share_returns(recording, outcomes),
            limits is episodes.steps,
            float(episodes.steps[schedule.episodes].mean()),
            found.seconds_per_step + CLONES_SECONDS_PER_STEP,
            notes,
        )

    def setting(self, clones: Clones, players: tuple[str, ...]) -> PracticeSetting:
        return PracticeSetting(
            self.simulator, self.schedule, self.goals, clones.pipeline, players, self.scores_success
        )

    def trial_batches(self, size: int, random: np.random.Generator) -> Iterator[list[Round]]:
        """Yield about `size` rounds at a time, without end. Each batch has every player, and whole passes if it can."""
        rounds = self.schedule.rounds
        while True:
            if len(rounds) <= size:
                chosen = rounds * (size // len(rounds))
            else:
                shuffled = [rounds[index] for index in random.permutation(len(rounds))]
                chosen = shuffled[:size]
                seated = {seat.player for plan in chosen for seat in plan.seats.values()}
                for plan in shuffled[size:]:
                    if not seated.issuperset(players := [seat.player for seat in plan.seats.values()]):
                        chosen.append(plan)
                        seated.update(players)
            yield self.schedule.seated(chosen, random)

    def fingerprint(self, clones: Clones, recording: Recording, seed: int) -> str:
        """Name the task, so that no other resumes from its checkpoint. The budget is no part of it."""
        digest = hashlib.sha256(np.sort(fingerprints_of_version_1(recording)).tobytes())
        digest.update(self.goals.target.tobytes())
        task = (
            self.simulator.name,
            clones.pipeline.field_names,
            clones.pipeline.feature_size,
            recording.steps,
            seed,
        )
        digest.update(repr(task).encode())
        return digest.hexdigest()


def _share_returns(recording: Recording, outcomes: EpisodeOutcomes) -> bool:
    """Whether nearly every return in a match is also another player's there."""
    if outcomes.match is None or outcomes.returns is None:
        return False
    players = defaultdict(set)
    episodes = recording.episodes
    for player, *result in zip(
        episodes.player, episodes.level, outcomes.match, outcomes.returns, strict=True
    ):
        players[tuple(result)].add(player)
    return bool(np.mean([len(own) > 1 for own in players.values()]) >= LEAST_SHARED_RETURNS)
