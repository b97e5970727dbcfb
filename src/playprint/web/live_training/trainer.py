"""A process that learns from a person while they play Pic-a-boo.

It reads a `Tick` from each line of standard input, until that closes. Whenever it has learned more, it
replaces the file named by its argument with a `Snapshot`, and writes a `Progress` to standard output.
"""

import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from queue import SimpleQueue

import msgspec
import numpy as np
import pyarrow as pa
import torch

from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.methods import styled
from playprint.clones.methods.trainer import TrainerSettings
from playprint.clones.methods.training_set import TrainingSet, prepare
from playprint.formats.reading import read
from playprint.games.picaboo.game import Picaboo
from playprint.recordings.batch import Batch
from playprint.web.live_training.messages import Progress, Snapshot, Tick

RECIPE = TrainerSettings(
    batch=128, learning_rate=4e-3, weight_decay=0.1, sparsity=0.08, dropout=0.1, input_dropout=0.05
)
PASSES = 64  # over each tick; more would only learn it by heart
MOST_TICKS = 24_000
PAUSE_SECONDS = 0.5
_PRIMER_STEPS, _MOST_STEPS_AT_ONCE = 300, 100


class LiveTrainer:
    def __init__(self, seed: int) -> None:
        """Scripted play shows the range of each observation. The network is never trained on it."""
        game = Picaboo([], None, None)
        primer = read(
            [pa.concat_tables(job()) for job in game.jobs(dict.fromkeys(game.players), _PRIMER_STEPS, 0)], {}
        )
        training_set = prepare(primer, None, True, 0)[0]
        self.pipeline, self.fields = training_set.pipeline, primer.schema.fields
        self.trainer = styled.new_trainer(self._training_set(training_set.steps), RECIPE, seed)
        self.steps, self.ticks, self.episode = training_set.steps[:0], 0, 0
        self.carried: list[Batch] = []
        assert self.pipeline.memory
        self.cells = self.pipeline.memory.blank(1)

    def learn(self, ticks: Sequence[Tick]) -> Progress:
        episode = self.episode + np.cumsum([tick.is_first for tick in ticks])
        table = pa.Table.from_pylist([tick.columns for tick in ticks])
        fresh = Batch(table, self.fields, episode, self.ticks + np.arange(len(ticks)))
        new, self.cells = self.pipeline.steps_of(
            Batch.join([*self.carried, fresh], len(self.carried)), self.cells
        )
        self.carried, self.episode, self.ticks = (
            [fresh.take(np.array([len(ticks) - 1]))],
            episode[-1],
            self.ticks + len(ticks),
        )

        surprise = self._surprise(new)
        self.steps = EncodedSteps.join([self.steps, new])[-MOST_TICKS:]
        training_set = self._training_set(self.steps)
        for _ in range(min(PASSES * self.ticks // RECIPE.batch - self.trainer.steps, _MOST_STEPS_AT_ONCE)):
            self.trainer.step(training_set, 1)
        return Progress(self.ticks, self.trainer.steps, surprise)

    def snapshot(self) -> Snapshot:
        return Snapshot(self.pipeline, styled.as_networks(self.trainer.snapshot()))

    def _surprise(self, steps: EncodedSteps) -> float:
        policy = self.snapshot().policy()
        logits = torch.from_numpy(policy.expect(policy.think(steps.features, None), steps).logits)
        return float(-logits.log_softmax(2).numpy()[steps.was_done].sum() / len(steps))

    def _training_set(self, steps: EncodedSteps) -> TrainingSet:
        return TrainingSet(self.pipeline, steps, np.zeros(len(steps), np.int64), np.ones(len(steps), bool), 1)


def _work(path: Path, seed: int) -> None:
    torch.set_num_threads(1)  # leaves a core to the game
    lines: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    apprentice = LiveTrainer(seed)
    while listener.is_alive():
        if waiting := lines.qsize():
            progress = apprentice.learn([msgspec.json.decode(lines.get(), type=Tick) for _ in range(waiting)])
            apprentice.snapshot().save(path)
            print(msgspec.json.encode(progress).decode(), flush=True)
        time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    _work(Path(sys.argv[1]), int(sys.argv[2]))
