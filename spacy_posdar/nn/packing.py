"""Sequences of different lengths, laid out step by step with no padding."""

from itertools import pairwise

import numpy as np

STRETCH, MARGIN = 192, 24


class Packing:
    """Step t holds item t of every sequence that has one, longest sequence first.

    An item is a place in the sequences laid end to end; a slot is a place in the packed order.
    """

    def __init__(self, lengths: np.ndarray) -> None:
        self.order = np.argsort(-lengths, kind="stable")
        sizes = len(lengths) - np.bincount(lengths).cumsum()[:-1]
        self.sizes: list[int] = sizes.tolist()
        self._offsets = sizes.cumsum() - sizes
        self._step = np.arange(len(sizes)).repeat(sizes)
        self._rank = np.arange(len(self._step)) - self._offsets[self._step]
        self._lengths = lengths
        ends = lengths.cumsum()
        sequence = self.order[self._rank]
        # [2, slots]: the item in each slot, reading forward and reading backward
        self.items = np.array([(ends - lengths)[sequence] + self._step, ends[sequence] - 1 - self._step])

    def slots(self, directions: int) -> np.ndarray:
        """[items, directions]: where each item lies in the directions' slots laid end to end."""
        count = self.items.shape[1]
        slots = np.empty((count, directions), np.int64)
        for direction in range(directions):
            slots[self.items[direction], direction] = np.arange(direction * count, (direction + 1) * count)
        return slots

    def blocks(self, slots: int) -> list[list[int]]:
        """The steps' sizes, in runs of about this many slots."""
        if len(self._step) <= slots:
            return [self.sizes]
        edges = np.flatnonzero(np.diff(self._offsets // slots)) + 1
        return [self.sizes[start:end] for start, end in pairwise([0, *edges.tolist(), len(self.sizes)])]

    def last_slots(self) -> np.ndarray:
        """[sequences]: the slot of each sequence's last step."""
        return self._offsets[self._lengths - 1] + self.order.argsort()

    def previous_slots(self) -> np.ndarray:
        """The slot one step earlier, for every slot after the first step."""
        first = self.sizes[0]
        return self._offsets[self._step[first:] - 1] + self._rank[first:]


def ranges(ends: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges of these lengths that stop before these ends, laid end to end."""
    return (ends - lengths.cumsum()).repeat(lengths) + np.arange(lengths.sum())


def places(lengths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The items of the chosen sequences."""
    return ranges(lengths.cumsum()[chosen], lengths[chosen])


def stretches(lengths: np.ndarray) -> tuple[np.ndarray | slice, np.ndarray, np.ndarray | slice]:
    """Long sequences as overlapping stretches, which can be read side by side rather than item after item.

    Gives the stretches' items, their lengths, and each item's place among the former, outside the margins.
    """
    if lengths.max() <= STRETCH + 1:
        return slice(None), lengths, slice(None)
    counts = np.maximum((lengths - 2) // STRETCH + 1, 1)
    number, length = ranges(counts, counts), lengths.repeat(counts)
    low = np.maximum(1 + number * STRETCH - MARGIN, 0)
    end = np.minimum(1 + (number + 1) * STRETCH, length)
    high = np.minimum(end + MARGIN, length)
    items = ranges((lengths.cumsum() - lengths).repeat(counts) + high, high - low)
    own = end - np.where(number, 1 + number * STRETCH, 0)
    return items, high - low, ranges((high - low).cumsum() - (high - end), own)


def by_length(lengths: np.ndarray, size: int) -> list[np.ndarray]:
    """The sequences, in groups of similar length and about `size` items."""
    order = np.argsort(-lengths, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // size)) + 1)
