"""The components' scorers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.training import Example
from spacy.util import registry

from ..doc.gold import labelled_utterances, visible_offsets
from ..doc.groups import ACTS_KEY
from ..scoring import Match, label_scores, match_acts, score_matches
from .gold import gold_key


def matches_in(examples: Iterable[Example], key: str = ACTS_KEY) -> Iterator[Match]:
    for example in examples:
        gold = labelled_utterances(example.reference, gold_key(example.reference, key))
        predicted = labelled_utterances(example.predicted, key)
        places = (
            visible_offsets(example.reference)[gold.chars],
            visible_offsets(example.predicted)[predicted.chars],
        )
        yield from match_acts(gold.utterances, predicted.utterances, places)


def score_acts(examples: Iterable[Example], *, spans_key: str = ACTS_KEY, **_: Any) -> dict[str, Any]:
    """An act whose boundaries were missed is wrong, except in `covered_acc` and the links."""
    matches = list(matches_in(examples, spans_key))
    covered = score_matches(matches)
    exact = label_scores(
        (gold.label, predicted.label if predicted and exact else None)
        for gold, predicted, exact, _ in matches
        if gold.label
    )
    scores = {
        "acc": exact["accuracy"],
        "macro_f": exact["macro_f1"],
        "kappa": exact["kappa"],
        "per_type": exact["per_label"],
        "covered_acc": covered["accuracy"],
        "dser": covered["dser"],
        "link_f": covered["links"] and covered["links"]["f"],
    }
    prefix = "dialogue_act" if spans_key == ACTS_KEY else spans_key
    return {f"{prefix}_{name}": score for name, score in scores.items()}


def score_segmentation(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """DSER is the share of gold utterances that were not found exactly; `utterance_recall` is the rest."""
    dser = score_matches(list(matches_in(examples)))["dser"]
    return {"utterance_recall": None if dser is None else 1 - dser, "dser": dser}


@registry.scorers("spacy_posdar.dialogue_act_scorer.v1")
def make_act_scorer() -> Callable:
    return score_acts


@registry.scorers("spacy_posdar.segmentation_scorer.v1")
def make_segmentation_scorer() -> Callable:
    return score_segmentation
