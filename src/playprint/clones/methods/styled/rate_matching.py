"""After training: shifting each player's logits until each choice is expected as often as they made it.

A shared network leaks habits between players: someone who never taunts gets a clone that now and then does.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from playprint.clones.encoding.actions import ONE_HOT, UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.methods.base import CloneMethod
from playprint.clones.methods.styled import network
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.weights import CloneWeights
from playprint.support import progress
from playprint.support.arrays import Floats

PRIOR_STD = 3  # of a shift
MAX_LOGITS = 1_000_000  # for one player; beyond that, their steps are thinned
_PIXELS_PER_LOGIT = 64  # that cost about as much


def match_rates(method: CloneMethod, weights: CloneWeights, training_set: TrainingSet) -> CloneWeights:
    """Return the weights with `logit_shifts` added to each player's output bias. The population's is left alone."""
    pipeline = training_set.pipeline
    encoder = pipeline.action_encoder
    max_steps = MAX_LOGITS // (encoder.possible.size + pipeline.image_size // _PIXELS_PER_LOGIT)
    styles = weights.per_player["style"].copy()
    rows_by_player = enumerate(training_set.training_rows_by_player)
    for player, rows in progress.tracked("Matching rates", rows_by_player, training_set.players):
        steps = training_set.steps[rows[:: 1 + len(rows) // max_steps]]
        steps = replace(steps, features=steps.features.astype(np.float32))
        policy = method.policy(pipeline, weights.of_player(player))
        logits = policy.distribution(policy.activations(steps), steps).logits
        output_bias = network.split_style(weights.shared, styles[player])["out_bias"].reshape(
            len(encoder.heads), -1
        )
        output_bias[:, : encoder.outcomes + 1] += logit_shifts(logits, steps)
    return CloneWeights(weights.shared, {"style": styles})


def logit_shifts(logits: Floats, steps: EncodedSteps) -> Floats:
    """Return the maximum a posteriori shift s[k] of each outcome's logit, and r of the repeat bias.

    For each action, with p[t] = softmax(logits[t] + s + r * one-hot of the previous value), L-BFGS minimises

        -sum over t of log p[t, outcome[t]]  +  (|s|^2 + r^2) / (2 * PRIOR_STD^2).

    The first term's gradient in s[k] is the expected count of outcome k less its true count, so at the optimum
    the two agree but for the prior's pull. The same goes for r and the count of repeats.

    Args:
        logits: The network's on `steps`, shape (steps, actions, outcomes).

    Returns:
        Shape (actions, outcomes + 1), with r last.
    """
    _, actions, outcomes = logits.shape
    shape = (actions, outcomes + 1)
    # With the steps on the last axis, sums over the few outcomes are quick.
    logits = np.ascontiguousarray(logits.transpose(1, 2, 0), dtype=float)
    is_chosen = (steps.outcome.T[:, None] == np.arange(outcomes)[:, None]).astype(float)
    is_repeat = np.zeros_like(is_chosen)
    is_repeat[:, :-1] = steps.previous_encoded[..., ONE_HOT].transpose(1, 2, 0)
    is_known = (steps.outcome != UNKNOWN).T[:, None]

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        shifts = flat.reshape(*shape, 1)
        log_probabilities = log_softmax(logits + shifts[:, :-1] + shifts[:, -1:] * is_repeat, axis=1)
        excess = np.exp(log_probabilities) * is_known - is_chosen
        gradient = np.column_stack([excess.sum(axis=2), (excess * is_repeat).sum(axis=(1, 2))]).ravel()
        loss = flat @ flat / PRIOR_STD**2 / 2 - (log_probabilities * is_chosen).sum()
        return loss, flat / PRIOR_STD**2 + gradient

    start = np.zeros(shape).ravel()
    result = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return np.asarray(result.x.reshape(shape))
