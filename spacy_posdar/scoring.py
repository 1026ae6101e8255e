"""Scores for boundaries, labels and links, from plain records."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .records import Utterance


class Match(NamedTuple):
    """A gold utterance, and the predicted act that covers most of its characters."""

    gold: Utterance
    predicted: Utterance | None
    exact: bool
    link_right: bool  # both have a link, and the predicted one points at the act that covers the gold target


def match_acts(
    gold: Sequence[Utterance], predicted: Sequence[Utterance], places: Sequence[np.ndarray] | None = None
) -> list[Match]:
    """Both cut one dialogue's speech. `places` are their starts and ends [2, acts], if the texts do not tell."""
    (starts, ends), (their_starts, their_ends) = places or (_places(gold), _places(predicted))
    covering: list[int | None] = []
    for start, end in zip(starts.tolist(), ends.tolist()):
        near = slice(their_ends.searchsorted(start, side="right"), their_starts.searchsorted(end))
        overlaps = np.minimum(their_ends[near], end) - np.maximum(their_starts[near], start)
        covering.append(int(near.start + overlaps.argmax()) if len(overlaps) else None)
    matches = []
    for act, number, start, end in zip(gold, covering, starts, ends):
        if number is None:
            matches.append(Match(act, None, False, False))
            continue
        link, exact = (
            predicted[number].responds_to,
            (start, end) == (their_starts[number], their_ends[number]),
        )
        link_right = link is not None and act.responds_to is not None and link == covering[act.responds_to]
        matches.append(Match(act, predicted[number], bool(exact), link_right))
    return matches


def _places(acts: Sequence[Utterance]) -> np.ndarray:
    sizes = np.array([len("".join(act.text.split())) for act in acts], np.int64)
    return np.array([sizes.cumsum() - sizes, sizes.cumsum()])


def score_matches(matches: Sequence[Match]) -> dict[str, Any]:
    """`label_scores`, plus DSER (the share of gold utterances not found exactly), links and calibration."""
    labelled = [(match.gold.label, match.predicted) for match in matches if match.gold.label]
    scores = label_scores((label, given.label if given else None) for label, given in labelled)
    scores["dser"] = 1 - sum(match.exact for match in matches) / len(matches) if matches else None
    right = sum(match.link_right for match in matches)
    gold = sum(match.gold.responds_to is not None for match in matches)
    given = sum(match.predicted is not None and match.predicted.responds_to is not None for match in matches)
    scores["links"] = precision_and_recall(right, given, gold) if gold else None
    confident = [(act.confidence, act.label == label) for label, act in labelled if act and act.confidence]
    scores["calibration_error"] = calibration_error(*np.array(confident).T) if confident else None
    return scores


def precision_and_recall(right: int, given: int, gold: int) -> dict[str, float]:
    return {
        "p": right / (given or 1),
        "r": right / (gold or 1),
        "f": 2 * right / (gold + given or 1),
        "support": gold,
    }


def label_scores(pairs: Iterable[tuple[str, str | None]]) -> dict[str, Any]:
    """Figures for `(gold, predicted)` labels. Macro F1 is over the labels that occur in gold."""
    confusion = Counter(pairs)
    gold: Counter[str] = Counter()
    predicted: Counter[str | None] = Counter()
    for (right, given), count in confusion.items():
        gold[right] += count
        predicted[given] += count
    total = gold.total()
    if not total:
        return dict.fromkeys(["accuracy", "macro_f1", "kappa", "per_label"])
    per_label = {
        label: precision_and_recall(confusion[label, label], predicted[label], support)
        for label, support in gold.most_common()
    }
    accuracy = sum(confusion[label, label] for label in gold) / total
    chance = sum(support * predicted[label] for label, support in gold.items()) / total**2
    return {
        "accuracy": accuracy,
        "macro_f1": sum(scores["f"] for scores in per_label.values()) / len(per_label),
        "kappa": (accuracy - chance) / (1 - chance) if chance < 1 else None,
        "per_label": per_label,
    }


def calibration_error(confidences: np.ndarray, right: np.ndarray, bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    gaps = np.bincount(np.minimum(confidences * bins, bins - 1).astype(int), confidences - right)
    return float(np.abs(gaps).sum() / len(right))
