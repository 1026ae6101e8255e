"""Small made-up files, each of a kind that is easy to misread."""

import csv
from pathlib import Path

import pytest

from spacy_posdar.formats import read

FOLDER = Path(__file__).parent / "cases"
CASES = list(csv.DictReader((FOLDER / "expected.tsv").read_text().splitlines(), delimiter="\t"))


def turns_of(path):
    return [turn for dialogue in read(path, warn=[].append) for turn in dialogue.turns]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_speakers_words_and_times(case):
    turns = turns_of(FOLDER / case["file"])
    words = [word for turn in turns for word in turn.text.split() if any(map(str.isalnum, word))]
    assert "|".join(dict.fromkeys(turn.speaker for turn in turns if turn.speaker)) == case["speakers"]
    assert len(words) == int(case["words"]), words
    if case["last_start_less_first"]:
        assert turns[-1].start - turns[0].start == float(case["last_start_less_first"])


@pytest.mark.parametrize(
    "name", [case["file"] for case in CASES if not case["file"].endswith((".docx", ".xlsx"))]
)
def test_as_windows_saves_it(save, name):
    text = (FOLDER / name).read_text(encoding="utf-8")
    assert turns_of(save(name, "\ufeff" + text.replace("\n", "\r\n"))) == turns_of(FOLDER / name)
