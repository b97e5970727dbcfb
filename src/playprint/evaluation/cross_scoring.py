"""Every clone on every player's play, match by match."""

import numpy as np

from playprint.clones.collection import Clones
from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.predictions import predict
from playprint.evaluation.metrics import step_metrics
from playprint.evaluation.results import MatchScore
from playprint.recordings.episodes import Episodes
from playprint.support.arrays import even_shares, group_numbers, offsets

MOST_CLONES, MOST_MATCHES_EACH = 256, 50
MOST_PREDICTIONS, MOST_PREDICTIONS_ON_FRAMES = 5_000_000, 400_000


class CrossScorer:
    def __init__(self, clones: Clones, episodes: Episodes, steps: int) -> None:
        """`steps` is how many will be added."""
        self.bins, self.episodes = clones.action_bins, episodes
        self.notes: list[str] = []
        self.clones = clones.players if len(clones.players) <= MOST_CLONES else ()
        self.policies = [clones.policy_of(name) for name in self.clones]
        self.stride = 1 + steps * len(self.clones) // (
            MOST_PREDICTIONS_ON_FRAMES if clones.pipeline.frame_encoder else MOST_PREDICTIONS
        )
        if not self.clones:
            self.notes.append(
                f"With more than {MOST_CLONES} clones, each is tried only on its own player's play."
            )
        elif self.stride > 1:
            self.notes.append(f"To try every clone on everyone's play, one step in {self.stride} was taken.")
        each = np.split(episodes.steps, offsets(np.bincount(episodes.player))[1:-1])
        self.match = group_numbers(
            episodes.player, np.concatenate([even_shares(own, MOST_MATCHES_EACH) for own in each])
        )
        self.steps = np.zeros(self.match[-1] + 1, dtype=np.int64)
        self.totals = np.zeros((len(self.clones), len(self.steps), 3))

    def add(self, steps: EncodedSteps) -> None:
        # By a multiplicative hash, since a fixed stride could fall into step with a habit.
        steps = steps[(steps.index * 2654435761 >> 16) % self.stride == 0]
        if len(steps):
            match = self.match[self.episodes.at(steps.index)]
            np.add.at(self.steps, match, 1)
            for totals, policy in zip(self.totals, self.policies, strict=True):
                np.add.at(
                    totals,
                    match,
                    step_metrics(self.bins, steps, predict(policy, self.bins, steps)),
                )

    def of_player(self, player: int) -> tuple[str | None, list[MatchScore]]:
        """Return the clone that finds the player's play likeliest, and the matches."""
        own = np.arange(*np.searchsorted(self.episodes.player, [player, player + 1]))
        matches = [match for match in np.unique(self.match[own]) if self.steps[match] and self.clones]
        has_choices, scores = not self.bins.is_axis.all(), []
        for match in matches:
            nll, wrong, perfect = (self.totals[:, match].T / self.steps[match]).tolist()
            scores.append(
                MatchScore(
                    episodes=[self.episodes.names[episode] for episode in own[self.match[own] == match]],
                    steps=int(self.steps[match]),
                    nll=nll,
                    hamming_loss=wrong if has_choices else None,
                    perfect_match=perfect if has_choices else None,
                )
            )
        return self.clones[self.totals[:, matches, 0].sum(axis=1).argmin()] if matches else None, scores
