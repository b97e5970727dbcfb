"""One update of practice: proximal policy optimisation (Schulman et al., 2017), held to the people's own play.

For a clone's own step, with r the ratio of its action's probability now to that when it was drawn,

    A    = multiplier[goal] * A_game + likeness_weight * A_likeness,
    loss = -min(r * A, clip(r, 1 - clip_range, 1 + clip_range) * A) + cloning_weight * the cloning loss,

where the cloning loss is taken on a fresh batch of recorded steps. A_game is the advantage under the game's reward.
A_likeness is that under a discriminator's log-odds that the next step is the player's, as in GAIL (Ho and Ermon,
2016). The features include the clone's memory, so the discriminator sees its rhythm as well as where it goes.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.methods.likelihood import TORCH, Minibatch
from playprint.clones.methods.styled import network
from playprint.clones.methods.styled.training_loop import StyledSettings, StyledTrainer, action_loss_weights
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.weights import CloneWeights
from playprint.support.arrays import Flags, Floats, Ints, offsets
from playprint.training.advantages import advantages, standardised
from playprint.training.arena import Experience
from playprint.training.critics import ConditionalNetwork
from playprint.training.skill_direction import SkillGradient
from playprint.training.targets import Goals, RewardScale


@dataclass(frozen=True, kw_only=True)
class PracticeSettings:
    """The weights are those of the formulas at the top of this file.

    Attributes:
        batch_size: The clones' own steps in one step of gradient descent.
        learning_rate: The policy's, in a short practice. Like the critic's, it falls to 0 over the second half.
        warm_up_updates: In these, only the critic and the discriminator learn.
        trace_decay: GAE's lambda.
        least_likeness_spread: In nats. The likeness's advantage is divided by its spread, or by this if that is less,
            so that a discriminator that sees no difference has no say.
        likeness_discount: That of the discriminator's reward. The game's follows from the recording.
        discriminator_share: Of the clones' steps, that it learns from. Half of each batch is recorded steps.
        discriminator_dropout: Of its inputs, so that it cannot learn the recorded steps by heart.
    """

    batch_size: int = 1024
    learning_rate: float = 1.5e-3
    critic_learning_rate: float = 2e-3
    warm_up_updates: int = 6
    clip_range: float = 0.2
    trace_decay: float = 0.9
    cloning_weight: float = 2.0
    likeness_weight: float = 2.0
    least_likeness_spread: float = 3.0
    likeness_discount: float = 0.9
    discriminator_share: float = 0.3
    discriminator_batch_size: int = 1024
    discriminator_learning_rate: float = 1e-3
    discriminator_dropout: float = 0.2
    discriminator_weight_decay: float = 1.0
    max_log_odds: float = 4.0


POLICY = StyledSettings(
    batch_size=384, style_speed=3, l1_penalty=0.03, population_share=0, averaging_window=1 / 50
)
_GAME, _LIKENESS = range(2)


class Learner:
    def __init__(
        self,
        weights: CloneWeights,
        training_set: TrainingSet,
        goal_of_step: Ints,
        goals: Goals,
        reward_scale: RewardScale,
        settings: PracticeSettings,
        random: np.random.Generator,
    ) -> None:
        """`goal_of_step` is for the training set's steps, and -1 for one that belongs to no goal."""
        self.training_set, self.goal_of_step, self.goals = training_set, goal_of_step, goals
        self.reward_scale, self.settings, self.random = reward_scale, settings, random
        self.loss_weights = action_loss_weights(training_set)
        self.policy = StyledTrainer.continuing(weights, training_set.pipeline, POLICY, random)
        self.first_weights = {name: torch.tensor(values) for name, values in weights.shared.items()}
        self.updates = 0
        self.skill_gradient = SkillGradient(*weights.per_player["style"].shape)

        self.recorded_rows = np.flatnonzero(training_set.is_training & (goal_of_step >= 0))
        inputs = self._inputs(training_set.steps[:1]).shape[1]
        generator = torch.Generator().manual_seed(int(random.integers(2**63)))
        shape = (inputs, training_set.players, int(goals.level.max()) + 1)
        self.critic = ConditionalNetwork(*shape, 2, generator)
        self.discriminator = ConditionalNetwork(*shape, 1, generator)
        self.critic_optimiser = torch.optim.AdamW(
            self.critic.parameters(), settings.critic_learning_rate, weight_decay=0, fused=True
        )
        self.discriminator_optimiser = torch.optim.AdamW(
            self.discriminator.parameters(),
            settings.discriminator_learning_rate,
            weight_decay=settings.discriminator_weight_decay,
            fused=True,
        )
        noise = torch.rand(2 * settings.discriminator_batch_size, inputs, generator=generator)
        self.dropout_masks = (noise > settings.discriminator_dropout) / (1 - settings.discriminator_dropout)

    def update(
        self, experience: Experience, multipliers: Floats, epochs: int, share_done: float, has_settled: bool
    ) -> None:
        """Once the clones have settled, their steps also count towards `skill_gradient`."""
        settings = self.settings
        self.updates += 1
        inputs = self._inputs(experience.steps)
        advantage, value_targets = self._advantages(experience, inputs)
        mixed = (
            multipliers[experience.goal] * advantage[_GAME] + settings.likeness_weight * advantage[_LIKENESS]
        )
        weighted = torch.from_numpy(mixed.astype(np.float32))
        decay = min(1, 2 * (1 - share_done))
        learning_rate = decay * settings.learning_rate
        self.critic_optimiser.param_groups[0]["lr"] = decay * settings.critic_learning_rate / epochs

        complete = np.flatnonzero(experience.is_complete)
        if has_settled:
            pipeline, player = self.training_set.pipeline, self.goals.player[experience.goal]
            self.skill_gradient.add(
                self.policy, pipeline, experience.steps, complete, player, advantage[_GAME]
            )
        order = np.concatenate([self.random.permutation(complete) for _ in range(epochs)])
        for rows in np.array_split(order, max(1, round(len(order) / settings.batch_size))):
            predicted = self.critic(inputs[rows], *self._conditions(experience.goal[rows]))
            _descend(self.critic_optimiser, functional.smooth_l1_loss(predicted, value_targets[rows]))
            if self.updates > settings.warm_up_updates:
                loss = self._policy_loss(experience, rows, weighted[rows])
                cloning_loss = self.policy.cloning_loss(self.training_set, self.loss_weights)
                self.policy.descend(loss + settings.cloning_weight * cloning_loss, learning_rate)
        self._train_discriminator(inputs, experience.goal)

    def _policy_loss(self, experience: Experience, rows: Ints, advantage: Tensor) -> Tensor:
        pipeline, clip_range = self.training_set.pipeline, self.settings.clip_range
        batch = Minibatch.of(pipeline, experience.steps, rows)
        log_probability = -self.policy.nll(pipeline, batch, self.goals.player[experience.goal[rows]]).sum(1)
        # A narrow density can change by any factor between two updates.
        ratio = (log_probability - torch.from_numpy(experience.log_probability[rows])).clamp(max=2).exp()
        return -torch.minimum(
            ratio * advantage, ratio.clamp(1 - clip_range, 1 + clip_range) * advantage
        ).mean()

    @torch.no_grad()
    def _advantages(self, experience: Experience, inputs: Tensor) -> tuple[Floats, Tensor]:
        """Return the two advantages standardised, shape (2, steps), and the critic's targets, (steps, 2)."""
        settings, following = self.settings, experience.following
        conditions = self._conditions(experience.goal)
        values = self.critic(inputs, *conditions).numpy().T
        log_odds = self.discriminator(inputs, *conditions)[:, 0].numpy()
        log_odds = log_odds.clip(-settings.max_log_odds, settings.max_log_odds)
        likeness = np.where(following >= 0, log_odds[following], log_odds) * (1 - settings.likeness_discount)

        def estimated(reward: Floats, value: Floats, is_final: Flags, discount: float) -> Floats:
            complete = experience.is_complete
            return advantages(reward, value, following, complete, is_final, discount, settings.trace_decay)

        scale = self.reward_scale
        reward, game_value = experience.reward / scale.unit, values[_GAME] + scale.baseline / scale.unit
        advantage = np.array(
            [
                estimated(reward, game_value, experience.terminated, scale.discount),
                # No end is final here, or else a clone would end its episode to be rid of a low likeness.
                estimated(
                    likeness, values[_LIKENESS], np.zeros(len(reward), bool), settings.likeness_discount
                ),
            ]
        )
        targets = torch.from_numpy(np.ascontiguousarray((values + advantage).T))
        level = self.goals.level[experience.goal]
        in_nats = advantage[_LIKENESS] / (1 - settings.likeness_discount)
        likeness_advantage = (in_nats - in_nats.mean()) / max(in_nats.std(), settings.least_likeness_spread)
        return np.array([standardised(advantage[_GAME], level), likeness_advantage]), targets

    def _train_discriminator(self, inputs: Tensor, goal: Ints) -> None:
        """Each of the clones' steps is set against a recorded one of the same player and level."""
        settings, random = self.settings, self.random
        starts, counts, ordered = self._recorded_by_goal
        candidates = np.flatnonzero(counts[goal] > 0)
        half = settings.discriminator_batch_size // 2
        is_recorded = torch.cat([torch.ones(half), torch.zeros(half)])
        for _ in range(math.ceil(settings.discriminator_share * len(candidates) / half)):
            own = random.choice(candidates, half)
            recorded = ordered[starts[goal[own]] + random.integers(counts[goal[own]])]
            both = torch.cat([self._inputs(self.training_set.steps[recorded]), inputs[own]])
            first = int(random.integers(len(both)))
            both *= self.dropout_masks[first : first + len(both)]
            log_odds = self.discriminator(both, *self._conditions(np.tile(goal[own], 2)))[:, 0]
            _descend(
                self.discriminator_optimiser,
                functional.binary_cross_entropy_with_logits(log_odds, is_recorded),
            )

    @cached_property
    def _recorded_by_goal(self) -> tuple[Ints, Ints, Ints]:
        """Return where each goal's rows begin and how many they are, among the rows in order of their goal."""
        goal = self.goal_of_step[self.recorded_rows]
        counts = np.bincount(goal, minlength=len(self.goals))
        return offsets(counts), counts, self.recorded_rows[np.argsort(goal, kind="stable")]

    @torch.no_grad()
    def _inputs(self, steps: EncodedSteps) -> Tensor:
        """Return the standardised features, and any frame as the clone embedded it before practice."""
        weights = self.first_weights
        inputs = (torch.from_numpy(steps.features) - weights["mean"]).mul_(weights["scale"])
        frame_encoder = self.training_set.pipeline.frame_encoder
        if not frame_encoder:
            return inputs
        images = torch.from_numpy(frame_encoder.images(steps.frame_pairs))
        return torch.cat([inputs, network.convnet(weights).embed(TORCH, images)], dim=1)

    def _conditions(self, goal: Ints) -> tuple[Tensor, Tensor]:
        return torch.from_numpy(self.goals.player[goal]), torch.from_numpy(self.goals.level[goal])

    def tensors(self) -> dict[str, Tensor]:
        """Return all that has been learned. The optimisers' moments are soon found again."""
        groups: dict[str, Mapping[str, Tensor]] = {
            "policy": self.policy.trained,
            "average": {name: self.policy.averaged[name] for name in self.policy.trained},
            "critic": dict(self.critic.named_parameters()),
            "discriminator": dict(self.discriminator.named_parameters()),
        }
        return {
            f"{group}.{name}": one.detach() for group, named in groups.items() for name, one in named.items()
        }


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
