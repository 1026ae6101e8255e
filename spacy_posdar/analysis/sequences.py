"""Which act follows which, and how often it would by chance."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import sqrt

from ..labels import group_of
from .breakdown import Breakdown, By, Key, Row, keyed_row
from .docs import Tagged, as_dialogues


def transitions(
    tagged: Tagged, by: By = (), *, groups: bool = False, between_speakers: bool = False
) -> list[Row]:
    """A row for each act and next act, in each value of `by`, with `observed`, `expected` and `residual`.

    A pair counts towards its first act's row. `groups` counts groups in place of labels, and
    `between_speakers` only pairs where the speaker changes.
    """
    breakdown = Breakdown(by)
    counted: Counter[tuple[Key, str | None, str | None]] = Counter()
    for dialogue in as_dialogues(tagged):
        acts = dialogue.utterances
        labels = [group_of(act.label) or act.label if groups else act.label for act in acts]
        pairs = zip(breakdown.keys(dialogue), labels, labels[1:])
        if between_speakers:
            counted.update(pair for pair, a, b in zip(pairs, acts, acts[1:]) if a.speaker != b.speaker)
        else:
            counted.update(pairs)
    breakdown.check()
    tables: dict[Key, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (key, first, second), count in counted.items():
        if first and second:
            tables[key][first, second] = count
    return [keyed_row(breakdown.names, key, cell) for key, table in tables.items() for cell in _cells(table)]


def _cells(table: Counter[tuple[str, str]]) -> Iterator[Row]:
    firsts: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    for (first, second), count in table.items():
        firsts[first] += count
        seconds[second] += count
    total, columns = table.total(), seconds.most_common()
    for first, row_total in firsts.most_common():
        for second, column_total in columns:
            observed, expected = table[first, second], row_total * column_total / total
            variance = expected * (1 - row_total / total) * (1 - column_total / total)
            yield {
                "act": first,
                "next_act": second,
                "observed": observed,
                "expected": round(expected, 3),
                "residual": round((observed - expected) / sqrt(variance), 2) if variance else None,
            }
