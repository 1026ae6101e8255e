import json

import pytest

from spacy_posdar.formats import Columns, read


def test_a_tables_other_columns(save):
    [dialogue] = read(save("a.csv", "call,speaker,text,start,agent_id,queue\n1,Ann,Hi,2,007,'=x\n"))
    assert dialogue.turns[0].fields == {"agent_id": "007", "queue": "=x"}


def test_a_dialogues_fields_and_its_messages(save):
    message = {"id": "m1", "role": "user", "content": "Hi", "meta": {"score": float("nan")}, "tokens": [1]}
    [dialogue] = read(save("a.json", {"id": "c1", "queue": "billing", "tags": ["a"], "messages": [message]}))
    assert dialogue.fields == {"id": "c1", "queue": "billing", "tags": ["a"]}
    assert dialogue.turns[0].fields == {"id": "m1", "meta": {"score": None}}


def test_a_recognisers_internals_stay_behind(shared):
    for name in ("whisper", "assemblyai", "deepgram", "aws"):
        [dialogue] = read(shared / f"transcripts/{name}.json")
        assert set(dialogue.fields) <= {"language"}
        assert not any(turn.fields for turn in dialogue.turns)


TAGS = [
    {"index": 0, "act": "question", "group": "asks", "confidence": 0.5, "responds_to": None},
    {"index": 1, "act": "answer", "group": "replies", "confidence": 0.25, "responds_to": 0},
]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_our_own_output_keeps_its_tags_in_any_order(save, name):
    rows = [
        {"dialogue": "d", "speaker": "Ann", "text": "Hi", "start": 1, "end": 2, **tags} for tags in TAGS[::-1]
    ]
    cells = [rows[0], *(["" if cell is None else str(cell) for cell in row.values()] for row in rows)]
    lines = map(json.dumps, rows) if name == "a.jsonl" else map(",".join, cells)
    [dialogue] = read(save(name, "\n".join(lines)))
    assert [turn.fields for turn in dialogue.turns] == TAGS


@pytest.mark.parametrize("key", ["Spk_No", "side"])
@pytest.mark.parametrize("kind", ["csv", "messages", "segments"])
def test_a_field_that_looks_like_speakers_is_named(said, key, kind):
    records = [{key: who, "text": "Hi."} for who in "ABAB"]
    file = ("a.csv", f"{key},text\n" + "A,Hi.\nB,Hi.\n" * 2) if kind == "csv" else ("a.json", {kind: records})
    with pytest.warns(UserWarning, match=f"--speaker-column '{key}'"):
        assert said(*file) == [(None, "Hi.")] * 4
    assert [who for who, _ in said(*file, columns=Columns(speaker=key))] == list("ABAB")
