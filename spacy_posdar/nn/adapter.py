"""Word vectors from a frozen transformer with a low-rank adapter."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .gru import take
from .threads import side_by_side


class Windows(NamedTuple):
    """A batch's word pieces, in overlapping windows that never span two dialogues."""

    pieces: list[np.ndarray]  # each window's ids
    own: list[slice]  # the part of each that is no margin
    words: np.ndarray  # [2, words]: each word's first and last piece, among those parts laid end to end
    workers: int  # how many to read at a time


class LowRank(nn.Module):
    """A frozen linear layer plus a product of two thin matrices. Tagging adds the product to the layer once."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(frozen.in_features, rank) * (3 * frozen.in_features) ** -0.5)
        self.up = nn.Parameter(torch.zeros(rank, frozen.out_features))
        self._merged: Tensor | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        weight = self.frozen.weight
        if torch.is_grad_enabled():
            self._merged, rows = None, inputs.flatten(0, -2)
            outputs = self.frozen(rows).addmm_(rows @ self.down.to(weight.dtype), self.up.to(weight.dtype))
            return outputs.unflatten(0, inputs.shape[:-1])
        if self._merged is None:
            self._merged = torch.addmm(weight.float(), self.up.T, self.down.T).to(weight.dtype)
        return nn.functional.linear(inputs, self._merged, self.frozen.bias)


def layer_of(parameter_name: str) -> int | None:
    return next((int(part) for part in parameter_name.split(".") if part.isdigit()), None)


class AdaptedTransformer(nn.Module):
    """Its state holds the adapter alone. Each window goes through alone, so no batch changes its rounding."""

    def __init__(self, transformer: Any, *, rank: int, frozen_layers: int) -> None:
        super().__init__()
        self.transformer = transformer.requires_grad_(False).eval()
        for name, module in list(transformer.named_modules()):
            layer = layer_of(name)
            if isinstance(module, nn.Linear) and layer is not None and layer >= frozen_layers:
                transformer.set_submodule(name, LowRank(module, rank))

    def train(self, mode: bool = True) -> "AdaptedTransformer":
        self.training = mode  # the transformer's dropout stays off: on a CPU it costs more than it gives
        return self

    def forward(self, windows: Windows) -> Tensor:
        """[words, width]"""
        learning = torch.is_grad_enabled()

        def read(number: int) -> Tensor:
            pieces = torch.as_tensor(windows.pieces[number][None], device=self.transformer.device)
            with torch.set_grad_enabled(learning):
                return self.transformer(pieces).last_hidden_state[0, windows.own[number]]

        parts = side_by_side(read, range(len(windows.pieces)), windows.workers)
        states = torch.cat([part.detach() for part in parts])
        if learning:
            # Autograd would go back through the windows one after another.
            def go_back(gradient: Tensor) -> None:
                tasks = sorted(
                    zip(parts, gradient.split([len(part) for part in parts])), key=lambda task: -len(task[0])
                )
                weights = [weight for weight in self.parameters() if weight.requires_grad]
                found = side_by_side(
                    lambda task: torch.autograd.grad(task[0], weights, task[1]), tasks, windows.workers
                )
                for weight, own in zip(weights, zip(*found)):
                    weight.grad = sum(own, torch.zeros_like(weight) if weight.grad is None else weight.grad)

            states.requires_grad_().register_hook(go_back)
        return take(states, windows.words[0]).float() + take(states, windows.words[1]).float()
