"""The features that a stored model or clone was made with.

A tree splits on "column 17", and a weight multiplies "input 40". What those are is decided by code, and not by
the file. So each such body of code has a name and a version here, and a file lists the versions that it needs.

To change what one of them computes, raise its version, keep the earlier computation, and choose between the two by
the `features` of the model or the clones. The tests of released answers fail until that is done.
"""

from collections.abc import Mapping, Sequence

from playprint.storage.versions import LaterVersionError, require_known_version

LATEST_FEATURES = {
    "hashes": 1,  # of values, and of several joined: recordings/values.py
    "fingerprints": 2,  # by which an episode is known again: recordings/fingerprints.py
    "codes": 1,  # of observations, actions and their aspects, and the columns' order: features/
    "history": 1,  # the groups of features that the views' trees read: features/context.py and history.py
    "frames": 1,  # thumbnails, motion and tempo: features/frame_features.py
    "hsd": 1,  # the network's layers, and its codes as states: states/hsd/
    # The log-ratios, how a calibration weighs them, and its constants such as USUAL_RUN: all that
    # identification/matching.py calls, with the distances in style/.
    "evidence": 1,
    "clone inputs": 1,  # their meaning and order, memory included: clones/encoding/
    "clone outputs": 1,  # how a network's outputs become actions: clones/runtime/
}
OF_A_MODEL = ("hashes", "fingerprints", "codes", "history", "frames", "hsd", "evidence")
OF_CLONES = ("hashes", "fingerprints", "clone inputs", "clone outputs")


def features_of_a_new_model() -> dict[str, int]:
    return {name: LATEST_FEATURES[name] for name in OF_A_MODEL}


def features_of_new_clones() -> dict[str, int]:
    return {name: LATEST_FEATURES[name] for name in OF_CLONES}


def require_known_features(where: object, features: Mapping[str, int], needed: Sequence[str]) -> None:
    """Raise ValueError if a version that every such file has is missing."""
    for name, version in features.items():
        if name not in LATEST_FEATURES:
            raise LaterVersionError(
                f"{where} has {name!r} features, which this Playprint lacks. Upgrade Playprint."
            )
        require_known_version(where, f"file with {name!r} features", version, LATEST_FEATURES[name])
    for name in needed:
        if features.get(name, 0) < 1:
            raise ValueError(f"it has no version of its {name!r} features")
