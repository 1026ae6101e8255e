"""Docs that hold known acts, for training and scoring."""

from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..records import Dialogue, Utterance, join_acts
from .acts import act_records, acts_of, has_links, links_of, set_acts
from .groups import ACTS_KEY, TURNS_KEY, get_group, set_group, spans_at, token_bounds
from .turns import NOBODY, Located, Turns, split_tokens, start_sentences, text_of, tokenize

# The fields that a model learns from.
_CUES = ("interrupts", "confirms")


def make_gold_doc(
    nlp: Language,
    utterances: Iterable[Utterance | tuple[str | None, str, str | None]],
    *,
    id: str | None = None,
    whole_turns: bool = False,
    linked: bool | None = None,
    **attrs: Any,
) -> Doc:
    """A training Doc of records or `(speaker, text, label)` triples: one a line, or one turn a line.

    Records that name their turn always share its line. `linked` says whether no link means no response; by default
    it does if there is any. spaCy's commands rebuild their input from the text alone, so the speakers stand in it.
    """
    given = [act if isinstance(act, Utterance) else Utterance(*act) for act in utterances]
    acts: list[Utterance] = []
    numbers = {}
    for number, act in enumerate(given):
        if text := " ".join(act.text.split()):
            numbers[number] = len(acts)
            alone = act.turn is None and not (whole_turns and act.speaker is not None)
            turn = -1 - number if alone else None if whole_turns and act.speaker is not None else act.turn
            acts.append(Utterance(act.speaker, text, act.label, turn=turn, offset=act.offset))
    letters: dict[str, str] = {}
    speakers: list[str] = []
    lines, turns, chars, sentences, end = [], [], [], [], 0
    for own in Dialogue("", acts).by_turn():
        (text, starts), speaker = join_acts(own), own[0].speaker
        name = NOBODY if any(speakers[-1:]) or ":" in text or "：" in text else ""
        if speaker is not None:
            name = letters.setdefault(speaker, ascii_uppercase[len(letters) :][:1] or f"S{len(letters)}")
        lines.append(f"{name}: {text}" if name else text)
        first = end + len(lines[-1]) - len(text)
        chars += [(first + start, first + start + len(act.text)) for act, start in zip(own, starts)]
        sentences += [end, *(first + start for start in starts[1:])]
        turns.append((first, first + len(text)))
        speakers.append("" if speaker is None else name)
        end += len(lines[-1]) + 1
    doc = tokenize(nlp, "\n".join(lines))
    places = np.array(chars, np.int64).reshape(-1, 2)
    firsts = token_bounds(doc, places)[:, 0]
    if (inside := doc.to_array("IDX")[firsts] < places[:, 0]).any():
        split_tokens(doc, firsts[inside], places[inside, 0])
    start_sentences(doc, np.isin(doc.to_array("IDX"), sentences).nonzero()[0])
    set_group(doc, TURNS_KEY, spans_at(doc, turns, speakers))
    spans = [
        Span(doc, start, end, act.label or "")
        for (start, end), act in zip(token_bounds(doc, places).tolist(), acts)
    ]
    links = [
        None if (target := given[number].responds_to) is None else numbers.get(target) for number in numbers
    ]
    if linked is None:
        linked = any(link is not None for link in links)
    cues = [
        [place, cue, given[number].fields[cue]]
        for number, place in numbers.items()
        for cue in _CUES
        if cue in given[number].fields
    ]
    set_acts(
        doc, ACTS_KEY, spans, links if linked else None, id=id, **attrs, **({"cues": cues} if cues else {})
    )
    if not all(act.label for act in acts):
        set_group(doc, ACTS_KEY, [span for span in spans if span.label], **doc.spans[ACTS_KEY].attrs)
    return doc


def attrs_of(doc: Doc, key: str = ACTS_KEY) -> dict[str, Any]:
    group = get_group(doc, key)
    return {} if group is None else group.attrs


def labelled_utterances(doc: Doc, key: str = ACTS_KEY) -> Located:
    """The utterances of a Doc that has acts on it, each with its label or None, and its link."""
    acts = [(act.start_char, act.end_char, act.label_) for act in acts_of(doc, key)]
    # Sentences part only the utterances that have no act: a parser's must not cut an act in two.
    turns = Turns(doc, use_sentences=not doc.has_annotation("DEP"))
    located = turns.cut([edge for act in acts for edge in act[:2]])
    acts.insert(0, (-1, -1, ""))
    starts, ends = located.chars
    around = np.asarray(np.searchsorted([act[0] for act in acts], starts, side="right")) - 1
    for utterance, number, start in zip(located.utterances, around.tolist(), starts.tolist()):
        utterance.label = acts[number][2] or None if start < acts[number][1] else None
    if has_links(doc, key):
        for utterance, link in zip(located.utterances, links_of(doc, starts, ends, key)):
            utterance.responds_to = link
    for number, cue, value in attrs_of(doc, key).get("cues", ()):
        located.utterances[number].fields[cue] = value
    return located


def dialogue_of(doc: Doc, key: str = ACTS_KEY) -> Dialogue:
    """A gold or tagged Doc as records, as its spans are now. Speech that no act covers has no label."""
    located, confidences = (
        labelled_utterances(doc, key),
        {act.start_char: act.confidence for act in act_records(doc, key)},
    )
    for utterance, start in zip(located.utterances, located.chars[0].tolist()):
        utterance.confidence = confidences.get(start)
    return Dialogue(attrs_of(doc, key).get("id") or "", located.utterances, linked=has_links(doc, key))


def visible_offsets(doc: Doc) -> np.ndarray:
    """For each character offset, the visible characters before it: a place that any tokenization shares."""
    characters = np.frombuffer(text_of(doc).encode("utf-32-le"), "<U1")
    return np.concatenate([[0], np.cumsum(~np.char.isspace(characters))])
