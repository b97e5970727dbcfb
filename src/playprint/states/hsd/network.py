"""The network: a VQ-VAE with a policy head, and levels of ever fewer codes stacked on it."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from playprint.recordings.frames import STACK
from playprint.states.hsd.design import Design, Level
from playprint.states.hsd.pixels import as_blocks, block_shape

BASE_CODES, BASE_WIDTH = 256, 32
VECTOR_CELLS = 8
LEVEL_UNITS, POLICY_UNITS, FIRST_FILTERS = 500, 256, 16
COMMITMENT = 0.25


class Codebook(nn.Module):
    def __init__(self, codes: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(
            nn.init.trunc_normal_(torch.empty(codes, width), std=0.02, a=-0.04, b=0.04)
        )

    def cells(self, latent: Tensor) -> Tensor:
        return latent.float().reshape(len(latent), -1, self.vectors.shape[1])

    @torch.no_grad()
    def nearest(self, latent: Tensor) -> Tensor:
        """Return the code of each cell, shape (steps, cells)."""
        with torch.autocast(latent.device.type, enabled=False):
            scores = functional.linear(self.cells(latent), self.vectors, -self.vectors.square().sum(1) / 2)
        return torch.from_numpy(scores.numpy().argmax(2)) if scores.is_cpu else scores.argmax(2)

    def forward(self, latent: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Quantise as in a VQ-VAE (van den Oord, Vinyals and Kavukcuoglu, 2017), with Huber's loss for the square.

        With z the latent, e its nearest code vectors and sg the stop-gradient, return:
            z + sg(e - z), the straight-through estimator, shape (steps, cells * width);
            the codes, shape (steps, cells);
            the codebook's loss, huber(e, sg(z));
            the commitment loss, huber(z, sg(e)).
        """
        latent = latent.float()
        codes = self.nearest(latent)
        chosen = functional.embedding(codes, self.vectors).flatten(1)
        return (
            latent + (chosen - latent).detach(),
            codes,
            functional.huber_loss(chosen, latent.detach()),
            functional.huber_loss(latent, chosen.detach()),
        )


class UpperLevel(nn.Module):
    def __init__(self, below: int, level: Level) -> None:
        super().__init__()
        width = max(1, -(-LEVEL_UNITS // level.cells))
        self.size = width * level.cells
        self.hidden = nn.Sequential(nn.Linear(below, LEVEL_UNITS), nn.ReLU())
        self.output = nn.Linear(LEVEL_UNITS, self.size)
        self.codebook = Codebook(level.codes, width)
        self.decoder = nn.Sequential(
            nn.Linear(self.size, LEVEL_UNITS), nn.ReLU(), nn.Linear(LEVEL_UNITS, below), nn.Tanh()
        )

    def forward(self, below: Tensor) -> Tensor:
        return torch.tanh(self.output(self.hidden(below.detach())))


class FrameBase(nn.Module):
    """Reads and redraws stacks of blocks, shape (steps, rows, columns, STACK * block), from 0 to 255."""

    inside: Tensor

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        rows, columns, block = block_shape(shape)
        self.first_grid = rows - 1, columns - 1
        self.grid = rows // 2, columns // 2
        self.size = self.grid[0] * self.grid[1] * BASE_WIDTH
        self.first = nn.Conv2d(STACK * block, FIRST_FILTERS, 2)
        self.second = nn.Conv2d(FIRST_FILTERS, BASE_WIDTH, 4, stride=2, padding=1)
        self.widen = nn.ConvTranspose2d(BASE_WIDTH, FIRST_FILTERS, 4, stride=2, padding=1)
        self.draw = nn.Conv2d(FIRST_FILTERS, STACK * block, 2, padding=1)
        inside = as_blocks(np.ones((1, *shape), np.uint8), shape)[0]
        self.register_buffer("inside", torch.from_numpy(inside), persistent=False)

    def forward(self, stacks: Tensor) -> Tensor:
        return self._from_first(
            functional.conv2d(stacks.permute(0, 3, 1, 2), self.first.weight / 255, self.first.bias)
        )

    def of_sequence(self, blocks: Tensor) -> Tensor:
        """The same for every `STACK` frames in a row, as a convolution over time. No stack is ever built."""
        weight = torch.unflatten(self.first.weight / 255, 1, (STACK, -1)).transpose(1, 2)
        first = functional.conv3d(blocks[None].permute(0, 4, 1, 2, 3), weight, self.first.bias)
        return self._from_first(first[0].transpose(0, 1))

    def _from_first(self, first: Tensor) -> Tensor:
        even = first.relu_()
        if self.first_grid[0] % 2 or self.first_grid[1] % 2:
            even = functional.pad(even, (0, self.first_grid[1] % 2, 0, self.first_grid[0] % 2))
        return torch.tanh(self.second(even)).permute(0, 2, 3, 1).flatten(1)

    def decode(self, latent: Tensor, place: int) -> Tensor:
        """Return the logits of the frame at one place in the stack."""
        wide = self.widen(latent.reshape(len(latent), *self.grid, BASE_WIDTH).permute(0, 3, 1, 2)).relu()
        weight, bias = (part.chunk(STACK)[place] for part in self.draw.parameters())
        cropped = wide[:, :, : self.first_grid[0], : self.first_grid[1]]
        return functional.conv2d(cropped, weight, bias, padding=1).permute(0, 2, 3, 1)


class VectorBase(nn.Module):
    inside: Tensor

    def __init__(self, length: int) -> None:
        super().__init__()
        self.size = VECTOR_CELLS * BASE_WIDTH
        self.encoder = nn.Sequential(
            nn.Linear(length, self.size), nn.ReLU(), nn.Linear(self.size, self.size), nn.Tanh()
        )
        self.decoder = nn.Sequential(nn.Linear(self.size, self.size), nn.ReLU(), nn.Linear(self.size, length))
        self.register_buffer("inside", torch.ones(length, dtype=torch.uint8), persistent=False)

    def forward(self, vectors: Tensor) -> Tensor:
        return cast(Tensor, self.encoder(vectors / 255))

    def decode(self, latent: Tensor, place: int) -> Tensor:
        return cast(Tensor, self.decoder(latent))


class _Reconstruction(torch.autograd.Function):
    """The Huber loss of sigmoid(logits) against clean / 255, in as few passes over the pixels as can be.

    The two never differ by more than 1, so it is half the mean square.
    """

    @staticmethod
    def forward(context: Any, logits: Tensor, clean: Tensor, inside: Tensor) -> Tensor:
        drawn = logits.sigmoid().mul_(inside.to(logits.dtype))
        shortfall = clean.to(drawn.dtype, copy=True).sub_(drawn, alpha=255)
        context.count = len(clean) * inside.sum() * 255**2
        context.save_for_backward(drawn, shortfall)
        return cast(Tensor, torch.linalg.vector_norm(shortfall).float().square() / (2 * context.count))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        drawn, shortfall = context.saved_tensors
        return (
            torch.ops.aten.sigmoid_backward(shortfall, drawn).mul_(-255 * gradient / context.count),
            None,
            None,
        )


@dataclass(frozen=True)
class TrainingBatch:
    """A step redraws only the frame at one `place` in the stacks. Over four steps, that is the paper's loss."""

    noisy: Tensor
    place: int
    clean: Tensor  # at that place
    choice: Tensor
    axes: Tensor
    blend: Tensor  # (levels, steps, 1): the share that each level keeps of its own codes


@dataclass(frozen=True)
class ForwardPass:
    losses: dict[str, Tensor]
    latents: list[Tensor]  # of each level, from the base up
    codes: list[Tensor]

    @property
    def loss(self) -> Tensor:
        losses = self.losses
        return (
            losses["reconstruction"]
            + losses["policy"]
            + losses["codebook"]
            + COMMITMENT * losses["commitment"]
        )


class Network(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.base = FrameBase(design.inputs) if design.sees_frames else VectorBase(design.inputs[0])
        self.base_codebook = Codebook(BASE_CODES, BASE_WIDTH)
        self.levels: list[UpperLevel] = []
        for level in design.levels:
            self.levels.append(UpperLevel(self.levels[-1].size if self.levels else self.base.size, level))
        self.upper = nn.ModuleList(self.levels)
        self.policy = nn.Sequential(
            nn.Linear(self.base.size, POLICY_UNITS),
            nn.ReLU(),
            nn.Linear(POLICY_UNITS, design.choices + design.axes),
        )

    @property
    def codebooks(self) -> list[Codebook]:
        return [self.base_codebook, *(level.codebook for level in self.levels)]

    def latents(self, base: Tensor) -> list[Tensor]:
        latents = [base]
        for level in self.levels:
            latents.append(level(latents[-1]))
        return latents

    def forward(self, batch: TrainingBatch) -> ForwardPass:
        """Return the losses of hierarchical state discretisation (Lin, Chiu and Wu, 2021).

        From the top down, each level's decoding is blended with the quantised level below, by a uniform random weight.
        From the result, one head redraws the input and another predicts the action:

            loss = reconstruction + policy + codebook + COMMITMENT * commitment
        """
        latents = self.latents(self.base(batch.noisy))
        quantised, codes, codebook_losses, commitments = zip(
            *(codebook(latent) for codebook, latent in zip(self.codebooks, latents, strict=True)), strict=True
        )
        blended = quantised[-1]
        for below in reversed(range(len(self.levels))):
            blended = torch.lerp(
                self.levels[below].decoder(blended).float(), quantised[below], batch.blend[below]
            )
        losses = {
            "reconstruction": _Reconstruction.apply(  # type: ignore[no-untyped-call]
                self.base.decode(blended, batch.place), batch.clean, self.base.inside
            ),
            "policy": self._policy_loss(self.policy(blended).float(), batch),
            "codebook": torch.stack(codebook_losses).sum(),
            "commitment": torch.stack(commitments).sum(),
        }
        return ForwardPass(losses, latents, list(codes))

    def _policy_loss(self, predicted: Tensor, batch: TrainingBatch) -> Tensor:
        logits, axes = predicted[:, : self.design.choices], predicted[:, self.design.choices :]
        parts = [functional.cross_entropy(logits, batch.choice)] if self.design.choices else []
        parts += [functional.huber_loss(axes, batch.axes)] if self.design.axes else []
        return torch.stack(parts).sum()
