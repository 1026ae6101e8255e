"""Our SpanGroups: their version, finding a span in one, and keeping them in place when a Doc is retokenized.

Groups hold all results, because they survive every way of saving a Doc.
"""

from bisect import bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span, SpanGroup
from spacy.tokens import doc as doc_module

ACTS_KEY, TURNS_KEY, LINKS_SUFFIX = "dialogue_acts", "dialogue_turns", "_links"
# 2 moved the speaker from an act's `kb_id`, which displacy draws as a link, to its turn, and added links.
FORMAT_VERSION = 2
_MARK = "spacy_posdar"


def set_group(doc: Doc, key: str, spans: Iterable[Span], **attrs: Any) -> None:
    attrs |= {"version": FORMAT_VERSION, _MARK: True}
    doc.spans.data[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)


def get_group(doc: Doc, key: str) -> SpanGroup | None:
    group = doc.spans.data.get(key)
    if group is not None and (version := group.attrs.get("version")) not in (None, FORMAT_VERSION):
        if version > FORMAT_VERSION:
            raise ValueError(
                f"doc.spans[{key!r}] has format version {version}, expected at most {FORMAT_VERSION}. "
                "Upgrade spacy-posdar."
            )
        _upgrade(doc, key, group.attrs)
    return doc.spans.data.get(key)


def _upgrade(doc: Doc, key: str, attrs: dict[str, Any]) -> None:
    """Version 1 kept characters beside its spans, and could be saved after retokenizing had left those stale."""
    spans: Iterable[Span] = doc.spans[key]
    if "turns" in attrs:
        turns = attrs.pop("turns")
        spans = spans_at(doc, [turn[:2] for turn in turns], [turn[2] for turn in turns])
    elif attrs.pop("tokens", len(doc)) != len(doc):
        spans = spans_at(doc, attrs["chars"].T, [attrs["labels"][best] for best in attrs["scores"].argmax(1)])
        for span, speaker in zip(spans, attrs["speakers"]):
            span.kb_id_ = speaker or ""
    set_group(doc, key, list(spans), **attrs)


def token_bounds(doc: Doc, chars: Any) -> np.ndarray:
    """[spans, 2]: the tokens that cover these characters [spans, 2]."""
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).reshape(-1, 2).T
    first, last = np.asarray(chars, np.int64).reshape(-1, 2).T
    return np.array([(starts + lengths).searchsorted(first, side="right"), starts.searchsorted(last)]).T


def spans_at(doc: Doc, chars: Any, labels: Iterable[str]) -> list[Span]:
    bounds = token_bounds(doc, chars).tolist()
    return [Span(doc, start, end, label) for (start, end), label in zip(bounds, labels) if start < end]


def span_at(group: SpanGroup | None, start_char: int, end_char: int) -> Span | None:
    """The first of the group's spans that overlaps these characters."""
    if not group:
        return None
    number = bisect_right(group, start_char, key=attrgetter("end_char"))
    if number < len(group) and (span := group[number]).start_char < end_char:
        return span
    # A user's `append` leaves a group out of order. It always changes the group's size or its last spans.
    tail = [len(group), group[-1].start_char, group[max(len(group) - 2, 0)].start_char]
    if group.attrs.get("sorted") == tail:
        return None
    spans = list(group)
    for number, span in enumerate(sorted(spans, key=attrgetter("start"))):
        if span is not spans[number]:
            group[number] = span  # type: ignore[index]
    group.attrs["sorted"] = [len(group), group[-1].start_char, group[max(len(group) - 2, 0)].start_char]
    return span_at(group, start_char, end_char)


def _our_keys(doc: Doc) -> list[str]:
    # `to_json` and `Doc.from_docs` drop a group's attrs, so there a tagger's turns and links give it away.
    groups = doc.spans.data
    keys = {key for key, group in groups.items() if _MARK in group.attrs or key + LINKS_SUFFIX in groups}
    keys |= {ACTS_KEY, TURNS_KEY, *(key + LINKS_SUFFIX for key in keys)}
    return [key for key in keys if key in groups]


class _Retokenizer(doc_module.Retokenizer):  # type: ignore[name-defined]
    """spaCy leaves a SpanGroup's token numbers stale, and offers no hook. This moves our groups, and no others."""

    def __init__(self, doc: Doc) -> None:
        super().__init__(doc)
        self._doc = doc

    def __exit__(self, *error: object) -> None:
        doc = self._doc
        before = {key: list(get_group(doc, key) or ()) for key in _our_keys(doc)}
        chars = {key: [(span.start_char, span.end_char) for span in spans] for key, spans in before.items()}
        super().__exit__(*error)
        for key, spans in before.items():
            moved, end, end_char = [], 0, 0
            for old, (start, stop), own in zip(spans, token_bounds(doc, chars[key]).tolist(), chars[key]):
                # A token that was merged across two spans goes to the first. Links stay in pairs.
                if own[0] >= end_char and not key.endswith(LINKS_SUFFIX):
                    start = max(start, end)
                if start < stop:
                    moved.append(Span(doc, start, stop, old.label, kb_id=old.kb_id, span_id=old.id))
                    end, end_char = stop, own[1]
            doc.spans[key] = SpanGroup(doc, name=key, attrs=doc.spans[key].attrs, spans=moved)


doc_module.Retokenizer = _Retokenizer  # type: ignore[attr-defined]
