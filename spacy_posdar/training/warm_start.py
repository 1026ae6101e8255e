"""A trained model as the starting point for more training."""

from collections.abc import Callable, Iterable

import torch
from spacy.language import Language
from spacy.util import registry

from .. import catalogue
from ..models import wrapper
from ..models.excerpt import Excerpt
from ..pipeline.tagger import DialogueActTagger, tagger_of
from ..records import Utterance

_ENCODER = ("embedding.", "word_gru.", "utterance_gru.", "boundary_head.")


def share_of_english(texts: Iterable[str]) -> float:
    """The share of these words that the default model knows."""
    tagger = tagger_of(catalogue.load())
    tagger.require_weights()
    excerpt = Excerpt([Utterance(None, text) for text in texts])
    words = tagger.model.attrs["encoder"].encode([excerpt], torch.device("cpu"))
    return float((words.table[words.rows, 0] > 0).float().mean())


@registry.callbacks("spacy_posdar.start_from.v1")
def build_start_from_v1(*, model: str | None) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: go on from a ready model, or a pipeline's folder or package, if one is named."""

    def after_init(nlp: Language) -> Language:
        if model:
            start_from(tagger_of(nlp), model)
        return nlp

    return after_init


def start_from(tagger: DialogueActTagger, model: str) -> None:
    """Rebuild a newly initialized tagger in that model's shape, with its words added to that model's.

    With the same labels it takes every weight, and with others only the encoder's.
    """
    source = tagger_of(catalogue.load(model))
    weights = wrapper.weights_of(source.network)
    own, theirs = tagger.model.attrs["description"], source.model.attrs["description"]
    kept = {name: own["settings"][name] for name in ("dropout", "boundaries", "links", "cues")}
    description = theirs | {"settings": theirs["settings"] | kept, "outputs": own["outputs"]}
    if theirs["lexicon"] and own["lexicon"]:
        known = theirs["lexicon"]["words"]
        words = list(dict.fromkeys([*known, *own["lexicon"]["words"]]))
        description["lexicon"] = theirs["lexicon"] | {"words": words}
        # Rows: the unknown word, the words, the hashed features. A new word starts as the unknown one.
        rows = weights["embedding.weight"]
        added = rows[:1].expand(len(words) - len(known), -1)
        weights["embedding.weight"] = torch.cat([rows[: len(known) + 1], added, rows[len(known) + 1 :]])
    wrapper.build(tagger.model, description, source.model.attrs["base_folder"])
    if tagger.labels != source.labels:
        weights = {key: value for key, value in weights.items() if key.startswith(_ENCODER)}
    tagger.network.load_state_dict(weights, strict=False)
    tagger.model.attrs["licence"] = source.model.attrs["licence"]
