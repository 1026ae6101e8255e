"""The GRU of every layer: it reads its inputs from a table, so a repeated input is projected once.

Both directions advance in one product, and only that product and four element-wise operations stay
inside the time loop. A row of gates is [candidate from the input; reset; update; candidate from the state].
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .packing import Packing
from .products import Recurrence, has_bfloat16, linear

# On the CPU, from this many values, torch's tanh is slower than four passes through its sigmoid.
SIGMOID_FROM = 8192
# Tagging fetches the gates of about this many slots at a time, so that they stay in the cache.
SLOTS_AT_ONCE = 1024


def gate_views(gates: Tensor) -> tuple[Tensor, ...]:
    """The parts of [directions, sequences, 4 * width] that `advance` takes."""
    width = gates.shape[2] // 4
    return gates.narrow(2, width, 3 * width), gates.narrow(2, width, 2 * width), *gates.chunk(4, 2)


def _tanh_(values: Tensor) -> Tensor:
    if values.numel() < SIGMOID_FROM or values.is_cuda:
        return values.tanh_()
    return values.mul_(2).sigmoid_().mul_(2).sub_(1)


def advance(recurrence: Recurrence | None, state: Tensor, views: tuple[Tensor, ...], out: Tensor) -> Tensor:
    """One GRU step. The gates are overwritten with their activations. A state of zeros needs no recurrence."""
    from_state, both_gates, candidate, reset, update, state_candidate = views
    if recurrence:
        recurrence.add(from_state, state)
    both_gates.sigmoid_()
    return torch.lerp(_tanh_(candidate.addcmul_(reset, state_candidate)), state, update, out=out)


def _scan(gates: Tensor, recurrence: Recurrence, start: Tensor | None, sizes: list[int]) -> Tensor:
    directions, slots, width = gates.shape[0], gates.shape[1], gates.shape[2] // 4
    states = gates.new_empty(directions, slots, width)
    state = gates.new_zeros(directions, sizes[0], width) if start is None else start
    next_recurrence = None if start is None else recurrence
    steps = zip(*[view.split_with_sizes(sizes, 1) for view in gate_views(gates)])
    previous_size = state.shape[1]
    for size, views, out in zip(sizes, steps, states.split_with_sizes(sizes, 1)):
        if size < previous_size:
            state, previous_size = state.narrow(1, 0, size), size
        state, next_recurrence = advance(next_recurrence, state, views, out), recurrence
    return states


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, table: Tensor, rows: Tensor, weight: Tensor, start: Tensor, packing: Packing, bfloat16: bool
    ) -> Tensor:
        gates = table.index_select(0, rows).view(len(weight), -1, table.shape[1])
        states = _scan(gates, Recurrence(weight, packing.sizes[0], bfloat16), start, packing.sizes)
        ctx.save_for_backward(rows, weight, start, states)
        ctx.gates, ctx.packing, ctx.bfloat16, ctx.table_shape = gates, packing, bfloat16, table.shape
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        rows, weight, start, states = ctx.saved_tensors
        gates, sizes = ctx.gates, ctx.packing.sizes
        del ctx.gates
        earlier = torch.as_tensor(ctx.packing.previous_slots(), device=states.device)
        previous = torch.cat([start, states.index_select(1, earlier)], 1)

        # Each gate's gradient is the state's gradient times a factor that is known before the loop.
        d_from_state, _, candidate, reset, update, state_candidate = gate_views(gates)
        carry = update.clone()
        torch.ops.aten.sigmoid_backward(previous - candidate, carry, grad_input=update)
        torch.ops.aten.tanh_backward(1 - carry, candidate, grad_input=candidate)
        through_reset = state_candidate * candidate
        torch.mul(candidate, reset, out=state_candidate)
        torch.ops.aten.sigmoid_backward(through_reset, reset, grad_input=reset)

        recurrence = Recurrence(weight.mT, sizes[0], ctx.bfloat16)
        d_start = torch.zeros_like(start)
        d_steps = d_states.clone(memory_format=torch.contiguous_format).split_with_sizes(sizes, 1)
        parts = [
            part.split_with_sizes(sizes, 1) for part in (gates.unflatten(2, (4, -1)), d_from_state, carry)
        ]
        steps = zip(sizes, d_steps, (d_start, *d_steps), *parts)
        for size, d_state, d_previous, d_gates, d_product, kept in reversed(list(steps)):
            d_gates.mul_(d_state.unsqueeze(2))
            recurrence.add(d_previous.narrow(1, 0, size).addcmul_(d_state, kept), d_product)

        dtype = torch.bfloat16 if ctx.bfloat16 else weight.dtype
        d_weight = torch.bmm(previous.to(dtype).mT, d_from_state.to(dtype)).to(weight.dtype)
        d_table = gates.new_zeros(ctx.table_shape).index_add_(0, rows, gates.flatten(0, 1))
        return d_table, None, d_weight, d_start, None, None


class GRU(nn.Module):
    def __init__(self, input_width: int, width: int, *, directions: int, bfloat16: bool) -> None:
        super().__init__()
        self.width, self.directions, self.allows_bfloat16 = width, directions, bfloat16
        self.input_weight = nn.Parameter(torch.empty(directions * 3 * width, input_width))  # n, r, z
        self.input_bias = nn.Parameter(torch.empty(directions * 3 * width))
        self.state_weight = nn.Parameter(torch.empty(directions, width, 3 * width))  # r, z, n
        self.state_bias = nn.Parameter(torch.empty(directions, width))  # n; the others fold into input_bias
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -(width**-0.5), width**-0.5)

    def _in_bfloat16(self) -> bool:
        # Tagging stays in float32: rounding this coarse would let a dialogue's batch change its labels.
        return self.training and self.allows_bfloat16 and has_bfloat16(self.state_bias.device)

    def project(self, inputs: Tensor) -> Tensor:
        """[inputs, input width] to the table [inputs * directions, 4 * width] that `scan` reads."""
        count = inputs.shape[0]
        projected = linear(inputs, self.input_weight, self.input_bias, bfloat16=self._in_bfloat16())
        parts = [projected.view(count, self.directions, -1), self.state_bias.expand(count, -1, -1)]
        return torch.cat(parts, 2).view(-1, 4 * self.width)

    def scan(
        self, table: Tensor, inputs: np.ndarray | None, packing: Packing, start: Tensor | None
    ) -> Tensor:
        """The states [directions, slots, width].

        `inputs` names each item's input, unless they are in order; `start` is [directions, sequences, width].
        """
        items = packing.items[: self.directions]
        numbers = (items if inputs is None else inputs[items]) * self.directions
        numbers[1:] += 1
        if start is not None:
            start = take(start, packing.order, dim=1)
        if torch.is_grad_enabled():
            start = (
                table.new_zeros(self.directions, len(packing.order), self.width) if start is None else start
            )
            rows = torch.as_tensor(numbers.ravel(), device=table.device)
            return _Scan.apply(table, rows, self.state_weight, start, packing, self._in_bfloat16())
        recurrence, blocks, done = Recurrence(self.state_weight, packing.sizes[0]), [], 0
        for sizes in packing.blocks(SLOTS_AT_ONCE):
            own_rows = numbers[:, done : (done := done + sum(sizes))].ravel()
            gates = take(table, own_rows).view(self.directions, -1, 4 * self.width)
            blocks.append(_scan(gates, recurrence, start, sizes))
            if done == numbers.shape[1]:
                break
            start = blocks[-1][:, -sizes[-1] :]
        return blocks[0] if len(blocks) == 1 else torch.cat(blocks, 1)


def take(tensor: Tensor, indices: np.ndarray, dim: int = 0) -> Tensor:
    return tensor.index_select(dim, torch.as_tensor(indices, device=tensor.device))


def every_state(states: Tensor, packing: Packing, items: np.ndarray | slice = slice(None)) -> Tensor:
    """[items, directions * width]"""
    slots = packing.slots(states.shape[0])[items]
    return take(states.flatten(0, 1), slots.ravel()).view(len(slots), -1)


def final_state(states: Tensor, packing: Packing) -> Tensor:
    """[sequences, directions * width]: each direction's state once it has read the whole sequence."""
    return take(states.transpose(0, 1), packing.last_slots()).flatten(1)


def drop(tensor: Tensor, rate: float) -> Tensor:
    """Dropout. torch's own draws from a Bernoulli sampler that is several times slower on the CPU."""
    return tensor * torch.rand_like(tensor).ge_(rate).div_(1 - rate) if rate else tensor
