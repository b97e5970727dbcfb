"""The styled network while it learns: one step of training at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from playprint.clones import network
from playprint.clones.methods.likelihood import TORCH, Minibatch, surprises
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.network import PATCHES, Weights, random_weights
from playprint.support.arrays import Array, Floats, Ints

WIDTH, INTENT, CODE, HEADINGS = 96, 64, 8, 2
EYE_CHANNELS = (24, 48, 48)
ANONYMOUS_SHARE = 0.1  # of the steps, which teach the population's clone
FIXED = ("mean", "scale", "drift", "drift_bias", "reach")
_UNDECAYED = ("usual", "manner", "codes")
_NOISE_ROWS = 4096
_AVERAGED_SHARE = 1 / 15  # of the steps so far


@dataclass(frozen=True)
class TrainerSettings:
    batch: int
    learning_rate: float
    weight_decay: float
    sparsity: float = 0  # pulls the first layer to zero, so that it picks few features
    dropout: float = 0
    input_dropout: float = 0


def first_weights(training_set: TrainingSet, random: np.random.Generator) -> dict[str, Array]:
    """A player's style is `usual + codes[player] @ manner`. The last code is the population's."""
    pipeline, action_encoder = training_set.pipeline, training_set.pipeline.action_encoder
    actions, (mean, scale) = len(action_encoder.each), training_set.standardisation()
    pulls = HEADINGS * len(pipeline.observation_encoder.geometry)
    usual = np.concatenate(
        [np.ones(WIDTH), np.zeros(3 * WIDTH + INTENT + pulls), training_set.starting_bias()]
    )
    weights = {
        "mean": mean,
        "scale": scale,
        **training_set.linear_guess(),
        "first": random_weights(random, len(mean), WIDTH, size=0.5),
        "gate": random_weights(random, WIDTH, WIDTH),
        "value": random_weights(random, WIDTH, WIDTH),
        "back": random_weights(random, WIDTH, WIDTH, size=0.3),
        "out": random_weights(random, WIDTH, actions * action_encoder.outputs, size=0.05),
        "intent": random_weights(random, WIDTH, INTENT),
        "pull": random_weights(random, WIDTH, pulls),
        "steer": random_weights(random, 2 * HEADINGS, actions * action_encoder.outputs, size=0.3),
        "steer_intent": random_weights(random, 2 * HEADINGS, INTENT, size=0.3),
        "hear": random_weights(random, actions, action_encoder.hold + 3, INTENT),
        "follow": random_weights(random, actions, INTENT, action_encoder.outputs, size=0.05),
        "usual": usual.astype(np.float32),
        "manner": random_weights(random, CODE, len(usual), size=0.3),
        "codes": 0.3 * random.standard_normal((training_set.players + 1, CODE), dtype=np.float32),
    }
    if pipeline.frame_encoder:
        height, width, channels = pipeline.frame_encoder.backdrop.shape
        channels += 1
        for layer, (side, outputs) in enumerate(zip(PATCHES, EYE_CHANNELS, strict=True)):
            weights[f"eye{layer}"] = random_weights(random, side * side * channels, outputs, size=1.2)
            weights[f"eye{layer}_bias"] = np.zeros(outputs, np.float32)
            height, width, channels = height // side, width // side, outputs
        weights["sight"] = random_weights(random, height * width * channels, WIDTH)
    return weights


def styles_of(weights: Weights, player: network.Tensor = slice(None)) -> network.Tensor:
    """A player who was added later also has `quirks`, for what no earlier player did."""
    styles = weights["usual"] + weights["codes"][player] @ weights["manner"]
    return styles + weights["quirks"][player] if "quirks" in weights else styles


class Trainer:
    """Its `average` of the recent weights is steadier than the latest, and is what gets kept."""

    def __init__(
        self, weights: Weights, trained: Sequence[str], recipe: TrainerSettings, random: np.random.Generator
    ) -> None:
        self.recipe, self.random, self.steps = recipe, random, 0
        self.weights = {name: torch.tensor(values) for name, values in weights.items()}
        self.trained = {name: self.weights[name].requires_grad_() for name in trained}
        self.average = self.weights | {name: one.detach().clone() for name, one in self.trained.items()}
        groups = [
            {"params": [one], "weight_decay": recipe.weight_decay * (name not in _UNDECAYED)}
            for name, one in self.trained.items()
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        # Drawing fresh noise would take a third of each step, so it is cut from a bank.
        noise = torch.from_numpy(
            random.random((_NOISE_ROWS + recipe.batch, max(WIDTH, len(weights["mean"]))))
        )
        self.kept = {share: (noise > share) / (1 - share) for share in (recipe.dropout, recipe.input_dropout)}

    def step(self, training_set: TrainingSet, pace: float) -> None:
        """`pace` is the share of the full learning rate."""
        recipe, random = self.recipe, self.random
        rate, self.steps = recipe.learning_rate * pace, self.steps + 1
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        rows = training_set.learned[random.integers(len(training_set.learned), size=recipe.batch)]
        player = training_set.player[rows]
        if len(self.weights["codes"]) > training_set.players:
            player[random.random(len(rows)) < ANONYMOUS_SHARE] = training_set.players
        self.optimiser.zero_grad()
        self._loss(self.weights, training_set, rows, player, is_noisy=True).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.trained.values(), 1.0, foreach=True)
        self.optimiser.step()
        with torch.no_grad():
            if recipe.sparsity:
                first = self.weights["first"]
                first.copy_(torch.nn.functional.softshrink(first, rate * recipe.sparsity))
            for name, latest in self.trained.items():
                self.average[name].lerp_(latest, min(1, 1 / (_AVERAGED_SHARE * self.steps)))

    @torch.no_grad()
    def loss(self, training_set: TrainingSet, rows: Ints) -> float:
        parts = np.array_split(rows, -(-len(rows) // 1024))
        losses = [
            float(self._loss(self.average, training_set, part, training_set.player[part], False))
            for part in parts
        ]
        return float(np.mean(losses))

    def snapshot(self) -> dict[str, Floats]:
        return {name: values.detach().numpy().copy() for name, values in self.average.items()}

    def _loss(
        self, weights: Weights, training_set: TrainingSet, rows: Ints, player: Ints, is_noisy: bool
    ) -> Tensor:
        examples = Minibatch.of(training_set.pipeline, training_set.steps, rows)
        features = (examples.features - weights["mean"]) * weights["scale"]
        use = TORCH
        if is_noisy:
            features = self._dropped(features, self.recipe.input_dropout)
            use = replace(TORCH, drop=lambda hidden: self._dropped(hidden, self.recipe.dropout))
        codes = weights["codes"].index_select(0, torch.from_numpy(player))
        styles = torch.addmm(weights["usual"], codes, weights["manner"])
        if "quirks" in weights:
            styles = styles + weights["quirks"].index_select(0, torch.from_numpy(player))
        sizes = [weights[layer].shape[-1] for layer in network.STYLE_PARTS.values()]
        style = dict(zip(network.STYLE_PARTS, styles.split(sizes, dim=1), strict=True))  # type: ignore[no-untyped-call]
        outputs, intent = network.styled_outputs(
            use,
            weights,
            style,
            features,
            training_set.pipeline.observation_encoder.directions(examples.features),
            examples.pictures,
        )
        outputs = network.knowing_earlier(use, weights, outputs, intent, examples.said)
        each = surprises(training_set.pipeline, weights, outputs, examples)
        return each.mean(0) @ torch.from_numpy(training_set.emphasis)

    def _dropped(self, values: Tensor, share: float) -> Tensor:
        if not share:
            return values
        start = int(self.random.integers(_NOISE_ROWS))
        return values * self.kept[share][start : start + len(values), : values.shape[1]]
