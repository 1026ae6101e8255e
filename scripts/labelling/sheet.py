"""A sheet for a labeller, and its key, which says where each line is in its source. No spaCy is imported."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

VERSION = 1


class Line(NamedTuple):
    speaker: str | None
    turn: int
    offset: int
    text: str

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


@dataclass
class Passage:
    """An excerpt that has no labels yet."""

    id: str
    lines: list[Line]

    def render(self, number: int) -> str:
        rows, turn = [f"# excerpt {number} ({self.id.partition('/')[0]})"], None
        speakers: dict[str | None, str] = {}
        for index, line in enumerate(self.lines, 1):
            letter = speakers.setdefault(line.speaker, _letter(len(speakers)))
            # In a chat room people address each other by name, so links need the names.
            name = line.speaker if self.id.startswith("irc/") else letter
            rows.append(f"{index} [{name}] {line.text}" if line.turn != turn else f"{index} {line.text}")
            turn = line.turn
        return "\n".join(rows) + "\n\n"


@dataclass
class Sheet:
    # The label of each code.
    labels: dict[str, str]
    passages: list[Passage]

    def save(self, path: Path) -> None:
        """Write the sheet, and its key beside it."""
        text = "".join(passage.render(number) for number, passage in enumerate(self.passages, 1))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        path.with_suffix(".json").write_text(
            json.dumps({"version": VERSION, **asdict(self)}), encoding="utf-8"
        )

    @classmethod
    def load(cls, path: Path) -> "Sheet":
        key = json.loads(path.with_suffix(".json").read_bytes())
        if key.get("version") != VERSION:
            raise ValueError(f"{path.with_suffix('.json')}: not a sheet's key of version {VERSION}")
        passages = [Passage(each["id"], [Line(*line) for line in each["lines"]]) for each in key["passages"]]
        return cls(key["labels"], passages)


def _letter(number: int) -> str:
    return chr(ord("A") + number % 26) * (1 + number // 26)
