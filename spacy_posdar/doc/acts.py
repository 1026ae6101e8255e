"""How acts lie on a Doc, and the extensions that read them.

The spans are the truth: a span's label is the act. The group's `attrs` hold the probabilities by place, so they
stay right whatever is edited. A second group holds links, as pairs of a response and what it responds to.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup, Token

from .groups import ACTS_KEY, LINKS_SUFFIX, TURNS_KEY, get_group, set_group, span_at

# `responses` looks through this many later links, so that reading every act's takes linear time.
_LINKS_AHEAD = 64
# In a live conversation each push has its own Doc: for each, its links to and from the others.
_Place = tuple["ref[Doc]", int, int]
_links_between_docs: "WeakKeyDictionary[Doc, list[tuple[_Place, _Place]]]" = WeakKeyDictionary()


class ActRecord(NamedTuple):
    start_char: int
    end_char: int
    speaker: str | None
    label: str
    confidence: float | None


def set_acts(doc: Doc, key: str, spans: list[Span], links: Sequence[int | None] | None, **attrs: Any) -> None:
    """`links` has the number of the act that each responds to, or is None if links are not known."""
    set_group(doc, key, spans, **attrs)
    if links is None:
        doc.spans.pop(key + LINKS_SUFFIX, None)
    else:
        pairs = ((span, spans[target]) for span, target in zip(spans, links) if target is not None)
        set_group(doc, key + LINKS_SUFFIX, [span for pair in pairs for span in pair])


def link_between_docs(response: Span, target: Span, *, both_ways: bool) -> None:
    """It holds for as long as both Docs are in use, so that a long conversation's memory stays flat."""
    first, second = ((ref(span.doc), span.start_char, span.end_char) for span in (response, target))
    for doc in (response.doc, target.doc)[: 1 + both_ways]:
        _links_between_docs.setdefault(doc, []).append((first, second))


def acts_of(doc: Doc, key: str = ACTS_KEY) -> tuple[Span, ...]:
    return tuple(sorted(get_group(doc, key) or (), key=attrgetter("start")))


def has_links(doc: Doc, key: str = ACTS_KEY) -> bool:
    return key + LINKS_SUFFIX in doc.spans


def links_of(doc: Doc, starts: np.ndarray, ends: np.ndarray, key: str = ACTS_KEY) -> list[int | None]:
    """For acts at these characters, in order, the number of the one that each responds to."""
    pairs = np.array(
        [(span.start_char, span.end_char) for span in get_group(doc, key + LINKS_SUFFIX) or ()], int
    )
    first, last = pairs.reshape(-1, 2).T
    numbers = np.asarray(ends.searchsorted(first, side="right"))
    numbers[np.append(starts, np.inf)[numbers] >= last] = -1
    links: list[int | None] = [None] * len(starts)
    for response, target in numbers.reshape(-1, 2).tolist():
        if response > target >= 0:
            links[response] = target
    return links


def _act_at(span: Span) -> Span | None:
    """The first act that the span overlaps."""
    return span_at(get_group(span.doc, ACTS_KEY), span.start_char, span.end_char)


def _label(span: Span) -> str | None:
    act = _act_at(span)
    return None if act is None else act.label_


def _speaker(span: Span) -> str | None:
    act = _act_at(span)
    if act is not None and act.kb_id:  # as format version 1 has it
        return act.kb_id_
    place = span if act is None else act
    turn = span_at(get_group(span.doc, TURNS_KEY), place.start_char, place.end_char)
    return None if turn is None else turn.label_ or None


def _score_row(group: SpanGroup, act: Span) -> np.ndarray | None:
    if "scores" not in group.attrs:
        return None
    starts, ends = group.attrs["chars"]
    row = ends.searchsorted(act.start_char, side="right")
    return group.attrs["scores"][row] if row < len(ends) and starts[row] < act.end_char else None


def _scores(span: Span) -> dict[str, float] | None:
    if (act := _act_at(span)) is None or (row := _score_row(group := span.doc.spans[ACTS_KEY], act)) is None:
        return None
    return dict(zip(group.attrs["labels"], row.tolist()))


def _confidence_of(group: SpanGroup, act: Span) -> float | None:
    row, labels = _score_row(group, act), group.attrs.get("labels", ())
    return None if row is None or act.label_ not in labels else float(row[labels.index(act.label_)])


def _confidence(span: Span) -> float | None:
    act = _act_at(span)
    return None if act is None else _confidence_of(span.doc.spans[ACTS_KEY], act)


def _linked_acts(act: Span, count: int) -> Iterator[tuple[Span | None, Span | None]]:
    """Responses and their targets, as the acts are now: this many links from the act on, and those between Docs."""
    links = get_group(act.doc, ACTS_KEY + LINKS_SUFFIX) or ()
    first = bisect_left(
        range(0, len(links), 2), act.start_char + 1, key=lambda number: links[number].end_char
    )
    for number in range(2 * first, min(2 * (first + count), len(links) - 1), 2):
        response, target = links[number], links[number + 1]
        if any(span.start < act.end and act.start < span.end for span in (response, target)):
            yield _act_at(response), _act_at(target)
    for link in _links_between_docs.get(act.doc, ()):
        one, other = (
            None if (doc := held()) is None else span_at(get_group(doc, ACTS_KEY), *chars)
            for held, *chars in link
        )
        yield one, other


def _responds_to(span: Span) -> Span | None:
    if (act := _act_at(span)) is None:
        return None
    return next(
        (target for response, target in _linked_acts(act, 1) if response == act and target != act), None
    )


def _responses(span: Span) -> tuple[Span, ...]:
    if (act := _act_at(span)) is None:
        return ()
    links = _linked_acts(act, _LINKS_AHEAD)
    return tuple(response for response, target in links if target == act and response not in (None, act))  # type: ignore[misc]


def act_records(doc: Doc, key: str = ACTS_KEY) -> list[ActRecord]:
    """A Doc's acts as plain tuples: many times faster than reading each act's extensions."""
    acts, turns = acts_of(doc, key), acts_of(doc, TURNS_KEY)
    names = [*(turn.label_ for turn in turns), ""]
    numbers = np.searchsorted(
        [turn.end for turn in turns], [act.start for act in acts], side="right"
    ).tolist()
    return [
        ActRecord(
            act.start_char,
            act.end_char,
            act.kb_id_ or names[turn] or None,
            act.label_,
            _confidence_of(doc.spans[key], act),
        )
        for act, turn in zip(acts, numbers)
    ]


# The Matcher refuses None, so a token has "" for nothing, as with spaCy's own attributes.
def _token_label(token: Token) -> str:
    return _label(token.doc[token.i : token.i + 1]) or ""


def _token_speaker(token: Token) -> str:
    return _speaker(token.doc[token.i : token.i + 1]) or ""


_GETTERS: dict[Any, dict[str, Any]] = {
    Doc: {"dialogue_acts": acts_of},
    Span: {
        "dialogue_act": _label,
        "speaker": _speaker,
        "confidence": _confidence,
        "dialogue_act_scores": _scores,
        "responds_to": _responds_to,
        "responses": _responses,
    },
    Token: {"dialogue_act": _token_label, "speaker": _token_speaker},
}
for _owner, _getters in _GETTERS.items():
    for _name, _getter in _getters.items():
        # A host's own extension stays its own. Nothing in this package reads an extension.
        if not _owner.has_extension(_name):
            _owner.set_extension(_name, getter=_getter)
