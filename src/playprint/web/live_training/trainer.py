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
from playprint.clones.methods.registry import METHODS
from playprint.clones.methods.styled.training_loop import StyledSettings, StyledTrainer, action_loss_weights
from playprint.clones.methods.training_set import TrainingSet, prepare
from playprint.formats.reading import read
from playprint.games.picaboo.game import Picaboo
from playprint.recordings.batch import Batch
from playprint.web.live_training.messages import METHOD, Progress, Snapshot, Tick

SETTINGS = StyledSettings(batch_size=128, learning_rate=4e-3, weight_decay=0.1)
EPOCHS = 64  # more would only learn each tick by heart
MAX_TICKS = 24_000
PAUSE_SECONDS = 0.5
_SCRIPTED_STEPS = 300
_MAX_STEPS_AT_ONCE = 100


class LiveTrainer:
    def __init__(self, seed: int) -> None:
        """Scripted play shows the range of each observation. The network is never trained on it."""
        game = Picaboo([], None, None)
        jobs = game.jobs(dict.fromkeys(game.players), _SCRIPTED_STEPS, 0)
        scripted = read([pa.concat_tables(job()) for job in jobs], {})
        training_set = prepare(scripted, METHODS[METHOD].inputs, 0).training_set
        self.pipeline, self.fields = training_set.pipeline, scripted.schema.fields
        self.trainer = StyledTrainer.from_scratch(self._training_set(training_set.steps), SETTINGS, seed)
        self.steps, self.ticks, self.episode = training_set.steps[:0], 0, 0
        self.carried: list[Batch] = []
        self.memory_state = self.pipeline.initial_state()

    def learn(self, ticks: Sequence[Tick]) -> Progress:
        new = self._encode(ticks)
        nll = self._nll(new)
        self.steps = EncodedSteps.join([self.steps, new])[-MAX_TICKS:]
        training_set = self._training_set(self.steps)
        loss_weights = action_loss_weights(training_set)
        steps_due = EPOCHS * self.ticks // SETTINGS.batch_size - self.trainer.steps
        for _ in range(min(steps_due, _MAX_STEPS_AT_ONCE)):
            self.trainer.step(training_set, loss_weights, SETTINGS.learning_rate)
        return Progress(self.ticks, self.trainer.steps, nll)

    def snapshot(self) -> Snapshot:
        return Snapshot(self.pipeline, self.trainer.averaged_weights())

    def _encode(self, ticks: Sequence[Tick]) -> EncodedSteps:
        """The ticks go on from those of the previous call."""
        episode = self.episode + np.cumsum([tick.is_first for tick in ticks])
        table = pa.Table.from_pylist([tick.columns for tick in ticks])
        fresh = Batch(table, self.fields, episode, self.ticks + np.arange(len(ticks)))
        batch = Batch.join([*self.carried, fresh], len(self.carried))
        steps, self.memory_state = self.pipeline.encode_batch(batch, self.memory_state)
        self.carried = [fresh.take(np.array([len(ticks) - 1]))]
        self.episode = episode[-1]
        self.ticks += len(ticks)
        return steps

    def _nll(self, steps: EncodedSteps) -> float:
        policy = self.snapshot().policy()
        logits = torch.from_numpy(policy.distribution(policy.activations(steps), steps).logits)
        return float(-logits.log_softmax(2).numpy()[steps.is_chosen].sum() / len(steps))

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
    trainer = LiveTrainer(seed)
    while listener.is_alive():
        if waiting := lines.qsize():
            progress = trainer.learn([msgspec.json.decode(lines.get(), type=Tick) for _ in range(waiting)])
            trainer.snapshot().save(path)
            print(msgspec.json.encode(progress).decode(), flush=True)
        time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    _work(Path(sys.argv[1]), int(sys.argv[2]))
