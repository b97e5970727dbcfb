"""Making each clone expect each choice as often as its player made it.

A shared network leaks habits between players: someone who never taunts gets a clone that now and then does.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from playprint.clones.encoding.actions import UNKNOWN, ActionEncoder
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.networks import Networks
from playprint.support import progress
from playprint.support.arrays import Floats, Ints

MOST_CELLS = 1_000_000
_PRIOR_WIDTH = 3  # of a correction to a logit


def with_true_rates(networks: Networks, training_set: TrainingSet) -> Networks:
    action_encoder, styles = training_set.pipeline.action_encoder, networks.own["style"].copy()
    room = MOST_CELLS // (action_encoder.possible.size + training_set.steps.glimpses[0].size // 64)
    for player, rows in progress.tracked(
        "Matching rates", enumerate(training_set.learned_by_player), training_set.players
    ):
        steps, policy = (
            training_set.steps[rows[:: 1 + len(rows) // room]],
            networks.policy(training_set.pipeline, player),
        )
        logits = policy.expect(policy.think(steps.features.astype(np.float32), steps.glimpses), steps).logits
        bias = styles[player, -len(action_encoder.each) * action_encoder.outputs :].reshape(
            len(action_encoder.each), -1
        )
        bias[:, : action_encoder.outcomes + 1] += _corrections(
            action_encoder, logits, steps.outcome, steps.last_said
        )
    return Networks(networks.shared, {"style": styles})


def _corrections(action_encoder: ActionEncoder, logits: Floats, outcome: Ints, last_said: Floats) -> Floats:
    """Return the likeliest shift of each outcome's logit, and of the urge to repeat."""
    shape = len(action_encoder.each), action_encoder.outcomes + 1
    # With the steps on the last axis, sums over the few outcomes are quick.
    logits = np.ascontiguousarray(logits.transpose(1, 2, 0), dtype=float)
    happened = (outcome.T[:, None] == np.arange(action_encoder.outcomes)[:, None]).astype(float)
    repeats = np.zeros_like(happened)
    repeats[:, :-1] = last_said[..., :-2].transpose(1, 2, 0)
    counts = (outcome != UNKNOWN).T[:, None]

    def cost(flat: Floats) -> tuple[float, Floats]:
        shift = flat.reshape(*shape, 1)
        logs = log_softmax(logits + shift[:, :-1] + shift[:, -1:] * repeats, axis=1)
        excess = np.exp(logs) * counts - happened
        slope = np.column_stack([excess.sum(axis=2), (excess * repeats).sum(axis=(1, 2))]).ravel()
        return flat @ flat / _PRIOR_WIDTH**2 / 2 - (logs * happened).sum(), flat / _PRIOR_WIDTH**2 + slope

    found = minimize(cost, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return np.asarray(found.x.reshape(shape))
