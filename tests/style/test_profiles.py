"""Profiles add up."""

import msgspec
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from playprint.style.profiles import Profiles


@given(st.integers(0, 2**32), st.integers(0, 3), st.integers(1, 59))
def test_profiles_add_up(seed, axes, cut):
    random = np.random.default_rng(seed)
    steps = (
        random.integers(2, size=60),
        random.integers(3, size=(60, 1), dtype=np.uint64),
        random.integers(2, size=60, dtype=np.uint64),
        random.normal(1e6, size=(60, axes)),
    )
    first, second = (
        Profiles.of_steps(*(one[part] for one in steps)) for part in (slice(cut), slice(cut, None))
    )
    for added, whole in zip(
        *map(msgspec.structs.astuple, (first + second, Profiles.of_steps(*steps))), strict=True
    ):
        np.testing.assert_allclose(added, whole, rtol=0, atol=1e-7)
