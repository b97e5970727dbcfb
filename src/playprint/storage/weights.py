"""Loading a network's weights strictly."""

from collections.abc import Mapping

from playprint.support.arrays import Array
from playprint.support.errors import listing


def require_shapes(weights: Mapping[str, Array], shapes: Mapping[str, tuple[int, ...]]) -> None:
    """Raise ValueError unless there is exactly one weight of each name, with its shape.

    A network that lacked a weight, or broadcast one, would still give answers: wrong ones.
    """
    if missing := shapes.keys() - weights.keys():
        raise ValueError(f"it lacks the weights {listing(sorted(missing))}")
    if unexpected := weights.keys() - shapes.keys():
        raise ValueError(f"its network has no use for the weights {listing(sorted(unexpected))}")
    for name, shape in shapes.items():
        if weights[name].shape != shape:
            raise ValueError(
                f"the weight {name} has the shape {weights[name].shape}, and should have {shape}"
            )
