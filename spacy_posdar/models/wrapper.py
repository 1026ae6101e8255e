"""The Thinc model of both components: one torch network, built from a description once sizes are known.

In training it gives the loss, and in tagging what it found in each excerpt.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from thinc.api import Model, PyTorchShim, get_torch_default_device
from torch import Tensor, nn

from ..nn.adapter import AdaptedTransformer, Windows
from ..nn.batch import Batch, Memory
from ..nn.boundaries import Boundaries
from ..nn.encoder import Embedding
from ..nn.seq2seq import Hyperparameters, Seq2Seq
from ..nn.threads import one_thread
from . import bases, tok2vec
from .excerpt import Excerpt, make_batch
from .lexicon import Lexicon
from .pieces import WordPieces

_SHARED_FROM_WORDS = 1000


class Found(NamedTuple):
    """One excerpt's acts."""

    pieces: np.ndarray  # [acts]: the excerpt's utterance that each lies in
    chars: np.ndarray  # [2, acts]: where it starts and ends in that utterance's text
    scores: np.ndarray  # [acts, labels]
    links: np.ndarray | None  # [acts]: how far back each responds, or 0
    # In a live conversation: the memory after these acts, and what the cue head reads.
    memory: Memory | None = None
    features: Tensor | None = None


def make_model(name: str, init: Callable, layers: Sequence[Model] = (), **options: Any) -> Model:
    # The device is settled here, since Thinc's choice of it holds for the current thread alone.
    attrs = {"options": options, "device": get_torch_default_device(), "cfg": {}}
    return Model(
        name, _forward, init=init, layers=layers, refs={"tok2vec": layers[0]} if layers else {}, attrs=attrs
    )


def network(model: Model) -> Any:
    return model.shims[0]._model


def weights_of(module: nn.Module) -> dict[str, Tensor]:
    """All but a frozen transformer's."""
    frozen = {name for name, weight in module.named_parameters() if not weight.requires_grad}
    return {name: weight for name, weight in module.state_dict().items() if name not in frozen}


def save_weights(module: nn.Module) -> bytes:
    return safetensors.torch.save(weights_of(module))


def load_weights(module: nn.Module, data: bytes, device: torch.device) -> nn.Module:
    frozen = {name: weight for name, weight in module.named_parameters() if not weight.requires_grad}
    module.load_state_dict(frozen | safetensors.torch.load(data))
    return module.to(device)


def build(model: Model, description: dict[str, Any], base_folder: Path | None = None) -> None:
    """Give the model a fresh network, and what turns text into that network's input."""
    settings, outputs, device = dict(description["settings"]), description["outputs"], model.attrs["device"]
    encoder: Lexicon | WordPieces | None = None
    embedding: Any = None
    width = description.get("input_width")
    if base := description.get("transformer"):
        base_folder = base_folder or bases.find_base(base)
        transformer, tokenizer = bases.load_base(base_folder, base, device, settings["bfloat16"])
        encoder, width = WordPieces(tokenizer, base["window"], base["margin"]), transformer.config.hidden_size
        embedding = AdaptedTransformer(transformer, rank=base["rank"], frozen_layers=base["frozen_layers"])
    elif description["lexicon"]:
        encoder, width = Lexicon(**description["lexicon"]), settings["embed_width"]
        embedding = Embedding(encoder.word_rows, encoder.hashed_rows, width)
    module: nn.Module
    if "depth" in settings:
        del settings["embed_width"]
        module = Boundaries(embedding, outputs=outputs, **settings)
    else:
        module = Seq2Seq(Hyperparameters(**settings), outputs, embedding, width or 0)
    model.attrs.update(description=description, encoder=encoder, base_folder=base_folder)
    # It rests in evaluation mode, since switching modes would dominate a short call.
    shim = PyTorchShim(
        module.eval(), device=device, serialize_model=save_weights, deserialize_model=load_weights
    )
    model.shims[:] = [shim]


def _threads_for(batch: Batch) -> AbstractContextManager:
    """A short call runs on one thread. So does a transformer's, which shares out whole windows instead."""
    return one_thread(len(batch.words.rows) < _SHARED_FROM_WORDS or isinstance(batch.words.table, Windows))


def _batch(model: Model, excerpts: Sequence[Excerpt], is_train: bool) -> tuple[Batch, Callable[[], None]]:
    spoken, module = [excerpt for excerpt in excerpts if excerpt.utterances], network(model)
    if module.training != is_train:
        module.train(is_train)
    if model.layers:
        words, backprop = tok2vec.encode(model.layers[0], excerpts, model.attrs["device"], is_train)
    else:
        words, backprop = model.attrs["encoder"].encode(spoken, model.attrs["device"]), lambda: None
    return make_batch(spoken, words, is_train=is_train), backprop


def _forward(model: Model, excerpts: list[Excerpt], is_train: bool) -> tuple[Any, Callable]:
    if not is_train:
        return _tag(model, excerpts), lambda _: []
    batch, backprop_words = _batch(model, excerpts, is_train)
    with _threads_for(batch):
        loss = network(model).loss(batch)

    def backprop(d_loss: float) -> list[Excerpt]:
        with _threads_for(batch):
            (loss * d_loss).backward()
        backprop_words()
        return []

    return loss.item(), backprop


def _tag(model: Model, excerpts: list[Excerpt]) -> list[Found]:
    module, cfg = network(model), model.attrs["cfg"]
    nothing = np.empty(0, np.int64)
    scores = np.empty((0, len(cfg["labels"])), np.float32)
    found = [
        Found(nothing, nothing.reshape(2, 0), scores, None if module.link_head is None else nothing)
    ] * len(excerpts)
    if not (spoken := [number for number, excerpt in enumerate(excerpts) if excerpt.utterances]):
        return found
    batch, _ = _batch(model, excerpts, False)
    with _threads_for(batch), torch.inference_mode():
        output = module(batch)
        scores = module.decoder.decode(output.labels, cfg.get("temperature", 1.0))
        links = None if output.links is None else module.link_head.decode(output.links)
    chars = _characters(excerpts, batch, output.starts, output.pieces)
    live = (output.memory, output.features) if batch.memory else ()
    start = first_piece = 0
    for number, length in zip(spoken, output.lengths.tolist()):
        own = slice(start, start := start + length)
        # A copy, so that one Doc does not keep its whole batch's scores alive.
        results = chars[:, own], scores[own].copy(), None if links is None else links[own]
        found[number] = Found(output.pieces[own] - first_piece, *results, *live)
        first_piece += len(excerpts[number].utterances)
    return found


def find_cuts(model: Model, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
    """Only the `pieces` and `chars` of what tagging would find."""
    batch, _ = _batch(model, [excerpt], False)
    with _threads_for(batch), torch.inference_mode():
        starts = network(model).cut(batch)
    pieces = np.arange(len(batch.uncut)).repeat(batch.words.lengths[batch.words.texts])[starts]
    return pieces, _characters([excerpt], batch, starts, pieces)


def _characters(
    excerpts: list[Excerpt], batch: Batch, starts: np.ndarray | None, pieces: np.ndarray
) -> np.ndarray:
    """[2, acts]. Words cover all that is not white space, so counting such characters finds them in the text."""
    texts = [utterance.text for excerpt in excerpts for utterance in excerpt.utterances]
    sizes = np.fromiter(map(len, texts), np.int64)
    if starts is None or len(pieces) == len(texts):
        return np.array([np.zeros_like(sizes), sizes])
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<U1")
    visible = (~np.char.isspace(characters)).nonzero()[0]
    assert batch.words.characters is not None
    counts = np.add.reduceat(batch.words.characters[batch.turns()[0]], starts.nonzero()[0])
    ends = counts.cumsum()
    return np.array([visible[ends - counts], visible[ends - 1] + 1]) - (sizes.cumsum() - sizes)[pieces]
