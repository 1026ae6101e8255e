"""Reading a labeller's answers, and checking their form. No spaCy is imported."""

import re
from dataclasses import dataclass
from pathlib import Path

from scripts.labelling.sheet import Line, Passage, Sheet

_HEAD = re.compile(r"(\d+):(.*)")
_ITEM = re.compile(r'(?:"[^"]*"|\S)+')
_ACT = r"([a-z]+)(?:>(\d+[a-z]?))?"
_FIRST = re.compile(rf"(\d+)(?:\+|{_ACT})")
_CUT = re.compile(rf'\|"([^"]+)"{_ACT}')
_WORD = re.compile(r"[^\W_]+")
_STANCES = {"ag", "rj"}
_ASKS = {"qy", "qw", "qr", "qc", "qn", "d", "sg", "of"}


class FormError(ValueError):
    """Answers that break the format: one fault a line."""


@dataclass
class Act:
    speaker: str | None
    turn: int
    start: int
    end: int
    code: str
    responds_to: int | None = None


def read_answers(sheet: Sheet, path: Path, partial: bool = False) -> dict[int, list[Act]]:
    """The acts of each of the sheet's passages, by its index. With `partial`, passages may be left out."""
    answers: dict[int, list[Act]] = {}
    faults = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        head = _HEAD.fullmatch(line.strip())
        index = int(head[1]) - 1 if head else -1
        if not head or not 0 <= index < len(sheet.passages) or index in answers:
            faults.append(f"{path}, line {number}: expected a new excerpt's number and a colon")
            continue
        reader = _Reader(sheet.passages[index], set(sheet.labels))
        reader.read(head[2])
        answers[index] = reader.acts
        faults += [f"{path}, line {number}, excerpt {head[1]}: {fault}" for fault in reader.faults]
    missing = [str(index + 1) for index in range(len(sheet.passages)) if index not in answers]
    if missing and not partial:
        faults.append(f"{path}: no answer for excerpt {', '.join(missing)}")
    if faults:
        raise FormError("\n".join(faults))
    return answers


class _Reader:
    """One excerpt's answer. It reads on after a fault, so that all are reported at once."""

    def __init__(self, passage: Passage, codes: set[str]) -> None:
        self.lines, self.codes = passage.lines, codes
        self.acts: list[Act] = []
        self.faults: list[str] = []
        # For each line's number, the act that holds each of its parts.
        self.parts: dict[int, list[int]] = {}

    def read(self, answer: str) -> None:
        items = _ITEM.findall(answer)
        numbers = [int(first[1]) if (first := _FIRST.match(item)) else None for item in items]
        for item, number in zip(items, numbers):
            if number is None or not 1 <= number <= len(self.lines):
                self.faults.append(
                    f"{item}: expected a line's number, 1 to {len(self.lines)}, then a code or +"
                )
            elif number <= max(self.parts, default=0):
                self.faults.append(f"{item}: line {number} is given twice, or out of order")
            else:
                self._item(item, number)
        if missing := [str(number) for number in range(1, len(self.lines) + 1) if number not in numbers]:
            self.faults.append(f"no answer for line {', '.join(missing)}")

    def _item(self, item: str, number: int) -> None:
        line, first = self.lines[number - 1], _FIRST.match(item)
        assert first
        if first[2]:
            self._add(item, line, line.offset, first[2], first[3])
        elif self.acts and self.acts[-1].turn == line.turn:
            self.acts[-1].end = line.end
        else:
            self.faults.append(f"{item}: line {number} starts a turn, so it cannot join the line before")
            self._add(item, line, line.offset, "s", None)
        self.parts[number] = [len(self.acts) - 1]
        position, cut_at = first.end(), 0
        while cut := _CUT.match(item, position):
            position = cut.end()
            places = _places(line.text, cut[1], cut_at)
            if len(places) == 1:
                cut_at = places[0]
                self.acts[-1].end = line.offset + len(line.text[:cut_at].rstrip())
            else:
                cause = "comes more than once; quote more words" if places else "starts no later part"
                self.faults.append(f'{item}: "{cut[1]}" {cause}, in: {line.text}')
            self._add(item, line, line.offset + cut_at, cut[2], cut[3])
            self.parts[number].append(len(self.acts) - 1)
        if position < len(item):
            self.faults.append(f'{item}: cannot read {item[position:]}; a cut is |"first words"code')

    def _add(self, item: str, line: Line, start: int, code: str, link: str | None) -> None:
        if code not in self.codes:
            self.faults.append(f"{item}: {code} is not a code")
        act = Act(line.speaker, line.turn, start, line.end, code)
        try:
            act.responds_to = self._target(act, link) if link else None
        except FormError as fault:
            self.faults.append(f"{item}: {fault}")
        self.acts.append(act)

    def _target(self, act: Act, link: str) -> int:
        number, part = (int(link), None) if link.isdigit() else (int(link[:-1]), ord(link[-1]) - ord("a"))
        parts = self.parts.get(number)
        if not parts:
            raise FormError(f"{link} is not an earlier line")
        if part is None and len(parts) > 1:
            raise FormError(f"line {number} is cut, so name its part: {number}a, {number}b...")
        if (part or 0) >= len(parts):
            raise FormError(f"line {number} has no part {link[-1]}")
        index = parts[part or 0]
        target = self.acts[index]
        if target.speaker == act.speaker:
            raise FormError(f"{link} is by the same speaker")
        if act.code not in _STANCES and target.code not in _ASKS:
            raise FormError(
                f"{link} is {target.code}; only ag and rj link to what is no question, directive, suggestion or offer"
            )
        return index


def _places(text: str, quote: str, after: int) -> list[int]:
    """Where the quoted words start, past `after`. Case and punctuation are ignored, and `$` is the line's end."""
    words, wanted = list(_WORD.finditer(text)), _WORD.findall(quote.lower())
    lowered = [word[0].lower() for word in words]
    firsts = [len(words) - len(wanted)] if quote.endswith("$") else range(len(words))
    places = set()
    for first in firsts:
        if wanted and first > 0 and lowered[first : first + len(wanted)] == wanted:
            # An opening quotation mark goes with its word.
            gap = text[words[first - 1].end() : words[first].start()]
            if gap.strip("'’-"):
                places.add(words[first].start() - (len(gap.rpartition(" ")[2]) if " " in gap else 0))
    return sorted(place for place in places if place > after)
