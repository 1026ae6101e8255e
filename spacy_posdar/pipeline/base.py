"""The base of both components: batching, updating, saving, and falling back on a ready model's weights."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, ClassVar, Self

import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Model, Optimizer, set_dropout_rate

from .. import catalogue
from ..batches import bounded_batches
from ..doc.groups import ACTS_KEY
from ..models import storage, wrapper
from ..models.excerpt import Excerpt
from ..models.tok2vec import listens
from ..records import Utterance
from .gold import Augmenter, digest_of, gold_excerpt, labels_in
from .punctuation import follow_punctuation

# A Doc is a whole dialogue, so `pipe` counts tokens, not Docs.
_TOKENS_AT_ONCE = 100_000
_loading = RLock()


@cache
def _keep_forks_single_threaded() -> None:
    # A forked child hangs in OpenMP once its parent has used several threads.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class NetworkPipe(TrainablePipe):
    """`initialize` starts from scratch, loading restores, and a pipe that is still empty uses `pretrained`."""

    part: ClassVar[str]  # its name among a ready model's parts
    default_model: ClassVar[Callable[[], Model]]
    spans_key = ACTS_KEY

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        pretrained: str,
        augmenter: Augmenter | None,
        scorer: Callable | None,
    ) -> None:
        # A saved pipeline brings its weights, so it opens where its `pretrained` is unknown.
        if name not in nlp._meta.get("components", ()):
            catalogue.model_info(pretrained)
        self.nlp, self.vocab, self.model, self.name, self.scorer = nlp, nlp.vocab, model, name, scorer
        self.pretrained, self.augmenter = pretrained, augmenter
        self.rate_scale = 1.0
        _keep_forks_single_threaded()

    @property
    def cfg(self) -> dict[str, Any]:  # type: ignore[override]
        """The labels, and what calibration sets."""
        return self.model.attrs["cfg"]

    @property
    def has_own_architecture(self) -> bool:
        return (
            bool(self.model.layers)
            or self.model.attrs["options"] != type(self).default_model().attrs["options"]
        )

    def require_weights(self) -> None:
        """Load the ready model's weights, unless the pipe has some."""
        with _loading:
            if self.model.shims:
                return
            if self.has_own_architecture:
                raise ValueError(
                    f"{self.name}: its config has a `model` block of its own, which is not trained yet. Train it, "
                    f"or remove the block to use the ready model {self.pretrained!r}."
                )
            info = catalogue.model_info(self.pretrained)
            self._from_files(
                storage.list_files(info.part(self.part)) | {storage.LICENCE: info.notice.encode()}
            )

    def find_cuts(self, texts: Sequence[str]) -> list[list[int]]:
        """For each turn, none of them blank, the offsets at which its later utterances start."""
        cuts: list[list[int]] = [[] for _ in texts]
        if texts:
            self.require_weights()
            turns = Excerpt(
                [Utterance(None, text, turn=number) for number, text in enumerate(texts)], uncut=True
            )
            pieces, chars = wrapper.find_cuts(self.model, turns)
            for number, start in zip(pieces.tolist(), chars[0].tolist()):
                cuts[number] += [start] if start else []
        return list(map(follow_punctuation, texts, cuts)) if self.cfg.get("follows_punctuation") else cuts

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate a stream of Docs, in batches of a bounded number of tokens."""
        for docs in bounded_batches(stream, len, _TOKENS_AT_ONCE, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Start a new model with the examples' labels and words. Without examples, keep the weights."""
        examples = list(get_examples())
        validate_examples(examples, f"{type(self).__name__}.initialize")
        # `nlp.initialize()` without examples, as in `spacy assemble`, passes this one.
        if not labels and [example.reference[:4].text for example in examples] == ["x y z"]:
            return self.require_weights()
        labels = list(labels or labels_in((example.reference for example in examples), self.spans_key))
        excerpts = self._excerpts(examples, labels)
        self.model.initialize(X=excerpts, Y=self.model.ops.alloc2f(1, self._outputs(labels, len(examples))))
        fresh = {"cfg": {"labels": labels}, "version": storage.FORMAT_VERSION, "licence": ""}
        self.model.attrs.update(fresh, corpus=digest_of(excerpts))

    def _outputs(self, labels: list[str], examples: int) -> int:
        raise NotImplementedError

    def _excerpts(self, examples: list[Example], labels: list[str]) -> list[Excerpt]:
        return [
            gold_excerpt(example, labels, self.spans_key, with_source=listens(self.model))
            for example in examples
        ]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. The loss is the network's own."""
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        self.require_weights()
        excerpts = self._excerpts(examples, self.cfg["labels"])
        if self.augmenter:
            excerpts = [changed for excerpt in excerpts for changed in self.augmenter(excerpt)]
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if any(excerpt.utterances for excerpt in excerpts):
            set_dropout_rate(self.model, drop)
            loss, backprop = self.model.begin_update(excerpts)
            backprop(1.0)
            losses[self.name] += loss
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Take the optimizer's step."""
        if hasattr(sgd, "update_torch"):
            sgd.update_torch(self.model, self.rate_scale)
        self.model.finish_update(sgd)

    def fingerprint(self) -> str:
        """A digest that changes whenever the weights do."""
        files = self._to_files()
        own = {
            name: file
            for name, file in files.items()
            if isinstance(file, bytes) and not name.endswith(storage.LICENCE)
        }
        return hashlib.sha256(srsly.msgpack_dumps(own)).hexdigest()

    def _to_files(self) -> storage.Files:
        self.require_weights()
        return storage.to_files(self.model)

    def _from_files(self, files: storage.Files) -> None:
        storage.from_files(self.model, files, self.name)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The weights and all that they need, but not the host's vocab."""
        return srsly.msgpack_dumps({name: storage.content(file) for name, file in self._to_files().items()})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        self._from_files(srsly.msgpack_loads(bytes_data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the weights and all that they need in a folder."""
        storage.write_files(self._to_files(), Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved."""
        self._from_files(storage.list_files(Path(path)))
        return self
