"""The file from which an interrupted practice resumes."""

from dataclasses import dataclass
from pathlib import Path

import torch

from playprint.storage import archive
from playprint.storage.catalogue import PRACTICE
from playprint.storage.forms.practice_1 import PracticeCheckpointV1
from playprint.support import progress
from playprint.training.budget import Budget
from playprint.training.learner import Learner
from playprint.training.targets import Multipliers

_OF_MULTIPLIERS = ("returns", "weight", "integral", "offset")


@dataclass(frozen=True)
class Checkpoint:
    path: Path | None
    task: str
    learner: Learner
    multipliers: Multipliers
    budget: Budget

    def save(self) -> bool:
        """Return whether there is anywhere to save it."""
        if self.path:
            form = PracticeCheckpointV1(
                task=self.task,
                steps=self.budget.steps,
                seconds=self.budget.seconds,
                updates=self.learner.updates,
                descents=self.learner.policy.steps,
                weights={name: tensor.numpy() for name, tensor in self.learner.tensors().items()},
                multipliers={name: getattr(self.multipliers, name) for name in _OF_MULTIPLIERS},
            )
            archive.save(self.path, PRACTICE, form)
        return self.path is not None

    def resume(self) -> None:
        if not (self.path and self.path.exists()):
            return
        saved = archive.load(self.path, PRACTICE, lambda form: form)
        tensors = self.learner.tensors()
        shapes = {name: tuple(tensor.shape) for name, tensor in tensors.items()}
        if saved.task != self.task or shapes != {name: array.shape for name, array in saved.weights.items()}:
            progress.remark(f"{self.path} is of other play or options, so practice starts afresh.")
            return
        for name, tensor in tensors.items():
            tensor.copy_(torch.tensor(saved.weights[name]))
        for name in _OF_MULTIPLIERS:
            setattr(self.multipliers, name, saved.multipliers[name])
        self.learner.updates, self.learner.policy.steps = saved.updates, saved.descents
        self.budget.start(saved.steps, saved.seconds)
