"""Words to utterance vectors (eq. 1)."""

import numpy as np
import torch
from torch import Tensor, nn

from .batch import Batch, Words
from .gru import GRU, every_state, final_state, take
from .heads import BoundaryHead
from .packing import Packing, by_length, places, stretches

# Tagging reads about this many words at a time, which bounds its memory.
WORDS_AT_ONCE = 16384


class Embedding(nn.Module):
    """A word's vector is the sum of its features' rows."""

    def __init__(self, word_rows: int, hashed_rows: int, width: int) -> None:
        super().__init__()
        # Hashed rows start at zero, so that a feature which training never met adds nothing.
        self.weight = nn.Parameter(torch.zeros(word_rows + hashed_rows, width))
        nn.init.uniform_(self.weight[:word_rows], -0.3, 0.3)

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.embedding_bag(features, self.weight, mode="sum")


def in_parts(lengths: np.ndarray) -> list[np.ndarray] | None:
    """Groups of sequences to read one after another, or None to read all at once."""
    at_once = torch.is_grad_enabled() or lengths.sum() <= WORDS_AT_ONCE
    return None if at_once else by_length(lengths, WORDS_AT_ONCE)


def encode_utterances(gru: GRU, table: Tensor, words: Words) -> Tensor:
    """[utterances, 2 * width]: the final states of a word layer that reads each utterance alone."""

    def encode(rows: np.ndarray, lengths: np.ndarray) -> Tensor:
        packing = Packing(lengths)
        return final_state(gru.scan(table, rows, packing, None), packing)

    if not (parts := in_parts(words.lengths)):
        return take(encode(words.rows, words.lengths), words.texts)
    encoded = torch.cat([encode(words.rows_of(part), words.lengths[part]) for part in parts])
    return take(encoded, np.concatenate(parts).argsort()[words.texts])


def encode_turns(
    gru: GRU, head: BoundaryHead, table: Tensor, batch: Batch
) -> tuple[Tensor, np.ndarray, Tensor]:
    """Read whole turns once, to find their utterances and to encode them.

    Gives the vectors [utterances, 2 * width], whether each word starts one, and the head's logits in training.
    """
    rows, starts, lengths = batch.turns()
    uncut = batch.uncut.repeat(batch.words.lengths[batch.words.texts])

    def encode(words: np.ndarray | slice, lengths: np.ndarray) -> tuple[Tensor, Tensor]:
        items, stretch_lengths, own = stretches(lengths)
        packing = Packing(stretch_lengths)
        states = every_state(gru.scan(table, rows[words][items], packing, None), packing, own)
        logits = head(states)
        if not torch.is_grad_enabled():
            starts[words] |= uncut[words] & head.decode(logits)
        return _pool(states, starts[words].nonzero()[0]), logits

    if not (parts := in_parts(lengths)):
        vectors, logits = encode(slice(None), lengths)
        return vectors, starts, logits
    words = [places(lengths, part) for part in parts]
    vectors = torch.cat([encode(own, lengths[part])[0] for own, part in zip(words, parts)])
    order = np.concatenate(words)
    return take(vectors, order[starts[order]].argsort()), starts, vectors.new_empty(0)


def _pool(states: Tensor, firsts: np.ndarray) -> Tensor:
    """Each direction's state once it has read the utterance, plus the mean, which keeps to the utterance."""
    count, device = len(states), states.device
    ends = np.empty((len(firsts), 2), np.int64)  # rows of `states`, viewed as [2 * words, width]
    ends[:-1, 0], ends[-1, 0], ends[:, 1] = 2 * firsts[1:] - 2, 2 * count - 2, 2 * firsts + 1
    offsets = torch.as_tensor(firsts, device=device)
    mean = nn.functional.embedding_bag(torch.arange(count, device=device), states, offsets)
    return take(states.view(2 * count, -1), ends.ravel()).view_as(mean) + mean
