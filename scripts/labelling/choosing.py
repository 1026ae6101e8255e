"""Choosing the excerpts where new labels pay most, and dealing them out to sheets."""

import random
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, pairwise
from statistics import fmean

from scripts.labelling.sheet import Line, Passage
from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue, Utterance

# Each source's share of the lines, in per cent.
QUOTAS = {
    "ethereum-calls": 28,
    "ami": 15,
    "rev16": 9,
    "changelog": 8,
    "primock57": 8,
    "aci-bench": 6,
    "mathdial": 6,
    "star": 4,
    "casino": 4,
    "sgd": 4,
    "earnings21": 2.5,
    "irc": 2,
    "ethereum-chat": 2.5,
    "dstc10": 1,
}
WANTED = {
    *("rejection", "commitment", "suggestion", "offer", "check_question"),
    *("summary", "sympathy", "no_answer", "other_answer"),
}
SHORTEST, LONGEST = 15, 40
SHEET_CHARACTERS = 95_000
# A turn of more lines is a monologue: its middle is worth less, and an excerpt may start or end inside it.
_MONOLOGUE = 4
_SENTENCE_END = re.compile(r"""(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms))(?<!\bMrs)[.?!…]["”')]* (?=\W*\w)""")
_UNPUNCTUATED_WORDS_PER_MARK = 40


def choose(
    candidates: Iterable[Dialogue],
    dialogues: Mapping[str, Dialogue],
    taken: Iterable[Passage],
    quotas: Mapping[str, float],
    lines: int,
    seed: int,
) -> list[Passage]:
    """The best passages of each source up to its quota of `lines`. None shares a character with another."""
    chance, used = random.Random(seed), _Used()
    for passage in taken:
        used.add(passage)
    ranked: dict[str, list[tuple[float, Passage]]] = defaultdict(list)
    for candidate in candidates:
        if quotas.get(source := candidate.fields["source"]):
            if candidate.id not in dialogues:
                raise InputError(f"no training source has the dialogue {candidate.id}")
            ranked[source] += _windows(candidate, dialogues[candidate.id], chance)
    chosen = []
    for source, windows in ranked.items():
        left = lines * quotas[source] / sum(quotas.values())
        for _, passage in sorted(windows, key=lambda window: -window[0]):
            if left > 0 and not used.overlaps(passage):
                used.add(passage)
                chosen.append(passage)
                left -= len(passage.lines)
    return chosen


def deal(passages: list[Passage], sheets: int, seed: int) -> list[list[Passage]]:
    """Sheets of even size, each with its share of every source. What fits on none is left out."""
    piles: list[list[Passage]] = [[] for _ in range(sheets)]
    sizes: Counter[int] = Counter(dict.fromkeys(range(sheets), 0))
    for passage in passages:
        smallest, size = min(sizes, key=sizes.__getitem__), len(passage.render(999))
        if sizes[smallest] + size < SHEET_CHARACTERS:
            piles[smallest].append(passage)
            sizes[smallest] += size
    chance = random.Random(seed)
    return [chance.sample(pile, len(pile)) for pile in piles if pile]


class _Used:
    def __init__(self) -> None:
        self.spans: dict[tuple[str, int], list[Line]] = defaultdict(list)

    def add(self, passage: Passage) -> None:
        for line in passage.lines:
            self.spans[passage.id, line.turn].append(line)

    def overlaps(self, passage: Passage) -> bool:
        return any(
            other.offset < line.end and line.offset < other.end
            for line in passage.lines
            for other in self.spans.get((passage.id, line.turn), ())
        )


def _windows(
    candidate: Dialogue, dialogue: Dialogue, chance: random.Random
) -> Iterator[tuple[float, Passage]]:
    """A window from each place where one may start, with the mean worth of its lines."""
    predicted = _locate(candidate, dialogue)
    lines = _cut(predicted, dialogue)
    starts = [(line.turn, line.offset) for line in lines]
    held: list[list[Utterance]] = [[] for _ in lines]
    for place, act in zip(predicted, candidate.utterances):
        first = bisect_right(starts, (place.turn, place.offset)) - 1
        for acts in held[first : bisect_right(starts, (place.turn, place.end - 1))]:
            acts.append(act)
    lengths = Counter(line.turn for line in lines)
    worth = [
        _worth(line, acts, before.speaker != line.speaker, lengths[line.turn])
        for before, line, acts in zip([lines[0], *lines], lines, held)
    ]
    edges = [at for at, line in enumerate(lines) if not line.offset or lengths[line.turn] > _MONOLOGUE]
    edges.append(len(lines))
    for start in edges:
        # The length is drawn, not chosen: the best mean would nearly always be the shortest window's.
        end = edges[bisect_right(edges, start + chance.randint((SHORTEST + LONGEST) // 2, LONGEST)) - 1]
        if end - start >= SHORTEST:
            yield fmean(worth[start:end]), Passage(dialogue.id, lines[start:end])


def _worth(line: Line, acts: list[Utterance], new_speaker: bool, turn_length: int) -> float:
    doubt = max((1 - act.confidence for act in acts if act.confidence is not None), default=0)
    wanted = any(act.label in WANTED for act in acts)
    # Grunts are doubtful and change the speaker, but a page of them teaches little.
    substance = min(len(line.text.split()), 4) / 4
    return wanted + substance * (doubt + 0.4 * new_speaker) - 0.15 * (turn_length > _MONOLOGUE)


def _locate(candidate: Dialogue, dialogue: Dialogue) -> list[Line]:
    """Where the candidate's acts are in its source, whatever their spaces."""
    places = [
        (turn, offset)
        for turn, (_, text) in enumerate(dialogue)
        for offset, character in enumerate(text)
        if character != " "
    ]
    texts = ["".join(act.text.split()) for act in candidate.utterances]
    start = "".join(text.replace(" ", "") for _, text in dialogue).find("".join(texts))
    if start < 0:
        raise InputError(
            f"{candidate.id} does not hold the candidate that starts {candidate.utterances[0].text!r}"
        )
    lines = []
    for first, after in pairwise(accumulate(map(len, texts), initial=start)):
        (turn, offset), (last_turn, last) = places[first], places[after - 1]
        said = dialogue.turns[turn]
        lines.append(
            Line(said.speaker, turn, offset, said.text[offset : last + 1 if last_turn == turn else None])
        )
    return lines


def _cut(predicted: list[Line], dialogue: Dialogue) -> list[Line]:
    """Lines end at sentence punctuation, so that a labeller is not led by the model; without any, at its cuts."""
    text = " ".join(line.text for line in predicted)
    if len(text.split()) > _UNPUNCTUATED_WORDS_PER_MARK * len(_SENTENCE_END.findall(text)):
        return predicted
    lines = []
    for turn in range(predicted[0].turn, predicted[-1].turn + 1):
        said = dialogue.turns[turn]
        start = predicted[0].offset if turn == predicted[0].turn else 0
        end = predicted[-1].end if turn == predicted[-1].turn else len(said.text)
        cuts = [mark.end() for mark in _SENTENCE_END.finditer(said.text, start, end)]
        lines += [
            Line(said.speaker, turn, a, said.text[a:b].rstrip()) for a, b in pairwise([start, *cuts, end])
        ]
    return lines
