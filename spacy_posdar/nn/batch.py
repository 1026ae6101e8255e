"""What a network reads. A piece is a text that is known to start an utterance, and may hold several."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from .packing import places

# Who follows whom: opens a turn, continues one, is back after one other turn, closes a turn, goes on.
SPEAKER_FEATURES = 5
# Only these first features are known when an utterance has just been said.
PAST_SPEAKER_FEATURES = 3
UNKNOWN = -1  # a target that adds no loss


@dataclass(slots=True)
class Words:
    """A batch's words. A word or a text that occurs several times stands here once."""

    table: Any  # what the embedding turns into vectors [distinct words, width], or those vectors
    rows: np.ndarray  # [words]: the table's row for each word of each distinct text
    lengths: np.ndarray  # [distinct texts], each at least 1
    texts: np.ndarray  # [pieces]: each one's distinct text
    characters: np.ndarray | None = None  # [distinct words]: how many each has, without spaces

    def rows_of(self, texts: np.ndarray) -> np.ndarray:
        return self.rows[places(self.lengths, texts)]


class Targets(NamedTuple):
    """In training, every piece is one utterance."""

    labels: np.ndarray  # [utterances, labels], with a row of zeros where nothing is known
    links: np.ndarray  # [utterances]: how far back each responds, 0 for not at all, or UNKNOWN
    cues: np.ndarray  # [utterances, cues]: each cue's value, or UNKNOWN


class Memory(NamedTuple):
    """All that a forward-only network keeps of one dialogue so far."""

    encoder: Tensor  # [1, utterance width]
    decoder: Tensor  # [1, decoder width]
    label: Tensor  # [1]
    keys: Tensor | None = None  # [last utterances, link width]


@dataclass(slots=True)
class Batch:
    words: Words
    lengths: np.ndarray  # [dialogues]: pieces in each, at least 1
    before: np.ndarray  # [dialogues]: utterances before these
    totals: np.ndarray  # [dialogues]: utterances in the whole dialogue, or 0 if these are all
    speaker_features: np.ndarray  # [pieces, SPEAKER_FEATURES]
    speakers: np.ndarray  # [utterances in the memory + pieces]: a number for each speaker
    opens_turn: np.ndarray  # [pieces]
    uncut: np.ndarray  # [pieces]: whether the boundary head may cut it
    targets: Targets | None = None
    memory: Memory | None = None

    def turns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every word's row, whether it opens a piece, and the turns' lengths in words."""
        lengths = self.words.lengths[self.words.texts]
        rows = (
            self.words.rows
            if len(lengths) == len(self.words.lengths)
            else self.words.rows_of(self.words.texts)
        )
        opens_piece = np.zeros(len(rows), bool)
        opens_piece[lengths.cumsum() - lengths] = True
        return rows, opens_piece, np.add.reduceat(lengths, self.opens_turn.nonzero()[0])
