"""Word vectors that start from a transformer's input embeddings."""

from collections.abc import Callable
from typing import Any

import torch
from spacy.language import Language
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..models import wrapper
from ..models.bases import require_transformers
from ..nn.encoder import Embedding
from ..pipeline.base import NetworkPipe

# Under Adam, a weight that counts for less also learns more slowly.
_OWN_SHARE, _PROJECTION_SHARE = 0.2, 0.3


@registry.callbacks("spacy_posdar.word_vectors.v1")
def build_word_vectors_v1(*, transformer: str | None, tied: bool = False) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: start each word from a transformer's input embeddings, if one is named."""

    def after_init(nlp: Language) -> Language:
        if transformer:
            for _, pipe in nlp.pipeline:
                if isinstance(pipe, NetworkPipe):
                    _set_word_vectors(pipe.model, transformer, tied)
        return nlp

    return after_init


class TiedEmbedding(Embedding):
    """Adds a learned projection of fixed vectors, so that rare words move with their like. It saves as a plain one."""

    vectors: Tensor

    def __init__(self, own: Tensor, vectors: Tensor, projection: Tensor) -> None:
        super().__init__(0, *own.shape)
        self.weight = nn.Parameter(own / _OWN_SHARE)
        self.projection = nn.Parameter(projection / _PROJECTION_SHARE)
        self.register_buffer("vectors", vectors)

    def _tied(self, own: Tensor, vectors: Tensor) -> Tensor:
        return torch.addmm(own, vectors, self.projection, beta=_OWN_SHARE, alpha=_PROJECTION_SHARE)

    def forward(self, features: Tensor) -> Tensor:
        return self._tied(super().forward(features), self.vectors[features[:, 0]])

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        destination[prefix + "weight"] = self._tied(self.weight, self.vectors).detach()


@torch.no_grad()
def _set_word_vectors(model: Model, transformer: str, tied: bool) -> None:
    require_transformers()
    from transformers import AutoModel, AutoTokenizer

    words = [f" {word}" for word in model.attrs["encoder"].words]
    pieces = AutoTokenizer.from_pretrained(transformer)(words, add_special_tokens=False)["input_ids"]
    network = wrapper.network(model)
    own = network.embedding.weight
    table = AutoModel.from_pretrained(transformer).get_input_embeddings().weight
    vectors = torch.stack([table[word or [0]].mean(0) for word in pieces])
    vectors -= vectors.mean(0)
    projection = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -own.shape[1] :].contiguous()
    vectors *= 0.3 / (vectors @ projection).std()
    # Rows: the unknown word, the words, the hashed features.
    # Only now on the device: not every one has `eigh`.
    vectors, projection = vectors.to(own.device), projection.to(own.device)
    own[1 : len(words) + 1] = 0 if tied else vectors @ projection
    if tied:
        padded = nn.functional.pad(vectors, (0, 0, 1, len(own) - len(words) - 1))
        network.embedding = TiedEmbedding(own, padded, projection)
