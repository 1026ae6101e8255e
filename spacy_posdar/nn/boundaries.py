"""A network that only finds utterances: stacked BiGRUs over one turn's words."""

from collections.abc import Iterable
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from .batch import Batch
from .decoder import Decoder
from .encoder import Embedding, in_parts
from .gru import GRU, drop, every_state, take
from .heads import BoundaryHead
from .packing import Packing, places, stretches

_ACT_LOSS_WEIGHT = 0.1


class Boundaries(nn.Module):
    """A word's first logit says whether an utterance starts there. The others guess its act, to teach the first."""

    def __init__(self, embedding: Embedding, *, width: int, depth: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.embedding, self.dropout = embedding, dropout
        widths = [embedding.weight.shape[1]] + [2 * width] * (depth - 1)
        self.layers = nn.ModuleList(GRU(inputs, width, directions=2, bfloat16=True) for inputs in widths)
        self.output = nn.Linear(2 * width, outputs)

    def forward(self, batch: Batch) -> Tensor:
        """The logits [words, outputs]."""
        rate = self.dropout if self.training else 0
        first, *rest = cast(Iterable[GRU], self.layers)
        table = first.project(drop(self.embedding(batch.words.table), rate))

        def read(rows: np.ndarray, lengths: np.ndarray) -> Tensor:
            items, lengths, own = stretches(lengths)
            packing = Packing(lengths)
            states = first.scan(table, rows[items], packing, None)
            for layer in rest:
                states = layer.scan(
                    layer.project(drop(every_state(states, packing), rate)), None, packing, None
                )
            return self.output(drop(every_state(states, packing, own), rate))

        rows, _, lengths = batch.turns()
        if not (parts := in_parts(lengths)):
            return read(rows, lengths)
        words = [places(lengths, part) for part in parts]
        logits = torch.cat([read(rows[own], lengths[part]) for own, part in zip(words, parts)])
        return take(logits, np.concatenate(words).argsort())

    def loss(self, batch: Batch) -> Tensor:
        assert batch.targets
        logits, (_, starts, turn_lengths) = self(batch), batch.turns()
        acts = batch.targets.labels[starts.cumsum() - 1]
        loss = BoundaryHead.loss(logits[:, 0], starts, turn_lengths) * float(starts.mean())  # for each word
        return loss + _ACT_LOSS_WEIGHT * Decoder.loss(logits[:, 1:], acts)

    def cut(self, batch: Batch) -> np.ndarray:
        """Whether an utterance starts at each word."""
        return batch.turns()[1] | BoundaryHead.decode(self(batch)[:, 0])
