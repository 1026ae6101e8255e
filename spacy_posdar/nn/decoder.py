"""The label head: an autoregressive decoder (eq. 3 to 6)."""

import numpy as np
import torch
from torch import Tensor, nn

from .gru import GRU, advance, drop, every_state, gate_views, take
from .packing import Packing
from .products import Recurrence


class Decoder(nn.Module):
    """`evidence` is the part of W z (eq. 6) that no label changes: [utterances, labels]."""

    def __init__(self, labels: int, embed_width: int, width: int, *, relu: bool, bfloat16: bool) -> None:
        super().__init__()
        self.start_label, self.relu = labels, relu
        self.embedding = nn.Parameter(torch.empty(labels + 1, embed_width).uniform_(-0.3, 0.3))  # eq. 3
        self.gru = GRU(embed_width, width, directions=1, bfloat16=bfloat16)
        self.output = nn.Parameter(torch.empty(width, labels).uniform_(-(width**-0.5), width**-0.5))

    def forward(
        self, evidence: Tensor, start: Tensor, previous: np.ndarray, packing: Packing, dropout: float
    ) -> Tensor:
        """The logits [utterances, labels], given each utterance's previous label."""
        states = self.gru.scan(self.gru.project(self.embedding), previous, packing, start[None])  # eq. 4
        dropped = drop(every_state(states, packing), dropout if self.training else 0)
        logits = torch.addmm(evidence, dropped, self.output)
        return logits.relu() if self.relu else logits  # eq. 6

    def greedy(
        self, evidence: Tensor, start: Tensor, label: Tensor, packing: Packing
    ) -> tuple[Tensor, Tensor]:
        """The logits [utterances, labels] and the states [1, slots, width], feeding back the best label.

        `start` [dialogues, width] and `label` [dialogues] precede each dialogue's first utterance.
        """
        table, output = self.gru.project(self.embedding), self.output
        recurrence = Recurrence(self.gru.state_weight, packing.sizes[0])
        logits = take(evidence, packing.items[0])
        states = logits.new_empty(1, len(logits), self.gru.width)
        state, label = take(start, packing.order)[None], take(label, packing.order)
        sizes, previous_size = packing.sizes, 0
        steps = zip(sizes, logits.split_with_sizes(sizes), states.split_with_sizes(sizes, 1))
        for size, step_logits, out in steps:
            if size != previous_size:
                state, label, previous_size = state.narrow(1, 0, size), label.narrow(0, 0, size), size
                gates = table.new_empty(size, table.shape[1])
                views = gate_views(gates[None])
            torch.index_select(table, 0, label, out=gates)
            state = advance(recurrence, state, views, out)
            step_logits.addmm_(state[0], output)
            label = (step_logits.relu_() if self.relu else step_logits).argmax(1)
        return every_state(logits[None], packing), states

    @staticmethod
    def loss(logits: Tensor, targets: np.ndarray) -> Tensor:
        """The mean cross-entropy. A row of zeros in the targets [utterances, labels] adds nothing."""
        weights = torch.as_tensor(targets / max(targets.sum(), 1), dtype=logits.dtype, device=logits.device)
        return -(logits.log_softmax(1) * weights).sum()

    @staticmethod
    def decode(logits: Tensor, temperature: float) -> np.ndarray:
        """The probabilities [utterances, labels]."""
        return (logits / temperature).softmax(1).cpu().numpy()
