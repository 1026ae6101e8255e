"""From text to a transformer's word pieces, in windows. A letter before each turn tells the speakers apart."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
import torch

from ..nn.adapter import Windows
from ..nn.batch import Words
from ..records import Dialogue, join_acts
from .excerpt import Excerpt
from .lexicon import WORD


class WordPieces:
    """Does for a transformer what a `Lexicon` does for embeddings."""

    def __init__(self, tokenizer: Any, window: int, margin: int) -> None:
        self.tokenizer, self.window, self.margin = tokenizer, window, margin
        marks = tokenizer([f" {mark}" for mark in "?" + ascii_uppercase], add_special_tokens=False)[
            "input_ids"
        ]
        self._nobody, *self._letters = (pieces[-1] for pieces in marks)

    def encode(self, excerpts: Sequence[Excerpt], device: torch.device) -> Words:
        windows: list[tuple[np.ndarray, slice]] = []
        places, lengths, characters, done = [], [], [], 0
        for excerpt in excerpts:
            pieces: list[int] = []  # a speaker stands here as a negative number
            speakers: dict[str, int] = {}
            for acts in Dialogue("", excerpt.utterances).by_turn():
                text, starts = join_acts(acts)
                name = acts[0].speaker
                mark = self._nobody if name is None else speakers.setdefault(name, -1 - len(speakers))
                pieces += self.tokenizer.sep_token_id, mark
                spans = []
                for act, start in zip(acts, starts):
                    words = list(WORD.finditer(text, start, start + len(act.text)))
                    spans += [word.span() for word in words] or [(start, start)]
                    characters += [len(word[0].replace(" ", "")) for word in words] or [0]
                    lengths.append(len(words) or 1)
                # A user's "</s>" stays text.
                encoded = self.tokenizer(
                    " " + text,
                    add_special_tokens=False,
                    split_special_tokens=True,
                    return_offsets_mapping=True,
                    verbose=False,
                )
                ends = np.array([end - 1 for _, end in encoded["offset_mapping"]])
                own = ends.searchsorted(np.array(spans) - (0, 1), side="right")
                places.append(done + len(pieces) + np.minimum(own, len(ends) - 1))
                pieces += encoded["input_ids"]
            windows += self._windows(np.array(pieces))
            done += len(pieces)
        workers = torch.get_num_threads() if device.type == "cpu" else 1
        table = Windows(
            [ids for ids, _ in windows], [own for _, own in windows], np.concatenate(places).T.copy(), workers
        )
        rows, texts = np.arange(len(characters)), np.arange(len(lengths))
        return Words(table, rows, np.array(lengths), texts, np.array(characters))

    def _windows(self, pieces: np.ndarray) -> Iterator[tuple[np.ndarray, slice]]:
        """As few windows as will do, of one size. Each piece is taken from the one where it has most context."""
        count = max(-((2 * self.margin - len(pieces)) // (self.window - 2 * self.margin)), 1)
        edges = np.linspace(self.margin, len(pieces) - self.margin, count + 1).round().astype(int).tolist()
        edges[0], edges[-1] = 0, len(pieces)
        for start, end in zip(edges, edges[1:]):  # noqa: RUF007
            low = max(start - self.margin, 0)
            ids = pieces[low : end + self.margin].copy()
            letters: dict[int, int] = {}
            for place in (ids < 0).nonzero()[0]:
                ids[place] = letters.setdefault(ids[place], self._letters[len(letters) % len(self._letters)])
            framed = np.concatenate([[self.tokenizer.cls_token_id], ids, [self.tokenizer.sep_token_id]])
            yield framed, slice(1 + start - low, 1 + end - low)
