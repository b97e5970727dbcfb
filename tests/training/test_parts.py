"""The parts of practice, against values worked by hand or by another route."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import piloted

import playprint
from playprint.clones.methods.likelihood import Minibatch
from playprint.clones.methods.styled.training_loop import StyledSettings, StyledTrainer
from playprint.training.acting import BatchedClones
from playprint.training.advantages import advantages
from playprint.training.budget import Budget
from playprint.training.sizing import Sizes
from playprint.training.targets import Goals, Multipliers


def test_advantages_follow_each_of_two_interleaved_episodes():
    found = advantages(
        reward=np.array([0.0, 1, 2, 0]),
        value=np.array([1.0, 2, 3, 4]),
        following=np.array([2, 3, -1, -1]),
        is_complete=np.array([True, True, True, False]),
        is_final=np.array([False, False, True, False]),
        discount=0.5,
        decay=0.8,
    )
    last = 2 - 3
    assert found == pytest.approx([0 + 0.5 * 3 - 1 + 0.4 * last, 1 + 0.5 * 4 - 2, last, 0])


def test_the_arena_and_the_learner_agree_on_each_actions_probability():
    clones = playprint.clone(piloted(episodes=3, ann=(40, 3), bob=(-20, 7)), train_steps=60)
    pipeline, weights, random = clones.pipeline, clones.weights_of(clones.players), np.random.default_rng(0)
    trainer = StyledTrainer.continuing(weights, pipeline, StyledSettings(), random)
    slots, batched = np.arange(50), BatchedClones(pipeline, 50)
    batched.use(weights)
    for _ in range(5):
        decisions = batched.act(slots, slots % 2, {"obs_target": random.uniform(-1, 1, 50)}, {}, random)
        nll = trainer.nll(pipeline, Minibatch.of(pipeline, decisions.steps, slots), slots % 2).sum(1)
        assert decisions.log_probability == pytest.approx(-nll.detach().numpy(), abs=5e-3)


def test_the_multipliers_hold_returns_that_follow_them_at_their_targets():
    each = np.arange(3)
    goals = Goals(
        {(str(one), None): one for one in each},
        each,
        each,
        np.ones(3),
        np.ones(3),
        target=np.array([12.0, 10, 8]),
        scale=np.full(3, 10.0),
    )
    returns = np.full(3, 10.0)
    multipliers = Multipliers(goals, returns)
    for _ in range(200):
        returns += 0.2 * (10 + 2 * multipliers.values - returns)
        multipliers.update(each, returns)
    assert returns == pytest.approx(goals.target, abs=0.1)


@pytest.mark.parametrize(("steps", "factor"), [(50_000, 1), (800_000, 1), (3_200_000, 0.5)])
def test_a_long_practice_learns_in_smaller_steps(steps, factor):
    plan = SimpleNamespace(seconds_per_step=1e-4, episode_steps=500, simulator=SimpleNamespace(seats=1))
    assert Sizes.of(plan, Budget(None, steps), has_frames=False).learning_rate_factor == factor
