"""Labelled excerpts with their text, as JSON Lines. docs/corpora.md has the format."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from spacy_posdar.errors import InputError
from spacy_posdar.files import atomic_write
from spacy_posdar.records import Dialogue, Utterance

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Act(BaseModel, coerce_numbers_to_str=True):
    speaker: str | None = None
    turn: int | None = None
    text: _Words
    label: _Words
    responds_to: int | None = None
    confidence: float | None = None


class _Excerpt(BaseModel, extra="allow", coerce_numbers_to_str=True):
    source: str
    dialogue: str
    utterances: list[_Act] = Field(min_length=1)


def read_excerpts(path: str | Path) -> list[Dialogue]:
    """A Dialogue of acts for each line, with the id `SOURCE/DIALOGUE` and the line's other keys in `fields`."""
    excerpts = []
    for number, line in enumerate(Path(path).read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not line.strip():
            continue
        try:
            excerpt = _Excerpt.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise InputError(f"{path}, line {number}: {place and place + ': '}{first['msg']}") from None
        acts = [Utterance(**vars(act)) for act in excerpt.utterances]
        for index, act in enumerate(acts):
            if act.responds_to is not None and not 0 <= act.responds_to < index:
                raise InputError(
                    f"{path}, line {number}: utterances.{index}.responds_to: "
                    f"{act.responds_to} is not the index of an earlier utterance"
                )
        fields = {"source": excerpt.source, **(excerpt.model_extra or {})}
        excerpts.append(Dialogue(f"{excerpt.source}/{excerpt.dialogue}", acts, fields=fields, linked=True))
    return excerpts


def write_excerpts(excerpts: Iterable[Dialogue], path: Path) -> None:
    """Speakers and turns are numbered afresh in each excerpt."""
    with atomic_write(path) as file:
        for excerpt in excerpts:
            speakers: dict[str | None, str] = {}
            utterances = [
                {
                    "speaker": speakers.setdefault(act.speaker, f"S{len(speakers) + 1}"),
                    "turn": turn,
                    "text": act.text,
                    "label": act.label,
                    "responds_to": act.responds_to,
                }
                for turn, acts in enumerate(excerpt.by_turn())
                for act in acts
            ]
            source, _, dialogue = excerpt.id.partition("/")
            line = {"source": source, "dialogue": dialogue, **excerpt.fields, "utterances": utterances}
            file.write(f"{json.dumps(line, ensure_ascii=False)}\n".encode())
