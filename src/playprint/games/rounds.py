"""A round is one episode for each seat of one copy of a game."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from playprint.games.copies import Feedback, GameCopy, Request


class SeatPlan(NamedTuple):
    player: str
    steps: int  # after which the episode is cut; 0 for a player who only fills the seat


@dataclass(frozen=True)
class Round:
    level: str | None
    seats: Mapping[int, SeatPlan]


class RunningRound:
    """It is over once every planned episode has ended or been cut. Until then, all its players go on playing.

    Attributes:
        requests: The seats that are to act now. There are none once it is over.
        is_open: For each seat, whether its episode is under way.
        steps, returns: Of each seat's episode.
        scores_success: Whether a reward of 1 for a success takes the place of the game's own.
    """

    def __init__(self, copy: GameCopy, plan: Round, seed: int, scores_success: bool = False) -> None:
        self.copy = copy
        self.scores_success = scores_success
        self.plan = plan
        self.limits = [plan.seats[seat].steps if seat in plan.seats else 0 for seat in range(copy.seats)]
        self.is_open = [limit > 0 for limit in self.limits]
        self.steps = [0] * copy.seats
        self.returns = [0.0] * copy.seats
        self.requests = self._heeded(copy.reset(seed))

    def step(self, actions: Mapping[int, Any]) -> list[Feedback]:
        """Return the feedback for the episodes that were under way."""
        is_open, steps = self.is_open, self.steps
        for seat in actions:
            steps[seat] += is_open[seat]
        all_feedback, requests = self.copy.step(actions)
        feedback = [one for one in all_feedback if is_open[one.seat]]
        if self.scores_success:
            feedback = [one._replace(reward=float(_ends_in_success(one))) for one in feedback]
        for seat, reward, terminated, truncated, _ in feedback:
            self.returns[seat] += reward
            if terminated or truncated:
                is_open[seat] = False
        self.requests = self._heeded(requests)
        return feedback

    def _heeded(self, requests: list[Request]) -> list[Request]:
        """An episode is cut only when its next turn comes, so that it gets all the reward for its last."""
        is_open = self.is_open
        for request in requests:
            if self.steps[request.seat] == self.limits[request.seat]:
                is_open[request.seat] = False
        if not (requests and any(is_open)):
            self.is_open = [False] * len(is_open)
            return []
        if self.copy.are_seats_independent:
            return [request for request in requests if is_open[request.seat]]
        return requests


def _ends_in_success(feedback: Feedback) -> bool:
    """Where the game does not say, it is an end with a reward."""
    is_success = feedback.reward > 0 if feedback.success is None else feedback.success
    return is_success and (feedback.terminated or feedback.truncated)
