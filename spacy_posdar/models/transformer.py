"""A spacy-transformers model as a `Tok2Vec` layer that trains on a CPU and tags in bounded memory."""

from collections.abc import Callable, Iterable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc, Span
from spacy.util import minibatch, registry
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..doc.turns import Turns
from ..nn.adapter import layer_of
from ..nn.products import has_bfloat16
from .bases import require_transformers

SpanGetter = Callable[[Iterable[Doc]], list[list[Span]]]

_WINDOWS_AT_ONCE = 8


@registry.misc("spacy_posdar.utterance_windows.v1")
def build_utterance_windows_v1(*, window: int = 160, stride: int = 80) -> SpanGetter:
    """Spans of whole utterances, of at most `window` tokens, that start about `stride` tokens apart."""
    if not 0 < stride <= window:
        raise ValueError(f"stride: got {stride}, expected 1 to the window's {window}")
    return partial(_utterance_windows, window=window, stride=stride)


def _utterance_windows(docs: Iterable[Doc], *, window: int, stride: int) -> list[list[Span]]:
    nested = []
    for doc in docs:
        edges = np.unique([0, *Turns(doc).cut().tokens[1, :-1], len(doc)])
        spans, start, end = [], 0, 0
        while end < len(doc):
            last_edge = int(edges[edges.searchsorted(start + window, side="right") - 1])
            # Only an utterance longer than a window is cut.
            reach = last_edge if last_edge > start else start + window
            if reach > end:
                spans.append(doc[start:reach])
                end = reach
            start = min(int(edges[edges.searchsorted(min(start + stride, len(doc)))]), end)
        nested.append(spans)
    return nested


@registry.architectures("spacy_posdar.Transformer.v1")
def build_transformer_v1(
    *, name: str, get_spans: SpanGetter, frozen_layers: int = 0, dropout: float = 0.0, bfloat16: bool = True
) -> Model[list[Doc], list[Floats2d]]:
    """A token's vector is the mean over its word pieces in every window. The embeddings stay frozen."""
    transformer = require_transformers().TransformerModel(name, _as_one_doc, {"use_fast": True}, {})
    # A namespace is not saved with the weights, so a config can override these on loading.
    options = SimpleNamespace(
        get_spans=get_spans, frozen_layers=frozen_layers, dropout=dropout, bfloat16=bfloat16
    )
    return Model(
        "windowed_transformer", _forward, init=_init, layers=[transformer], attrs={"options": options}
    )


def _as_one_doc(spans: list[Span]) -> list[list[Span]]:
    return [spans]


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize()


def _prepare_training(module: torch.nn.Module, frozen_layers: int, dropout: float) -> None:
    for name, parameter in module.named_parameters():
        parameter.requires_grad_("embeddings" not in name and layer_of(name) not in range(frozen_layers))
    for part in module.modules():
        if isinstance(part, torch.nn.Dropout):
            part.p = dropout


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    transformer: Any = model.layers[0]
    options, module = model.attrs["options"], transformer.transformer
    if module.device.type == "cpu":
        module.set_attn_implementation("eager")  # on windows this short, the fused kernel is slower
    if is_train:
        _prepare_training(module, options.frozen_layers, options.dropout)
    sizes = np.array([len(doc) for doc in docs])
    windows = [
        [(span, first + span.start) for span in spans]
        for spans, first in zip(options.get_spans(docs), sizes.cumsum() - sizes)
    ]
    # In tagging a dialogue's windows go through alone, so its neighbours cannot change its rounding.
    groups = [[window for own in windows for window in own]] if is_train else windows
    totals = torch.zeros(int(sizes.sum()), module.config.hidden_size, device=module.device)
    counts = torch.zeros(len(totals), 1, device=module.device)
    in_bfloat16 = options.bfloat16 and has_bfloat16(module.device)
    with torch.autocast(module.device.type, torch.bfloat16, enabled=in_bfloat16):
        for group in groups:
            for batch in minibatch(group, len(group) if is_train else _WINDOWS_AT_ONCE):
                states, tokens, pieces = _read(transformer, batch, is_train)
                totals.index_add_(0, tokens, states.flatten(0, 1).index_select(0, pieces).float())
                counts.index_add_(0, tokens, counts.new_ones(len(tokens), 1))
    ops: Any = model.ops
    vectors = totals / counts.clamp(min=1)

    def backprop(d_arrays: list[Floats2d]) -> list[Doc]:
        vectors.backward(xp2torch(ops.flatten(d_arrays), device=module.device))
        return []

    return ops.unflatten(torch2xp(vectors.detach(), ops=ops), ops.asarray1i(sizes)), backprop


def _read(transformer: Any, windows: list[tuple[Span, int]], is_train: bool) -> tuple[torch.Tensor, ...]:
    """The states [windows, pieces, width], and which token each word piece belongs to."""
    module = transformer.transformer.train(is_train)
    encoded = transformer.tokenizer(
        [span.text for span, _ in windows],
        padding=True,
        truncation=True,
        max_length=min(transformer.tokenizer.model_max_length, module.config.max_position_embeddings),
        return_offsets_mapping=True,
        return_tensors="np",
    )
    piece_ends = encoded.pop("offset_mapping")[:, :, 1]
    tokens = np.stack(
        [
            first + np.searchsorted([token.idx - span.start_char for token in span], ends) - 1
            for (span, first), ends in zip(windows, piece_ends)
        ]
    ).ravel()
    pieces = np.flatnonzero(piece_ends)  # special and padding pieces end at 0
    on_device = partial(torch.as_tensor, device=module.device)
    with torch.set_grad_enabled(is_train):
        states = module(**{key: on_device(value) for key, value in encoded.items()}).last_hidden_state
    return states, on_device(tokens[pieces]), on_device(pieces)
