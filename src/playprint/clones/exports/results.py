"""What `export` and `check_unity` return."""

from dataclasses import dataclass, field

from playprint.support.results import Result


@dataclass(frozen=True, kw_only=True)
class Exported(Result):
    """Each player's file. Beside each, one with `.json` added has the labels' codes and the test steps."""

    target: str
    files: dict[str, str]
    inputs: list[str]
    outputs: list[str]
    tick_seconds: float | None
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class UnityModel(Result):
    """What a model that meets the contract of ML-Agents needs of its agent, and the versions that it suits."""

    sensors: list[list[int]]
    continuous_actions: int
    branches: list[int]
    memory_size: int
    versions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
