"""Features of frames that need no network."""

import numpy as np

from playprint.features.frame_features import TEMPO_STEPS, Trajectories
from playprint.recordings.batch import Batch


def test_tempo_is_how_long_others_take_for_the_same_way():
    def laps(*speeds):
        angle = np.concatenate([np.arange(400) * speed / 40 + start for start, speed in enumerate(speeds)])
        steps = np.arange(len(angle))
        return Batch(None, {}, steps // 400, steps), np.rint(
            120 * np.column_stack([np.sin(angle), np.cos(angle)])
        ).astype(np.int8)

    tempo = Trajectories.fit(*laps(1, 1, 1, 1)).tempo(*laps(0.8, 1.25)).reshape(2, -1)
    assert np.isnan(tempo[:, :TEMPO_STEPS]).all()
    np.testing.assert_allclose(np.exp(np.nanmedian(tempo, axis=1)), [0.8, 1.25], atol=0.02)
