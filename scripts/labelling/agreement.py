"""How far two passes over a sheet agree, scored as a model is: the first pass stands for the gold."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from scripts.labelling.answers import Act


def agreement(passes: Iterable[tuple[list[Act], list[Act]]]) -> dict[str, float]:
    """Per cent of labels and of bounds, and F1 of labels and links, over each excerpt's two answers."""
    pairs: Counter[tuple[str, str]] = Counter()
    same_bounds = same_links = links = 0
    for first, second in passes:
        covers = [max(range(len(second)), key=lambda at: _overlap(act, second[at])) for act in first]
        for act, cover in zip(first, covers):
            other = second[cover]
            pairs[act.code, other.code] += 1
            same_bounds += (act.start, act.end) == (other.start, other.end)
        wanted = {(covers[at], covers[target]) for at, target in _links(first)}
        links += len(wanted) + len(_links(second))
        same_links += len(wanted & _links(second))
    total = pairs.total()
    uses: Counter[str] = Counter(code for pair in pairs.elements() for code in pair)
    return {
        "utterances": total,
        "labels": 100 * sum(pairs[code, code] for code in uses) / total,
        "macro F1": 100 * fmean(2 * pairs[code, code] / uses[code] for code in uses),
        "bounds": 100 * same_bounds / total,
        "link F1": 200 * same_links / links if links else float("nan"),
    }


def _links(acts: list[Act]) -> set[tuple[int, int]]:
    return {(at, act.responds_to) for at, act in enumerate(acts) if act.responds_to is not None}


def _overlap(one: Act, other: Act) -> int:
    return max(min(one.end, other.end) - max(one.start, other.start), 0) if one.turn == other.turn else 0
