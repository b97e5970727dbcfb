"""Time HSD's tuned path against the plain one on one thread. With --accuracy, also train both in full."""

import argparse
import time
from functools import partial

import numpy as np
import plain_hsd
import torch
from harness import print_table, remembered
from torcs_play import Coded, recorded, separate_runs

import playprint
from playprint.features.actions import ActionCoder
from playprint.recordings.batch import Batch
from playprint.states.hsd import training
from playprint.states.hsd.corpus import Corpus
from playprint.states.hsd.design import Design, Level, Training
from playprint.states.hsd.inference import HsdEncoder, encoder_weights
from playprint.states.hsd.pixels import as_blocks

ROUNDS = 5


def train_plain(frames, stacks, actions, steps, seed=0):
    network = plain_hsd.train(frames, stacks, actions, steps, training.BATCH, training.LEARNING_RATE, seed)
    return partial(plain_hsd.encode, network)


def train_tuned(frames, stacks, actions, steps, seed=0):
    shape = frames.shape[1:]
    design = Design(shape, (Level(2, 20),), 0, actions.shape[1])
    corpus = Corpus(as_blocks(frames, shape), stacks, np.zeros(len(stacks), dtype=int), actions, "")
    network, _ = training.train(corpus, design, Training(steps, device="cpu"), seed)
    reader = HsdEncoder(design, encoder_weights(network), "cpu")
    return lambda frames, stacks: reader.read(
        as_blocks(frames, shape), stacks[:, 0] == stacks[:, -1], with_base=False
    )[0][0]


def timed(work, *arguments):
    started = time.perf_counter()
    result = work(*arguments)
    return result, time.perf_counter() - started


def speeds(shape):
    """Take the best of several rounds. Setting up is timed apart, and subtracted."""
    random = np.random.default_rng(0)
    frames = random.integers(256, size=(2048, *shape), dtype=np.uint8)
    stacks = np.maximum(np.arange(len(frames))[:, None] - np.arange(4)[::-1], 0)
    play = frames, stacks, random.normal(size=(len(frames), 2))
    seconds = np.empty((ROUNDS, 2, 3))
    for turn, path in np.ndindex(ROUNDS, 2):
        train = (train_plain, train_tuned)[path]
        _, short = timed(train, *play, 5)
        encode, long = timed(train, *play, 55)
        seconds[turn, path] = short, long, timed(encode, frames, stacks)[1]
    short, long, encoding = seconds.min(axis=0).T
    rates = {"Training": 50 * training.BATCH / (long - short), "Encoding": len(frames) / encoding}
    return {
        f"{work}, observations a second": f"{tuned:,.0f} against {plain:,.0f}: {tuned / plain:.1f} times"
        for work, (plain, tuned) in rates.items()
    }


def accuracy(train, seed):
    def loaded(role):
        recording = playprint.read(recorded(role))
        return recording, Batch.join(list(recording.batches(recording.schema.fields)))

    recording, play = loaded("training")
    scores = ActionCoder.fit(play, recording.schema).axis_scores(play)
    encode = train(play.frames("obs_frames"), play.stacks(4), scores, training.MOST_USUAL_STEPS, seed)
    coded = []
    for recording, play in map(loaded, ("known", "unknown")):
        states = encode(play.frames("obs_frames"), play.stacks(4)) @ 2 ** np.arange(20)
        coded.append(Coded.of(recording, play, states.astype(np.uint64)))
    return separate_runs(*coded) | {"States in use": len(np.unique(coded[0].states))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--accuracy", action="store_true", help="Needs TORCS, and takes half an hour. Resumable."
    )
    if parser.parse_args().accuracy:
        columns = {}
        for name, train in ("Tuned", train_tuned), ("Plain", train_plain):
            seeds = [remembered(f"{name} HSD {seed}", accuracy, train, seed) for seed in range(2)]
            columns[name] = {row: ", ".join(f"{one[row]:.0f}" for one in seeds) for row in seeds[0]}
        print_table(columns, "Each of two seeds")
    else:
        torch.set_num_threads(1)
        print_table({"64 x 64, colour": speeds((64, 64, 3)), "88 x 88, grey": speeds((88, 88, 1))})
