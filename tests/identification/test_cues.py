"""Evidence from linear cues in many features."""

import numpy as np

from playprint.identification.evidence.cues import cue_ratios, mean_feature_ratios, sum_cues


def test_cues_find_a_few_directions_among_many():
    random = np.random.default_rng(0)
    slopes, means = random.normal(size=(10, 2, 4)), np.eye(10, 100, 50)

    def sums(steps, strength):
        owner = np.repeat(np.arange(10), steps)
        features = random.normal(size=(len(owner), 100)) + strength * means[owner]
        logits = strength * np.einsum("sf,sfa->sa", features[:, :2], slopes[owner]) + random.gumbel(
            size=(len(owner), 4)
        )
        return sum_cues(np.rint(16 * features), 16 * np.eye(4)[logits.argmax(axis=1)] - 4, owner, 10)

    known, runs = sums(1000, 1), sums(200, 1)
    for ratios in cue_ratios(known, runs, 16), mean_feature_ratios(known, runs, 16):
        assert ratios.argmax(axis=1).tolist() == list(range(10))
    assert np.abs(cue_ratios(sums(1000, 0), sums(200, 0), 16)).max() < 1
