"""Word vectors from any spaCy `Tok2Vec` layer: a transformer, a CNN, or a listener to a shared one."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, torch2xp, xp2torch

from ..doc.turns import start_sentences
from ..nn.batch import Words
from ..nn.packing import ranges
from .excerpt import Excerpt

_TOKEN = re.compile(r"([^\s.,?!]+|\S)(\s*)")
# Each utterance opens with a mark that is one word piece. The first two take turns as the speakers do.
_TURN_MARKS = (">>", "<<")
_UNKNOWN_SPEAKER_MARK = "|"


def listens(tok2vec: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in tok2vec.walk())


def _spoken_doc(excerpt: Excerpt, vocab: Vocab) -> tuple[Doc, np.ndarray]:
    """The excerpt as a Doc that no name or line end can change, and its utterances' tokens [2, utterances]."""
    tokens: list[tuple[str, str]] = []
    marks, turn, previous = [], 1, None
    for utterance in excerpt.utterances:
        text, speaker = utterance.text, utterance.speaker
        turn += speaker != previous
        previous = speaker
        marks.append(len(tokens))
        tokens.append((_UNKNOWN_SPEAKER_MARK if speaker is None else _TURN_MARKS[turn % 2], " "))
        tokens += _TOKEN.findall(text + " ")
    doc = Doc(vocab, words=[word for word, _ in tokens], spaces=[bool(space) for _, space in tokens])
    start_sentences(doc, marks)
    return doc, np.array([marks, [*marks[1:], len(doc)]], np.int64)


def _sources(tok2vec: Model, excerpts: Sequence[Excerpt]) -> list[tuple[Doc, np.ndarray]]:
    sources = [excerpt.source for excerpt in excerpts if excerpt.source]
    if not listens(tok2vec):
        vocab = sources[0][0].vocab if sources else Vocab(LEX_ATTRS)
        return [_spoken_doc(excerpt, vocab) for excerpt in excerpts if excerpt.utterances]
    if len(sources) < len(excerpts):
        raise ValueError("A listener reads whole Docs, so it cannot be trained with an augmenter")
    return sources


def initialize(tok2vec: Model, excerpts: Sequence[Excerpt]) -> int:
    """Initialize the layer, and give its width."""
    docs = [doc for doc, _ in _sources(tok2vec, excerpts[:1])]
    tok2vec.initialize(X=docs)
    return tok2vec.predict(docs)[0].shape[1]


def _check_upstream(tok2vec: Model, docs: list[Doc]) -> None:
    # Left alone, a listener that finds nothing on the Doc gives zeros, and the labels would be noise.
    for node in tok2vec.walk():
        if not hasattr(node, "upstream_name"):
            continue
        kind = "transformer" if node.name == "transformer-listener" else "tok2vec"
        for doc in filter(len, docs):
            if doc._.trf_data is None if kind == "transformer" else not doc.tensor.size:
                raise ValueError(
                    f"The dialogue act tagger listens to a {kind} component, but this Doc has no {kind} "
                    "output. Put that component before the tagger, and do not disable it."
                )


def encode(
    tok2vec: Model, excerpts: Sequence[Excerpt], device: torch.device, is_train: bool
) -> tuple[Words, Callable[[], None]]:
    """The words' vectors, and the callback that passes their gradient on once torch has computed it."""
    docs, bounds = map(list, zip(*_sources(tok2vec, excerpts)))
    if not is_train:
        _check_upstream(tok2vec, docs)
    arrays, backprop_arrays = tok2vec(docs, is_train)
    ops: Any = tok2vec.ops
    table = xp2torch(ops.xp.concatenate([array for array in arrays if len(array)]), is_train, device)
    sizes = np.array([len(doc) for doc in docs])
    starts, ends = np.concatenate([own + first for own, first in zip(bounds, sizes.cumsum() - sizes)], 1)
    lengths = ends - starts

    def backprop() -> None:
        assert table.grad is not None
        backprop_arrays(ops.unflatten(torch2xp(table.grad, ops=ops), ops.asarray1i(sizes)))

    return Words(table, ranges(ends, lengths), lengths, np.arange(len(lengths))), backprop
