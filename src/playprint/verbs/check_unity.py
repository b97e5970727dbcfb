from pathlib import Path

from playprint.clones.exports.results import UnityModel
from playprint.clones.exports.unity_contract import examine
from playprint.games.onnx_player import load_model
from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike


def check_unity(model: PathLike) -> UnityModel:
    """Check an ONNX file against the contract of Unity's ML-Agents.

    The result says which Behavior Parameters its agent needs, and which versions of ML-Agents it suits.

    Args:
        model: An `.onnx` file.
    """
    contract = examine(load_model(Path(model)))
    if contract.problems:
        raise PlayprintError(
            f"ML-Agents would refuse {model}: {'; '.join(contract.problems)}. Export it again with --target unity."
        )
    return UnityModel(
        sensors=contract.sensors,
        continuous_actions=contract.continuous,
        branches=contract.branches,
        memory_size=contract.memory,
        versions=contract.versions,
        notes=contract.notes,
    )
