"""Clones that learn from a person during their matches. The learning has a process of its own."""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.runner import PolicyRunner
from playprint.clones.runtime.tuning import Tuning
from playprint.games.picaboo.match import PicabooMatch, seen_from
from playprint.protocols.picaboo import CHOICES
from playprint.recordings.player import Columns
from playprint.web.live_training.messages import Progress, Snapshot, Tick

# It is given None if the learning stops by itself.
Report = Callable[[Progress | None], Awaitable[None]]


class TrainerClient:
    def __init__(
        self, teacher: str, process: Process, folder: TemporaryDirectory[str], report: Report
    ) -> None:
        self.teacher, self.process, self.folder = teacher, process, folder
        self.policy: ClonePolicy | None = None
        self.listening = asyncio.create_task(self._listen(report))

    @classmethod
    async def open(cls, teacher: str, seed: int, report: Report) -> "TrainerClient":
        folder = TemporaryDirectory(prefix="playprint-")
        words = (
            "-P",
            "-m",
            "playprint.web.live_training.trainer",
            str(Path(folder.name, "snapshot")),
            str(seed),
        )
        # In a session of its own, Ctrl+C does not reach it. It ends when its input closes.
        process = await asyncio.create_subprocess_exec(
            sys.executable, *words, stdin=PIPE, stdout=PIPE, start_new_session=True
        )
        return cls(teacher, process, folder, report)

    def show_last_tick(self, match: PicabooMatch, seat: int) -> None:
        seen = {
            name: float(values[0])
            for name, values in seen_from(seat, match.states[-2][None], ["fair"], match.room).items()
        }
        done = dict(zip(CHOICES, match.actions[-1][seat].tolist(), strict=True))
        assert self.process.stdin
        if not self.listening.done():
            self.process.stdin.write(msgspec.json.encode(Tick(len(match.actions) == 1, seen | done)) + b"\n")

    async def close(self) -> None:
        self.listening.cancel()
        with suppress(ProcessLookupError):
            self.process.kill()
        await asyncio.gather(self.listening, self.process.wait(), return_exceptions=True)
        self.folder.cleanup()

    async def _listen(self, report: Report) -> None:
        assert self.process.stdout
        async for line in self.process.stdout:
            self.policy = (
                await asyncio.to_thread(Snapshot.load, Path(self.folder.name, "snapshot"))
            ).policy()
            await report(msgspec.json.decode(line, type=Progress))
        await report(None)


class LearningClone:
    """Stands still until the first snapshot, and from then on plays by the latest."""

    def __init__(self, trainer: TrainerClient) -> None:
        self.trainer = trainer
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.seed = seed
        self.runner: PolicyRunner | None = None

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        if self.trainer.policy is None:
            return dict.fromkeys(CHOICES, np.zeros(1, np.int64))
        if self.runner is None:
            self.runner = PolicyRunner(self.trainer.policy, Tuning())
            self.runner.reset(self.seed)
        if self.runner.policy is not self.trainer.policy:
            self.runner.use_policy(self.trainer.policy)
        return self.runner.act(observations)
