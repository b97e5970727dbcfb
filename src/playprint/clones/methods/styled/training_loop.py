"""The training loop of the `styled` method: behavioural cloning with AdamW, weight averaging and early stopping.

While it trains, a player's style is low-rank, so that players share what they have in common:

    style = base_style + player_embeddings[player] @ manner.

A player who is added later also has a row of `style_residuals`, for what no earlier player did. Only the resulting
styles are stored.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from playprint.clones.distribution import AxisRegression
from playprint.clones.encoding.actions import CHANGED
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.layers import NamedTensors
from playprint.clones.methods import initialisation
from playprint.clones.methods.likelihood import TORCH, Minibatch, negative_log_likelihood
from playprint.clones.methods.styled import network
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.weights import CloneWeights
from playprint.support import progress
from playprint.support.arrays import Array, Floats, Ints


@dataclass(frozen=True, kw_only=True)
class StyledSettings:
    """The defaults are for training from scratch.

    Attributes:
        batch_size: Recorded steps in a minibatch, drawn with replacement from all the players.
        epochs, min_steps, max_steps: Unless the user says, train for so many passes over the play, within these
            numbers of minibatches.
        learning_rate: AdamW's, at its peak. It rises linearly for `warm_up_steps`, and falls linearly over the
            second half of training.
        style_speed: The learning rate of each player's own weights, over that of the shared ones.
        weight_decay: AdamW's. The low-rank part of the styles has none.
        max_gradient_norm: A longer gradient is scaled down to this.
        l1_penalty: On the first layer, so that it picks few features. It is applied by soft thresholding.
        dropout, input_dropout: The shares of hidden units and of features that are dropped.
        population_share: The share of steps that are shown without their player, to train the population's clone.
        averaging_window: What is kept is a moving average of the weights, over about this share of the steps so far.
        validations: How many times the loss on held-out play is measured, on up to `validation_steps` of it.
        patience: Training stops after so many validations without a new best.
    """

    batch_size: int = 512
    epochs: int = 32
    min_steps: int = 400
    max_steps: int = 6000
    learning_rate: float = 8e-3
    style_speed: float = 1.0
    warm_up_steps: int = 30
    weight_decay: float = 0.2
    max_gradient_norm: float = 1.0
    l1_penalty: float = 0.08
    dropout: float = 0.1
    input_dropout: float = 0.05
    population_share: float = 0.1
    averaging_window: float = 1 / 15
    validations: int = 20
    validation_steps: int = 16_384
    patience: int = 6


FROM_SCRATCH = StyledSettings()

_NOT_DECAYED = ("base_style", "manner", "player_embeddings")
_NOT_STORED = ("base_style", "player_embeddings", "style_residuals")
_OF_PLAYERS = ("player_embeddings", "style_residuals")
_FITTED_BEFOREHAND = ("mean", "scale", "drift", "drift_bias", "reach")
_DROPOUT_MASK_ROWS = 4096
_VALIDATION_BATCH_SIZE = 1024
# For `random_weights`. The others have 1.
_INITIAL_GAINS = {"first": 0.5, "back": 0.3, "out": 0.05, "steer": 0.3, "steer_intent": 0.3, "follow": 0.05}


def train(training_set: TrainingSet, steps: int | None, seed: int) -> CloneWeights:
    """Train the network, and the styles of the players and the population."""
    settings = FROM_SCRATCH
    if not steps:
        for_all_epochs = settings.epochs * len(training_set.training_rows) / settings.batch_size
        steps = int(np.clip(for_all_epochs, settings.min_steps, settings.max_steps))
    return training_loop(StyledTrainer.from_scratch(training_set, settings, seed), training_set, steps)


def training_loop(trainer: "StyledTrainer", training_set: TrainingSet, steps: int) -> CloneWeights:
    """Return the weights that did best on the held-out play or, if there is none, the last."""
    settings = trainer.settings
    validation_rows = training_set.validation_rows
    validation_rows = validation_rows[:: 1 + len(validation_rows) // settings.validation_steps]
    loss_weights = action_loss_weights(training_set)

    best_loss = math.inf
    best_weights = trainer.averaged_weights()
    validations_since_best = 0
    for step in progress.tracked("Training", range(1, steps + 1), steps):
        warm_up = step / settings.warm_up_steps
        decay = 2 * (1 - step / steps) + 0.02
        trainer.step(training_set, loss_weights, settings.learning_rate * min(warm_up, 1, decay))

        is_time_to_validate = step * settings.validations % steps < settings.validations
        if not is_time_to_validate:
            continue
        if not len(validation_rows):
            best_weights = trainer.averaged_weights()
            continue
        loss = trainer.validation_loss(training_set, loss_weights, validation_rows)
        if loss < best_loss:
            best_loss = loss
            best_weights = trainer.averaged_weights()
            validations_since_best = 0
        else:
            validations_since_best += 1
            if validations_since_best == settings.patience:
                break
    return best_weights


class StyledTrainer:
    """The weights and the optimiser. Live training uses it too, a step at a time."""

    def __init__(
        self,
        weights: NamedTensors,
        trained: Sequence[str],
        pipeline: FeaturePipeline,
        settings: StyledSettings,
        random: np.random.Generator,
    ) -> None:
        """Only the weights that are named in `trained` will change."""
        self.settings = settings
        self.random = random
        self.steps = 0
        self.weights = {name: torch.tensor(values) for name, values in weights.items()}
        self.trained = {name: self.weights[name].requires_grad_() for name in trained}
        self.averaged = self.weights | {
            name: values.detach().clone() for name, values in self.trained.items()
        }
        groups = [
            {"params": [values], "weight_decay": 0.0 if name in _NOT_DECAYED else settings.weight_decay}
            for name, values in self.trained.items()
        ]
        # The crosses' flags are spared: each is seldom set, and so would always be shrunk to nothing.
        flags = pipeline.observation_encoder.cross_flags
        self.penalised_rows = [slice(flags.start), slice(flags.stop, None)]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        # Drawing fresh dropout masks would take a third of each step, so they are cut from large ones.
        mask_shape = (_DROPOUT_MASK_ROWS + settings.batch_size, max(weights["first"].shape))
        noise = torch.from_numpy(random.random(mask_shape))
        shares = (settings.dropout, settings.input_dropout)
        self.dropout_masks = {share: (noise > share) / (1 - share) for share in shares}

    @classmethod
    def from_scratch(cls, training_set: TrainingSet, settings: StyledSettings, seed: int) -> "StyledTrainer":
        random = np.random.default_rng(seed)
        mean, scale = initialisation.feature_standardisation(training_set)
        fixed = {
            "mean": mean,
            "scale": scale,
            **initialisation.fit_axis_regression(training_set).as_weights(),
        }
        trained = _initial_weights(training_set, random)
        return cls(fixed | trained, list(trained), training_set.pipeline, settings, random)

    @classmethod
    def continuing(
        cls,
        weights: CloneWeights,
        pipeline: FeaturePipeline,
        settings: StyledSettings,
        random: np.random.Generator,
    ) -> "StyledTrainer":
        """Train a whole network further. Its styles are taken apart again, by least squares."""
        styles, manner = weights.per_player["style"], weights.shared["manner"]
        base_style = styles.mean(axis=0)
        embeddings = (styles - base_style) @ np.linalg.pinv(manner)
        initial = weights.shared | {
            "base_style": base_style,
            "player_embeddings": embeddings,
            "style_residuals": styles - base_style - embeddings @ manner,
        }
        return cls(
            initial, [name for name in initial if name not in _FITTED_BEFOREHAND], pipeline, settings, random
        )

    def step(self, training_set: TrainingSet, loss_weights: Floats, learning_rate: float) -> None:
        """Take one step of gradient descent. `loss_weights` is from `action_loss_weights`."""
        self.descend(self.cloning_loss(training_set, loss_weights), learning_rate)

    def cloning_loss(self, training_set: TrainingSet, loss_weights: Floats) -> Tensor:
        """Return the loss on a fresh minibatch, with dropout."""
        settings, random, pipeline = self.settings, self.random, training_set.pipeline
        candidates = training_set.training_rows
        rows = candidates[random.integers(len(candidates), size=settings.batch_size)]
        player = training_set.player[rows]
        trains_population = len(self.weights["player_embeddings"]) > training_set.players
        if trains_population:
            player[random.random(len(rows)) < settings.population_share] = training_set.players
        losses = self.nll(
            pipeline, Minibatch.of(pipeline, training_set.steps, rows), player, with_dropout=True
        )
        return losses.mean(0) @ torch.from_numpy(loss_weights)

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        settings = self.settings
        self.steps += 1
        for name, group in zip(self.trained, self.optimiser.param_groups, strict=True):
            group["lr"] = learning_rate * (settings.style_speed if name in _OF_PLAYERS else 1)
        self.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.trained.values(), settings.max_gradient_norm, foreach=True)
        self.optimiser.step()

        with torch.no_grad():
            if settings.l1_penalty:
                for rows in self.penalised_rows:
                    first = self.weights["first"][rows]
                    first.copy_(torch.nn.functional.softshrink(first, learning_rate * settings.l1_penalty))
            for name, latest in self.trained.items():
                self.averaged[name].lerp_(latest, min(1, 1 / (settings.averaging_window * self.steps)))

    @torch.no_grad()
    def validation_loss(
        self, training_set: TrainingSet, loss_weights: Floats, rows: Ints, as_player: int | None = None
    ) -> float:
        """Return the loss of the averaged weights on these rows, by default each under its own player's style."""
        pipeline, totals = training_set.pipeline, []
        for part in np.array_split(rows, math.ceil(len(rows) / _VALIDATION_BATCH_SIZE)):
            batch = Minibatch.of(pipeline, training_set.steps, part)
            player = training_set.player[part] if as_player is None else np.full(len(part), as_player)
            losses = self.nll(pipeline, batch, player, weights=self.averaged)
            totals.append(float(losses.mean(0) @ torch.from_numpy(loss_weights)))
        return float(np.mean(totals))

    def averaged_weights(self) -> CloneWeights:
        """Return a copy of the moving average, as it would be stored."""
        return _as_stored(self.averaged)

    def latest_weights(self) -> CloneWeights:
        return _as_stored(self.weights)

    def nll(
        self,
        pipeline: FeaturePipeline,
        batch: Minibatch,
        player: Ints,
        with_dropout: bool = False,
        weights: NamedTensors | None = None,
    ) -> Tensor:
        """Return each action's negative log-likelihood, shape (steps, actions). `weights` replace the latest."""
        weights = weights or self.weights
        inputs = (batch.features - weights["mean"]) * weights["scale"]
        backend = TORCH
        if with_dropout:
            inputs = self._dropout(inputs, self.settings.input_dropout)
            backend = replace(TORCH, dropout=lambda hidden: self._dropout(hidden, self.settings.dropout))

        # Each part is taken from the players' table by itself, since splitting all the steps' styles costs far more.
        present, row = map(torch.from_numpy, np.unique(player, return_inverse=True))
        embeddings = weights["player_embeddings"].index_select(0, present)
        styles = torch.addmm(weights["base_style"], embeddings, weights["manner"])
        if "style_residuals" in weights:
            styles = styles + weights["style_residuals"].index_select(0, present)
        sizes = network.style_sizes(weights)
        parts = torch.split(styles, list(sizes.values()), dim=1)
        style = {name: part.index_select(0, row) for name, part in zip(sizes, parts, strict=True)}

        directions = batch.features[:, pipeline.observation_encoder.directions]
        frame_embedding = (
            None if batch.images is None else network.convnet(weights).embed(backend, batch.images)
        )
        outputs, context = network.forward(backend, weights, style, inputs, directions, frame_embedding)
        outputs = network.autoregression(weights).teacher_forced(backend, outputs, context, batch.encoded)
        return negative_log_likelihood(pipeline, AxisRegression.from_weights(weights), outputs, batch)

    def style_scores(self, pipeline: FeaturePipeline, batch: Minibatch, player: Ints) -> Tensor:
        """Return the gradient of each step's log-probability in its style, shape (steps, style)."""
        weights = {name: values.detach() for name, values in self.weights.items()}
        residuals = weights["style_residuals"][player].requires_grad_()
        weights |= {"player_embeddings": weights["player_embeddings"][player], "style_residuals": residuals}
        losses = self.nll(pipeline, batch, np.arange(len(player)), weights=weights)
        return torch.autograd.grad(-losses.sum(), residuals)[0]

    def _dropout(self, values: Tensor, share: float) -> Tensor:
        if not share:
            return values
        start = int(self.random.integers(_DROPOUT_MASK_ROWS))
        return values * self.dropout_masks[share][start : start + len(values), : values.shape[1]]


def _as_stored(tensors: NamedTensors) -> CloneWeights:
    weights = {name: values.detach().numpy().copy() for name, values in tensors.items()}
    styles = weights["base_style"] + weights["player_embeddings"] @ weights["manner"]
    if "style_residuals" in weights:
        styles = styles + weights["style_residuals"]
    shared = {name: values for name, values in weights.items() if name not in _NOT_STORED}
    return CloneWeights(shared, {"style": styles})


def action_loss_weights(training_set: TrainingSet) -> Floats:
    """Weigh the actions' losses, so that a button that is seldom touched gets its share of the network.

    With r[i] the share of steps on which action i changes, plus 0.001, w[i] is proportional to 1 / sqrt(r[i]), and
    the sum of w * r equals that of r. A weight scales an action's whole likelihood and not one value's, so it does
    not bias how often each value is chosen. Shape (actions,).
    """
    change_rates = training_set.steps.encoded[training_set.training_rows, :, CHANGED].mean(axis=0) + 1e-3
    weights = change_rates**-0.5
    return np.asarray(weights * change_rates.sum() / (weights @ change_rates), dtype=np.float32)


def _initial_weights(training_set: TrainingSet, random: np.random.Generator) -> dict[str, Array]:
    pipeline = training_set.pipeline
    weights = {
        name: initialisation.random_weights(random, shape, _INITIAL_GAINS.get(name, 1.0))
        for name, shape in network.layer_shapes(pipeline, network.WIDTH, network.CONTEXT_SIZE).items()
    }

    base_style = np.zeros(sum(network.style_sizes(weights).values()), np.float32)
    parts = network.split_style(weights, base_style)
    parts["first_gain"][:] = 1
    parts["out_bias"][:] = initialisation.initial_output_bias(training_set)
    size = network.PLAYER_EMBEDDING_SIZE
    weights["base_style"] = base_style
    weights["manner"] = initialisation.random_weights(random, (size, len(base_style)), gain=0.3)
    # The last embedding is the population's.
    weights["player_embeddings"] = 0.3 * random.standard_normal(
        (training_set.players + 1, size), dtype=np.float32
    )

    for name, shape in network.convnet_shapes(pipeline, network.WIDTH).items():
        if name.endswith("_bias"):
            weights[name] = np.zeros(shape, np.float32)
        else:
            weights[name] = initialisation.random_weights(random, shape, gain=1.0 if name == "sight" else 1.2)
    return weights
