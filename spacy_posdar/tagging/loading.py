"""Load a model for a command, whose process is ours, so that start-up can be cut short."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING

from spacy_posdar import catalogue

if TYPE_CHECKING:
    from spacy_posdar.pipeline.tagger import DialogueActTagger

_loading = Lock()


def load_tagger(model: str, run: bytes) -> "DialogueActTagger":
    """Once for each process and run: forked workers inherit it, and a cluster's outlive a run."""
    with _loading:
        return _load(model, run)


@lru_cache(maxsize=2)
def _load(model: str, run: bytes) -> "DialogueActTagger":
    with quick_start(model):
        from spacy_posdar.pipeline.tagger import tagger_of

        tagger = tagger_of(catalogue.load(model))
        tagger.require_weights()
        if tagger.segmenter:
            tagger.segmenter.require_weights()
    tagger.nlp.max_length = sys.maxsize  # spaCy's limit is for parsers; the readers set ours.
    return tagger


@contextmanager
def quick_start(model: str) -> Iterator[None]:
    """For a block that imports spaCy and loads this model."""
    first_import = "spacy" not in sys.modules
    gc.disable()
    from spacy.util import registry

    # A new pipeline imports every installed component, and a ready model needs only ours.
    factories = registry._entry_point_factories
    factories.entry_points = model not in catalogue.models()
    try:
        import spacy_posdar.pipeline.tagger  # noqa: F401

        yield
    finally:
        factories.entry_points = True
        if first_import:
            gc.freeze()  # Modules are never garbage, and walking them would unshare forked workers' memory.
        gc.enable()
