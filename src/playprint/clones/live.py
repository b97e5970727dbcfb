"""What a game and the process that learns from it hand to each other."""

from pathlib import Path

import msgspec

from playprint.clones.body import Body
from playprint.clones.brain import Brain
from playprint.clones.networks import Networks
from playprint.support import archive


class Tick(msgspec.Struct):
    is_first: bool
    columns: dict[str, float]


class Progress(msgspec.Struct):
    ticks: int
    steps: int
    surprise: float  # the negative log-likelihood of the latest ticks, before they were learned from


class Snapshot(msgspec.Struct):
    body: Body
    networks: Networks

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        return archive.load(path, cls, "snapshot", 1)

    def save(self, path: Path) -> None:
        archive.save(path, self, "snapshot", 1)

    def brain(self) -> Brain:
        return self.networks.brain(self.body, 0)
