"""What a training Doc teaches."""

import hashlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.acts import acts_of, has_links
from ..doc.gold import attrs_of, labelled_utterances, visible_offsets
from ..doc.groups import ACTS_KEY
from ..models.excerpt import Excerpt

Augmenter = Callable[[Excerpt], list[Excerpt]]


def gold_key(reference: Doc, key: str) -> str:
    """A tagger with a `spans_key` of its own learns from that group or, if the Doc has none, from the usual one."""
    return key if key in reference.spans else ACTS_KEY


def labels_in(references: Iterable[Doc], key: str) -> list[str]:
    labels: set[str] = set()
    for reference in references:
        labels.update(act.label_ for act in acts_of(reference, gold_key(reference, key)))
        labels.update(attrs_of(reference, gold_key(reference, key)).get("target_labels", ()))
    return sorted(labels - {""})


def gold_excerpt(example: Example, labels: Sequence[str], key: str, *, with_source: bool = False) -> Excerpt:
    """The reference's utterances, with targets from its labels or, after distillation, from a teacher."""
    reference, key = example.reference, gold_key(example.reference, key)
    attrs, located = attrs_of(reference, key), labelled_utterances(reference, key)
    gold = [utterance.label for utterance in located.utterances]
    columns = {label: column for column, label in enumerate(labels)}
    if unknown := sorted({*gold, *attrs.get("target_labels", ())} - {*columns, None}):  # type: ignore[type-var]
        raise ValueError(
            f"Dialogue {attrs.get('id') or reference[:8].text!r} has the labels {unknown}, which the tagger "
            f"was not initialized with. Expected one of {list(labels)}."
        )
    targets = np.zeros((len(gold), len(labels)), np.float32)
    if "targets" in attrs:
        targets[:, [columns[label] for label in attrs["target_labels"]]] = attrs["targets"]
    else:
        rows = [row for row, label in enumerate(gold) if label]
        targets[rows, [columns[label] for label in gold if label]] = 1
    before, total = attrs.get("window", (0, 0))
    source = (example.predicted, _predicted_tokens(example, located.chars)) if with_source else None
    return Excerpt(located.utterances, False, before, total, targets, has_links(reference, key), source)


def _predicted_tokens(example: Example, chars: np.ndarray) -> np.ndarray:
    """The predicted Doc may be tokenized otherwise than the reference, so its tokens are found by characters."""
    starts, ends = visible_offsets(example.reference)[chars]
    tokens = visible_offsets(example.predicted)[example.predicted.to_array("IDX").astype(int)]
    return np.array([tokens.searchsorted(starts, side="right") - 1, tokens.searchsorted(ends)])


def digest_of(excerpts: Iterable[Excerpt]) -> str:
    """It changes with anything that the excerpts teach, but not with their order."""
    digests = []
    for excerpt in excerpts:
        acts = [(act.speaker, act.text, act.turn, act.responds_to, act.fields) for act in excerpt.utterances]
        digests.append(hashlib.sha256(ascii(acts).encode() + np.asarray(excerpt.targets).tobytes()).digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()
