"""Making each clone expect each choice as often as its player made it.

A shared network leaks habits between players: someone who never taunts gets a clone that now and then does.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from playprint.clones.controls import UNKNOWN, Controls
from playprint.clones.lessons import Lessons
from playprint.clones.networks import Networks
from playprint.support import progress
from playprint.support.arrays import Floats, Ints

MOST_CELLS = 1_000_000
_PRIOR_WIDTH = 3  # of a correction to a logit


def with_true_rates(networks: Networks, lessons: Lessons) -> Networks:
    controls, styles = lessons.body.controls, networks.own["style"].copy()
    room = MOST_CELLS // (controls.possible.size + lessons.steps.glimpses[0].size // 64)
    for player, rows in progress.tracked(
        "Matching rates", enumerate(lessons.learned_by_player), lessons.players
    ):
        steps, brain = lessons.steps[rows[:: 1 + len(rows) // room]], networks.brain(lessons.body, player)
        logits = brain.expect(brain.think(steps.features.astype(np.float32), steps.glimpses), steps).logits
        bias = styles[player, -len(controls.each) * controls.outputs :].reshape(len(controls.each), -1)
        bias[:, : controls.outcomes + 1] += _corrections(controls, logits, steps.outcome, steps.last_said)
    return Networks(networks.shared, {"style": styles})


def _corrections(controls: Controls, logits: Floats, outcome: Ints, last_said: Floats) -> Floats:
    """Return the likeliest shift of each outcome's logit, and of the urge to repeat."""
    shape = len(controls.each), controls.outcomes + 1
    # With the steps on the last axis, sums over the few outcomes are quick.
    logits = np.ascontiguousarray(logits.transpose(1, 2, 0), dtype=float)
    happened = (outcome.T[:, None] == np.arange(controls.outcomes)[:, None]).astype(float)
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
