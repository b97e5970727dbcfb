"""The two small networks that guide practice and are then thrown away: the critic and the discriminator."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 64


class ConditionalNetwork(nn.Module):
    """A perceptron with two hidden layers, in which a player and a level shift the first and weigh the second.

    The latter is the projection of Miyato and Koyama (2018).
    """

    def __init__(
        self, inputs: int, players: int, levels: int, outputs: int, generator: torch.Generator
    ) -> None:
        super().__init__()

        def drawn(rows: int, columns: int, gain: float) -> nn.Parameter:
            return nn.Parameter(torch.randn(rows, columns, generator=generator) * gain / rows**0.5)

        self.first, self.second = drawn(inputs, WIDTH, 0.5), drawn(WIDTH, WIDTH, 1.0)
        self.second_bias = nn.Parameter(torch.zeros(WIDTH))
        self.sizes = [WIDTH, WIDTH * outputs, outputs]
        self.common = nn.Parameter(
            functional.pad(drawn(WIDTH, outputs, 0.1).detach().ravel(), (WIDTH, outputs))
        )
        self.of_player = nn.Parameter(torch.zeros(players, sum(self.sizes)))
        self.of_level = nn.Parameter(torch.zeros(levels, sum(self.sizes)))

    def forward(self, inputs: Tensor, player: Tensor, level: Tensor) -> Tensor:
        """Take shape (steps, inputs), and return (steps, outputs)."""
        own = (self.common + self.of_player).index_select(0, player) + self.of_level.index_select(0, level)
        shift, readout, bias = torch.split(own, self.sizes, dim=1)
        hidden = torch.addmm(shift, inputs, self.first).relu()
        hidden = torch.addmm(self.second_bias, hidden, self.second).relu()
        return (hidden[:, None] * readout.reshape(len(inputs), -1, WIDTH)).sum(2) + bias
